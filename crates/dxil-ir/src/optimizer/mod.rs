//! The optimiser and the legalizer. `pass.rs` lists the passes and their order, and `runner.rs` runs them.

mod cursor;
mod dce;
mod inline;
mod intrinsics;
mod legalize;
mod loop_exits;
mod loop_simplify;
mod pass;
mod pipeline;
mod runner;
mod simplify;
mod simplify_cfg;
mod sroa;

pub use intrinsics::{CallSite, Effect, Intrinsics};
pub use pass::Pass;
pub use pipeline::Pipeline;
