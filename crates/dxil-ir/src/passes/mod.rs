//! Transformations that know nothing of DXIL's operations.
//!
//! With the feature `passes`, a `Pipeline` turns what a front end naturally emits into small code that the
//! validator accepts.

mod global_dce;
mod strip;

#[cfg(feature = "passes")]
pub use crate::optimizer::{CallSite, Effect, Intrinsics, Pass, Pipeline};
pub use global_dce::remove_unused_globals;
pub(crate) use strip::add_debug_flags;
pub(crate) use strip::{VERSION_KEY, states_version};
pub use strip::{
    add_debug_info_version, check_debug_info_version, has_debug_info, is_debug_call,
    strip_debug_info,
};
