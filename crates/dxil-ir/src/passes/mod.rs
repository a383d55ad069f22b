//! Transformations that know nothing of DXIL's operations.
//!
//! A [`Pipeline`] turns what a front end naturally emits into small code that the validator accepts.

mod cursor;
mod dead;
mod flow;
mod inline;
mod intrinsics;
mod legalize;
mod loop_exits;
mod loop_form;
mod pipeline;
mod simplify;
mod split;
mod strip;
mod unused;

pub use intrinsics::{CallSite, Effect, Intrinsics};
pub use pipeline::Pipeline;
pub(crate) use strip::{VERSION_KEY, states_version};
pub use strip::{
    add_debug_info_version, check_debug_info_version, has_debug_info, is_debug_call,
    strip_debug_info,
};
pub use unused::remove_unused_globals;
