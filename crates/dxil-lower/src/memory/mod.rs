//! Typed memory: where the parts of a value lie in a buffer, and loads, stores and atomics by type.

mod access;
mod atomic;
mod bytes;
mod hlsl;
mod layout;
mod place;

pub use self::atomic::Atomic;
pub use self::layout::{Layout, Packing};
pub use self::place::Place;
