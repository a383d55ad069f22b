//! The optimiser and the legalizer. `pass.rs` lists the passes and their order, and `runner.rs` runs them.

mod cursor;
mod dce;
mod inline;
mod intrinsics;
mod irreducible;
mod legalize;
mod loops;
mod memory;
mod merge_phis;
mod pass;
mod pipeline;
mod ranges;
mod runner;
mod simplify;
mod simplify_cfg;
mod sroa;

pub use intrinsics::{CallSite, Effect, Intrinsics};
pub use pass::Pass;
pub use pipeline::Pipeline;
