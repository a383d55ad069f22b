//! What a front end needs beyond the builder, and the passes that know the `dx.op` operations.
//!
//! ```
//! use dxil_ir::{Builder, Context, Module};
//! use dxil_lower::{Comparison, LowerExt, Sign};
//!
//! let (cx, mut module) = (Context::new(), Module::new());
//! let float3 = cx.vector(cx.f32(), 3);
//! let limit = module.add_function(&cx, "limit", cx.function_type(float3, &[float3]));
//! let mut b = Builder::new(&cx, &mut module, limit);
//! let velocity = b.param(0);
//! let speed = b.math().length(velocity);
//! let is_slow = b.math().compare(Comparison::Less, Sign::Signed, speed, 1f32);
//! b.flow().begin_if(is_slow);
//! b.flow().ret(velocity);
//! b.flow().end_if();
//! let direction = b.math().fdiv(velocity, speed);
//! b.flow().ret(direction);
//! b.finish()?;
//! # Ok::<(), dxil_ir::Error>(())
//! ```
//!
//! [`Math`] has the functions, [`Flow`] structured control flow, and [`Layout`] and [`Place`] typed memory. The
//! repository's docs/lowering.md is their guide.

#![forbid(unsafe_code)]

mod extension;
mod flow;
mod math;
mod memory;
mod passes;

pub use extension::LowerExt;
pub use flow::{Flow, Hint};
pub use math::{
    ByZero, Comparison, Components, Derivative, Math, Overflow, Reduction, Sign, Ties, WaveSpan,
};
pub use memory::{Atomic, Layout, Packing, Place};
pub use passes::DxIntrinsics;
