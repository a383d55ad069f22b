//! The `RDAT` part of a library, as `DxilRDATWriter` in DXC's `DxilContainerAssembler.cpp` fills it.

use dxil_container::rdat::{self, FunctionFlags, ResourceFlags, RuntimeData};
use dxil_core::{NodeIoFlags, PrimitiveTopology, ShaderKind};
use dxil_interface::Result;
use dxil_ir::{Constant, Context, FunctionDef, HandleMap, Linkage};
use dxil_resources::{Resource, UavFlags};
use hashbrown::HashSet;

use super::Analysis;
use super::parts::{group_shared_sizes, listed_resources, register_range, stage_info, wave_lanes};
use crate::signature::{Element, STREAMS, SignatureKind};
use crate::{Entry, Node, NodeId, NodeIo, Shader, ShaderFlags, Stage};

/// What the part says about a global that code refers to.
#[derive(Clone, Default)]
struct Global {
    /// Its positions among the resources.
    resources: Vec<u32>,
    /// Its position among the functions that the library calls and does not define.
    import: Option<usize>,
    group_shared_bytes: u32,
}

/// The `RDAT` part.
///
/// # Errors
///
/// If the data layout is malformed.
pub fn runtime_data(cx: &Context, shader: &Shader, analysis: &Analysis) -> Result<RuntimeData> {
    let module = &shader.module;
    let mut data = RuntimeData::new(shader.validator_version);
    data.subobjects.clone_from(&shader.subobjects);

    // List the resources and the imports, and note which global stands for each.
    let mut globals = HandleMap::<Constant, Global>::new();
    for (position, resource) in (0..).zip(listed_resources(shader)) {
        data.resources.push(resource_record(resource, analysis));
        if let Some(global) = resource.global(cx) {
            globals[global.into()].resources.push(position);
        }
    }
    let group_shared = group_shared_sizes(cx, shader)?;
    for &(variable, bytes) in &group_shared {
        globals[variable.into()].group_shared_bytes = bytes;
    }
    let scans =
        module.bodies().filter_map(|(function, _)| Some((function, analysis.scan(function)?)));
    let mut is_referenced = HandleMap::<Constant, bool>::new();
    for &global in scans.clone().flat_map(|(_, scan)| &scan.globals) {
        is_referenced[global] = true;
    }
    for (function, definition) in module.functions() {
        if is_referenced[function.into()] && is_import(definition) {
            globals[function.into()].import = Some(data.imports.len());
            data.imports.push(text(definition.name()));
        }
    }
    let mut entries = HandleMap::new();
    for entry in shader.entries() {
        if let Some(function) = entry.function {
            entries[function] = Some(entry);
        }
    }

    // Describe each function that has a body.
    for (function, scan) in scans {
        let Some(needs) = analysis.needs(function) else { continue };
        let kind = entries[function].map_or(ShaderKind::LIBRARY, Entry::kind);
        let mut record = rdat::Function::new(text(module[function].name()), kind);
        record.unmangled_name = dxil_interface::unmangled(&record.name).to_owned();
        record.features = needs.flags.features();
        record.stage_mask = needs.stages.bits();
        record.min_shader_model = needs.model;

        let named = scan.globals.iter().map(|&global| &globals[global]);
        record.resources = named.clone().flat_map(|it| &it.resources).copied().collect();
        dxil_core::sort_by(&mut record.resources, Ord::cmp);
        let mut imports: Vec<_> = named.filter_map(|it| it.import).collect();
        dxil_core::sort_by(&mut imports, Ord::cmp);
        record.dependencies = imports.into_iter().map(|it| data.imports[it].clone()).collect();

        if let Some(entry) = entries[function] {
            let mut group_shared_bytes = 0;
            let records_group_shared =
                kind == ShaderKind::NODE || data.version >= rdat::RdatVersion::V3;
            if records_group_shared && !group_shared.is_empty() {
                let reached = analysis.reached_from(entry.functions()).into_iter();
                let reached = reached.filter_map(|it| analysis.scan(it)).flat_map(|it| &it.globals);
                let sizes = reached.collect::<HashSet<_>>().into_iter();
                let sizes = sizes.map(|&global| globals[global].group_shared_bytes);
                group_shared_bytes = sizes.fold(0, u32::saturating_add);
            }
            describe_entry(&mut record, entry, needs.flags, group_shared_bytes, data.version);
        }
        data.functions.push(record);
    }
    Ok(data)
}

fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

fn is_import(function: &FunctionDef) -> bool {
    function.body.is_none()
        && function.linkage == Linkage::External
        && !function.name().starts_with(b"llvm.")
        && !dxil_ops::is_op_name(function.name())
}

fn resource_record(resource: &Resource, analysis: &Analysis) -> rdat::RdatResource {
    let info = resource.info();
    let (space, registers) = register_range(resource);
    let mut record =
        rdat::RdatResource::new(text(resource.name()), info.class(), info.kind(), space, registers);
    record.id = resource.id();
    if info.is_uav() {
        let has = |flag| info.uav_flags().contains(flag);
        let atomic64 = info.has_atomic64() || analysis.is_atomic64_target(resource.id());
        record.flags.set(ResourceFlags::GLOBALLY_COHERENT, has(UavFlags::GLOBALLY_COHERENT));
        record.flags.set(ResourceFlags::REORDER_COHERENT, has(UavFlags::REORDER_COHERENT));
        record.flags.set(ResourceFlags::RASTERIZER_ORDERED, has(UavFlags::RASTERIZER_ORDERED));
        record.flags.set(ResourceFlags::COUNTER, info.has_counter());
        record.flags.set(ResourceFlags::USED_BY_ATOMIC64, atomic64);
    }
    record
}

fn describe_entry(
    record: &mut rdat::Function,
    entry: &Entry,
    flags: ShaderFlags,
    group_shared_bytes: u32,
    version: rdat::RdatVersion,
) {
    if let Some(lanes) = entry.stage.wave_size().and_then(wave_lanes) {
        (record.min_wave_lanes, record.max_wave_lanes) = lanes;
    }
    if let Stage::RayTracing(ray) = &entry.stage {
        record.payload_bytes = if ray.has_payload() { ray.payload_bytes } else { 0 };
        record.attribute_bytes = if ray.has_attributes() { ray.attribute_bytes } else { 0 };
    }
    if let Stage::Node(node) = &entry.stage {
        record.flags.set(FunctionFlags::NODE_PROGRAM_ENTRY, node.is_program_entry);
        record.node = Some(Box::new(node_record(node, group_shared_bytes)));
    } else if version >= rdat::RdatVersion::V3 {
        record.flags.set(FunctionFlags::USES_VIEW_ID, flags.contains(ShaderFlags::VIEW_ID));
        if entry.kind().profile_prefix().is_some() {
            let stage = stage_record(entry, group_shared_bytes);
            record.flags.set(FunctionFlags::OUTPUT_POSITION, stage.info.output_position);
            record.flags.set(FunctionFlags::DEPTH_OUTPUT, stage.info.depth_output);
            record.flags.set(FunctionFlags::SAMPLE_FREQUENCY, stage.info.sample_frequency);
            record.stage = Some(Box::new(stage));
        }
    }
}

fn stage_record(entry: &Entry, group_shared_bytes: u32) -> rdat::Stage {
    let mut stage = rdat::Stage::default();
    [stage.inputs, stage.outputs, stage.patch_or_primitive] = SignatureKind::ALL
        .map(|kind| entry.signatures[kind].elements().iter().map(element_record).collect());
    stage.num_threads = entry.stage.num_threads().unwrap_or_default();
    stage.info = stage_info(entry);
    stage.info.group_shared_bytes = group_shared_bytes;
    if let Stage::Geometry(geometry) = &entry.stage {
        let streams = stage.outputs.iter().map(|output| output.stream % STREAMS);
        stage.info.output_stream_mask = streams.fold(0, |mask, stream| mask | 1 << stream);
        // DXC states the topology of stream 0, used or not.
        if geometry.stream_mask & 1 == 0 {
            stage.info.output_topology = PrimitiveTopology::UNDEFINED;
        }
    }
    stage
}

fn element_record(element: &Element) -> rdat::RdatElement {
    let mut record = rdat::RdatElement::default();
    record.name = element.canonical_name().to_owned();
    record.indices.clone_from(&element.indices);
    record.kind = element.kind;
    record.component = element.component;
    record.interpolation = element.interpolation;
    record.columns = element.columns.into();
    record.start = element.location.map(|at| (at.row, at.column.into()));
    record.stream = element.stream;
    record.dynamic_index_mask = element.dynamic_index_mask.into();
    record
}

/// The part leaves out an attribute that is zero.
fn non_zero<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

fn node_record(node: &Node, group_shared_bytes: u32) -> rdat::Node {
    let named = |id: &Option<NodeId>| id.clone().filter(|id| !id.name.is_empty());
    let mut record = rdat::Node::default();
    record.launch = node.launch;
    record.group_shared_bytes = group_shared_bytes;
    record.id = named(&node.id);
    record.num_threads = non_zero(node.num_threads);
    record.local_root_arguments_index = node.local_root_arguments_index;
    record.shares_input_of = named(&node.shares_input_of);
    record.dispatch_grid = node.dispatch_grid.and_then(non_zero);
    record.max_recursion_depth = non_zero(node.max_recursion_depth);
    record.max_dispatch_grid = node.max_dispatch_grid.and_then(non_zero);
    record.inputs = node.inputs.iter().map(node_io_record).collect();
    record.outputs = node.outputs.iter().map(node_io_record).collect();
    record
}

fn node_io_record(io: &NodeIo) -> rdat::NodeIo {
    let mut record = rdat::NodeIo::default();
    record.flags = io.flags;
    // With a granularity, an output is a record and not a node.
    let is_output_node = io.flags.contains(NodeIoFlags::OUTPUT)
        && !io.flags.intersects(NodeIoFlags::DISPATCH_RECORD);
    if is_output_node || io.flags.contains(NodeIoFlags::INPUT) {
        record.max_records = non_zero(io.max_records);
    }
    if is_output_node {
        record.output_id = Some(io.output_id.clone().unwrap_or_default());
        record.array_size = Some(io.array_size);
        record.max_records_shared_with = io.max_records_shared_with.filter(|_| io.max_records == 0);
        record.allow_sparse_nodes = io.allow_sparse_nodes;
    }
    if let Some(layout) = io.record.as_ref().filter(|layout| layout.size != 0) {
        record.record_bytes = Some(layout.size);
        record.dispatch_grid = layout.dispatch_grid;
        record.record_alignment = non_zero(layout.alignment);
    }
    record
}
