//! Rules on LLVM instructions other than calls: which ones DXIL allows, and with what operands.
//!
//! Follows `ValidateFunctionBody` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ShaderKind, ShaderModel};
use dxil_ir::{AttributeKind, BinaryOp, CastOp, ConstantKind, InstKind, InstRef, TypeKind, Value};

use super::Code;
use super::body::Site;
use super::functions::{is_lifetime_marker, is_op};
use super::pointers::{self, Chains};
use super::types::{Types, innermost_element};
use crate::Rule;

/// Checks any instruction but a call.
#[inline]
pub(super) fn check(code: &mut Code<'_>, site: Site<'_>, inst: InstRef<'_>, chains: &mut Chains) {
    if site.is_library && pointers::to_resource(inst.kind()).is_none() {
        code.globals.check_resource_users(site, inst.operands(), chains);
    }
    if !is_trivially_valid(site, inst, &mut code.types) {
        check_all_rules(code, site, inst, chains);
    } else if cfg!(debug_assertions) {
        let before = site.checker.finding_count();
        check_all_rules(code, site, inst, chains);
        assert_eq!(site.checker.finding_count(), before, "`is_trivially_valid` skips a rule");
    }
}

/// The fast path for most of a large shader: arithmetic, control flow and op results on `i1`, `i32` and `float`.
/// Debug builds assert that no rule rejects such an instruction.
#[inline]
fn is_trivially_valid(site: Site<'_>, inst: InstRef<'_>, types: &mut Types<'_>) -> bool {
    let cx = site.cx;
    let is_basic = |ty| ty == cx.f32() || ty == cx.i32() || ty == cx.i1();
    let is_defined = |operand: Value| {
        operand.as_constant().is_none_or(|it| {
            matches!(cx.constant_kind(it), ConstantKind::Int(_) | ConstantKind::Float(_))
        })
    };
    if let Some((op, [lhs, rhs])) = inst.binary() {
        // The operands have the type of the result.
        return !matches!(op, BinaryOp::SDiv | BinaryOp::UDiv)
            && is_basic(inst.ty())
            && is_defined(lhs)
            && is_defined(rhs);
    }
    let may_skip = match inst.kind() {
        InstKind::ICmp { .. } | InstKind::FCmp { .. } | InstKind::Select { .. } => true,
        InstKind::Jump { .. } | InstKind::Branch { .. } | InstKind::Return { .. } => true,
        InstKind::ExtractValue { aggregate, .. } if aggregate.as_inst().is_some() => {
            return is_basic(inst.ty()) && types.is_op_result(site.type_of(aggregate));
        }
        InstKind::Cast { op: CastOp::Bitcast, .. } => false,
        InstKind::Cast { .. } | InstKind::Phi { .. } => is_basic(inst.ty()),
        _ => false,
    };
    may_skip && inst.operands().iter().all(|&it| is_basic(site.type_of(it)) && is_defined(it))
}

fn check_all_rules(code: &mut Code<'_>, site: Site<'_>, inst: InstRef<'_>, chains: &mut Chains) {
    let (cx, kind, ty) = (site.cx, inst.kind(), inst.ty());
    let Code { globals, types, .. } = code;
    globals.note_operands(site, inst.operands(), false);
    if let Some(remedy) = remedy_if_banned(site, kind) {
        return site.report(Rule::InstrAllowed, remedy);
    }
    check_operands(site, inst, types);
    check_result(site, inst, types);
    match kind {
        InstKind::Binary { op: op @ (BinaryOp::SDiv | BinaryOp::UDiv), rhs, .. }
            if cx.as_uint(rhs) == Some(0) =>
        {
            let is_signed = op == BinaryOp::SDiv;
            let rule = if is_signed { Rule::InstrNoIDivByZero } else { Rule::InstrNoUDivByZero };
            site.report(rule, "the divisor is 0; put the result that you want in its place");
        }
        InstKind::ExtractValue { aggregate, .. }
            if !types.is_op_result(site.type_of(aggregate))
                && !matches!(site.body.definition(aggregate), Some(InstKind::CmpXchg { .. })) =>
        {
            let message =
                "only the result of an op or of `cmpxchg` can be indexed; scalarize this aggregate";
            site.report(Rule::InstrExtractValue, message);
        }
        InstKind::Alloca { ty, .. } => _ = types.check(ty, site.place()),
        InstKind::Load { .. } => _ = types.check(ty, site.place()),
        InstKind::Store { value, .. } => _ = types.check(site.type_of(value), site.place()),
        InstKind::GetElementPtr { pointer, indices, .. } => {
            pointers::check_address(site, pointer, indices, types);
        }
        InstKind::Cast { op: CastOp::Bitcast, value, .. } => {
            pointers::check_bitcast(site, site.type_of(value), ty, types);
        }
        InstKind::Cast { op: CastOp::AddrSpaceCast, value, .. } => {
            pointers::check_space_cast(site, site.type_of(value), ty);
        }
        InstKind::CmpXchg { pointer, .. } | InstKind::AtomicRmw { pointer, .. } => {
            pointers::check_atomic(site, pointer, chains);
        }
        _ => {}
    }
}

fn remedy_if_banned(site: Site<'_>, kind: InstKind<'_>) -> Option<&'static str> {
    let is_lenient =
        || site.is_library || matches!(site.kind, ShaderKind::MESH | ShaderKind::AMPLIFICATION);
    match kind {
        InstKind::InsertValue { .. } => Some("DXIL has no `insertvalue`; scalarize the aggregate"),
        InstKind::Fence { .. } => Some("DXIL has no `fence`; call a barrier op"),
        InstKind::Cast { op: CastOp::PtrToInt | CastOp::IntToPtr, .. } => {
            Some("DXIL has no `ptrtoint` or `inttoptr`; use `getelementptr`")
        }
        InstKind::ExtractElement { .. }
        | InstKind::InsertElement { .. }
        | InstKind::ShuffleVector { .. }
            if site.checker.model < ShaderModel::V6_9 && !is_lenient() =>
        {
            Some("vector instructions need shader model 6.9; scalarize the vector")
        }
        InstKind::Unreachable if !(is_lenient() && follows_noreturn_op(site)) => {
            Some("`unreachable` may only follow an op that does not return; use `ret`")
        }
        _ => None,
    }
}

/// The function that an instruction calls.
fn callee<'a>(site: &Site<'a>, inst: dxil_ir::Inst) -> Option<&'a dxil_ir::FunctionDef> {
    let InstKind::Call { callee, .. } = site.body.kind(inst) else { return None };
    site.checker.module.function(site.cx.as_function(callee)?)
}

fn follows_noreturn_op(site: Site<'_>) -> bool {
    site.body.prev_inst(site.inst).and_then(|inst| callee(&site, inst)).is_some_and(|def| {
        is_op(site.cx, def)
            && site.cx.has_function_attribute(def.attributes, AttributeKind::NO_RETURN)
    })
}

fn check_operands(site: Site<'_>, inst: InstRef<'_>, types: &mut Types<'_>) {
    let cx = site.cx;
    let (mut reads_undef, mut odd_integer) = (false, None);
    for &operand in inst.operands() {
        match operand.as_constant().map(|constant| cx.constant_kind(constant)) {
            Some(ConstantKind::Undef) => reads_undef |= !may_be_undef(inst, operand),
            Some(expression @ ConstantKind::Expr(_)) => {
                reads_undef |= expression.parts().any(|part| cx.is_undef(part));
            }
            _ => {}
        }
        let ty = site.type_of(operand);
        if matches!(cx.type_kind(ty), TypeKind::Int(bits) if !matches!(bits, 1 | 16 | 32 | 64)) {
            odd_integer = Some(ty);
        }
    }
    if reads_undef {
        let message = "an operand is `undef`; give it a value, such as 0";
        site.report(Rule::InstrNoReadingUninitialized, message);
    }
    match odd_integer {
        Some(ty) if ty == cx.i8() => {
            site.report(Rule::TypesI8, "an operand is an `i8`; widen it to `i32`")
        }
        Some(ty) if ty != inst.ty() => _ = types.check(ty, site.place()),
        _ => {}
    }
}

/// Like DXC, this compares the operand's value and not its position.
fn may_be_undef(inst: InstRef<'_>, operand: Value) -> bool {
    match inst.kind() {
        InstKind::Phi { .. } => true,
        InstKind::InsertElement { vector: free, .. }
        | InstKind::ShuffleVector { second: free, .. }
        | InstKind::Store { value: free, .. } => operand == free,
        _ => false,
    }
}

/// Checks the width of an integer result, or of the integers that the result holds or points to.
fn check_result(site: Site<'_>, inst: InstRef<'_>, types: &mut Types<'_>) {
    let cx = site.cx;
    let element = match cx.type_kind(inst.ty()) {
        TypeKind::Pointer { pointee, .. } => {
            pointers::check_groupshared(site, inst);
            innermost_element(cx, pointee)
        }
        TypeKind::Array { .. } | TypeKind::Int(_) => innermost_element(cx, inst.ty()),
        _ => return,
    };
    match cx.int_bits(element) {
        Some(8) if !marks_lifetime(site, inst.kind()) => {
            site.report(Rule::TypesI8, "the result is made of `i8`; widen it to `i32`");
        }
        Some(_) => _ = types.check(element, site.place()),
        None => {}
    }
}

/// Whether this is the cast to `i8*` that lifetime markers need.
fn marks_lifetime(site: Site<'_>, kind: InstKind<'_>) -> bool {
    let is_marker = |&user| callee(&site, user).is_some_and(is_lifetime_marker);
    site.checker.model >= ShaderModel::V6_6
        && matches!(kind, InstKind::Cast { op: CastOp::Bitcast, .. })
        && site.users(site.inst).iter().all(is_marker)
}
