//! The operators and functions of shading languages, on scalars, vectors and matrices.
//!
//! `functions`, `operators`, `linear` and `values` are the public tables. They check their operands, by way of
//! `shape`, so the code in the other files cannot fail.

pub(crate) mod convert;
mod float;
mod functions;
mod geometry;
mod indexing;
pub(crate) mod integer;
mod linear;
mod operators;
mod packing;
mod rounding;
pub(crate) mod scalar;
mod shape;
mod values;
mod waves;

use dxil_ir::Builder;

pub use self::convert::Overflow;
pub use self::float::Derivative;
pub use self::integer::ByZero;
pub use self::operators::Comparison;
pub use self::rounding::Ties;
pub use self::scalar::{Components, Sign};
pub use self::waves::{Reduction, WaveSpan};

/// Operators and functions, from [`b.math()`](crate::LowerExt::math).
///
/// An operand is a scalar, a vector, or a matrix: an array of one to four column vectors. Numbers have 16, 32
/// or 64 bits. A wrong type or shape becomes the builder's error, at the caller's line.
///
/// ```
/// use dxil_ir::{Builder, Context, Module};
/// use dxil_lower::LowerExt;
///
/// let (cx, mut module) = (Context::new(), Module::new());
/// let float3 = cx.vector(cx.f32(), 3);
/// let shade = module.add_function(&cx, "shade", cx.function_type(float3, &[float3]));
/// let mut b = Builder::new(&cx, &mut module, shade);
/// let normal = b.param(0);
/// let normal = b.math().normalize(normal);
/// let color = b.math().mix(normal, 1f32, 0.5f32);
/// b.ret(color);
/// b.finish()?;
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "this only selects the functions: call one of them"]
pub struct Math<'b, 'a> {
    pub(crate) b: &'b mut Builder<'a>,
}
