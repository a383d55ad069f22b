//! Transformations that know nothing of DXIL's operations.

mod strip;
mod unused;

pub use strip::{has_debug_info, strip_debug_info};
pub use unused::remove_unused_globals;
