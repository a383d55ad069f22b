//! Rules on one signature element.
//!
//! Follows `ValidateSignatureElement` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use std::ops::RangeInclusive;

use dxil_core::{
    ComponentType as C, InterpolationMode as Mode, PrimitiveTopology, SemanticKind as Kind,
    ShaderKind, ValidatorVersion,
};
use dxil_shader::Stage;
use dxil_shader::signature::{Interpretation, SignatureKind};

use super::signature::{Interpreted, STREAMS, Site};
use crate::Rule;

const NAME_LENGTHS: RangeInclusive<usize> = 1..=64;
const COLUMNS: u32 = 4;
const TARGETS: u32 = 8;

const FLOATS: &[C] = &[C::F32, C::F16, C::SNORM_F32, C::UNORM_F32, C::SNORM_F16, C::UNORM_F16];
const INTEGERS: &[C] = &[C::U32, C::I32, C::U16, C::I16, C::I1, C::U64, C::I64];
const WIDE: &[C] = &[C::F64, C::SNORM_F64, C::UNORM_F64, C::U64, C::I64];

pub(super) fn check(site: Site<'_, '_>, value: Interpreted<'_>) {
    let length = value.name().len();
    if !NAME_LENGTHS.contains(&length) {
        let (least, most) = NAME_LENGTHS.into_inner();
        let message = format_args!("its name has {length} bytes; use {least} to {most}");
        site.report(Rule::MetaSemanticLen, value, message);
    }
    check_type(site, value);
    check_interpolation(site, value);
    check_location(site, value);
    check_indices(site, value);
    check_stream(site, value);
}

fn check_type(site: Site<'_, '_>, value: Interpreted<'_>) {
    let (component, columns) = (value.element.component, value.element.columns);
    if ![FLOATS, INTEGERS, WIDE].iter().any(|types| types.contains(&component)) {
        let message =
            format_args!("its type is {component}; make it a float, an integer or a `bool`");
        site.report(Rule::MetaSignatureCompType, value, message);
    }
    let is_float = FLOATS.contains(&component);
    let is_scalar = |types: &[C]| columns == 1 && types.contains(&component);
    let (fits, wanted) = match value.kind {
        Kind::ARBITRARY | Kind::INVALID | Kind::DOMAIN_LOCATION => return,
        Kind::POSITION => (is_float && columns == 4, "a `float4`"),
        Kind::DEPTH | Kind::DEPTH_LESS_EQUAL | Kind::DEPTH_GREATER_EQUAL => {
            (is_scalar(FLOATS), "one `float`")
        }
        Kind::CLIP_DISTANCE
        | Kind::CULL_DISTANCE
        | Kind::TESS_FACTOR
        | Kind::INSIDE_TESS_FACTOR
        | Kind::BARYCENTRICS => (is_float, "`float`"),
        Kind::TARGET => (!WIDE.contains(&component), "32 bits wide at most"),
        Kind::COVERAGE | Kind::INNER_COVERAGE | Kind::OUTPUT_CONTROL_POINT_ID => {
            (is_scalar(&[C::U32]), "one `uint`")
        }
        Kind::IS_FRONT_FACE => (is_scalar(&[C::U32, C::I32]), "one `uint`"),
        Kind::RENDER_TARGET_ARRAY_INDEX
        | Kind::VIEWPORT_ARRAY_INDEX
        | Kind::VERTEX_ID
        | Kind::PRIMITIVE_ID
        | Kind::INSTANCE_ID
        | Kind::GS_INSTANCE_ID
        | Kind::SAMPLE_INDEX
        | Kind::STENCIL_REF
        | Kind::SHADING_RATE => (is_scalar(&[C::U32, C::U16]), "one `uint`"),
        Kind::CULL_PRIMITIVE => (is_scalar(&[C::I1]), "one `bool`"),
        kind => {
            let message = format_args!("{kind} is never an element; read it with its op");
            return site.report(Rule::MetaSemaKindValid, value, message);
        }
    };
    if !fits {
        let message = format_args!("it is {columns} of {component}; make it {wanted}");
        site.report(Rule::MetaSemanticCompType, value, message);
    }
    if value.kind == Kind::BARYCENTRICS && columns != 3 {
        let message = format_args!("it has {columns} components; make it a `float3`");
        site.report(Rule::MetaBarycentricsFloat3, value, message);
    }
}

fn check_interpolation(site: Site<'_, '_>, value: Interpreted<'_>) {
    let mode = value.element.interpolation;
    let is_linear = (Mode::LINEAR..Mode::INVALID).contains(&mode);
    if mode >= Mode::INVALID {
        let message = format_args!("no interpolation mode has number {}; use 0 to 7", mode.raw());
        site.report(Rule::MetaInterpModeValid, value, message);
    }
    if is_linear && INTEGERS.contains(&value.element.component) {
        let message = format_args!("an integer cannot be {mode}; make it constant");
        site.report(Rule::MetaIntegerInterpMode, value, message);
    }
    if !is_linear && value.kind == Kind::BARYCENTRICS {
        let message = format_args!("it is {mode}; give it a linear mode");
        site.report(Rule::MetaBarycentricsInterpolation, value, message);
    }
    match (site.entry.kind(), site.side) {
        (ShaderKind::MESH, SignatureKind::PatchOrPrimitive) if mode != Mode::CONSTANT => {
            let message = format_args!("it is {mode}; make it constant");
            site.report(Rule::SmConstantInterpMode, value, message);
        }
        (ShaderKind::MESH, _) => {}
        (ShaderKind::VERTEX, SignatureKind::Input)
        | (ShaderKind::PIXEL, SignatureKind::Output)
        | (_, SignatureKind::PatchOrPrimitive)
            if mode != Mode::UNDEFINED =>
        {
            let message = "nothing is interpolated here; make its mode undefined";
            site.report(Rule::SmNoInterpMode, value, message);
        }
        _ => {}
    }
}

fn check_location(site: Site<'_, '_>, value: Interpreted<'_>) {
    let (element, stage, side) = (value.element, site.entry.kind(), site.side);
    match (value.class, element.location) {
        (Interpretation::Unavailable, _) => {
            let message = format_args!("the {stage} stage has no such {side}; remove it");
            site.report(Rule::SmSemantic, value, message);
            if (stage, side) == (ShaderKind::PIXEL, SignatureKind::Output) {
                let message = "output a target, a depth, the coverage or the stencil reference";
                site.report(Rule::SmPSOutputSemantic, value, message);
            }
        }
        (Interpretation::NotInSignature, _) => {
            let message = "it is read with an op of its own; remove the element";
            site.report(Rule::SmSemantic, value, message);
        }
        (class, None) if class.is_packed() => {
            let message = "it is not packed; give it a row and a column";
            site.report(Rule::MetaSemanticShouldBeAllocated, value, message);
        }
        (class, Some(_)) if !class.is_packed() => {
            let message = "it takes no register; make its row and column -1";
            site.report(Rule::MetaSemanticShouldNotBeAllocated, value, message);
        }
        _ => {}
    }
    let end = u32::from(element.columns) + element.location.map_or(0, |at| at.column.into());
    // `check_packing` reports the elements that are packed into rows.
    let is_placed =
        value.class.is_packed() && value.kind != Kind::TARGET && element.location.is_some();
    if end > COLUMNS && !is_placed {
        let message = format_args!("it reaches column {end}; keep it within {COLUMNS}");
        site.report(Rule::MetaSignatureOutOfRange, value, message);
    }
}

fn check_indices(site: Site<'_, '_>, value: Interpreted<'_>) {
    let element = value.element;
    let (rows, count) = (element.rows, element.indices.len());
    // From validator 1.1, a shader's `PSV0` lists an index for each row.
    let is_listed = site.checker.validator.at_least(ValidatorVersion::V1_1)
        && !site.checker.shader.is_library();
    if count != rows as usize && is_listed {
        let message =
            format_args!("it has {rows} rows and {count} semantic indices; give one for each row");
        site.report(Rule::ContainerContentMatches, value, message);
    }
    let last_index = match value.kind {
        _ if value.class == Interpretation::NotInSignature => return,
        Kind::ARBITRARY | Kind::INVALID | Kind::CLIP_DISTANCE | Kind::CULL_DISTANCE => return,
        Kind::TARGET => return check_target(site, value),
        Kind::BARYCENTRICS => 1,
        _ => 0,
    };
    if element.first_index() > last_index {
        let message = format_args!("its semantic index can be {last_index} at most");
        site.report(Rule::MetaSemanticIndexMax, value, message);
    }
    if rows > 1 && value.class != Interpretation::TessFactor {
        let message = format_args!("it has {rows} rows; give it one");
        site.report(Rule::MetaSystemValueRows, value, message);
    }
}

fn check_target(site: Site<'_, '_>, value: Interpreted<'_>) {
    let element = value.element;
    if element.rows > 1 {
        let message = format_args!("it has {} rows; make each an element of its own", element.rows);
        site.report(Rule::SmNoPSOutputIdx, value, message);
    }
    let Some(at) = element.location else { return };
    if element.indices.iter().zip(u64::from(at.row)..).any(|(&index, row)| row != index.into()) {
        let message =
            format_args!("it is in row {}; move it to row {}", at.row, element.first_index());
        site.report(Rule::SmPSTargetIndexMatchesRow, value, message);
    }
    if at.column != 0 {
        let message = format_args!("it starts at column {}; move it to column 0", at.column);
        site.report(Rule::SmPSTargetCol0, value, message);
    }
    if at.row.saturating_add(element.rows) > TARGETS {
        let message = format_args!("there are {TARGETS} targets; use an index below that");
        site.report(Rule::MetaSemanticIndexMax, value, message);
    }
}

fn check_stream(site: Site<'_, '_>, value: Interpreted<'_>) {
    let stream = value.element.stream;
    let streams = if site.has_streams() { STREAMS } else { 1 };
    if stream as usize >= streams {
        let message = format_args!("it is in stream {stream}; use one below {streams}");
        site.report(Rule::SmStreamIndexRange, value, message);
    }
    if let Stage::Geometry(geometry) = &site.entry.stage
        && stream != 0
        && geometry.output != PrimitiveTopology::POINT_LIST
    {
        let message = format_args!("it is in stream {stream}; use stream 0, or emit points");
        site.report(Rule::SmMultiStreamMustBePoint, value, message);
    }
}
