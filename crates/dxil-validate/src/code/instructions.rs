//! The rules on LLVM's own instructions: which of them DXIL keeps, and with what operands.

use dxil_core::{ShaderKind, ShaderModel};
use dxil_ir::{
    AttributeKind, BinaryOp, CastOp, ConstantKind, Context, InstKind, Type, TypeKind, Value,
};

use super::body::Site;
use super::functions::{is_lifetime_marker, is_op};
use super::pointers::{self, Chains};
use super::refuse;
use super::types::{Types, innermost_element};

/// Checks any instruction but a call. Plain operands are neither `undef` nor integers of an odd width.
#[inline(always)]
pub(super) fn check(
    site: Site<'_>,
    kind: InstKind<'_>,
    are_operands_plain: bool,
    types: &mut Types<'_>,
    chains: &mut Chains,
) {
    if let Some(remedy) = remedy_if_banned(site, kind) {
        return refuse!(site, InstrAllowed, "{remedy}");
    }
    if !are_operands_plain {
        check_operands(site, kind, types);
    }
    let (cx, ty) = (site.cx, site.body.inst_type(site.inst));
    let is_common = cx.is_common(ty);
    if !is_common {
        check_result(site, kind, types);
    }
    match kind {
        InstKind::Binary { op: BinaryOp::SDiv, rhs, .. } if cx.as_uint(rhs) == Some(0) => {
            refuse!(
                site,
                InstrNoIDivByZero,
                "the divisor is 0; put the result that you want in its place"
            );
        }
        InstKind::Binary { op: BinaryOp::UDiv, rhs, .. } if cx.as_uint(rhs) == Some(0) => {
            refuse!(
                site,
                InstrNoUDivByZero,
                "the divisor is 0; put the result that you want in its place"
            );
        }
        InstKind::ExtractValue { aggregate, .. }
            if !types.is_op_result(site.type_of(aggregate))
                && !matches!(site.body.definition(aggregate), Some(InstKind::CmpXchg { .. })) =>
        {
            refuse!(
                site,
                InstrExtractValue,
                "only the result of an op or of `cmpxchg` can be taken apart; split this one into scalars"
            );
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
    if !is_common {
        pointers::check_groupshared(site, kind, ty);
    }
}

#[inline(always)]
fn remedy_if_banned(site: Site<'_>, kind: InstKind<'_>) -> Option<&'static str> {
    let is_lenient =
        || site.is_library || matches!(site.kind, ShaderKind::MESH | ShaderKind::AMPLIFICATION);
    match kind {
        InstKind::InsertValue { .. } => {
            Some("DXIL has no `insertvalue`; split the aggregate into scalars")
        }
        InstKind::Fence { .. } => Some("DXIL has no `fence`; call a barrier op"),
        InstKind::Cast { op: CastOp::PtrToInt | CastOp::IntToPtr, .. } => {
            Some("pointers and integers cannot be turned into each other; use `getelementptr`")
        }
        InstKind::ExtractElement { .. }
        | InstKind::InsertElement { .. }
        | InstKind::ShuffleVector { .. }
            if site.checker.model < ShaderModel::V6_9 && !is_lenient() =>
        {
            Some("vector instructions need shader model 6.9; split the vector into scalars")
        }
        InstKind::Unreachable if !(is_lenient() && follows_final_op(site)) => {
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

fn follows_final_op(site: Site<'_>) -> bool {
    site.body.prev_inst(site.inst).and_then(|inst| callee(&site, inst)).is_some_and(|def| {
        is_op(site.cx, def)
            && site.cx.has_function_attribute(def.attributes, AttributeKind::NO_RETURN)
    })
}

fn check_operands(site: Site<'_>, kind: InstKind<'_>, types: &mut Types<'_>) {
    let cx = site.cx;
    let (mut reads_undef, mut odd_integer) = (false, None);
    for &operand in site.body.operands(site.inst) {
        match operand.as_constant().map(|constant| cx.constant_kind(constant)) {
            Some(ConstantKind::Undef) => reads_undef |= !may_be_undef(kind, operand),
            Some(expression @ ConstantKind::Expr(_)) => {
                reads_undef |= expression.parts().any(|part| cx.is_undef(part));
            }
            _ => {}
        }
        let ty = site.type_of(operand);
        if is_odd_integer(cx, ty) {
            odd_integer = Some(ty);
        }
    }
    if reads_undef {
        refuse!(
            site,
            InstrNoReadingUninitialized,
            "an operand is `undef`; give it a value, such as 0"
        );
    }
    match odd_integer {
        Some(ty) if ty == cx.i8() => {
            refuse!(site, TypesI8, "an operand is an `i8`; widen it to `i32`")
        }
        Some(ty) if ty != site.body.inst_type(site.inst) => _ = types.check(ty, site.place()),
        _ => {}
    }
}

#[inline(always)]
pub(super) fn is_odd_integer(cx: &Context, ty: Type) -> bool {
    !cx.is_common(ty) && cx.int_bits(ty).is_some_and(|bits| !matches!(bits, 16 | 64))
}

/// As in DXC, the value is compared and not its position.
fn may_be_undef(kind: InstKind<'_>, operand: Value) -> bool {
    match kind {
        InstKind::Phi { .. } => true,
        InstKind::InsertElement { vector: free, .. }
        | InstKind::ShuffleVector { second: free, .. }
        | InstKind::Store { value: free, .. } => operand == free,
        _ => false,
    }
}

/// Checks an integer that an instruction gives, or gives a pointer to.
fn check_result(site: Site<'_>, kind: InstKind<'_>, types: &mut Types<'_>) {
    let (cx, ty) = (site.cx, site.body.inst_type(site.inst));
    let element = innermost_element(cx, cx.pointee(ty).unwrap_or(ty));
    match cx.type_kind(element) {
        TypeKind::Int(8) if !marks_lifetime(site, kind) => {
            refuse!(site, TypesI8, "the result is made of `i8`; widen it to `i32`");
        }
        TypeKind::Int(_) => _ = types.check(element, site.place()),
        _ => {}
    }
}

/// Whether this is the cast to `i8*` that lifetime markers need.
fn marks_lifetime(site: Site<'_>, kind: InstKind<'_>) -> bool {
    let is_marker = |&user| callee(&site, user).is_some_and(is_lifetime_marker);
    site.checker.model >= ShaderModel::V6_6
        && matches!(kind, InstKind::Cast { op: CastOp::Bitcast, .. })
        && site.users(site.inst).iter().all(is_marker)
}
