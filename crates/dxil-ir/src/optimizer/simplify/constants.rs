//! Constant folding: [`eval`], where its result is the only one that hardware may give.
//!
//! What LLVM leaves undefined is not folded. Nor is float arithmetic whose result depends on the hardware or
//! on the function's mode: that on denormal `float`s, and that which gives a NaN.

use crate::{BinaryOp, CastOp, Constant, ConstantKind, Context, FloatPredicate, Type, Value, eval};

/// The result of an operation on integers of `bits` bits, which are extended with zeros.
pub(in crate::optimizer) fn int_binary(op: BinaryOp, lhs: u64, rhs: u64, bits: u32) -> Option<u64> {
    let overflows = lhs == 1 << (bits - 1) && eval::sign_extend(rhs, bits) == -1;
    let is_defined = match op {
        BinaryOp::UDiv | BinaryOp::URem => rhs != 0,
        BinaryOp::SDiv | BinaryOp::SRem => rhs != 0 && !overflows,
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => rhs < bits.into(),
        _ => !op.is_float(),
    };
    is_defined.then(|| eval::binary(op, bits, lhs, rhs))
}

/// The bits and the width of a float constant, unless it is one that hardware may flush to zero.
fn stable_float(cx: &Context, value: Value) -> Option<(u64, u32)> {
    let constant = value.as_constant()?;
    let ConstantKind::Float(value) = cx.constant_kind(constant) else { return None };
    let bits = cx.float_bits(cx.constant_type(constant))?;
    (bits != 32 || !f32::from_bits(value as u32).is_subnormal()).then_some((value, bits))
}

fn float_result(cx: &Context, ty: Type, result: u64) -> Option<Constant> {
    let constant = cx.scalar_constant(ty, false, result);
    let (_, bits) = stable_float(cx, constant.into())?;
    (!eval::to_float(result, bits).is_nan()).then_some(constant)
}

pub(super) fn float_binary(
    cx: &Context,
    op: BinaryOp,
    ty: Type,
    [lhs, rhs]: [Value; 2],
) -> Option<Constant> {
    let ((lhs, bits), (rhs, _)) = (stable_float(cx, lhs)?, stable_float(cx, rhs)?);
    float_result(cx, ty, eval::binary(op, bits, lhs, rhs))
}

pub(super) fn float_compare(
    cx: &Context,
    predicate: FloatPredicate,
    [lhs, rhs]: [Value; 2],
) -> Option<bool> {
    let ((lhs, bits), (rhs, _)) = (stable_float(cx, lhs)?, stable_float(cx, rhs)?);
    Some(eval::float_compare(predicate, bits, lhs, rhs))
}

pub(super) fn cast(cx: &Context, op: CastOp, constant: Constant, ty: Type) -> Option<Constant> {
    let (ConstantKind::Int(value) | ConstantKind::Float(value)) = cx.constant_kind(constant) else {
        return None;
    };
    let width = |ty| cx.number_bits(ty).filter(|&bits| bits <= 64);
    let (from, to) = (width(cx.constant_type(constant))?, width(ty)?);
    let result = eval::cast(op, from, to, value);
    let fits = |least: i128| {
        let number = eval::to_float(value, from);
        !number.is_nan() && (least..least + (1 << to)).contains(&(number as i128))
    };
    let is_defined = match op {
        CastOp::FpTrunc | CastOp::FpExt => {
            return stable_float(cx, constant.into()).and_then(|_| float_result(cx, ty, result));
        }
        CastOp::FpToUi => fits(0),
        CastOp::FpToSi => fits(-1 << (to - 1)),
        CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast => false,
        _ => true,
    };
    is_defined.then(|| cx.scalar_constant(ty, cx.int_bits(ty).is_some(), result))
}
