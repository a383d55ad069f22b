//! What a front end needs beyond the builder, and the passes that know the `dx.op` operations.

#![forbid(unsafe_code)]

mod extension;
mod flow;
mod math;
mod memory;
mod passes;

pub use extension::LowerExt;
pub use flow::{Flow, Hint};
pub use math::{ByZero, Comparison, Components, Derivative, Math, Overflow, Sign, Ties};
pub use memory::{Atomic, Layout, Packing, Place};
pub use passes::DxIntrinsics;
