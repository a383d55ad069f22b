//! Whole DXIL shaders: entry points, signatures, derived parts and reflection.

#![forbid(unsafe_code)]

pub mod annotations;
mod budget;
mod error;
pub mod signature;

pub use error::{Error, ErrorKind};
