//! The protocol between the harness and its child processes.

#![forbid(unsafe_code)]

#[cfg(unix)]
mod channel;
pub mod job;
mod shorthand;
pub mod spirv;

#[cfg(unix)]
pub use channel::{receive, receive_reply, send, serve};
pub use nanoserde::{DeBin, SerBin};
