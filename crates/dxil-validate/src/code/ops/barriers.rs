//! Rules on barriers: their flags, and the memory that each stage can fence.
//!
//! Follows `ValidateDxilOperationCallInProfile` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ShaderKind as K, ShaderModel};
use dxil_ops::{BarrierMode, BarrierSemantics, MemoryTypes, Op};

use super::Call;
use crate::Rule;

pub(super) fn check(call: Call<'_>) {
    let kind = call.kind;
    let may_have_group =
        matches!(kind, K::COMPUTE | K::MESH | K::AMPLIFICATION | K::NODE | K::LIBRARY);
    if call.op == Op::BARRIER {
        if let Some(mode) = call.constant(0).filter(|_| may_have_group) {
            check_mode(call, BarrierMode::from_bits_retain(mode as u32));
        }
    } else {
        if call.op == Op::BARRIER_BY_MEMORY_TYPE {
            check_flags(call, 0, MemoryTypes::all().bits());
        }
        let mut semantics = BarrierSemantics::all();
        semantics.set(BarrierSemantics::REORDER_SCOPE, call.checker.model >= ShaderModel::V6_9);
        check_flags(call, 1, semantics.bits());
    }
    let Some(barrier) = call.recognized() else { return };
    if !matches!(kind, K::NODE | K::LIBRARY) && barrier.needs_node(call.cx) {
        let message = format_args!("the {kind} stage has no node records; fence other memory");
        call.report(Rule::InstrBarrierRequiresNode, message);
    }
    if !may_have_group && barrier.needs_thread_group(call.cx) {
        let message = format_args!(
            "the {kind} stage has no thread group; fence only UAV memory, across the device"
        );
        call.report(Rule::InstrBarrierModeForNonCS, message);
    }
}

fn check_mode(call: Call<'_>, mode: BarrierMode) {
    let uav_fences = BarrierMode::UAV_FENCE_GLOBAL | BarrierMode::UAV_FENCE_THREAD_GROUP;
    if mode.contains(uav_fences) {
        let message = "the global UAV fence includes that of the group; clear the latter";
        call.report(Rule::InstrBarrierModeUselessUGroup, message);
    }
    if !mode.intersects(uav_fences | BarrierMode::GROUP_SHARED_FENCE) {
        let message = "it fences nothing; add a UAV or a groupshared fence";
        call.report(Rule::InstrBarrierModeNoMemory, message);
    }
}

fn check_flags(call: Call<'_>, position: usize, known: u32) {
    let name = call.name(position);
    match call.number(position) {
        None => {
            let message = format_args!("`{name}` must be a constant");
            call.report(Rule::InstrBarrierNonConstantFlagArgument, message);
        }
        Some(flags) if flags & !u64::from(known) != 0 => {
            let message = format_args!("`{name}` is {flags:#x}; keep it within {known:#x}");
            call.report(Rule::InstrBarrierFlagInvalid, message);
        }
        Some(_) => {}
    }
}
