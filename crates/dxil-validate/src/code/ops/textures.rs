//! Rules on texture samples, gathers, loads, stores and size queries. A handle with no resource has been reported
//! already, so these rules skip it.
//!
//! Follows `ValidateResourceDxilOp`, `ValidateSampleInst` and `ValidateGather` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

use std::ops::{Range, RangeInclusive};

use dxil_core::{ComponentType as C, ResourceClass, ResourceKind as K, SamplerKind, ShaderModel};
use dxil_ir::{Inst, InstKind};
use dxil_ops::Op;
use dxil_resources::{Geometry, ResourceInfo};
use hashbrown::HashSet;

use super::{Call, Resources, buffers, math};
use crate::Rule;

/// The operand positions of samples and gathers.
const COORDINATES: Range<usize> = 2..6;
const SAMPLE_OFFSETS: Range<usize> = 6..9;
const GATHER_OFFSETS: Range<usize> = 6..8;
/// Likewise for `calculateLOD`.
const LOD_COORDINATES: Range<usize> = 2..5;
/// Likewise for `textureLoad` and `getDimensions`.
const LEVEL: usize = 1;
const LOAD_OFFSETS: Range<usize> = 5..8;
/// Likewise for `textureStore`.
const STORED_VALUES: usize = 4;

const OFFSET_RANGE: RangeInclusive<i64> = -8..=7;
const MIN_BIAS: f32 = -16.0;
const MAX_BIAS: f32 = 15.99;

/// Whether a sampler can read this kind of texture.
fn can_be_sampled(kind: K) -> bool {
    Geometry::of(kind).is_texture && !kind.is_multisample() && !kind.is_feedback()
}

/// Whether it can be accessed at integer coordinates.
fn has_texels(kind: K) -> bool {
    let geometry = Geometry::of(kind);
    geometry.is_texture && !geometry.is_cube && !kind.is_feedback()
}

fn check_sampler(call: Call<'_>, sampler: Option<ResourceInfo>, compares: bool) {
    let Some(kind) = sampler.map(|sampler| sampler.sampler_kind()) else { return };
    if compares && kind != Some(SamplerKind::COMPARISON) {
        let message = format_args!("{} needs a comparison sampler", call.op);
        call.report(Rule::InstrSamplerModeForSampleC, message);
    } else if !compares && kind != Some(SamplerKind::DEFAULT) {
        let message = format_args!("{} needs a non-comparison sampler", call.op);
        call.report(Rule::InstrSamplerModeForSample, message);
    }
}

fn check_srv(call: Call<'_>, texture: ResourceInfo) -> bool {
    let is_srv = texture.class() == ResourceClass::SRV;
    if !is_srv {
        call.needs(Rule::InstrResourceClassForSamplerGather, "an SRV", texture);
    }
    is_srv
}

pub(super) fn check_sample(call: Call<'_>, [texture, sampler]: Resources, compares: bool) {
    check_sampler(call, sampler, compares);
    if matches!(call.op, Op::SAMPLE | Op::SAMPLE_BIAS | Op::SAMPLE_CMP | Op::SAMPLE_CMP_BIAS) {
        math::check_derivative(call);
    }
    // The bias comes before the clamp, which is last.
    if let (Op::SAMPLE_BIAS | Op::SAMPLE_CMP_BIAS, &[.., bias, _]) = (call.op, call.operands)
        && let Some(bias) = call.cx.as_float(bias).map(|bias| bias as f32)
        && bias.clamp(MIN_BIAS, MAX_BIAS).to_bits() != bias.to_bits()
        && !bias.is_nan()
    {
        let message = format_args!("the bias is {bias}; keep it from {MIN_BIAS} to {MAX_BIAS}");
        call.report(Rule::InstrImmBiasForSampleB, message);
    }
    let Some(texture) = texture else { return };
    check_srv(call, texture);
    match texture.stored_component().unwrap_or(C::INVALID) {
        C::F16 | C::F32 | C::SNORM_F16 | C::SNORM_F32 | C::UNORM_F16 | C::UNORM_F32 => {}
        C::I16 | C::I32 | C::U16 | C::U32
            if !compares && call.checker.model >= ShaderModel::V6_7 => {}
        component => {
            let message = format_args!(
                "{} cannot filter components of type {component}; load the texels, or make them floats",
                call.op
            );
            call.report(Rule::InstrSampleCompType, message);
        }
    }
    let kind = texture.kind();
    if compares && (kind == K::TEXTURE_3D || !can_be_sampled(kind)) {
        call.needs(Rule::InstrResourceKindForSampleC, "a 1D, 2D or cube texture", texture);
    } else if !can_be_sampled(kind) {
        call.needs(Rule::InstrResourceKindForSample, "a texture that is not multisampled", texture);
    } else {
        check_coordinates(call, kind, COORDINATES, Geometry::of(kind).coordinates());
        check_offsets(call, kind, SAMPLE_OFFSETS);
    }
}

pub(super) fn check_gather(call: Call<'_>, [texture, sampler]: Resources) {
    check_sampler(call, sampler, call.op == Op::TEXTURE_GATHER_CMP);
    let Some(texture) = texture.filter(|&texture| check_srv(call, texture)) else { return };
    let kind = texture.kind();
    if !matches!(
        kind,
        K::TEXTURE_2D | K::TEXTURE_2D_ARRAY | K::TEXTURE_CUBE | K::TEXTURE_CUBE_ARRAY
    ) {
        return call.needs(Rule::InstrResourceKindForGather, "a 2D or cube texture", texture);
    }
    let geometry = Geometry::of(kind);
    check_coordinates(call, kind, COORDINATES, geometry.coordinates());
    check_offset_count(call, kind, GATHER_OFFSETS, geometry.offsets());
}

pub(super) fn check_level_of_detail(call: Call<'_>, [texture, sampler]: Resources) {
    match sampler.map(|sampler| sampler.sampler_kind()) {
        None | Some(Some(SamplerKind::DEFAULT)) => {}
        Some(Some(_)) if call.checker.model >= ShaderModel::V6_8 => {}
        Some(_) => {
            let message =
                "it needs a sampler, and before shader model 6.8 one that does not compare";
            call.report(Rule::InstrSamplerModeForLOD, message);
        }
    }
    math::check_derivative(call);
    let Some(texture) = texture.filter(|&texture| check_srv(call, texture)) else { return };
    let kind = texture.kind();
    if can_be_sampled(kind) {
        check_coordinates(call, kind, LOD_COORDINATES, Geometry::of(kind).axes);
    } else {
        call.needs(
            Rule::InstrResourceKindForCalcLOD,
            "a texture that is not multisampled",
            texture,
        );
    }
}

pub(super) fn check_load(call: Call<'_>, texture: Option<ResourceInfo>) {
    buffers::check_readable(call, texture);
    let Some(texture) = texture else { return };
    let kind = texture.kind();
    if texture.is_uav() && LOAD_OFFSETS.clone().any(|position| !call.is_undef(position)) {
        let message = "add the offsets to the coordinates, and leave them `undef`";
        call.report(Rule::InstrOffsetOnUAVLoad, message);
    }
    match (kind.is_multisample(), call.is_undef(LEVEL)) {
        (true, true) => {
            let message = format_args!("a {kind} needs a sample index");
            call.report(Rule::InstrSampleIndexForLoad2DMS, message);
        }
        (false, false) if texture.is_uav() => {
            call.report(Rule::InstrMipOnUAVLoad, "a UAV has one mip level; make the level `undef`");
        }
        _ => {}
    }
    if has_texels(kind) {
        check_offsets(call, kind, LOAD_OFFSETS);
    } else {
        call.needs(Rule::InstrResourceKindForTextureLoad, "a 1D, 2D or 3D texture", texture);
    }
}

pub(super) fn check_store(call: Call<'_>, texture: Option<ResourceInfo>) {
    buffers::check_mask(call, STORED_VALUES, true);
    buffers::check_writable(call, texture);
    if let Some(texture) = texture.filter(|it| !has_texels(it.kind())) {
        call.needs(Rule::InstrResourceKindForTextureStore, "a 1D, 2D or 3D texture", texture);
    }
}

/// The first `count` operands at `positions` must be defined, and the others `undef`.
fn check_coordinates(call: Call<'_>, kind: K, positions: Range<usize>, count: usize) {
    for (axis, position) in positions.enumerate() {
        match (axis < count, call.is_undef(position)) {
            (true, true) => {
                let message = format_args!(
                    "`{}` is `undef`, and a {kind} takes {count} here",
                    call.name(position)
                );
                call.report(Rule::InstrResourceCoordinateMiss, message);
            }
            (false, false) => {
                let message = format_args!(
                    "a {kind} takes {count} here; make `{}` `undef`",
                    call.name(position)
                );
                call.report(Rule::InstrResourceCoordinateTooMany, message);
            }
            _ => {}
        }
    }
}

/// If the first offset is defined, the first `count` must be. The others must be `undef`.
fn check_offset_count(call: Call<'_>, kind: K, positions: Range<usize>, count: usize) {
    let has_offset = !call.is_undef(positions.start);
    // Except in a gather, DXC never checks the first offset, even for a cube.
    let free = usize::from(positions != GATHER_OFFSETS);
    for (axis, position) in positions.enumerate().skip(free) {
        match (axis < count, call.is_undef(position)) {
            (true, true) if has_offset => {
                let message = format_args!(
                    "`{}` is `undef`; give a {kind} all {count} offsets or none",
                    call.name(position)
                );
                call.report(Rule::InstrResourceOffsetMiss, message);
            }
            (false, false) => {
                let message = format_args!(
                    "a {kind} takes {count} offsets; make `{}` `undef`",
                    call.name(position)
                );
                call.report(Rule::InstrResourceOffsetTooMany, message);
            }
            _ => {}
        }
    }
}

fn check_offsets(call: Call<'_>, kind: K, positions: Range<usize>) {
    let count = Geometry::of(kind).offsets();
    check_offset_count(call, kind, positions.clone(), count);
    if call.checker.model >= ShaderModel::V6_7 || call.is_undef(positions.start) {
        return;
    }
    for position in positions.take(count.max(1)).filter(|&position| !call.is_undef(position)) {
        if !call.cx.as_int(call.operands[position]).is_some_and(|it| OFFSET_RANGE.contains(&it)) {
            let message = format_args!(
                "before shader model 6.7, `{}` must be a constant from {} to {}",
                call.name(position),
                OFFSET_RANGE.start(),
                OFFSET_RANGE.end()
            );
            call.report(Rule::InstrTextureOffset, message);
        }
    }
}

/// The uses of what `getDimensions` gives in one function.
#[derive(Default)]
pub(super) struct SizeQueries {
    /// The phis that have been followed, each for a set of defined fields.
    followed: HashSet<(Inst, u32)>,
}

impl SizeQueries {
    /// The field that holds the number of levels or of samples.
    const LEVELS: u32 = 3;
    /// The field where the result of a load has its status. DXC treats it as present but undefined.
    const STATUS: u32 = 4;

    pub(super) fn check(&mut self, call: Call<'_>, resource: Option<ResourceInfo>) {
        let Some(resource) = resource else { return };
        let (kind, geometry) = (resource.kind(), Geometry::of(resource.kind()));
        let defined = if geometry.is_texture && !kind.is_feedback() {
            ((1 << geometry.sizes()) - 1) | 1 << Self::LEVELS
        } else if buffers::is_buffer(kind) {
            if !call.is_undef(LEVEL) {
                let message = "a buffer has no levels; make it `undef`";
                call.report(Rule::InstrMipLevelForGetDimension, message);
            }
            1
        } else {
            return call.needs(Rule::InstrResourceKindForGetDim, "a buffer or a texture", resource);
        };
        let mut worklist = vec![call.inst];
        while let Some(result) = worklist.pop() {
            for &user in call.users(result) {
                let site = call.at(user);
                match call.body.kind(user) {
                    InstKind::ExtractValue { indices: &[field, ..], .. }
                        if field > Self::STATUS =>
                    {
                        let message = "the result has fields 0 to 3";
                        site.report(Rule::InstrDxilStructUserOutOfBound, message);
                    }
                    InstKind::ExtractValue { indices: &[field, ..], .. } => {
                        if defined & 1 << field == 0 {
                            let message = format_args!(
                                "field {field} is undefined for a {kind}; do not read it"
                            );
                            site.report(Rule::InstrUndefResultForGetDimension, message);
                        }
                    }
                    InstKind::Phi { .. } => {
                        worklist.extend(self.followed.insert((user, defined)).then_some(user));
                    }
                    _ => {
                        let message = "extract the sizes first, and use those";
                        site.report(Rule::InstrDxilStructUser, message);
                    }
                }
            }
        }
    }
}
