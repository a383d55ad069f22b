//! Converts scalars to and from the words that load and store ops move, and computes addresses.

use dxil_ir::{Builder, Constant, Context, IntPredicate, Type, Value};
use dxil_ops::BuilderExt;

use crate::values::{List, members};

const WORD_BITS: u64 = 32;

/// How a scalar is encoded in the words of a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// As itself.
    Direct,
    /// As 32 bits: a `bool`, or a minimum-precision number.
    Widened,
    /// As two `i32`s, the low one first.
    Split,
}

impl Encoding {
    /// For ops that lack 64-bit overloads unless `has_64_bits`. None has an `i1` overload.
    pub(crate) fn of(cx: &Context, ty: Type, has_64_bits: bool) -> Self {
        match bits(cx, ty) {
            Some(1) => Self::Widened,
            Some(64) if !has_64_bits => Self::Split,
            _ => Self::Direct,
        }
    }

    /// The op's overload for scalars of type `ty`.
    pub(crate) fn word_type(self, cx: &Context, ty: Type) -> Type {
        match self {
            Self::Direct => ty,
            Self::Widened if ty == cx.f16() => cx.f32(),
            Self::Widened | Self::Split => cx.i32(),
        }
    }

    pub(crate) fn words_per_scalar(self) -> u32 {
        if self == Self::Split { 2 } else { 1 }
    }

    #[track_caller]
    pub(crate) fn unpack(self, b: &mut Builder<'_>, ty: Type, words: &[Value]) -> List {
        let cx = b.context();
        let mut scalars = List::new();
        for words in words.chunks_exact(self.words_per_scalar() as usize) {
            scalars.push(match self {
                Self::Direct => words[0],
                Self::Widened if ty == cx.i1() => b.icmp(IntPredicate::Ne, words[0], 0u32),
                Self::Widened if ty == cx.f16() => b.fptrunc(words[0], ty),
                Self::Widened => b.trunc(words[0], ty),
                Self::Split if ty == cx.f64() => b.dx().make_double(words[0], words[1]),
                Self::Split => {
                    let (low, high) = (b.zext(words[0], ty), b.zext(words[1], ty));
                    let high = b.shl(high, WORD_BITS);
                    b.or(low, high)
                }
            });
        }
        scalars
    }

    #[track_caller]
    pub(crate) fn pack(self, b: &mut Builder<'_>, ty: Type, scalars: &[Value]) -> List {
        let cx = b.context();
        let mut words = List::new();
        for &scalar in scalars {
            match self {
                Self::Direct => words.push(scalar),
                Self::Widened if ty == cx.i1() => words.push(b.zext(scalar, cx.i32())),
                Self::Widened if ty == cx.f16() => words.push(b.fpext(scalar, cx.f32())),
                Self::Widened => words.push(b.fail(cx.i32(),
                    "a minimum-precision integer is stored as 32 bits: extend it first, as only you know its sign",
                )),
                Self::Split if ty == cx.f64() => {
                    let halves = b.dx().split_double(scalar);
                    words.extend(members(b, halves, 2));
                }
                Self::Split => {
                    words.push(b.trunc(scalar, cx.i32()));
                    let high = b.lshr(scalar, WORD_BITS);
                    words.push(b.trunc(high, cx.i32()));
                }
            }
        }
        words
    }
}

/// The width of a scalar that a resource can hold.
pub(crate) fn bits(cx: &Context, ty: Type) -> Option<u32> {
    cx.number_bits(ty).filter(|bits| matches!(bits, 1 | 16 | 32 | 64))
}

/// An `i32` constant. Any other type gives `None`, so that it is not folded and the op reports it.
pub(crate) fn as_u32(cx: &Context, value: Value) -> Option<u32> {
    let constant =
        value.as_constant().filter(|&constant| cx.constant_type(constant) == cx.i32())?;
    cx.as_uint(constant).map(|value| value as u32)
}

/// `lhs + rhs`, without an instruction where constants allow.
#[track_caller]
pub(crate) fn add(b: &mut Builder<'_>, lhs: Value, rhs: Value) -> Value {
    let cx = b.context();
    match (as_u32(cx, lhs), as_u32(cx, rhs)) {
        (Some(lhs), Some(rhs)) => number(cx, lhs.wrapping_add(rhs)),
        (Some(0), _) => rhs,
        (_, Some(0)) => lhs,
        _ => b.add(lhs, rhs),
    }
}

pub(crate) fn number(cx: &Context, value: u32) -> Value {
    cx.constant(value).into()
}

/// The `undef` that stands for an integer operand which the resource's kind does not use.
pub(crate) fn undef(cx: &Context) -> Value {
    cx.undef(cx.i32()).into()
}

/// The fields of a constant struct of `N` integers.
pub(crate) fn int_fields<const N: usize>(cx: &Context, constant: Constant) -> Option<[u32; N]> {
    if cx.member_count(cx.constant_type(constant))? != N as u64 {
        return None;
    }
    let mut values = [0; N];
    for (value, index) in values.iter_mut().zip(0..) {
        *value = cx.as_uint(cx.constant_member(constant, index)?)?.try_into().ok()?;
    }
    Some(values)
}
