//! Rules on `getelementptr`, casts and atomic instructions, and tracing a pointer back to its base.
//!
//! Follows `ValidateFunctionBody` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{Escaped, ShaderModel};
use dxil_ir::{
    AddressSpace, CastOp, ConstantKind, Context, HandleMap, Inst, InstKind, InstRef, Type,
    TypeKind, Value,
};
use dxil_ops::LowPrecision;

use super::body::{Scope, Site};
use super::types::{Types, innermost_element};
use crate::Rule;

/// The size of the smallest value whose bits are all fixed under minimum precision.
const WORD_BYTES: u64 = 4;

/// One step from an instruction to the pointer that it derives from.
type Step = fn(InstKind<'_>) -> Option<Value>;

/// Steps back through `getelementptr` and `bitcast`.
fn to_variable(kind: InstKind<'_>) -> Option<Value> {
    match kind {
        InstKind::GetElementPtr { pointer, .. } => Some(pointer),
        InstKind::Cast { op: CastOp::Bitcast, value, .. } => Some(value),
        _ => None,
    }
}

/// Steps back through `getelementptr` and `load`, which is how a library reaches a resource.
pub(super) fn to_resource(kind: InstKind<'_>) -> Option<Value> {
    match kind {
        InstKind::GetElementPtr { pointer, .. } | InstKind::Load { pointer, .. } => Some(pointer),
        _ => None,
    }
}

/// Caches the base of each pointer in one function, with path compression, so that tracing takes linear time.
#[derive(Default)]
pub(super) struct Chains {
    variables: HandleMap<Inst, Option<Value>>,
    resources: HandleMap<Inst, Option<Value>>,
    path: Vec<Inst>,
}

impl Chains {
    /// The base of a chain of `getelementptr`s and loads.
    pub(super) fn resource(&mut self, scope: &Scope<'_>, value: Value) -> Value {
        follow(scope, value, to_resource, &mut self.resources, &mut self.path)
    }

    fn variable(&mut self, scope: &Scope<'_>, value: Value) -> Value {
        follow(scope, value, to_variable, &mut self.variables, &mut self.path)
    }
}

#[inline]
fn follow(
    scope: &Scope<'_>,
    mut value: Value,
    step: Step,
    starts: &mut HandleMap<Inst, Option<Value>>,
    path: &mut Vec<Inst>,
) -> Value {
    while let Some(inst) = value.as_inst() {
        let Some(before) = step(scope.body.at(inst).kind()) else { break };
        if let Some(start) = starts[inst] {
            value = start;
            break;
        }
        // Mark it as its own base for now, which ends a cycle in unreachable code.
        starts[inst] = Some(value);
        path.push(inst);
        value = before;
    }
    let start = follow_constant(scope.cx, value, step);
    for inst in path.drain(..) {
        starts[inst] = Some(start);
    }
    start
}

/// Traces a constant expression to its base. The context limits how deep constants nest.
#[inline]
pub(super) fn follow_constant(cx: &Context, mut value: Value, step: Step) -> Value {
    while let Some(ConstantKind::Expr(expression)) =
        value.as_constant().map(|it| cx.constant_kind(it))
        && let Some(before) = step(expression.kind())
    {
        value = before;
    }
    value
}

pub(super) fn check_address(
    site: Site<'_>,
    pointer: Value,
    indices: &[Value],
    types: &mut Types<'_>,
) {
    let cx = site.cx;
    let (Some(whole), Some(part)) =
        (cx.pointee(site.type_of(pointer)), cx.pointee(site.body.inst_type(site.inst)))
    else {
        return;
    };
    if !types.check(part, site.place())
        || indices.iter().any(|&index| cx.as_int(index).is_none())
        || names_a_member(cx, whole, indices)
    {
        return;
    }
    let Some(offset) = offset(cx, whole, indices, types) else { return };
    // DXC sums in 32 bits, and so lets an index of -1 pass.
    let size = types.size_of(whole);
    if offset.wrapping_add(types.size_of(part)) as u32 > size as u32 {
        let message = format_args!(
            "the indices lead to byte {} of a `{}`, which has {size}; keep them inside it",
            offset.cast_signed(),
            site.spell(whole)
        );
        site.report(Rule::InstrInBoundsAccess, message);
    }
}

/// Whether each constant index is within its own array or struct, which needs no sizes to tell.
fn names_a_member(cx: &Context, whole: Type, indices: &[Value]) -> bool {
    let Some((&first, rest)) = indices.split_first() else { return true };
    let member = |ty, &index| cx.member_type(ty, cx.as_int(index)?.try_into().ok()?);
    cx.is_zero(first) && rest.iter().try_fold(whole, member).is_some()
}

fn offset(cx: &Context, mut ty: Type, indices: &[Value], types: &Types<'_>) -> Option<u64> {
    let number = |index: &Value| cx.as_int(*index).map(i64::cast_unsigned);
    let mut offset = number(indices.first()?)?.wrapping_mul(types.size_of(ty));
    for index in &indices[1..] {
        let index = number(index)?;
        let (member, start) = match cx.type_kind(ty) {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                (element, index.wrapping_mul(types.size_of(element)))
            }
            _ => {
                (cx.member_type(ty, index)?, types.checker.layout.field_offset(ty, index as usize)?)
            }
        };
        (ty, offset) = (member, offset.wrapping_add(start));
    }
    Some(offset)
}

pub(super) fn check_bitcast(site: Site<'_>, mut from: Type, mut to: Type, types: &Types<'_>) {
    let cx = site.cx;
    if let (Some(old), Some(new)) = (cx.pointee(from), cx.pointee(to)) {
        if is_lifetime_pointer(site, to) {
            return;
        }
        let sizes = (types.size_of(old), types.size_of(new));
        if sizes.0 != sizes.1 {
            let message = format_args!(
                "it casts a pointer to {} bytes into one to {}; load, and convert the value",
                sizes.0, sizes.1
            );
            return site.report(Rule::InstrPtrBitCast, message);
        }
        (from, to) = (innermost_element(cx, old), innermost_element(cx, new));
    }
    let is_struct = |ty| matches!(cx.type_kind(ty), TypeKind::Struct { .. });
    let is_small = |ty| {
        let bytes = cx.number_bits(ty).map(|bits| bits.div_ceil(8).into());
        bytes.unwrap_or_else(|| types.size_of(ty)) < WORD_BYTES
    };
    if !site.is_library && (is_struct(from) || is_struct(to)) {
        let message = "a struct cannot be cast; address its fields one by one";
        site.report(Rule::InstrStructBitCast, message);
    } else if site.checker.shader.low_precision() == LowPrecision::Minimum
        && (is_small(from) || is_small(to))
    {
        let message =
            "a minimum-precision value has no fixed bits; use 32 bits, or native 16-bit types";
        site.report(Rule::InstrMinPrecisonBitCast, message);
    }
}

fn is_lifetime_pointer(site: Site<'_>, ty: Type) -> bool {
    let cx = site.cx;
    site.checker.model >= ShaderModel::V6_6
        && cx.pointee(ty) == Some(cx.i8())
        && cx.address_space(ty) == Some(AddressSpace::DEFAULT)
}

pub(super) fn check_space_cast(site: Site<'_>, from: Type, to: Type) {
    let generic = AddressSpace::GENERIC;
    if [from, to].iter().all(|&ty| site.cx.address_space(ty) != Some(generic)) {
        let message = format_args!(
            "neither side is the generic address space, {}; use the pointer in its own",
            generic.raw()
        );
        site.report(Rule::InstrNoGenericPtrAddrSpaceCast, message);
    }
}

pub(super) fn check_atomic(site: Site<'_>, pointer: Value, chains: &mut Chains) {
    let (cx, ty) = (site.cx, site.type_of(pointer));
    if cx.pointee(ty) == Some(cx.i64()) && site.checker.model < ShaderModel::V6_6 {
        site.report(Rule::SmOpcodeInInvalidFunction, "64-bit atomics need shader model 6.6");
    }
    if !matches!(cx.address_space(ty), Some(AddressSpace::GROUP_SHARED | AddressSpace::NODE_RECORD))
    {
        let message = "no other thread sees this memory; load and store it, or make it groupshared";
        site.report(Rule::InstrAtomicOpNonGroupsharedOrRecord, message);
    }
    let variable = cx.as_variable(chains.variable(&site, pointer));
    if let Some(def) = variable.and_then(|it| site.checker.module.variable(it))
        && def.is_constant
    {
        let message = format_args!("@{} is constant; make it `global`", Escaped(def.name()));
        site.report(Rule::InstrAtomicConst, message);
    }
}

/// A groupshared pointer must be a `getelementptr` or a `bitcast` of a variable, or of another such pointer.
/// Every instruction of a chain gets this check, so one step back is enough.
pub(super) fn check_groupshared(site: Site<'_>, inst: InstRef<'_>) {
    let cx = site.cx;
    let is_traced = |before: Value| match site.body.definition(before) {
        Some(kind) => to_variable(kind).is_some(),
        None => cx.as_variable(follow_constant(cx, before, to_variable)).is_some(),
    };
    if cx.address_space(inst.ty()) == Some(AddressSpace::GROUP_SHARED)
        && !to_variable(inst.kind()).is_some_and(is_traced)
    {
        let message = "this groupshared pointer has no single base variable; use a phi or select of indices, not of pointers";
        site.report(Rule::InstrFailToResloveTGSMPointer, message);
    }
}
