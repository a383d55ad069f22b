//! Rounding to whole numbers.
//!
//! DXIL cannot round a `double`, and DXC goes through `float`. Here the fraction's bits are masked off. Adding
//! and subtracting 2^52 would be shorter, but vkd3d ignores `precise` on doubles and cancels the two.

use dxil_ir::FloatPredicate::{Oeq, Oge, Ogt, Olt, One};
use dxil_ir::{Builder, IntPredicate, Value};
use dxil_ops::BuilderExt;

use super::convert::split_double;
use super::float::{Exponent, is_double, plus, times, with_sign_of};
use super::integer;
use super::scalar::{Sign, float_like};
use crate::LowerExt;

/// Where a number goes that is halfway between two whole ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ties {
    /// To the even one, as in HLSL's and WGSL's `round` and GLSL's `roundEven`.
    ToEven,
    /// Away from zero, as in C's `round`.
    AwayFromZero,
    /// To the greater one, as in WGSL's `pack` functions.
    Up,
}

pub(super) fn trunc(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().round_z(x);
    }
    let ([low, high], exponent) = (split_double(b, x), Exponent::of(b, x));
    let field = b.and(high, exponent.mask());
    let biased = b.lshr(field, exponent.shift);
    // This many bits of the mantissa are whole, from the top.
    let whole = b.sub(biased, exponent.bias);
    let in_high = exponent.shift.cast_signed();

    let kept = integer::clamp(b, Sign::Signed, whole, b.value(0), b.value(in_high));
    let mask = b.ashr(i32::MIN | exponent.mask(), kept);
    let is_below_one = b.icmp(IntPredicate::Slt, whole, 0);
    let high_mask = b.select(is_below_one, i32::MIN, mask);

    let beyond = b.sub(whole, in_high + 1);
    let kept = b.dx().umin(beyond, 31);
    let mask = b.ashr(i32::MIN, kept);
    let is_all_fraction = b.icmp(IntPredicate::Slt, beyond, 0);
    let low_mask = b.select(is_all_fraction, 0, mask);

    let (low, high) = (b.and(low, low_mask), b.and(high, high_mask));
    b.dx().make_double(low, high)
}

pub(super) fn floor(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().round_ni(x);
    }
    let whole = trunc(b, x);
    let (went_up, lower) = (b.fcmp(Ogt, whole, x), plus(b, whole, -1.0));
    b.select(went_up, lower, whole)
}

pub(super) fn ceil(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().round_pi(x);
    }
    let whole = trunc(b, x);
    let (went_down, higher) = (b.fcmp(Olt, whole, x), plus(b, whole, 1.0));
    b.select(went_down, higher, whole)
}

pub(super) fn round(b: &mut Builder<'_>, ties: Ties, x: Value) -> Value {
    if ties == Ties::ToEven {
        return round_to_even(b, x);
    }
    // Adding a half first would round the greatest number below a half up.
    b.precise(|b| {
        let (whole, step) = match ties {
            Ties::Up => (floor(b, x), float_like(b, x, 1.0)),
            _ => (trunc(b, x), with_sign_of(b, x, 1.0)),
        };
        let fraction = b.fsub(x, whole);
        let fraction = b.dx().fabs(fraction);
        let (goes_on, next) = (b.fcmp(Oge, fraction, float_like(b, x, 0.5)), b.fadd(whole, step));
        b.select(goes_on, next, whole)
    })
}

fn round_to_even(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().round_ne(x);
    }
    let (fraction, whole) = modf(b, x);
    let fraction = b.dx().fabs(fraction);
    let half = times(b, whole, 0.5);
    let whole_half = trunc(b, half);
    let (is_tie, is_odd) = (b.fcmp(Oeq, fraction, 0.5), b.fcmp(One, half, whole_half));
    let (is_past_half, is_odd_tie) = (b.fcmp(Ogt, fraction, 0.5), b.and(is_tie, is_odd));
    let goes_outward = b.or(is_past_half, is_odd_tie);
    let step = with_sign_of(b, x, 1.0);
    let outward = b.fadd(whole, step);
    b.select(goes_outward, outward, whole)
}

pub(super) fn fract(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().frc(x);
    }
    let whole = floor(b, x);
    b.fsub(x, whole)
}

/// The fraction and the whole part, both with the sign of `x`.
pub(super) fn modf(b: &mut Builder<'_>, x: Value) -> (Value, Value) {
    let whole = trunc(b, x);
    (b.fsub(x, whole), whole)
}

/// `x - y * trunc(x / y)`, which `frem` need not be on a GPU.
pub(super) fn remainder(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let quotient = b.fdiv(x, y);
    let whole = trunc(b, quotient);
    let multiple = b.fmul(y, whole);
    b.fsub(x, multiple)
}

/// `x - y * floor(x / y)`.
pub(super) fn modulo(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let quotient = b.fdiv(x, y);
    let whole = floor(b, quotient);
    let multiple = b.fmul(y, whole);
    b.fsub(x, multiple)
}
