//! WGSL's operators and built-in functions as DXIL, on scalars and lists of them.
//!
//! Nothing here knows naga. The IR's type tells floats from integers and gives the width; only a [`Sign`]
//! has to be passed.

pub(crate) mod convert;
pub(crate) mod float;
pub(crate) mod geometry;
pub(crate) mod integer;
pub(crate) mod packing;
pub(crate) mod rounding;

use dxil::ir::{Builder, MathFlags, Value};
use smallvec::SmallVec;

/// The components of a scalar, a vector, or a matrix column by column.
pub(crate) type Components = SmallVec<[Value; 16]>;

/// How an integer's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    /// One of two things, by this sign.
    pub(crate) fn pick<T>(self, signed: T, unsigned: T) -> T {
        match self {
            Self::Signed => signed,
            Self::Unsigned => unsigned,
        }
    }
}

/// A float constant of the same type as `like`.
pub(crate) fn float_like(b: &Builder<'_>, like: Value, value: f64) -> Value {
    b.context().const_float(b.type_of(like), value).into()
}

/// An integer constant of the same type as `like`.
pub(crate) fn int_like(b: &Builder<'_>, like: Value, value: impl Into<i128>) -> Value {
    b.context().const_int(b.type_of(like), value).into()
}

/// The width of a number in bits.
pub(crate) fn bits(b: &Builder<'_>, value: Value) -> u32 {
    let (cx, ty) = (b.context(), b.type_of(value));
    cx.int_bits(ty).or(cx.float_bits(ty)).unwrap_or_default()
}

pub(crate) fn is_float(b: &Builder<'_>, value: Value) -> bool {
    b.context().float_bits(b.type_of(value)).is_some()
}

/// Emits arithmetic that no compiler may rearrange.
pub(crate) fn precisely<T>(b: &mut Builder<'_>, emit: impl FnOnce(&mut Builder<'_>) -> T) -> T {
    let flags = b.set_math_flags(MathFlags::empty());
    let result = emit(b);
    b.set_math_flags(flags);
    result
}
