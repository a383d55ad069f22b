//! The listing of a library's subobjects.

use dxil_container::rdat::{Subobject, SubobjectData};
use dxil_core::Escaped;

use super::header::SUBOBJECTS_TITLE;
use super::out::{Joined, Out};

pub(super) fn write(out: &mut Out, subobjects: &[Subobject]) {
    if subobjects.is_empty() {
        return;
    }
    out.title(SUBOBJECTS_TITLE);
    for Subobject { name, data, .. } in subobjects {
        comment!(out, "  {} {} = {{ {} }};", data.kind(), Escaped(name), contents(data));
    }
    out.blank();
}

fn contents(data: &SubobjectData) -> String {
    let quoted = |name: &String| format!("\"{}\"", Escaped(name));
    match data {
        SubobjectData::StateObjectConfig(set) => flags("STATE_OBJECT_FLAG", "StateObjectFlag", set),
        SubobjectData::GlobalRootSignature(bytes) | SubobjectData::LocalRootSignature(bytes) => {
            format!("<{} bytes>", bytes.len())
        }
        SubobjectData::Association { subobject, exports } => {
            format!("{}, {{ {} }} ", quoted(subobject), Joined(exports.iter().map(quoted), ", "))
        }
        SubobjectData::ShaderConfig { max_payload_bytes, max_attribute_bytes } => {
            format!(
                "MaxPayloadSizeInBytes = {max_payload_bytes}, MaxAttributeSizeInBytes = {max_attribute_bytes}"
            )
        }
        SubobjectData::PipelineConfig { max_recursion_depth } => {
            format!("MaxTraceRecursionDepth = {max_recursion_depth}")
        }
        SubobjectData::PipelineConfig1 { max_recursion_depth, flags: set } => {
            let set = flags("RAYTRACING_PIPELINE_FLAG", "RaytracingPipelineFlags", set);
            format!("MaxTraceRecursionDepth = {max_recursion_depth}, Flags = {set}")
        }
        SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } => {
            let [any, closest, intersection] = [any_hit, closest_hit, intersection].map(quoted);
            format!(
                "HitGroupType = {geometry}, Anyhit = {any}, Closesthit = {closest}, Intersection = {intersection}"
            )
        }
        _ => String::new(),
    }
}

/// The flags' constants have Direct3D's names, without `prefix`.
fn flags<F: bitflags::Flags>(prefix: &str, type_name: &str, set: &F) -> String {
    let known = set.iter_names().map(|(name, _)| format!("{prefix}_{name}"));
    let unknown = set.contains_unknown_bits().then(|| format!("<invalid {type_name}>"));
    if set.is_empty() { "0".into() } else { Vec::from_iter(known.chain(unknown)).join(" | ") }
}
