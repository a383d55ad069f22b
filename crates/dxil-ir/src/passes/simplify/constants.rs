//! Arithmetic on constants, exact at every width up to 64 bits.
//!
//! What LLVM leaves undefined is not folded. Nor is float arithmetic whose result depends on the hardware or
//! on the function's mode: that on denormal `float`s, and that which gives a NaN.

use std::cmp::Ordering;

use crate::constant::{sign_extend, truncate};
use crate::{
    BinaryOp, CastOp, Constant, ConstantKind, Context, FloatPredicate, IntPredicate, Type, Value,
};

/// The result of an operation on integers of `bits` bits, which are extended with zeros.
pub(super) fn int_binary(op: BinaryOp, lhs: u64, rhs: u64, bits: u32) -> Option<u64> {
    let (signed_lhs, signed_rhs) = (sign_extend(lhs, bits), sign_extend(rhs, bits));
    let shift = (rhs < bits.into()).then_some(rhs as u32);
    let result = match op {
        BinaryOp::Add => lhs.wrapping_add(rhs),
        BinaryOp::Sub => lhs.wrapping_sub(rhs),
        BinaryOp::Mul => lhs.wrapping_mul(rhs),
        BinaryOp::UDiv => lhs.checked_div(rhs)?,
        BinaryOp::URem => lhs.checked_rem(rhs)?,
        BinaryOp::SDiv | BinaryOp::SRem if lhs == 1 << (bits - 1) && signed_rhs == -1 => {
            return None;
        }
        BinaryOp::SDiv => signed_lhs.checked_div(signed_rhs)? as u64,
        BinaryOp::SRem => signed_lhs.checked_rem(signed_rhs)? as u64,
        BinaryOp::Shl => lhs << shift?,
        BinaryOp::LShr => lhs >> shift?,
        BinaryOp::AShr => (signed_lhs >> shift?) as u64,
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        _ => return None,
    };
    Some(truncate(result, bits))
}

pub(super) fn int_compare(predicate: IntPredicate, lhs: u64, rhs: u64, bits: u32) -> bool {
    let signed = sign_extend(lhs, bits).cmp(&sign_extend(rhs, bits));
    match predicate {
        IntPredicate::Eq => lhs == rhs,
        IntPredicate::Ne => lhs != rhs,
        IntPredicate::Ugt => lhs > rhs,
        IntPredicate::Uge => lhs >= rhs,
        IntPredicate::Ult => lhs < rhs,
        IntPredicate::Ule => lhs <= rhs,
        IntPredicate::Sgt => signed.is_gt(),
        IntPredicate::Sge => signed.is_ge(),
        IntPredicate::Slt => signed.is_lt(),
        IntPredicate::Sle => signed.is_le(),
    }
}

/// A float constant, unless it is one that hardware may flush to zero.
fn stable_float(cx: &Context, value: Value) -> Option<f64> {
    let number = cx.as_float(value)?;
    let is_single = cx.constant_type(value.as_constant()?) == cx.f32();
    (!(is_single && (number as f32).is_subnormal())).then_some(number)
}

/// A `double` has over twice the digits of a `float`, so rounding its result again gives the right one.
fn rounded(cx: &Context, ty: Type, number: f64) -> Option<Constant> {
    let constant = cx.const_float(ty, number);
    stable_float(cx, constant.into()).filter(|number| !number.is_nan()).map(|_| constant)
}

pub(super) fn float_binary(
    cx: &Context,
    op: BinaryOp,
    ty: Type,
    operands: [Value; 2],
) -> Option<Constant> {
    let (lhs, rhs) = (stable_float(cx, operands[0])?, stable_float(cx, operands[1])?);
    let result = match op {
        BinaryOp::FAdd => lhs + rhs,
        BinaryOp::FSub => lhs - rhs,
        BinaryOp::FMul => lhs * rhs,
        BinaryOp::FDiv => lhs / rhs,
        BinaryOp::FRem => lhs % rhs,
        _ => return None,
    };
    rounded(cx, ty, result)
}

pub(super) fn float_compare(
    cx: &Context,
    predicate: FloatPredicate,
    operands: [Value; 2],
) -> Option<bool> {
    // A predicate's number has a bit for each outcome that it accepts.
    let outcome = match stable_float(cx, operands[0])?.partial_cmp(&stable_float(cx, operands[1])?)
    {
        Some(Ordering::Equal) => FloatPredicate::Oeq,
        Some(Ordering::Greater) => FloatPredicate::Ogt,
        Some(Ordering::Less) => FloatPredicate::Olt,
        None => FloatPredicate::Uno,
    };
    Some(predicate.code() & outcome.code() != 0)
}

pub(super) fn cast(cx: &Context, op: CastOp, value: Constant, to: Type) -> Option<Constant> {
    let (ConstantKind::Int(bits) | ConstantKind::Float(bits)) = cx.constant_kind(value) else {
        return None;
    };
    let width = cx.int_bits(to).or(cx.float_bits(to)).filter(|&width| width <= 64)?;
    let from_int = |number: i128| match width {
        // By way of a `double`, a wide integer would be rounded twice.
        32 => cx.constant(number as f32),
        _ => cx.const_float(to, number as f64),
    };
    let to_int = |least: i128| {
        let number = cx.as_float(value).filter(|number| !number.is_nan())? as i128;
        (least..least + (1 << width)).contains(&number).then(|| cx.const_int(to, number))
    };
    match op {
        CastOp::Trunc | CastOp::ZExt => Some(cx.const_int(to, bits)),
        CastOp::SExt => Some(cx.const_int(to, cx.as_int(value)?)),
        CastOp::UiToFp => Some(from_int(bits.into())),
        CastOp::SiToFp => Some(from_int(cx.as_int(value)?.into())),
        CastOp::FpToUi => to_int(0),
        CastOp::FpToSi => to_int(-1 << (width - 1)),
        CastOp::FpTrunc | CastOp::FpExt => rounded(cx, to, stable_float(cx, value.into())?),
        CastOp::Bitcast => Some(cx.scalar_constant(to, cx.int_bits(to).is_some(), bits)),
        _ => None,
    }
}
