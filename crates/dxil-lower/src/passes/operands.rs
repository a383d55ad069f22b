//! Legalizes the constant operands that the validator refuses of an op, once folding has made them all.

use dxil_ir::{Context, Module, Value};
use dxil_ops::{Op, OpCall, is_op_name};

/// The classes whose ops read every operand.
const ARITHMETIC: [&str; 9] = [
    "unary",
    "unaryBits",
    "isSpecialFloat",
    "binary",
    "tertiary",
    "quaternary",
    "dot2",
    "dot3",
    "dot4",
];

pub(super) fn legalize_operands(cx: &Context, module: &mut Module) {
    if !module.functions().any(|(_, def)| is_op_name(def.name())) {
        return;
    }
    let mut edits = Vec::new();
    for (function, body) in module.bodies() {
        for inst in body.all_insts() {
            if let Some(call) = OpCall::of(cx, module, body.kind(inst)) {
                let zero = |at: usize| cx.zero(body.value_type(cx, call.operands()[at])).into();
                let undef = |at: usize| cx.undef(body.value_type(cx, call.operands()[at])).into();
                // The opcode is the first argument.
                let mut edit =
                    |argument: usize, value: Value| edits.push((function, inst, argument, value));
                for (at, is_read) in reads(cx, call) {
                    if is_read == cx.is_undef(call.operands()[at]) {
                        edit(at + 1, if is_read { zero(at) } else { undef(at) });
                    }
                }
                if let Some((argument, value)) = avoid_infinity(cx, call) {
                    edit(argument, value);
                }
            }
        }
    }
    for (function, inst, argument, value) in edits {
        if let Some(body) = module.body_mut(function) {
            body.operands_mut(inst)[argument] = value;
        }
    }
}

/// Where a call may be wrong: the operands that must have a value, and with `false` those that must be `undef`.
fn reads(cx: &Context, call: OpCall<'_>) -> impl Iterator<Item = (usize, bool)> {
    let is_store = matches!(
        call.op(),
        Op::BUFFER_STORE | Op::RAW_BUFFER_STORE | Op::TEXTURE_STORE | Op::TEXTURE_STORE_SAMPLE
    );
    let may_be_wrong = is_store || call.operands().iter().any(|&operand| cx.is_undef(operand));
    let info = call.info().filter(|_| may_be_wrong);
    let params = info.map_or(&[][..], |info| info.params());
    let is_arithmetic = info.is_some_and(|info| ARITHMETIC.contains(&info.class()));
    let mask = is_store.then(|| cx.as_uint(call.operand("mask")?)).flatten();
    let params = params.iter().take(call.operands().len()).enumerate();
    params.filter_map(move |(at, param)| {
        match (param.name().as_bytes().strip_prefix(b"value"), mask) {
            (Some(&[digit @ b'0'..=b'3']), Some(mask)) => {
                Some((at, mask >> (digit - b'0') & 1 != 0))
            }
            (suffix, _) => (is_arithmetic || matches!(suffix, Some([]))).then_some((at, true)),
        }
    })
}

/// For an op that may not take a constant infinity, an argument to change that gives the same result.
fn avoid_infinity(cx: &Context, call: OpCall<'_>) -> Option<(usize, Value)> {
    let &[operand] = call.operands() else { return None };
    let number = cx.as_float(operand).filter(|number| number.is_infinite())?;
    if call.op() == Op::LOG && number > 0.0 {
        return Some((0, cx.constant(Op::FABS.raw()).into()));
    }
    let gives_nan =
        matches!(call.op(), Op::LOG | Op::ASIN | Op::ACOS) || call.info()?.is_derivative();
    let ty = cx.constant_type(operand.as_constant()?);
    gives_nan.then(|| (1, cx.const_float(ty, f64::NAN).into()))
}
