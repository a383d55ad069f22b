//! The parts that repeat a shader's interface: `SFI0`, the signatures and `PSV0`.
//!
//! DXC's writers are in `DxilContainerAssembler.cpp` and `DxilPipelineStateValidation.cpp`.

use dxil_container::psv::{self, Dependencies, PipelineState, ResourceType, StageInfo};
use dxil_container::signature::{self as part, MinPrecision, RegisterType, Row, SystemValue};
use dxil_container::{ContainerBuilder, PartKind};
use dxil_core::{MeshOutputTopology, ResourceClass, SemanticKind, ValidatorVersion};
use dxil_interface::{Result, invalid, malformed};
use dxil_ir::{AddressSpace, Context, DataLayout, GlobalVariable};
use dxil_ops::LowPrecision;
use dxil_resources::Resource;

use super::{Analysis, runtime_data};
use crate::signature::{Element, Interpretation, STREAMS, SignatureKind};
use crate::{Entry, Shader, ShaderFlags, Stage, WaveSize};

/// The order in which parts list resources.
const CLASS_ORDER: [ResourceClass; 4] =
    [ResourceClass::CBUFFER, ResourceClass::SAMPLER, ResourceClass::SRV, ResourceClass::UAV];

/// The four columns of a row.
const WHOLE_ROW: u8 = 0b1111;

/// Adds each part that is derived from the shader's current fields.
///
/// # Errors
///
/// If something does not fit its part, or the view-ID state is truncated.
pub fn add_parts(cx: &Context, shader: &Shader, parts: &mut ContainerBuilder<'_>) -> Result<()> {
    parts.set_features(shader.flags.features());
    let Some(entry) = shader.sole_entry() else {
        let data = runtime_data(cx, shader, &Analysis::new(cx, shader))?;
        parts.set(PartKind::RDAT, data.to_bytes()?);
        return Ok(());
    };
    if shader.dependency_tables().is_none() {
        return Err(malformed!("`!dx.viewIdState` ends before its last table"));
    }
    let mut add_signature = |part, kind| -> Result<()> {
        let read = shader.row_orders.iter().find(|it| it.0 == part).map_or(&[][..], |it| &it.1);
        parts.set(part, signature_part(shader, kind)?.with_order_of(read).to_bytes());
        Ok(())
    };
    add_signature(PartKind::ISG1, SignatureKind::Input)?;
    add_signature(PartKind::OSG1, SignatureKind::Output)?;
    if !entry.signatures.patch_or_primitive().elements().is_empty() {
        add_signature(PartKind::PSG1, SignatureKind::PatchOrPrimitive)?;
    }
    parts.set(PartKind::PSV0, pipeline_state(cx, shader, None)?.into_bytes()?);
    Ok(())
}

fn sole_entry(shader: &Shader) -> Result<&Entry> {
    shader
        .sole_entry()
        .ok_or_else(|| invalid!("only a shader with one entry point has such a part"))
}

/// The `ISG1`, `OSG1` or `PSG1` part, from the masks as they stand.
///
/// # Errors
///
/// If the shader is a library, or a name holds a NUL.
pub fn signature_part(shader: &Shader, kind: SignatureKind) -> Result<part::Signature> {
    let entry = sole_entry(shader)?;
    let signature = &entry.signatures[kind];
    let is_input = signature.is_input().unwrap_or(kind == SignatureKind::Input);
    let domain = stage_info(entry).domain;
    let knows_usage = shader.dialect().records_usage();

    let rows = |element: &Element| {
        let mut row = Row::default();
        row.stream = element.stream;
        row.register_type = RegisterType::of(element.component, shader.validator_version);
        // DXC gives an element with no columns the rest of its row.
        let first = element.location.map_or(0, |at| at.column.into());
        row.mask = match element.columns {
            0 => WHOLE_ROW.unbounded_shl(first) & WHOLE_ROW,
            _ => element.column_mask(),
        };
        // DXC keeps bits past the element's own columns.
        let used = element.usage_mask.unbounded_shl(first);
        row.access_mask = match (knows_usage, is_input) {
            (true, true) => used,
            (true, false) => !used & WHOLE_ROW,
            (false, true) => 0,
            (false, false) => !row.mask,
        };
        if shader.low_precision() == LowPrecision::Minimum {
            row.min_precision = MinPrecision::of(element.component);
        }
        let unplaced = element.unpacked_row.unwrap_or(u32::MAX);
        let each = (0..).zip(&element.indices).map(|(offset, &index)| {
            row.index = index;
            row.system_value = SystemValue::of(element.kind, domain, offset);
            row.register = element.location.map_or(unplaced, |at| at.row.wrapping_add(offset));
            row
        });
        each.collect()
    };
    let elements = signature.elements().iter().enumerate().map(|(id, element)| {
        let rows = match signature.interpretation(id) {
            Interpretation::Unavailable | Interpretation::NotInSignature => Vec::new(),
            _ => rows(element),
        };
        part::SemanticRows::new(element.canonical_name(), element.kind, rows)
    });
    Ok(part::Signature::new(&elements.collect::<Vec<_>>(), shader.validator_version)?)
}

/// The `PSV0` part, from the flags, masks and view-ID state as they stand. If that state is truncated, so are
/// the dependency tables. A caller that has the shader's `analysis` can save this call from running it.
///
/// # Errors
///
/// If the shader is a library, or its data layout is malformed.
pub fn pipeline_state(
    cx: &Context,
    shader: &Shader,
    analysis: Option<&Analysis>,
) -> Result<PipelineState> {
    let entry = sole_entry(shader)?;
    let signatures = &entry.signatures;
    let mut state = PipelineState::new(entry.kind(), shader.validator_version);
    state.stage = stage_info(entry);
    if let Stage::Geometry(geometry) = &entry.stage {
        // Direct3D expects a stream even if nothing is emitted.
        state.stage.output_stream_mask = (geometry.stream_mask % (1 << STREAMS)).max(1);
    }
    if let Some(lanes) = entry.stage.wave_size().and_then(wave_lanes) {
        (state.min_wave_lanes, state.max_wave_lanes) = lanes;
    }
    state.uses_view_id = shader.flags.contains(ShaderFlags::VIEW_ID);
    state.entry_name.clone_from(&entry.name);
    if let Some(num_threads) = entry.stage.num_threads() {
        state.num_threads = num_threads;
        let sizes = group_shared_sizes(cx, shader)?;
        state.group_shared_bytes = sizes.iter().fold(0, |sum, size| size.1.saturating_add(sum));
        state.stage.group_shared_bytes = state.group_shared_bytes;
    }

    // DXC marks the targets of 64-bit atomics itself, whatever their records say.
    let may_have_targets = shader.flags.contains(ShaderFlags::INT64_OPS)
        && shader.resources.iter().any(|it| it.info().is_uav() && !it.info().has_atomic64());
    let own = (may_have_targets && analysis.is_none()).then(|| Analysis::new(cx, shader));
    let analysis = analysis.or(own.as_ref()).filter(|_| may_have_targets);
    let describe = |resource: &Resource| {
        let info = resource.info();
        let (space, registers) = register_range(resource);
        let ty = ResourceType::of(info.class(), info.kind(), info.has_counter());
        let mut record = psv::PsvResource::new(ty, info.kind(), space, registers);
        record.used_by_atomic64 = info.has_atomic64()
            || (info.is_uav() && analysis.is_some_and(|it| it.is_atomic64_target(resource.id())));
        record
    };
    state.resources = listed_resources(shader).map(describe).collect();

    let describe = |element| psv_element(element, shader.validator_version);
    [state.inputs, state.outputs, state.patch_or_primitive] =
        SignatureKind::ALL.map(|kind| signatures[kind].elements().iter().map(describe).collect());
    state.input_vectors = signatures.input().rows(0);
    state.output_vectors = std::array::from_fn(|stream| signatures.output().rows(stream as u32));
    state.patch_or_primitive_vectors = signatures.patch_or_primitive().rows(0);
    state.dependencies = dependencies(shader);
    Ok(state)
}

fn psv_element(element: &Element, validator: ValidatorVersion) -> psv::PsvElement {
    let mut record = psv::PsvElement::default();
    if element.kind == SemanticKind::ARBITRARY {
        record.name.clone_from(&element.name);
    }
    record.indices.clone_from(&element.indices);
    record.kind = element.kind;
    record.register_type = RegisterType::of(element.component, validator);
    record.interpolation = element.interpolation;
    record.columns = element.columns.into();
    record.start = element.location.map(|at| (at.row, at.column.into()));
    record.stream = element.stream;
    record.dynamic_index_mask = (element.dynamic_index_mask & WHOLE_ROW).into();
    record
}

fn dependencies(shader: &Shader) -> Dependencies {
    let mut all = Dependencies::default();
    // The last table may be truncated.
    for table in shader.tables_in(&shader.view_id_state).0 {
        let (view, masks) = (table.view.to_vec(), table.masks.to_vec());
        match (table.from, table.to) {
            (SignatureKind::Input, SignatureKind::Output) => {
                all.view_to_outputs[table.stream as usize] = view;
                all.inputs_to_outputs[table.stream as usize] = masks;
            }
            (SignatureKind::Input, _) => {
                (all.view_to_patch_or_primitive, all.inputs_to_patch) = (view, masks)
            }
            _ => all.patch_to_outputs = masks,
        }
    }
    all
}

/// The properties that `PSV0` and `RDAT` state alike.
pub(super) fn stage_info(entry: &Entry) -> StageInfo {
    use SemanticKind as S;
    let (inputs, outputs) = (entry.signatures.input(), entry.signatures.output());
    let writes = |kinds: &[S]| outputs.elements().iter().any(|it| kinds.contains(&it.kind));

    let mut info = StageInfo::default();
    info.output_position = !matches!(entry.stage, Stage::Hull(_)) && writes(&[S::POSITION]);
    match &entry.stage {
        Stage::Hull(hull) => {
            info.input_control_points = hull.input_control_points;
            info.output_control_points = hull.output_control_points;
            info.domain = hull.domain;
            info.tessellator_output = hull.output_primitive;
        }
        Stage::Domain(domain) => {
            info.input_control_points = domain.input_control_points;
            info.domain = domain.domain;
        }
        Stage::Geometry(geometry) => {
            info.input_primitive = geometry.input;
            info.output_topology = geometry.output;
            info.max_vertices = geometry.max_vertices;
        }
        Stage::Pixel(_) => {
            info.depth_output = writes(&[S::DEPTH, S::DEPTH_LESS_EQUAL, S::DEPTH_GREATER_EQUAL]);
            info.sample_frequency = inputs.elements().iter().any(Element::is_per_sample);
        }
        Stage::Amplification(amplification) => info.payload_bytes = amplification.payload_bytes,
        Stage::Mesh(mesh) => {
            info.max_vertices = mesh.max_vertices;
            info.max_primitives = mesh.max_primitives;
            // DXC keeps the low byte, and its validator takes any number.
            info.mesh_topology = MeshOutputTopology::from_raw(mesh.topology.raw() & 0xFF);
            info.payload_bytes = mesh.payload_bytes;
        }
        _ => {}
    }
    info
}

/// The fewest and the most lanes, if a size is stated.
pub(super) fn wave_lanes(size: WaveSize) -> Option<(u32, u32)> {
    (size.min != 0).then_some((size.min, if size.max == 0 { size.min } else { size.max }))
}

pub(super) fn listed_resources(shader: &Shader) -> impl Iterator<Item = &Resource> {
    CLASS_ORDER.into_iter().flat_map(|class| shader.resources.of_class(class))
}

/// The space and the registers. The sum wraps for a resource that has none yet, as it does in DXC.
pub(super) fn register_range(resource: &Resource) -> (u32, std::ops::RangeInclusive<u32>) {
    let [space, first, _] = resource.binding().to_raw();
    let last = resource.binding().count().map(|count| first.wrapping_add(count).wrapping_sub(1));
    (space, first..=last.unwrap_or(u32::MAX))
}

/// Each groupshared variable, and its bytes.
pub(super) fn group_shared_sizes(
    cx: &Context,
    shader: &Shader,
) -> Result<Vec<(GlobalVariable, u32)>> {
    let mut shared = shader.module.variables().map(|(variable, _)| variable).filter(|&variable| {
        cx.address_space(cx.constant_type(variable)) == Some(AddressSpace::GROUP_SHARED)
    });
    let Some(first) = shared.next() else { return Ok(Vec::new()) };
    let layout = DataLayout::new(cx, shader.module.data_layout())?;
    let with_size = |variable| {
        let size = cx.pointee(cx.constant_type(variable)).and_then(|ty| layout.size_of(ty));
        (variable, size.unwrap_or(0).try_into().unwrap_or(u32::MAX))
    };
    Ok(std::iter::once(first).chain(shared).map(with_size).collect())
}
