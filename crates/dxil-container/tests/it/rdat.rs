//! `RDAT`: it holds what the source says, and a model built from nothing gives DXC's bytes.

use dxil_container::rdat::{
    DispatchGridField, Function, FunctionFlags, NodeId, RdatResource, RdatVersion, ResourceFlags,
    RuntimeData, Subobject, SubobjectData,
};
use dxil_container::{Container, ErrorKind, PartKind};
use dxil_core::{
    ComponentType, HitGroupType, InputPrimitive, MeshOutputTopology, NodeIoFlags, NodeLaunchType,
    ResourceClass, ResourceKind, SemanticKind, ShaderKind, ShaderModel, StateObjectFlags,
    TessellatorDomain, ValidatorVersion,
};

use crate::read;

const UNBOUND: &str = "parts/lib-graphics-entries.unbound";

fn part(name: &str) -> Vec<u8> {
    Container::parse(&read(name)).unwrap().part(PartKind::RDAT).unwrap().data().to_vec()
}

fn runtime_data(name: &str) -> RuntimeData {
    Container::parse(&read(name)).unwrap().runtime_data().unwrap().unwrap()
}

fn function<'a>(data: &'a RuntimeData, name: &str) -> &'a Function {
    data.functions.iter().find(|function| function.unmangled_name == name).unwrap()
}

#[test]
fn a_library_built_from_its_source_gives_the_bytes_of_dxc() {
    let mut data = RuntimeData::new(ValidatorVersion::V1_9);
    let hit = "UShadow@@UBuiltInTriangleIntersectionAttributes@@@Z";
    for (name, signature, kind, payload, attributes) in [
        ("blocked", hit, ShaderKind::CLOSEST_HIT, 4, 8),
        ("blockedByBox", "UShadow@@UBox@@@Z", ShaderKind::CLOSEST_HIT, 4, 8),
        ("box", "XZ", ShaderKind::INTERSECTION, 0, 0),
    ] {
        let mut function = Function::new(name, kind);
        function.name = format!("\x01?{name}@@YAX{signature}");
        (function.payload_bytes, function.attribute_bytes) = (payload, attributes);
        function.min_shader_model = ShaderModel::V6_3;
        data.functions.push(function);
    }
    let group = |geometry, closest_hit: &str, intersection: &str| SubobjectData::HitGroup {
        geometry,
        any_hit: String::new(),
        closest_hit: closest_hit.into(),
        intersection: intersection.into(),
    };
    let association = |subobject: &str, exports: &[&str]| SubobjectData::Association {
        subobject: subobject.into(),
        exports: exports.iter().map(|&export| export.into()).collect(),
    };
    // The two root signatures are opaque to this crate.
    let roots = runtime_data("corpus/lib-subobjects").subobjects;
    let flags = StateObjectFlags::ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS;
    let subobjects = [
        ("sharedLayout", roots[0].data.clone()),
        ("perObject", roots[1].data.clone()),
        ("config", SubobjectData::StateObjectConfig(flags)),
        ("sizes", SubobjectData::ShaderConfig { max_payload_bytes: 16, max_attribute_bytes: 8 }),
        ("depth", SubobjectData::PipelineConfig { max_recursion_depth: 2 }),
        ("solid", group(HitGroupType::TRIANGLE, "blocked", "")),
        ("boxes", group(HitGroupType::PROCEDURAL_PRIMITIVE, "blockedByBox", "box")),
        ("binding", association("perObject", &["solid", "boxes"])),
        ("fallback", association("sizes", &[])),
    ];
    data.subobjects.extend(subobjects.map(|(name, data)| Subobject::new(name, data)));
    assert_eq!(data, runtime_data("corpus/lib-subobjects"));
    assert!(data.to_bytes().unwrap() == part("corpus/lib-subobjects"));
}

#[test]
fn functions_name_the_resources_that_they_use() {
    let data = runtime_data("corpus/lib-graphics-entries");
    let used = |name| -> Vec<_> {
        let indices = function(&data, name).resources.iter();
        indices.map(|&index| data.resources[index as usize].clone()).collect()
    };
    assert_eq!(
        used("pixelMain"),
        [
            RdatResource::new("s", ResourceClass::SAMPLER, ResourceKind::SAMPLER, 0, 0..=0),
            RdatResource::new("picture", ResourceClass::SRV, ResourceKind::TEXTURE_2D, 0, 0..=0),
        ]
    );
    assert_eq!(used("computeMain")[0].lower_bound, 1);
    assert_eq!(used("computeMain")[0].flags, ResourceFlags::empty());
    assert_eq!(used("vertexMain"), []);
}

#[test]
fn nodes_hold_the_attributes_of_the_source() {
    let data = runtime_data("corpus/lib-node-broadcasting");
    assert_eq!(function(&data, "split").flags, FunctionFlags::NODE_PROGRAM_ENTRY);
    let split = function(&data, "split").node.as_deref().unwrap();
    assert_eq!((split.launch, split.dispatch_grid), (NodeLaunchType::BROADCASTING, None));
    assert_eq!((split.num_threads, split.max_dispatch_grid), (Some([8, 8, 1]), Some([64, 64, 1])));
    let (region, tiles) = (&split.inputs[0], &split.outputs[0]);
    assert_eq!(region.flags, NodeIoFlags::INPUT | NodeIoFlags::DISPATCH_RECORD);
    assert_eq!(region.dispatch_grid, Some(DispatchGridField::new(0, ComponentType::U32, 2)));
    assert_eq!((region.record_bytes, region.record_alignment), (Some(16), Some(4)));
    assert_eq!((&tiles.output_id, tiles.max_records), (&Some(NodeId::new("paint", 1)), Some(64)));
    let kick = function(&data, "kick");
    assert_eq!((kick.min_wave_lanes, kick.max_wave_lanes), (32, 32));
    assert_eq!(kick.node.as_deref().unwrap().dispatch_grid, Some([2, 1, 1]));

    let data = runtime_data("corpus/lib-node-arrays");
    let outputs = &function(&data, "classify").node.as_deref().unwrap().outputs;
    let arrays: Vec<_> = outputs.iter().map(|io| (io.array_size, io.allow_sparse_nodes)).collect();
    assert_eq!(arrays, [(Some(4), false), (Some(u32::MAX), true)]);
}

#[test]
fn a_library_for_no_validator_describes_each_stage() {
    let data = runtime_data(UNBOUND);
    assert_eq!(data.version, RdatVersion::V3);
    let stage = |name| function(&data, name).stage.as_deref().unwrap();
    assert_eq!(
        function(&data, "vertexMain").flags,
        FunctionFlags::OUTPUT_POSITION | FunctionFlags::USES_VIEW_ID
    );
    let uv = &stage("pixelMain").inputs[1];
    assert_eq!((&*uv.name, uv.columns, uv.start), ("TEXCOORD", 2, Some((1, 0))));
    let geometry = stage("geometryMain").info;
    assert_eq!((geometry.input_primitive, geometry.max_vertices), (InputPrimitive::TRIANGLE, 1));
    let edges = &stage("hullMain").patch_or_primitive[0];
    assert_eq!((edges.kind, &edges.indices[..]), (SemanticKind::TESS_FACTOR, &[0, 1, 2][..]));
    assert_eq!(stage("hullMain").info.output_control_points, 3);
    assert_eq!(stage("domainMain").info.domain, TessellatorDomain::TRI);
    assert_eq!(stage("computeMain").num_threads, [4, 2, 1]);
    assert_eq!(stage("amplifyMain").info.payload_bytes, 4);
    let mesh = stage("meshMain").info;
    assert_eq!((mesh.max_vertices, mesh.max_primitives), (2, 1));
    assert_eq!(mesh.mesh_topology, MeshOutputTopology::LINE);
}

#[test]
fn both_numberings_of_the_stage_tables_are_told_apart() {
    let library = runtime_data(UNBOUND);
    for function in library.functions.iter().filter(|function| function.stage.is_some()) {
        for version in [RdatVersion::V3, RdatVersion::V4] {
            let mut data = library.clone();
            (data.version, data.functions) = (version, vec![function.clone()]);
            assert_eq!(RuntimeData::parse(&data.to_bytes().unwrap()).unwrap(), data);
        }
    }
}

#[test]
fn an_older_layout_leaves_out_what_it_has_no_room_for() {
    let as_for = |mut data: RuntimeData, validator| {
        data.version = RdatVersion::for_validator(validator);
        data.to_bytes().unwrap()
    };
    let nodes = as_for(runtime_data("corpus/lib-node-broadcasting"), ValidatorVersion::V1_7);
    let nodes = RuntimeData::parse(&nodes).unwrap();
    assert_eq!(nodes.version, runtime_data("corpus/lib-ray-stages.val17").version);
    let kick = function(&nodes, "kick");
    assert_eq!((kick.kind, kick.max_wave_lanes, &kick.node), (ShaderKind::NODE, 0, &None));
    let graphics = as_for(runtime_data(UNBOUND), ValidatorVersion::V1_9);
    assert!(graphics == part("corpus/lib-graphics-entries.sm68"));
    let subobjects = runtime_data("corpus/lib-subobjects-only.micromaps");
    assert!(as_for(subobjects, ValidatorVersion::V1_3) == part("corpus/lib-empty"));
}

#[test]
fn imports_keep_the_order_of_the_module() {
    let data = runtime_data("parts/lib-imports");
    assert_eq!(data.imports.len(), 2);
    let first_used =
        &data.functions.iter().find(|f| !f.dependencies.is_empty()).unwrap().dependencies;
    assert_eq!(first_used[..], data.imports[1..]);
}

#[test]
fn what_does_not_fit_is_refused() {
    let changes: [fn(&mut Function); 4] = [
        |function| function.name = "a\0b".into(),
        |function| function.resources = vec![0],
        |function| function.max_wave_lanes = 256,
        |function| function.min_shader_model = ShaderModel::new(6, 16),
    ];
    for change in changes {
        let mut data = RuntimeData::new(ValidatorVersion::V1_8);
        change(data.functions.push_mut(Function::new("main", ShaderKind::COMPUTE)));
        assert_eq!(data.to_bytes().unwrap_err().kind(), ErrorKind::Unrepresentable);
    }
}
