//! Rules on ray queries, hit objects and shader execution reordering.
//!
//! Follows `ValidateDxilOperationCallInProfile` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use std::ops::{Range, RangeInclusive};

use dxil_core::ResourceKind;
use dxil_ops::{DxType, Op, RayFlags, RayQueryFlags};
use dxil_resources::ResourceInfo;

use super::Call;
use crate::Rule;
use crate::code::types::is_named_like;

/// The hit object ops that DXC checks: all but the last, `HitObject_Attributes`.
pub(super) const HIT_OBJECT_OPS: RangeInclusive<Op> =
    Op::HIT_OBJECT_TRACE_RAY..=Op::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT;

/// The bytes from one constant of a local root table to the next.
const CONSTANT_BYTES: u64 = 4;

pub(super) fn check_query(call: Call<'_>) {
    let are_constant = call.operands.iter().all(|flags| flags.as_constant().is_some());
    if call.op == Op::ALLOCATE_RAY_QUERY {
        if !are_constant {
            let message = "the ray flags must be a constant";
            call.report(Rule::DeclAllocateRayQueryFlagsAreConst, message);
        }
        return;
    }
    let (Some(ray), Some(query)) = (call.number(0), call.number(1)) else {
        let message = "both sets of flags must be constants";
        return call.report(Rule::DeclAllocateRayQuery2FlagsAreConst, message);
    };
    if RayFlags::from_bits_retain(ray as u32).contains(RayFlags::FORCE_OMM_2_STATE)
        && !RayQueryFlags::from_bits_retain(query as u32)
            .contains(RayQueryFlags::ALLOW_OPACITY_MICROMAPS)
    {
        let message =
            "the ray flags force two-state micromaps; allow micromaps in the query's flags";
        call.report(Rule::DeclAllowOpacityMicromapsExpectedGivenForceOMM2State, message);
    }
}

pub(super) fn check_hit_object(call: Call<'_>, resource: Option<ResourceInfo>) {
    if let Some(&object) = call.operands.first()
        && call.is_undef(0)
        && is_named_like(call.cx, call.type_of(object), DxType::HitObject)
    {
        let message = "the hit object is `undef`; make an empty one instead";
        call.report(Rule::InstrUndefHitObject, message);
    }
    let count = call.operands.len();
    match call.op {
        Op::HIT_OBJECT_TRACE_RAY => {
            if let Some(scene) =
                resource.filter(|it| it.kind() != ResourceKind::ACCELERATION_STRUCTURE)
            {
                call.needs(Rule::InstrResourceKindForTraceRay, "an acceleration structure", scene);
            }
            check_defined(call, 1..count);
        }
        Op::HIT_OBJECT_FROM_RAY_QUERY | Op::HIT_OBJECT_FROM_RAY_QUERY_WITH_ATTRS => {
            check_defined(call, 0..count);
        }
        Op::HIT_OBJECT_MAKE_MISS => check_defined(call, 0..2),
        Op::HIT_OBJECT_INVOKE | Op::HIT_OBJECT_SET_SHADER_TABLE_INDEX => {
            check_defined(call, 1..count)
        }
        Op::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT => {
            check_defined(call, 1..count);
            if let Some(offset) = call.number(1).filter(|offset| offset % CONSTANT_BYTES != 0) {
                let message =
                    format_args!("the offset is {offset}; make it a multiple of {CONSTANT_BYTES}");
                call.report(Rule::InstrParamMultiple, message);
            }
        }
        Op::HIT_OBJECT_WORLD_RAY_ORIGIN
        | Op::HIT_OBJECT_WORLD_RAY_DIRECTION
        | Op::HIT_OBJECT_OBJECT_RAY_ORIGIN
        | Op::HIT_OBJECT_OBJECT_RAY_DIRECTION => check_indices(call, &[3]),
        Op::HIT_OBJECT_OBJECT_TO_WORLD3X4 | Op::HIT_OBJECT_WORLD_TO_OBJECT3X4 => {
            check_indices(call, &[3, 4]);
        }
        Op::MAYBE_REORDER_THREAD
            if call.is_undef(2)
                || (call.is_undef(1) && call.number(2).is_some_and(|bits| bits != 0)) =>
        {
            let message = "give the hint and its number of bits; for no hint, the number is 0";
            call.report(Rule::InstrMayReorderThreadUndefCoherenceHintParam, message);
        }
        _ => {}
    }
}

fn check_defined(call: Call<'_>, positions: Range<usize>) {
    for position in positions.filter(|&position| call.is_undef(position)) {
        let message = format_args!("`{}` is `undef`; give it a value", call.name(position));
        call.report(Rule::InstrNoReadingUninitialized, message);
    }
}

/// Checks the indices after the hit object, into a vector or a matrix of these lengths.
fn check_indices(call: Call<'_>, lengths: &[u64]) {
    for (position, &length) in (1..).zip(lengths) {
        if let Some(index) = call.constant(position).filter(|&index| index >= length) {
            let message =
                format_args!("`{}` is {index}; keep it below {length}", call.name(position));
            call.report(Rule::InstrOperandRange, message);
        }
    }
}
