//! What the arithmetic instructions compute, for the constant folder and for an executor.
//!
//! A scalar of up to 64 bits is its bit pattern, zero-extended. Where LLVM leaves a result undefined,
//! these give Direct3D's. Denormals are kept, and every NaN result is one quiet NaN, whatever the host.
//!
//! ```
//! use dxil_ir::{BinaryOp, eval};
//!
//! assert_eq!(eval::binary(BinaryOp::Sub, 16, 1, 2), 0xffff);
//! let half = eval::from_float(0.5, 32);
//! assert_eq!(eval::to_float(eval::binary(BinaryOp::FMul, 32, half, half), 32), 0.25);
//! ```

use half::f16;

use crate::{BinaryOp, CastOp, FloatPredicate, IntPredicate};

/// The low `bits` bits of a number.
#[inline]
pub fn truncate(value: u64, bits: u32) -> u64 {
    if bits < 64 { value & ((1 << bits) - 1) } else { value }
}

/// The signed number in the low `bits` bits.
#[inline]
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    let unused = 64 - bits.clamp(1, 64);
    (value << unused) as i64 >> unused
}

/// The number that a float of 16, 32 or 64 bits stands for.
#[inline]
pub fn to_float(value: u64, bits: u32) -> f64 {
    match bits {
        16 => f16::from_bits(value as u16).to_f64(),
        32 => f32::from_bits(value as u32).into(),
        _ => f64::from_bits(value),
    }
}

/// The nearest float of 16, 32 or 64 bits, with ties to even.
///
/// A `double` has over twice the digits of a `float`, so a sum, product, quotient or root that is computed as
/// one and rounded again here is the correctly rounded result.
#[inline]
pub fn from_float(number: f64, bits: u32) -> u64 {
    match bits {
        16 => if number.is_nan() { f16::NAN } else { nearest_half(number) }.to_bits().into(),
        32 => {
            let single = number as f32;
            if single.is_nan() { 0x7fc0_0000 } else { single.to_bits() }.into()
        }
        _ if number.is_nan() => 0x7ff8 << 48,
        _ => number.to_bits(),
    }
}

/// `f16::from_f64` may round twice. Rounding to `float` with round-to-odd first makes the result correct.
pub(crate) fn nearest_half(value: f64) -> f16 {
    let single = value as f32;
    if f64::from(single) == value || !single.is_finite() {
        return f16::from_f32(single);
    }
    let towards_zero = single.to_bits() - u32::from(f64::from(single).abs() > value.abs());
    f16::from_f32(f32::from_bits(towards_zero | 1))
}

/// Arithmetic on two scalars of `bits` bits. A shift is modulo the width, and a division by zero gives all ones.
#[inline(always)] // So that a caller's constant operator and width leave one arm.
pub fn binary(op: BinaryOp, bits: u32, lhs: u64, rhs: u64) -> u64 {
    let signed = |value| sign_extend(value, bits);
    let float = |value| to_float(value, bits);
    let shift = || rhs % u64::from(bits.max(1));
    let result = match op {
        BinaryOp::Add => lhs.wrapping_add(rhs),
        BinaryOp::Sub => lhs.wrapping_sub(rhs),
        BinaryOp::Mul => lhs.wrapping_mul(rhs),
        BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem if rhs == 0 => u64::MAX,
        BinaryOp::UDiv => lhs / rhs,
        BinaryOp::URem => lhs % rhs,
        BinaryOp::SDiv => signed(lhs).wrapping_div(signed(rhs)) as u64,
        BinaryOp::SRem => signed(lhs).wrapping_rem(signed(rhs)) as u64,
        BinaryOp::Shl => lhs << shift(),
        BinaryOp::LShr => lhs >> shift(),
        BinaryOp::AShr => (signed(lhs) >> shift()) as u64,
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        BinaryOp::FAdd => from_float(float(lhs) + float(rhs), bits),
        BinaryOp::FSub => from_float(float(lhs) - float(rhs), bits),
        BinaryOp::FMul => from_float(float(lhs) * float(rhs), bits),
        BinaryOp::FDiv => from_float(float(lhs) / float(rhs), bits),
        BinaryOp::FRem => from_float(float(lhs) % float(rhs), bits),
    };
    truncate(result, bits)
}

/// A comparison of two integers of `bits` bits.
#[inline(always)]
pub fn int_compare(predicate: IntPredicate, bits: u32, lhs: u64, rhs: u64) -> bool {
    let signed = |value| sign_extend(value, bits);
    match predicate {
        IntPredicate::Eq => lhs == rhs,
        IntPredicate::Ne => lhs != rhs,
        IntPredicate::Ugt => lhs > rhs,
        IntPredicate::Uge => lhs >= rhs,
        IntPredicate::Ult => lhs < rhs,
        IntPredicate::Ule => lhs <= rhs,
        IntPredicate::Sgt => signed(lhs) > signed(rhs),
        IntPredicate::Sge => signed(lhs) >= signed(rhs),
        IntPredicate::Slt => signed(lhs) < signed(rhs),
        IntPredicate::Sle => signed(lhs) <= signed(rhs),
    }
}

/// A comparison of two floats of `bits` bits.
#[inline(always)]
pub fn float_compare(predicate: FloatPredicate, bits: u32, lhs: u64, rhs: u64) -> bool {
    let (lhs, rhs) = (to_float(lhs, bits), to_float(rhs, bits));
    // A predicate's number has a bit for each outcome that it accepts.
    let accepts = |outcome: FloatPredicate| predicate.code() & outcome.code() != 0;
    (accepts(FloatPredicate::Oeq) & (lhs == rhs))
        | (accepts(FloatPredicate::Ogt) & (lhs > rhs))
        | (accepts(FloatPredicate::Olt) & (lhs < rhs))
        | (accepts(FloatPredicate::Uno) & (lhs.is_nan() | rhs.is_nan()))
}

/// A conversion from `from` bits to `to` bits. A float saturates as an integer, and a NaN gives zero.
#[inline(always)]
pub fn cast(op: CastOp, from: u32, to: u32, value: u64) -> u64 {
    let unused = 64 - to.clamp(1, 64);
    let result = match op {
        CastOp::SExt => sign_extend(value, from) as u64,
        // By way of a `double`, a wide integer would be rounded twice.
        CastOp::UiToFp if from > 32 && to == 32 => (value as f32).to_bits().into(),
        CastOp::SiToFp if from > 32 && to == 32 => {
            (sign_extend(value, from) as f32).to_bits().into()
        }
        CastOp::UiToFp => from_float(truncate(value, from) as f64, to),
        CastOp::SiToFp => from_float(sign_extend(value, from) as f64, to),
        CastOp::FpToUi => (to_float(value, from) as u64).min(u64::MAX >> unused),
        CastOp::FpToSi => {
            (to_float(value, from) as i64).clamp(i64::MIN >> unused, i64::MAX >> unused) as u64
        }
        CastOp::FpTrunc | CastOp::FpExt => from_float(to_float(value, from), to),
        _ => value,
    };
    truncate(result, to)
}
