//! Operands, and the Rust literals that stand for them.

use std::fmt;

use half::f16;

use crate::handle::{ID_BITS, Id, handle};
use crate::{Constant, Context, Function, GlobalVariable, Metadata};

handle! {
    /// An instruction of one [`Body`](crate::Body).
    Inst, is_local: true
}

handle! {
    /// A basic block of one [`Body`](crate::Body).
    Block, is_local: true
}

/// An operand: a constant, the result of an instruction, a parameter, or metadata.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(Id);

/// What a [`Value`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// A constant, which includes the address of a function or a global variable.
    Constant(Constant),
    /// The result of an instruction.
    Inst(Inst),
    /// The function's parameter at this position.
    Param(u32),
    /// Metadata, as an argument of a debug intrinsic.
    Metadata(Metadata),
    /// An instruction or a parameter wrapped as metadata: `metadata i32 %x`. It is no use of that value,
    /// and stands for the empty node once the instruction is removed.
    LocalMetadata(Value),
}

const CONSTANT: u32 = 0;
const INST: u32 = 1;
const PARAM: u32 = 2;
const METADATA: u32 = 3;
/// Added to `INST` or `PARAM`.
const WRAPPED: u32 = 4;

impl Value {
    #[inline]
    fn new(tag: u32, id: Id) -> Self {
        Self(id.with(tag << ID_BITS))
    }

    #[inline]
    pub(crate) fn param(id: Id) -> Self {
        Self::new(PARAM, id)
    }

    #[inline]
    fn tag(self) -> u32 {
        self.0.bits() >> ID_BITS
    }

    #[inline]
    pub(crate) fn id(self) -> Id {
        Id::from_bits(self.0.bits() & ((1 << ID_BITS) - 1))
    }

    /// What this value is.
    #[inline]
    pub fn kind(self) -> ValueKind {
        match self.tag() {
            CONSTANT => ValueKind::Constant(Constant(self.id())),
            INST => ValueKind::Inst(Inst(self.id())),
            PARAM => ValueKind::Param(self.id().index() as u32),
            METADATA => ValueKind::Metadata(Metadata(self.id())),
            tag => ValueKind::LocalMetadata(Self::new(tag - WRAPPED, self.id())),
        }
    }

    /// The constant, if this is one.
    #[inline]
    pub fn as_constant(self) -> Option<Constant> {
        (self.tag() == CONSTANT).then_some(Constant(self.0))
    }

    #[inline]
    pub(crate) fn is_inst(self) -> bool {
        self.tag() == INST
    }

    /// The instruction, if this is the result of one.
    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        // Written so that no test for zero is left.
        let bits = self.0.bits().wrapping_sub(INST << ID_BITS);
        (1..1 << ID_BITS).contains(&bits).then(|| Inst(Id::from_bits(bits)))
    }

    /// This value as an argument of type `metadata`.
    #[must_use]
    pub fn to_metadata(self, cx: &Context) -> Self {
        match self.kind() {
            ValueKind::Constant(constant) => cx.md_constant(constant).into(),
            ValueKind::Inst(_) | ValueKind::Param(_) => Self::new(self.tag() + WRAPPED, self.id()),
            ValueKind::Metadata(_) | ValueKind::LocalMetadata(_) => self,
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

mod sealed {
    pub trait Sealed {}
}

/// What a builder takes as an operand: a handle, or a Rust literal.
///
/// A literal keeps its Rust type: `true` is an `i1`, `2u32` and `2` are `i32`s, `0.5f32` is a `float`
/// and `0.5` is a `double`.
pub trait IntoValue: sealed::Sealed + Copy {
    /// The operand.
    fn into_value(self, cx: &Context) -> Value;
}

/// A constant's handle, or a Rust literal, typed as for [`IntoValue`].
pub trait IntoConstant: IntoValue {
    /// The constant.
    fn into_constant(self, cx: &Context) -> Constant;
}

macro_rules! handles_as_values {
    ($($ty:ty => $tag:ident,)*) => {$(
        impl From<$ty> for Value {
            #[inline]
            fn from(handle: $ty) -> Self {
                Self::new($tag, handle.0)
            }
        }
    )*};
}

handles_as_values! {
    Constant => CONSTANT, Function => CONSTANT, GlobalVariable => CONSTANT, Inst => INST, Metadata => METADATA,
}

macro_rules! values {
    ($($ty:ty),*) => {$(
        impl sealed::Sealed for $ty {}

        impl IntoValue for $ty {
            #[inline]
            fn into_value(self, _: &Context) -> Value {
                self.into()
            }
        }
    )*};
}

values!(Value, Inst, Metadata);

macro_rules! constants {
    (|$value:ident, $cx:ident| $($($ty:ty),* => $constant:expr;)*) => {$($(
        impl sealed::Sealed for $ty {}

        impl IntoValue for $ty {
            #[inline]
            fn into_value(self, cx: &Context) -> Value {
                self.into_constant(cx).into()
            }
        }

        impl IntoConstant for $ty {
            #[inline]
            #[allow(unused_variables, clippy::unnecessary_cast, reason = "one body serves several types")]
            fn into_constant(self, $cx: &Context) -> Constant {
                let $value = self;
                $constant
            }
        }
    )*)*};
}

constants! { |value, cx|
    Constant, Function, GlobalVariable => Constant(value.0);
    bool => cx.scalar_constant(cx.i1(), true, value.into());
    i8, u8 => cx.scalar_constant(cx.i8(), true, (value as u8).into());
    i16, u16 => cx.scalar_constant(cx.i16(), true, (value as u16).into());
    i32, u32 => cx.scalar_constant(cx.i32(), true, (value as u32).into());
    i64, u64 => cx.scalar_constant(cx.i64(), true, value as u64);
    f16 => cx.scalar_constant(cx.f16(), false, value.to_bits().into());
    f32 => cx.scalar_constant(cx.f32(), false, value.to_bits().into());
    f64 => cx.scalar_constant(cx.f64(), false, value.to_bits());
}
