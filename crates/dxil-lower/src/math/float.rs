//! The functions on one float at a time that are more than one op.
//!
//! DXIL cannot take the root of a `double`. DXC goes through `float` for that; here it keeps its precision.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_2, PI};

use dxil_ir::FloatPredicate::{Oeq, Ogt, Olt};
use dxil_ir::{Builder, IntPredicate, Value, f16};
use dxil_ops::{BuilderExt, Op};

use super::convert::split_double;
use super::integer;
use super::scalar::{Components, Sign, bits, float_like};
use crate::LowerExt;

/// Less half the high word of a `double`, this is the high word of its inverse root to within 4 per cent.
const INVERSE_ROOT_SEED: u32 = 0x5fe6_eb50;

/// Each of Newton's steps doubles the correct digits.
const INVERSE_ROOT_STEPS: usize = 4;
/// 2⁶⁴, whose square lifts any subnormal `f64` well among the normal ones.
const ROOT_SCALE: f64 = (1u128 << 64) as f64;

pub(super) fn is_double(b: &Builder<'_>, x: Value) -> bool {
    bits(b, x) == 64
}

/// Applies a function that DXIL lacks for a `double` to that as a `float`.
pub(super) fn at_most_single(
    b: &mut Builder<'_>,
    x: Value,
    emit: impl FnOnce(&mut Builder<'_>, Value) -> Value,
) -> Value {
    if !is_double(b, x) {
        return emit(b, x);
    }
    let single = b.fptrunc(x, b.context().f32());
    let result = emit(b, single);
    b.fpext(result, b.type_of(x))
}

/// An op that has no overload for a `double`.
pub(super) fn op(b: &mut Builder<'_>, op: Op, x: Value) -> Value {
    at_most_single(b, x, |b, x| b.dx().call(op, &[], &[x]))
}

pub(super) fn times(b: &mut Builder<'_>, x: Value, factor: f64) -> Value {
    b.fmul(x, float_like(b, x, factor))
}

pub(super) fn plus(b: &mut Builder<'_>, x: Value, amount: f64) -> Value {
    b.fadd(x, float_like(b, x, amount))
}

pub(super) fn is_negative(b: &mut Builder<'_>, x: Value) -> Value {
    b.fcmp(Olt, x, float_like(b, x, 0.0))
}

/// `-magnitude` where `x` is negative, and else `magnitude`.
pub(super) fn with_sign_of(b: &mut Builder<'_>, x: Value, magnitude: f64) -> Value {
    let is_negative = is_negative(b, x);
    b.select(is_negative, float_like(b, x, -magnitude), float_like(b, x, magnitude))
}

/// The bits of a `half` or a `double` without the sign, and those of infinity. Of a `double` that is the high
/// word, with its lowest bit set if any of the low word's is.
///
/// DXIL has ops to classify only a `float` before 6.9, and a driver may take a comparison never to meet a NaN.
fn magnitude_bits(b: &mut Builder<'_>, x: Value) -> (Value, Value) {
    if !is_double(b, x) {
        let word = b.bitcast(x, b.context().i16());
        return (b.and(word, i16::MAX), b.value(f16::INFINITY.to_bits()));
    }
    let [low, high] = split_double(b, x);
    let (high, sticky) = (b.and(high, i32::MAX), b.dx().umin(low, 1));
    (b.or(high, sticky), b.value(Exponent::of(b, x).mask()))
}

pub(super) fn is_nan(b: &mut Builder<'_>, x: Value) -> Value {
    if bits(b, x) == 32 {
        return b.dx().is_nan(x);
    }
    let (magnitude, infinity) = magnitude_bits(b, x);
    b.icmp(IntPredicate::Ugt, magnitude, infinity)
}

pub(super) fn is_infinite(b: &mut Builder<'_>, x: Value) -> Value {
    if bits(b, x) == 32 {
        return b.dx().is_inf(x);
    }
    let (magnitude, infinity) = magnitude_bits(b, x);
    b.icmp(IntPredicate::Eq, magnitude, infinity)
}

pub(super) fn is_finite(b: &mut Builder<'_>, x: Value) -> Value {
    if bits(b, x) == 32 {
        return b.dx().is_finite(x);
    }
    let (magnitude, infinity) = magnitude_bits(b, x);
    b.icmp(IntPredicate::Ult, magnitude, infinity)
}

pub(super) fn clamp(b: &mut Builder<'_>, x: Value, low: Value, high: Value) -> Value {
    let raised = b.dx().fmax(x, low);
    b.dx().fmin(raised, high)
}

pub(super) fn sign(b: &mut Builder<'_>, x: Value) -> Value {
    let is_positive = b.fcmp(Ogt, x, float_like(b, x, 0.0));
    let is_negative = is_negative(b, x);
    let otherwise = b.select(is_negative, float_like(b, x, -1.0), float_like(b, x, 0.0));
    b.select(is_positive, float_like(b, x, 1.0), otherwise)
}

pub(super) fn step(b: &mut Builder<'_>, edge: Value, x: Value) -> Value {
    let is_below = b.fcmp(Olt, x, edge);
    b.select(is_below, float_like(b, x, 0.0), float_like(b, x, 1.0))
}

pub(super) fn smoothstep(b: &mut Builder<'_>, low: Value, high: Value, x: Value) -> Value {
    let (along, length) = (b.fsub(x, low), b.fsub(high, low));
    let t = b.fdiv(along, length);
    let t = b.dx().saturate(t);
    let (square, twice) = (b.fmul(t, t), times(b, t, 2.0));
    let rest = b.fsub(float_like(b, t, 3.0), twice);
    b.fmul(square, rest)
}

pub(super) fn mix(b: &mut Builder<'_>, x: Value, y: Value, t: Value) -> Value {
    let distance = b.fsub(y, x);
    let part = b.fmul(distance, t);
    b.fadd(x, part)
}

pub(super) fn inverse_sqrt(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().rsqrt(x);
    }
    let root = with_room_below(b, x, ROOT_SCALE, normal_inverse_sqrt);
    with_special_cases(b, x, root, [f64::INFINITY, 0.0])
}

/// A root of an `f64`. One that is tiny is scaled up first, and its root by `undo`: a subnormal has no exponent
/// to start Newton's method from.
fn with_room_below(
    b: &mut Builder<'_>,
    x: Value,
    undo: f64,
    root: fn(&mut Builder<'_>, Value) -> Value,
) -> Value {
    b.precise(|b| {
        let is_tiny = b.fcmp(Olt, x, f64::MIN_POSITIVE * ROOT_SCALE);
        let [before, after] = [ROOT_SCALE * ROOT_SCALE, undo].map(|it| b.select(is_tiny, it, 1.0));
        let scaled = b.fmul(x, before);
        let root = root(b, scaled);
        b.fmul(root, after)
    })
}

/// Newton's method is wrong for a negative number, for zero and for infinity. `ends` are the roots of the last two.
fn with_special_cases(b: &mut Builder<'_>, x: Value, mut root: Value, ends: [f64; 2]) -> Value {
    b.precise(|b| {
        for (predicate, bound, result) in
            [(Oeq, 0.0, ends[0]), (Oeq, f64::INFINITY, ends[1]), (Olt, 0.0, f64::NAN)]
        {
            let applies = b.fcmp(predicate, x, bound);
            root = b.select(applies, result, root);
        }
        root
    })
}

fn normal_inverse_sqrt(b: &mut Builder<'_>, x: Value) -> Value {
    let [_, high] = split_double(b, x);
    let magnitude = b.and(high, i32::MAX);
    let halved = b.lshr(magnitude, 1);
    let seed = b.sub(INVERSE_ROOT_SEED, halved);
    let seed = b.dx().make_double(0, seed);
    b.precise(|b| {
        (0..INVERSE_ROOT_STEPS).fold(seed, |y, _| {
            let root = b.fmul(x, y);
            let nearly_one = b.fmul(root, y);
            let factor = b.dx().fmad(nearly_one, -0.5, 1.5);
            b.fmul(y, factor)
        })
    })
}

pub(super) fn sqrt(b: &mut Builder<'_>, x: Value) -> Value {
    if !is_double(b, x) {
        return b.dx().sqrt(x);
    }
    let root = with_room_below(b, x, ROOT_SCALE.recip(), normal_sqrt);
    with_special_cases(b, x, root, [0.0, f64::INFINITY])
}

fn normal_sqrt(b: &mut Builder<'_>, x: Value) -> Value {
    let inverse = normal_inverse_sqrt(b, x);
    b.precise(|b| {
        // One more step, on the root itself, makes that of a perfect square exact.
        let root = b.fmul(x, inverse);
        let square = b.fmul(root, root);
        let (missing, slope) = (b.fsub(x, square), times(b, inverse, 0.5));
        b.dx().fmad(missing, slope, root)
    })
}

/// DXIL's `Exp` and `Log` are to the base 2.
pub(super) fn exp(b: &mut Builder<'_>, x: Value) -> Value {
    let exponent = times(b, x, LOG2_E);
    op(b, Op::EXP, exponent)
}

pub(super) fn log(b: &mut Builder<'_>, x: Value) -> Value {
    let binary = op(b, Op::LOG, x);
    times(b, binary, LN_2)
}

pub(super) fn log10(b: &mut Builder<'_>, x: Value) -> Value {
    let binary = op(b, Op::LOG, x);
    times(b, binary, LOG10_2)
}

pub(super) fn pow(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    // DXC does the same, so shaders have come to square negative numbers this way.
    if b.context().as_float(y) == Some(2.0) {
        return b.fmul(x, x);
    }
    let logarithm = op(b, Op::LOG, x);
    let exponent = b.fmul(logarithm, y);
    op(b, Op::EXP, exponent)
}

pub(super) fn atan2(b: &mut Builder<'_>, y: Value, x: Value) -> Value {
    let slope = b.fdiv(y, x);
    let angle = op(b, Op::ATAN, slope);
    let half_turn = with_sign_of(b, y, PI);
    let opposite = b.fadd(angle, half_turn);
    let is_left = is_negative(b, x);
    let angle = b.select(is_left, opposite, angle);
    let is_upright = b.fcmp(Oeq, x, float_like(b, x, 0.0));
    let quarter_turn = with_sign_of(b, y, FRAC_PI_2);
    b.select(is_upright, quarter_turn, angle)
}

/// `log(x + sqrt(x * x + addend))`.
fn area(b: &mut Builder<'_>, x: Value, addend: f64) -> Value {
    // The square of a `half` overflows from 256 on.
    if bits(b, x) == 16 {
        let wide = b.fpext(x, b.context().f32());
        let result = area(b, wide, addend);
        return b.fptrunc(result, b.type_of(x));
    }
    let addend = float_like(b, x, addend);
    let sum = b.dx().fmad(x, x, addend);
    let root = sqrt(b, sum);
    let sum = b.fadd(x, root);
    log(b, sum)
}

/// By way of the magnitude, as the sum would cancel for a negative `x`.
pub(super) fn asinh(b: &mut Builder<'_>, x: Value) -> Value {
    let magnitude = b.dx().fabs(x);
    let (area, sign) = (area(b, magnitude, 1.0), with_sign_of(b, x, 1.0));
    b.fmul(area, sign)
}

pub(super) fn acosh(b: &mut Builder<'_>, x: Value) -> Value {
    area(b, x, -1.0)
}

pub(super) fn atanh(b: &mut Builder<'_>, x: Value) -> Value {
    let (above, below) = (plus(b, x, 1.0), b.fsub(float_like(b, x, 1.0), x));
    let ratio = b.fdiv(above, below);
    let binary = op(b, Op::LOG, ratio);
    times(b, binary, LN_2 / 2.0)
}

/// Where the top 32 bits of a float hold its exponent.
#[derive(Clone, Copy)]
pub(super) struct Exponent {
    pub(super) shift: u32,
    pub(super) bias: i32,
}

impl Exponent {
    pub(super) fn of(b: &Builder<'_>, x: Value) -> Self {
        if is_double(b, x) { Self { shift: 20, bias: 1023 } } else { Self { shift: 23, bias: 127 } }
    }

    pub(super) fn mask(self) -> i32 {
        (2 * self.bias + 1) << self.shift
    }
}

/// A fraction from 0.5 up to 1 in magnitude, and the `i32` power of two that makes it `x`. WGSL lets a
/// subnormal number count as zero.
pub(super) fn frexp(b: &mut Builder<'_>, x: Value) -> (Value, Value) {
    let cx = b.context();
    if bits(b, x) == 16 {
        let wide = b.fpext(x, cx.f32());
        let (fraction, power) = frexp(b, wide);
        return (b.fptrunc(fraction, cx.f16()), power);
    }
    let exponent = Exponent::of(b, x);
    let (low, high) = if is_double(b, x) {
        let [low, high] = split_double(b, x);
        (Some(low), high)
    } else {
        (None, b.bitcast(x, cx.i32()))
    };
    let field = b.and(high, exponent.mask());
    let is_zero = b.icmp(IntPredicate::Eq, field, 0);
    let biased = b.lshr(field, exponent.shift);
    let power = b.sub(biased, exponent.bias - 1);
    let rest = b.and(high, !exponent.mask());
    let high = b.or(rest, (exponent.bias - 1) << exponent.shift);
    let fraction = match low {
        Some(low) => b.dx().make_double(low, high),
        None => b.bitcast(high, cx.f32()),
    };
    (b.select(is_zero, x, fraction), b.select(is_zero, 0, power))
}

/// `x` times two to the `power`, an `i32`. It takes three factors to get from the greatest float to zero.
pub(super) fn ldexp(b: &mut Builder<'_>, x: Value, power: Value) -> Value {
    let cx = b.context();
    if bits(b, x) == 16 {
        let wide = b.fpext(x, cx.f32());
        let result = ldexp(b, wide, power);
        return b.fptrunc(result, cx.f16());
    }
    let Exponent { shift, bias } = Exponent::of(b, x);
    let is_near = cx.as_int(power).is_some_and(|power| power.abs() < bias.into());
    let (mut rest, mut parts) = (power, Components::new());
    for _ in 0..if is_near { 1 } else { 3 } {
        let part = integer::clamp(b, Sign::Signed, rest, b.value(1 - bias), b.value(bias));
        rest = b.sub(rest, part);
        parts.push(part);
    }
    b.precise(|b| {
        // With the longest step last, a subnormal result is rounded only once.
        parts.into_iter().rev().fold(x, |x, power| {
            let biased = b.add(power, bias);
            let high = b.shl(biased, shift);
            let factor = if is_double(b, x) {
                b.dx().make_double(0, high)
            } else {
                b.bitcast(high, cx.f32())
            };
            b.fmul(x, factor)
        })
    })
}

pub(super) fn quantize_to_f16(b: &mut Builder<'_>, x: Value) -> Value {
    if bits(b, x) == 16 {
        return x;
    }
    at_most_single(b, x, |b, x| {
        let half = b.dx().legacy_f32_to_f16(x);
        b.dx().legacy_f16_to_f32(half)
    })
}

/// How a derivative is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Derivative {
    /// Once for the quad. HLSL's plain `ddx` is this.
    Coarse,
    /// Along each pixel's own row or column.
    Fine,
}

pub(super) fn ddx(b: &mut Builder<'_>, kind: Derivative, x: Value) -> Value {
    op(b, if kind == Derivative::Fine { Op::DERIV_FINE_X } else { Op::DERIV_COARSE_X }, x)
}

pub(super) fn ddy(b: &mut Builder<'_>, kind: Derivative, x: Value) -> Value {
    op(b, if kind == Derivative::Fine { Op::DERIV_FINE_Y } else { Op::DERIV_COARSE_Y }, x)
}

pub(super) fn fwidth(b: &mut Builder<'_>, kind: Derivative, x: Value) -> Value {
    at_most_single(b, x, |b, x| {
        let [along_x, along_y] = [ddx(b, kind, x), ddy(b, kind, x)].map(|it| b.dx().fabs(it));
        b.fadd(along_x, along_y)
    })
}
