//! Rules on resource records.
//!
//! Follows `ValidateResources` and `ValidateResource` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{
    ComponentType as C, FeedbackType, ResourceClass, ResourceKind as Kind, SamplerKind, ShaderKind,
    ShaderModel,
};
use dxil_ir::TypeKind;
use dxil_ops::LowPrecision;
use dxil_resources::{Resource, UavFlags};

use super::spans::Spans;
use crate::Rule;
use crate::checker::Checker;

const MAX_STRIDE: u32 = 2048;
const MAX_TEXEL_BYTES: u64 = 16;

const COMPONENTS: [C; 11] = [
    C::F32,
    C::U32,
    C::I32,
    C::F16,
    C::U16,
    C::I16,
    C::F64,
    C::U64,
    C::I64,
    C::SNORM_F32,
    C::UNORM_F32,
];

/// DXC rejects only its `Invalid` enumerator, and accepts any higher number.
const INVALID_SAMPLER: SamplerKind = SamplerKind::from_raw(SamplerKind::KNOWN.len() as u32);

pub(super) fn check(checker: &Checker<'_>) {
    for &class in ResourceClass::KNOWN {
        let resources = checker.shader.resources.of_class(class);
        if let Some((id, resource)) = (0..).zip(resources).find(|(id, it)| it.id() != *id) {
            let message =
                format_args!("its id is {}; make it {id}, its place in the list", resource.id());
            checker.report(Rule::MetaDenseResIDs, resource, message);
        }
        check_registers(checker, resources);
        for resource in resources {
            if class == ResourceClass::UAV {
                check_uav(checker, resource);
            }
            if matches!(class, ResourceClass::SRV | ResourceClass::UAV) {
                check_view(checker, resource);
                check_texel(checker, resource);
            } else if resource.info().sampler_kind() == Some(INVALID_SAMPLER) {
                let message = "its mode is invalid; make it default, comparison or mono";
                checker.report(Rule::MetaValidSamplerMode, resource, message);
            }
        }
    }
}

/// Unlike `ResourceTable::overlaps`, this has DXC's arithmetic for ranges that are empty or wrap around.
fn check_registers(checker: &Checker<'_>, resources: &[Resource]) {
    if resources.len() < 2 {
        return;
    }
    let is_library = checker.shader.is_library();
    let mut taken = Spans::new();
    for resource in resources.iter().filter(|it| !is_library || it.binding().register().is_some()) {
        let [space, first, count] = resource.binding().to_raw();
        let key = |register: u32| u64::from(space) << 32 | u64::from(register);
        let last = first.wrapping_add(count).wrapping_sub(1);
        let last = if last < first { count } else { last };
        if let Err(other) = taken.take(key(first), key(last), resource) {
            let message = format_args!("it shares a register with {other}; move one of them");
            checker.report(Rule::SmResourceRangeOverlap, resource, message);
        }
    }
}

fn check_uav(checker: &Checker<'_>, uav: &Resource) {
    let info = uav.info();
    let (kind, flags, stage) = (info.kind(), info.uav_flags(), checker.shader.kind());
    if flags.contains(UavFlags::RASTERIZER_ORDERED)
        && !matches!(stage, ShaderKind::PIXEL | ShaderKind::LIBRARY)
    {
        let message = format_args!("the {stage} stage has no rasterizer order; use a plain UAV");
        checker.report(Rule::SmROVOnlyInPS, uav, message);
    }
    if matches!(kind, Kind::TEXTURE_CUBE | Kind::TEXTURE_CUBE_ARRAY) {
        let message = format_args!("a {kind} cannot be written; use a 2D array");
        checker.report(Rule::SmInvalidTextureKindOnUAV, uav, message);
    }
    // DXC takes it, but its versions disagree on what `PSV0` must then say.
    if kind == Kind::ACCELERATION_STRUCTURE {
        let message = format_args!("a {kind} cannot be written; make it an SRV");
        checker.report(Rule::SmInvalidResourceKind, uav, message);
    }
    if info.has_counter() && kind != Kind::STRUCTURED_BUFFER {
        let message = format_args!("a {kind} has no counter; use a structured buffer");
        checker.report(Rule::SmCounterOnlyOnStructBuf, uav, message);
    }
    if info.has_counter()
        && flags.intersects(UavFlags::GLOBALLY_COHERENT | UavFlags::REORDER_COHERENT)
    {
        let message = "it has a counter and is coherent; drop one of the two";
        checker.report(Rule::MetaCoherenceNotOnAppendConsume, uav, message);
    }
    if flags.contains(UavFlags::REORDER_COHERENT) && checker.model < ShaderModel::V6_9 {
        let message = "it is reorder coherent; target 6.9, or make it globally coherent";
        checker.report(Rule::InstrReorderCoherentRequiresSM69, uav, message);
    }
}

fn check_view(checker: &Checker<'_>, view: &Resource) {
    let info = view.info();
    let kind = info.kind();
    if kind.name().is_none() || matches!(kind, Kind::INVALID | Kind::CBUFFER | Kind::SAMPLER) {
        let message = format_args!("its kind is {kind}; make it a buffer or a texture");
        checker.report(Rule::SmInvalidResourceKind, view, message);
    } else if kind.is_feedback() {
        if let Some(feedback) = info.feedback_type().filter(|it| !FeedbackType::KNOWN.contains(it))
        {
            let message = format_args!("its feedback type is {}; make it 0 or 1", feedback.raw());
            checker.report(Rule::SmInvalidSamplerFeedbackType, view, message);
        }
    } else if info.sample_count() > 0
        && !kind.is_multisample()
        && kind != Kind::ACCELERATION_STRUCTURE
    {
        let message = format_args!("a {kind} has no samples; make the count 0");
        checker.report(Rule::SmSampleCountOnlyOn2DMS, view, message);
    }

    let component = info.stored_component().unwrap_or_default();
    let is_untyped =
        matches!(kind, Kind::STRUCTURED_BUFFER | Kind::RAW_BUFFER) || kind.is_feedback();
    if !is_untyped && !COMPONENTS.contains(&component) {
        let message = format_args!(
            "its component type is {component}; use a float or an integer of 16, 32 or 64 bits"
        );
        checker.report(Rule::SmInvalidResourceCompType, view, message);
    }

    if let Some(stride) = info.stride().filter(|_| kind == Kind::STRUCTURED_BUFFER) {
        if stride % 4 != 0 && checker.shader.low_precision() != LowPrecision::Native {
            let message = format_args!("its stride is {stride}; pad it to a multiple of 4");
            checker.report(Rule::MetaStructBufAlignment, view, message);
        }
        if stride > MAX_STRIDE {
            let message = format_args!("its stride is {stride}; the limit is {MAX_STRIDE} bytes");
            checker.report(Rule::MetaStructBufAlignmentOutOfBound, view, message);
        }
    }
}

/// The symbol of a typed resource is a struct whose first field is an element.
fn check_texel(checker: &Checker<'_>, view: &Resource) {
    let cx = checker.cx;
    if !view.info().kind().is_typed() {
        return;
    }
    let size = match view.hlsl_type(cx).map(|ty| cx.type_kind(ty)) {
        Some(TypeKind::Struct { fields: &[texel, ..], .. }) => checker.layout.size_of(texel),
        _ => None,
    };
    match size {
        Some(..=MAX_TEXEL_BYTES) => {}
        Some(size) => {
            let message =
                format_args!("an element takes {size} bytes; the limit is {MAX_TEXEL_BYTES}");
            checker.report(Rule::MetaTextureType, view, message);
        }
        None => {
            let message = "its symbol must point to a struct that starts with an element";
            checker.report(Rule::MetaTextureType, view, message);
        }
    }
}
