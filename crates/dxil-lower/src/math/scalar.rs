//! What the functions on scalars share. The IR's type tells floats from integers and gives the width.

use dxil_ir::{Builder, Value};
use smallvec::SmallVec;

/// The parts of a value, in order. Those of a matrix go column by column.
pub type Components = SmallVec<[Value; 16]>;

/// How an integer's bits are read. A function that also takes floats ignores it for those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(clippy::exhaustive_enums, reason = "there is no third")]
pub enum Sign {
    /// As two's complement.
    Signed,
    /// As a number from 0.
    Unsigned,
}

impl Sign {
    /// One of two things, by this sign.
    pub fn pick<T>(self, signed: T, unsigned: T) -> T {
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
    cx.number_bits(ty).unwrap_or_default()
}

pub(crate) fn is_float(b: &Builder<'_>, value: Value) -> bool {
    b.context().float_bits(b.type_of(value)).is_some()
}
