//! Constant folding of ops.
//!
//! A float op is folded if Direct3D fixes its result to the bit. One that hardware only approximates is
//! folded too, unless it is `precise`: it could then differ from the same op on a value.

use dxil_core::names;
use dxil_ir::passes::CallSite;
use dxil_ir::{ConstantKind, Context, Value, eval};
use dxil_ops::{Op, OpCall};
use smallvec::SmallVec;

pub(super) fn fold(site: CallSite<'_>, call: OpCall<'_>) -> Option<Value> {
    let (cx, op, operands) = (site.cx, call.op(), call.operands());
    let Some(numbers) = operands.iter().map(|&it| stable_bits(cx, it)).collect() else {
        return pick_operand(cx, op, operands);
    };
    let numbers: SmallVec<[u64; 8]> = numbers;
    let ty = site.body.inst_type(site.inst);
    let overload = call.overload(cx).unwrap_or(ty);
    let bits = cx.int_bits(overload).or(cx.float_bits(overload))?;
    let is_precise = || {
        site.body
            .attachments(site.inst)
            .iter()
            .any(|entry| cx.attachment_name(entry.0) == names::PRECISE.as_bytes())
    };
    let is_fixed = match op {
        // Either zero may be taken for the greater.
        Op::FMIN | Op::FMAX => {
            !matches!(numbers[..], [x, y] if x != y && eval::truncate(x | y, bits - 1) == 0)
        }
        // Hardware rounds the first in two ways, and may let the second wrap.
        Op::LEGACY_F32_TO_F16 | Op::MSAD => false,
        _ => is_exact(op) || cx.float_bits(ty).is_none() || !is_precise(),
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
