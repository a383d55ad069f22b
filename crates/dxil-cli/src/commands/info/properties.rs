//! The `properties` of stages and subobjects, whose keys depend on the kind.

use anyhow::Result;
use dxil::rootsig::RootSignature;
use dxil::shader::{Entry, NodeId, NodeIo, Stage, SubobjectData};
use serde_json::{Value, json};

use crate::json::names;

pub(super) fn of_entry(entry: &Entry) -> Value {
    match &entry.stage {
        Stage::Hull(it) => json!({
            "domain": it.domain.to_string(),
            "partitioning": it.partitioning.to_string(),
            "output_primitive": it.output_primitive.to_string(),
            "input_control_points": it.input_control_points,
            "output_control_points": it.output_control_points,
            "max_tess_factor": it.max_tess_factor,
        }),
        Stage::Domain(it) => {
            json!({"domain": it.domain.to_string(), "input_control_points": it.input_control_points})
        }
        Stage::Geometry(it) => json!({
            "input_primitive": it.input.control_points().map_or(it.input.to_string(), |count| format!("Patch{count}")),
            "output_topology": it.output.to_string(),
            "max_vertices": it.max_vertices,
            "stream_mask": it.stream_mask,
            "instances": it.instances,
        }),
        Stage::Pixel(it) => json!({
            "early_depth_stencil": it.early_depth_stencil,
            "per_sample": entry.signatures.input().elements().iter().any(|it| it.is_per_sample()),
        }),
        Stage::Amplification(it) => json!({"payload_bytes": it.payload_bytes}),
        Stage::Mesh(it) => json!({
            "output_topology": it.topology.to_string(),
            "max_vertices": it.max_vertices,
            "max_primitives": it.max_primitives,
            "payload_bytes": it.payload_bytes,
        }),
        Stage::RayTracing(it) => {
            json!({"payload_bytes": it.payload_bytes, "attribute_bytes": it.attribute_bytes})
        }
        Stage::Node(it) => json!({
            "launch": it.launch.to_string(),
            "node": it.id.as_ref().map(node_id),
            "program_entry": it.is_program_entry,
            "dispatch_grid": it.dispatch_grid,
            "max_dispatch_grid": it.max_dispatch_grid,
            "max_recursion_depth": it.max_recursion_depth,
            "node_inputs": Vec::from_iter(it.inputs.iter().map(node_io)),
            "node_outputs": Vec::from_iter(it.outputs.iter().map(node_io)),
        }),
        _ => json!({}),
    }
}

fn node_id(id: &NodeId) -> Value {
    json!({"name": id.name, "index": id.index})
}

fn node_io(io: &NodeIo) -> Value {
    json!({
        "node": io.output_id.as_ref().map(node_id),
        "record_bytes": io.record.as_ref().map(|record| record.size),
        "max_records": io.max_records,
    })
}

pub(super) fn of_subobject(data: &SubobjectData) -> Result<Value> {
    let shader = |name: &String| (!name.is_empty()).then(|| name.clone());
    Ok(match data {
        SubobjectData::StateObjectConfig(flags) => json!({"flags": names!(flags)}),
        SubobjectData::GlobalRootSignature(part) | SubobjectData::LocalRootSignature(part) => {
            let it = RootSignature::from_rts0(part)?;
            json!({"root_signature": it.to_string(), "root_signature_version": it.version().to_string()})
        }
        SubobjectData::Association { subobject, exports } => {
            json!({"subobject": subobject, "exports": exports})
        }
        SubobjectData::ShaderConfig { max_payload_bytes, max_attribute_bytes } => {
            json!({"max_payload_bytes": max_payload_bytes, "max_attribute_bytes": max_attribute_bytes})
        }
        SubobjectData::PipelineConfig { max_recursion_depth } => {
            json!({"max_recursion_depth": max_recursion_depth})
        }
        SubobjectData::PipelineConfig1 { max_recursion_depth, flags } => {
            json!({"max_recursion_depth": max_recursion_depth, "flags": names!(flags)})
        }
        SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } => json!({
            "geometry": geometry.to_string(),
            "any_hit": shader(any_hit),
            "closest_hit": shader(closest_hit),
            "intersection": shader(intersection),
        }),
        _ => json!({}),
    })
}
