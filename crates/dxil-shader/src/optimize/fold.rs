//! Ops on constants.
//!
//! A float op is folded if Direct3D fixes its result to the bit. One that hardware only approximates is
//! folded too, unless it is `precise`: it could then differ from the same op on a value.

use dxil_ir::passes::CallSite;
use dxil_ir::{Context, Type, Value, f16};
use dxil_ops::{Op, OpCall};
use smallvec::SmallVec;

const PRECISE: &[u8] = b"dx.precise";

pub(super) fn fold(site: CallSite<'_>, call: OpCall<'_>) -> Option<Value> {
    let (cx, op, operands) = (site.cx, call.op(), call.operands());
    let ty = site.body.inst_type(site.inst);
    if !operands.iter().all(|operand| operand.as_constant().is_some()) {
        return pick_operand(cx, op, operands);
    }
    if cx.as_uint(*operands.first()?).is_some() {
        return fold_ints(cx, op, operands, ty);
    }
    // Hardware may flush a denormal `float`, and need not keep the bits of a NaN.
    let is_stable = |number: &f64| *number == 0.0 || number.abs() >= f32::MIN_POSITIVE.into();
    let numbers = operands.iter().map(|&operand| cx.as_float(operand).filter(is_stable));
    let numbers: SmallVec<[f64; 8]> = numbers.collect::<Option<_>>()?;
    let is_precise = || {
        site.body.attachments(site.inst).iter().any(|entry| cx.attachment_name(entry.0) == PRECISE)
    };
    let result = match (op, &numbers[..]) {
        (Op::IS_NAN, _) => return Some(cx.constant(false).into()),
        (Op::IS_INF, [x]) => return Some(cx.constant(x.is_infinite()).into()),
        (Op::IS_FINITE, [x]) => return Some(cx.constant(x.is_finite()).into()),
        _ => exact(op, &numbers).or_else(|| approximate(op, &numbers).filter(|_| !is_precise()))?,
    };
    cx.float_bits(ty)?;
    let constant = cx.const_float(ty, result);
    cx.as_float(constant).filter(is_stable).map(|_| constant.into())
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

fn exact(op: Op, operands: &[f64]) -> Option<f64> {
    Some(match (op, operands) {
        (Op::FABS, &[x]) => x.abs(),
        (Op::SATURATE, &[x]) => {
            if x > 0.0 {
                x.min(1.0)
            } else {
                0.0
            }
        }
        (Op::ROUND_NE, &[x]) => x.round_ties_even(),
        (Op::ROUND_NI, &[x]) => x.floor(),
        (Op::ROUND_PI, &[x]) => x.ceil(),
        (Op::ROUND_Z, &[x]) => x.trunc(),
        // Either zero may be taken for the greater.
        (Op::FMIN | Op::FMAX, &[x, y]) if x == y && x.to_bits() != y.to_bits() => return None,
        (Op::FMIN, &[x, y]) => x.min(y),
        (Op::FMAX, &[x, y]) => x.max(y),
        (Op::FMA, &[x, y, z]) => x.mul_add(y, z),
        _ => return None,
    })
}

fn approximate(op: Op, operands: &[f64]) -> Option<f64> {
    Some(match (op, operands) {
        // The result must stay below 1 once it is rounded.
        (Op::FRC, &[x]) => {
            Some(x - x.floor()).filter(|&part| part < 1.0 - f16::EPSILON.to_f64())?
        }
        (Op::SQRT, &[x]) => x.sqrt(),
        (Op::RSQRT, &[x]) => x.sqrt().recip(),
        (Op::EXP, &[x]) => x.exp2(),
        (Op::LOG, &[x]) => x.log2(),
        (Op::SIN, &[x]) => x.sin(),
        (Op::COS, &[x]) => x.cos(),
        (Op::TAN, &[x]) => x.tan(),
        (Op::ASIN, &[x]) => x.asin(),
        (Op::ACOS, &[x]) => x.acos(),
        (Op::ATAN, &[x]) => x.atan(),
        (Op::HSIN, &[x]) => x.sinh(),
        (Op::HCOS, &[x]) => x.cosh(),
        (Op::HTAN, &[x]) => x.tanh(),
        (Op::FMAD, &[x, y, z]) => x * y + z,
        (Op::DOT2 | Op::DOT3 | Op::DOT4, _) => {
            let (first, second) = operands.split_at(operands.len() / 2);
            first.iter().zip(second).map(|(x, y)| x * y).sum()
        }
        _ => return None,
    })
}

fn fold_ints(cx: &Context, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
    let bits = cx.int_bits(cx.constant_type(operands[0].as_constant()?))?;
    let unsigned = |at: usize| cx.as_uint(*operands.get(at)?);
    let signed = |at: usize| cx.as_int(*operands.get(at)?);
    // Where no bit is found, the result is all ones.
    let from_top =
        |number: u64| if number == 0 { u64::MAX } else { (bits - 1 - number.ilog2()).into() };
    let (a, spare) = (unsigned(0)?, 64 - bits);
    let result = match op {
        Op::IMIN => signed(0)?.min(signed(1)?) as u64,
        Op::IMAX => signed(0)?.max(signed(1)?) as u64,
        Op::UMIN => a.min(unsigned(1)?),
        Op::UMAX => a.max(unsigned(1)?),
        Op::IMAD | Op::UMAD => a.wrapping_mul(unsigned(1)?).wrapping_add(unsigned(2)?),
        Op::BFREV => a.reverse_bits() >> spare,
        Op::COUNTBITS => a.count_ones().into(),
        Op::FIRSTBIT_LO => {
            if a == 0 {
                u64::MAX
            } else {
                a.trailing_zeros().into()
            }
        }
        Op::FIRSTBIT_HI => from_top(a),
        Op::FIRSTBIT_SHI => from_top(signed(0).map(|a| if a < 0 { !a } else { a })? as u64),
        Op::LEGACY_F16_TO_F32 => {
            let number = Some(f16::from_bits(a as u16)).filter(|number| !number.is_nan())?;
            return Some(cx.constant(number.to_f32()).into());
        }
        _ => return None,
    };
    cx.int_bits(ty).filter(|&bits| bits <= 64).map(|_| cx.const_int(ty, result).into())
}
