//! Constant folding of ops.
//!
//! A float op is folded if Direct3D fixes its result to the bit. One that hardware only approximates is
//! folded too, unless it is `precise`: it could then differ from the same op on a value.

use dxil_ir::passes::CallSite;
use dxil_ir::{BinaryOp, ConstantKind, Context, InstKind, Value, eval};
use dxil_ops::{Op, OpCall};
use smallvec::SmallVec;

fn is_precise(site: CallSite<'_>) -> bool {
    let is_mark = |kind| site.cx.attachment_name(kind) == dxil_core::names::PRECISE.as_bytes();
    site.body.attachments(site.inst).iter().any(|&(kind, _)| is_mark(kind))
}

/// The operands of a multiply-add that may be rearranged, each with its value if that is a constant.
fn multiply_add(site: CallSite<'_>, call: OpCall<'_>) -> Option<[(Value, Option<f64>); 3]> {
    let (Op::FMAD | Op::IMAD | Op::UMAD, &[x, y, z]) = (call.op(), call.operands()) else {
        return None;
    };
    let number =
        |value| site.cx.as_float(value).or_else(|| site.cx.as_int(value).map(|it| it as f64));
    (!is_precise(site)).then(|| [x, y, z].map(|value| (value, number(value))))
}

/// A multiply-add by 1 or -1, or of 0, as one instruction. DXC does so in `DxilSimplify.cpp`.
pub(super) fn weaken_multiply_add(
    site: CallSite<'_>,
    call: OpCall<'_>,
) -> Option<(BinaryOp, [Value; 2])> {
    use BinaryOp::{Add, FAdd, FMul, FSub, Mul, Sub};
    let [add, subtract, multiply] =
        if call.op() == Op::FMAD { [FAdd, FSub, FMul] } else { [Add, Sub, Mul] };
    match multiply_add(site, call)? {
        [(_, Some(1.0)), (x, _), (z, _)] | [(x, _), (_, Some(1.0)), (z, _)] => Some((add, [x, z])),
        [(_, Some(-1.0)), (x, _), (z, _)] | [(x, _), (_, Some(-1.0)), (z, _)] => {
            Some((subtract, [z, x]))
        }
        [(x, _), (y, _), (_, Some(0.0))] => Some((multiply, [x, y])),
        _ => None,
    }
}

/// `exp2(log2(x) * 2)` as `x * x`. DXC lowers `pow(x, 2)` so, and shaders have come to square negative numbers that way.
pub(super) fn square(site: CallSite<'_>, call: OpCall<'_>) -> Option<(BinaryOp, [Value; 2])> {
    let (Op::EXP, &[exponent]) = (call.op(), call.operands()) else { return None };
    let InstKind::Binary { op: BinaryOp::FMul, lhs, rhs, flags, .. } =
        site.body.definition(exponent)?
    else {
        return None;
    };
    let logarithm = OpCall::of(site.cx, site.module, site.body.definition(lhs)?)?;
    let (Op::LOG, &[x]) = (logarithm.op(), logarithm.operands()) else { return None };
    (site.cx.as_float(rhs) == Some(2.0) && flags.is_fast() && !is_precise(site))
        .then_some((BinaryOp::FMul, [x, x]))
}

pub(super) fn fold(site: CallSite<'_>, call: OpCall<'_>) -> Option<Value> {
    let (cx, op, operands) = (site.cx, call.op(), call.operands());
    let Some(numbers) = operands.iter().map(|&it| stable_bits(cx, it)).collect() else {
        return match multiply_add(site, call) {
            Some([(_, Some(0.0)), _, (addend, _)] | [_, (_, Some(0.0)), (addend, _)]) => {
                Some(addend)
            }
            _ => pick_operand(cx, op, operands),
        };
    };
    let numbers: SmallVec<[u64; 8]> = numbers;
    let ty = site.body.inst_type(site.inst);
    let overload = call.overload(cx).unwrap_or(ty);
    let bits = cx.number_bits(overload)?;
    let is_fixed = match op {
        // Either zero may be taken for the greater.
        Op::FMIN | Op::FMAX => {
            !matches!(numbers[..], [x, y] if x != y && eval::truncate(x | y, bits - 1) == 0)
        }
        // Hardware rounds the first in two ways, and may let the second wrap.
        Op::LEGACY_F32_TO_F16 | Op::MSAD => false,
        _ => is_exact(op) || cx.float_bits(ty).is_none() || !is_precise(site),
    };
    let result = op.evaluate(bits, &numbers, 0).filter(|_| is_fixed)?;
    let constant = match cx.float_bits(ty) {
        Some(bits) => cx.const_float(ty, eval::to_float(result, bits)),
        None => cx.int_bits(ty).map(|_| cx.const_int(ty, result))?,
    };
    stable_bits(cx, constant.into()).map(|_| constant.into())
}

/// The bits of a scalar constant. Hardware may flush a denormal `float`, and need not keep the bits of a NaN.
fn stable_bits(cx: &Context, value: Value) -> Option<u64> {
    let is_stable = |number: f64| number == 0.0 || number.abs() >= f32::MIN_POSITIVE.into();
    match cx.constant_kind(value.as_constant()?) {
        ConstantKind::Int(bits) => Some(bits),
        ConstantKind::Float(bits) => is_stable(cx.as_float(value)?).then_some(bits),
        _ => None,
    }
}

fn is_exact(op: Op) -> bool {
    matches!(
        op,
        Op::FABS
            | Op::SATURATE
            | Op::ROUND_NE
            | Op::ROUND_NI
            | Op::ROUND_PI
            | Op::ROUND_Z
            | Op::FMA
            | Op::MAKE_DOUBLE
            | Op::LEGACY_F16_TO_F32
    )
}

/// The operand that a minimum or a maximum always gives.
fn pick_operand(cx: &Context, op: Op, operands: &[Value]) -> Option<Value> {
    let (Op::IMIN | Op::IMAX | Op::UMIN | Op::UMAX, &[a, b]) = (op, operands) else { return None };
    let (other, constant) = if a.as_constant().is_some() { (b, a) } else { (a, b) };
    match (op, cx.as_int(constant)) {
        _ if a == b => Some(a),
        (Op::UMIN, Some(0)) | (Op::UMAX, Some(-1)) => Some(constant),
        (Op::UMIN, Some(-1)) | (Op::UMAX, Some(0)) => Some(other),
        _ => None,
    }
}
