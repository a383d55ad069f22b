//! Rules on buffer loads, stores, counters and atomics, and the checks that textures share with them.
//!
//! Follows `ValidateResourceDxilOp` and `ValidateStorageMasks` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ResourceClass, ResourceKind as K, ShaderModel};
use dxil_ir::InstKind;
use dxil_ops::Op;
use dxil_resources::ResourceInfo;
use hashbrown::HashMap;

use super::Call;
use crate::Rule;
use crate::code::types::is_result_of;

/// The operand positions of the second coordinate, and of a store's first value.
const OFFSET: usize = 2;
const STORED_VALUES: usize = 3;

/// A store has this many values, and then its mask.
const COMPONENTS: usize = 4;
const FULL_MASK: u64 = 0b1111;

/// The bytes that `cbufferLoadLegacy` loads at a time.
const ROW_BYTES: u32 = 16;

pub(super) fn is_buffer(kind: K) -> bool {
    matches!(kind, K::RAW_BUFFER | K::STRUCTURED_BUFFER) || is_typed_buffer(kind)
}

fn is_typed_buffer(kind: K) -> bool {
    matches!(kind, K::TYPED_BUFFER | K::TBUFFER)
}

pub(super) fn check_readable(call: Call<'_>, resource: Option<ResourceInfo>) {
    if let Some(resource) = resource
        && !matches!(resource.class(), ResourceClass::SRV | ResourceClass::UAV)
    {
        call.needs(Rule::InstrResourceClassForLoad, "an SRV or a UAV", resource);
    }
}

pub(super) fn check_writable(call: Call<'_>, resource: Option<ResourceInfo>) {
    if let Some(resource) = resource.filter(|it| !it.is_uav()) {
        call.needs(Rule::InstrResourceClassForUAVStore, "a UAV", resource);
    }
}

/// DXC does not check a load whose index is not constant.
pub(super) fn check_constant_load(call: Call<'_>, buffer: Option<ResourceInfo>) {
    let (Some(buffer), Some(index)) = (buffer, call.number(1)) else { return };
    if !buffer.is_cbuffer() {
        return call.needs(Rule::InstrCBufferClassForCBufferHandle, "a constant buffer", buffer);
    }
    let step = if call.op == Op::CBUFFER_LOAD_LEGACY { ROW_BYTES } else { 1 };
    // DXC compares them as signed numbers.
    let offset = (index as u32).wrapping_mul(step).cast_signed();
    let size = buffer.size().unwrap_or(0).cast_signed();
    if size > 0 && offset >= size {
        let message = format_args!(
            "it reads at byte {offset}; keep within the buffer's {size}, or declare it larger"
        );
        call.report(Rule::InstrCBufferOutOfBound, message);
    }
}

pub(super) fn check_load(call: Call<'_>, buffer: Option<ResourceInfo>) {
    check_readable(call, buffer);
    check_address(call, buffer, call.op == Op::BUFFER_LOAD);
}

pub(super) fn check_store(call: Call<'_>, buffer: Option<ResourceInfo>) {
    check_writable(call, buffer);
    let takes_typed = call.op == Op::BUFFER_STORE;
    if call.op != Op::RAW_BUFFER_VECTOR_STORE {
        let is_typed = takes_typed && buffer.is_some_and(|buffer| is_typed_buffer(buffer.kind()));
        check_mask(call, STORED_VALUES, is_typed);
    } else if call.is_undef(STORED_VALUES) {
        call.report(Rule::InstrUndefinedValueForUAVStore, "the vector is `undef`; give it a value");
    }
    check_address(call, buffer, takes_typed);
}

/// `takes_typed` is false for the `rawBuffer` ops, whose last operand is an alignment.
fn check_address(call: Call<'_>, buffer: Option<ResourceInfo>, takes_typed: bool) {
    let cx = call.cx;
    if !takes_typed && call.number(call.operands.len() - 1).is_none() {
        call.report(Rule::InstrConstAlignForRawBuf, "the alignment must be a constant");
    }
    let is_wide = || {
        [Some(cx.i64()), Some(cx.f64())].contains(&call.recognized().and_then(|it| it.overload(cx)))
    };
    if !takes_typed && call.checker.model < ShaderModel::V6_3 && is_wide() {
        let message = "before shader model 6.3, move a 64-bit value as two `i32`s";
        call.report(Rule::Sm64bitRawBufferLoadStore, message);
    }
    let Some(buffer) = buffer else { return };
    let kind = buffer.kind();
    if takes_typed && !is_buffer(kind) {
        call.needs(Rule::InstrResourceKindForBufferLoadStore, "a buffer", buffer);
    } else if !takes_typed && !matches!(kind, K::RAW_BUFFER | K::STRUCTURED_BUFFER) {
        call.needs(Rule::InstrResourceKindForBufferLoadStore, "a raw or structured buffer", buffer);
    } else if kind == K::STRUCTURED_BUFFER && call.is_undef(OFFSET) {
        let message = format_args!(
            "`{}` is `undef`; give the byte offset within the element",
            call.name(OFFSET)
        );
        call.report(Rule::InstrCoordinateCountForStructBuf, message);
    } else if kind != K::STRUCTURED_BUFFER && !call.is_undef(OFFSET) {
        let message =
            format_args!("a {kind} takes one coordinate; make `{}` `undef`", call.name(OFFSET));
        call.report(Rule::InstrCoordinateCountForRawTypedBuf, message);
    }
}

/// Checks the mask of a store whose values start at `first`.
pub(super) fn check_mask(call: Call<'_>, first: usize, is_typed: bool) {
    let Some(mask) = call.constant(first + COMPONENTS) else { return };
    let given = (0..COMPONENTS).filter(|component| !call.is_undef(first + component));
    let given: u64 = given.map(|component| 1 << component).sum();
    if is_typed && mask != FULL_MASK {
        let message = format_args!(
            "the mask is {mask}; a typed UAV takes {FULL_MASK} and four values, repeated if need be"
        );
        call.report(Rule::InstrWriteMaskForTypedUAVStore, message);
    }
    if !matches!(mask, 0b1 | 0b11 | 0b111 | FULL_MASK) {
        let message =
            format_args!("the mask is {mask}; split the store so that it is 1, 3, 7 or 15");
        call.report(Rule::InstrWriteMaskGapForUAV, message);
    }
    if mask & !given != 0 {
        let message = format_args!(
            "the mask is {mask}, and the values that are not `undef` make {given}; give each a value"
        );
        call.report(Rule::InstrUndefinedValueForUAVStore, message);
    } else if mask != given {
        let message = format_args!(
            "the mask is {mask}, and the values make {given}; make those outside the mask `undef`"
        );
        call.report(Rule::InstrWriteMaskMatchValueForUAVStore, message);
    }
}

/// `directions` maps each UAV's id to whether its counter is incremented or decremented.
pub(super) fn check_counter(
    call: Call<'_>,
    buffer: Option<ResourceInfo>,
    directions: &mut HashMap<u64, bool>,
) {
    let step = call.constant(1);
    let Some(buffer) = buffer else { return };
    if !buffer.is_uav() {
        call.needs(Rule::InstrBufferUpdateCounterOnUAV, "a UAV", buffer);
    }
    if !buffer.is_struct() {
        call.needs(Rule::SmCounterOnlyOnStructBuf, "a structured buffer", buffer);
    }
    if !buffer.has_counter() {
        let message = "declare the buffer with a counter";
        call.report(Rule::InstrBufferUpdateCounterOnResHasCounter, message);
    }
    // DXC follows only the handles that name their resource by id.
    let creation = call.defining_op(0);
    let id =
        creation.filter(|it| it.op() == Op::CREATE_HANDLE).and_then(|it| it.constant(call.cx, 1));
    if let (Some(id), Some(step)) = (id, step)
        && *directions.entry(id.into()).or_insert(step == 1) != (step == 1)
    {
        let message =
            "this counter is both incremented and decremented; use a buffer for each direction";
        call.report(Rule::InstrOnlyOneAllocConsume, message);
    }
}

pub(super) fn check_atomic(call: Call<'_>, resource: Option<ResourceInfo>) {
    if call.body.inst_type(call.inst) == call.cx.i64() {
        if call.checker.model < ShaderModel::V6_6 {
            call.report(Rule::SmOpcodeInInvalidFunction, "64-bit atomics need shader model 6.6");
        }
        if annotates_no_op(call) {
            let message = "a 64-bit atomic must know its resource; annotate a handle straight from its creation";
            call.report(Rule::InstrHandleNotFromCreateHandle, message);
        }
    }
    if let Some(resource) = resource.filter(|resource| !resource.is_uav()) {
        call.needs(Rule::InstrAtomicIntrinNonUAV, "a UAV", resource);
    }
}

/// Whether the handle annotates something other than an op call, in which case DXC cannot derive the shader
/// flags. DXC treats any call whose first argument is an integer constant as an op.
fn annotates_no_op(call: Call<'_>) -> bool {
    let annotation = call.defining_op(0).filter(|it| it.op() == Op::ANNOTATE_HANDLE);
    let Some(&[inner, ..]) = annotation.map(|it| it.operands()) else { return false };
    !matches!(
        call.body.definition(inner),
        Some(InstKind::Call { args: &[first, ..], .. }) if call.cx.as_uint(first).is_some()
    )
}

/// The status is the last field of what a load returns.
pub(super) fn check_status(call: Call<'_>) {
    let is_status = match call.body.definition(call.operands[0]) {
        Some(InstKind::ExtractValue { aggregate, indices: &[field], .. }) => {
            let ty = call.type_of(aggregate);
            let load = if field == 1 { Op::RAW_BUFFER_VECTOR_LOAD } else { Op::RAW_BUFFER_LOAD };
            call.cx.member_count(ty) == Some(u64::from(field) + 1)
                && is_result_of(call.checker, load, ty)
        }
        _ => false,
    };
    if !is_status {
        let message =
            "pass it the `extractvalue` of the last field of a load, a sample or a gather";
        call.report(Rule::InstrCheckAccessFullyMapped, message);
    }
}
