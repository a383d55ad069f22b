//! Transformations that know nothing of DXIL's operations.

mod unused;

pub use unused::remove_unused_globals;
