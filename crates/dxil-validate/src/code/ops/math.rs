//! Rules on arithmetic ops: constants outside an op's domain, derivatives, and `isnan` and its like.
//!
//! Follows `ValidateImmOperandForMathDxilOp` and `ValidateDerivativeOp` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ShaderKind, ShaderModel};
use dxil_ops::Op;

use super::Call;
use crate::Rule;

/// Of all constants outside an op's domain, DXC refuses only the infinities.
pub(super) fn check_domain(call: Call<'_>) {
    if call.cx.as_float(call.operands[0]).is_some_and(f64::is_infinite) {
        let rule = match call.op {
            Op::ASIN => Rule::InstrNoIndefiniteAsin,
            Op::ACOS => Rule::InstrNoIndefiniteAcos,
            Op::LOG => Rule::InstrNoIndefiniteLog,
            _ => Rule::InstrNoIndefiniteDsxy,
        };
        let message =
            format_args!("{} of infinity is undefined; put a constant in its place", call.op);
        call.report(rule, message);
    }
}

/// In a library, derivatives are checked for each entry point that reaches them.
pub(super) fn check_derivative(call: Call<'_>) {
    let kind = call.kind;
    if matches!(kind, ShaderKind::COMPUTE | ShaderKind::MESH | ShaderKind::AMPLIFICATION)
        && !call.is_library
        && call.checker.model < ShaderModel::V6_6
    {
        let message = format_args!(
            "{} takes derivatives, which the {kind} stage has from shader model 6.6",
            call.op
        );
        call.report(Rule::SmOpcodeInInvalidFunction, message);
    }
}

pub(super) fn check_class_test(call: Call<'_>) {
    let cx = call.cx;
    if call.checker.model < ShaderModel::V6_9
        && cx.scalar_type(call.type_of(call.operands[0])) == cx.f16()
    {
        let message = format_args!(
            "{} of a `half` needs shader model 6.9; extend it to `float`, or test its bits",
            call.op
        );
        call.report(Rule::SmIsSpecialFloat, message);
    }
}
