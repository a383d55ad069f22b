//! The listing of the `PSV0` part.

use dxil_container::psv::{PipelineState, PsvVersion};
use dxil_core::{Escaped, ShaderKind};

use super::out::{Out, named, spelling};

const STAGES: &[(ShaderKind, &str)] = &[
    (ShaderKind::PIXEL, "Pixel"),
    (ShaderKind::VERTEX, "Vertex"),
    (ShaderKind::GEOMETRY, "Geometry"),
    (ShaderKind::HULL, "Hull"),
    (ShaderKind::DOMAIN, "Domain"),
    (ShaderKind::COMPUTE, "Compute"),
    (ShaderKind::MESH, "Mesh"),
    (ShaderKind::AMPLIFICATION, "Amplification"),
];

// DXC's spellings, by the number of the value.
const DOMAINS: &[&str] = &["invalid", "isoline", "tri", "quad"];
const TESSELLATOR_OUTPUTS: &[&str] = &["invalid", "point", "line", "triangle_cw", "triangle_ccw"];
const INPUT_PRIMITIVES: &[&str] =
    &["invalid", "point", "line", "triangle", "invalid", "invalid", "lineadj", "triangleadj"];
const TOPOLOGIES: &[&str] = &["invalid", "point", "invalid", "line", "invalid", "triangle"];
const MESH_TOPOLOGIES: &[&str] = &["undefined", "line", "triangle"];

pub(super) fn write(out: &mut Out, state: &PipelineState) {
    out.title("Pipeline Runtime Information: ");
    comment!(out, "PSVRuntimeInfo:");
    if let Some(name) = named(STAGES, state.kind) {
        comment!(out, " {name} Shader");
        stage(out, state);
    }
    if state.min_wave_lanes == state.max_wave_lanes {
        comment!(out, " WaveSize={}", state.min_wave_lanes);
    } else {
        comment!(out, " MinimumExpectedWaveLaneCount: {}", state.min_wave_lanes);
        comment!(out, " MaximumExpectedWaveLaneCount: {}", state.max_wave_lanes);
    }
    if state.version >= PsvVersion::V1 {
        comment!(out, " UsesViewID: {}", state.uses_view_id);
        comment!(out, " SigInputElements: {}", state.inputs.len());
        comment!(out, " SigOutputElements: {}", state.outputs.len());
        comment!(out, " SigPatchConstOrPrimElements: {}", state.patch_or_primitive.len());
        comment!(out, " SigInputVectors: {}", state.input_vectors);
        for (stream, vectors) in state.output_vectors.iter().enumerate() {
            comment!(out, " SigOutputVectors[{stream}]: {vectors}");
        }
    }
    if state.version >= PsvVersion::V3 {
        comment!(out, " EntryFunctionName: {}", Escaped(&state.entry_name));
    }
    out.blank();
}

fn stage(out: &mut Out, state: &PipelineState) {
    let (kind, info) = (state.kind, &state.stage);
    if matches!(kind, ShaderKind::HULL | ShaderKind::DOMAIN) {
        comment!(out, " InputControlPointCount={}", info.input_control_points);
    }
    match kind {
        ShaderKind::HULL => {
            comment!(out, " OutputControlPointCount={}", info.output_control_points);
            comment!(out, " Domain={}", spelling(DOMAINS, info.domain.raw()));
            let primitive = spelling(TESSELLATOR_OUTPUTS, info.tessellator_output.raw());
            comment!(out, " OutputPrimitive={primitive}");
        }
        ShaderKind::GEOMETRY => {
            let primitive = spelling(INPUT_PRIMITIVES, info.input_primitive.raw());
            match info.input_primitive.control_points() {
                Some(count) => comment!(out, " InputPrimitive=patch{count}"),
                None => comment!(out, " InputPrimitive={primitive}"),
            }
            comment!(out, " OutputTopology={}", spelling(TOPOLOGIES, info.output_topology.raw()));
            comment!(out, " OutputStreamMask={}", info.output_stream_mask);
        }
        ShaderKind::PIXEL => {
            comment!(out, " DepthOutput={}", u8::from(info.depth_output));
            comment!(out, " SampleFrequency={}", u8::from(info.sample_frequency));
        }
        ShaderKind::MESH if state.version >= PsvVersion::V1 => {
            let topology = spelling(MESH_TOPOLOGIES, info.mesh_topology.raw());
            comment!(out, " MeshOutputTopology={topology}");
        }
        _ => {}
    }
    match kind {
        ShaderKind::VERTEX | ShaderKind::DOMAIN | ShaderKind::GEOMETRY => {
            comment!(out, " OutputPositionPresent={}", u8::from(info.output_position));
        }
        ShaderKind::COMPUTE | ShaderKind::MESH | ShaderKind::AMPLIFICATION
            if state.version >= PsvVersion::V2 =>
        {
            let [x, y, z] = state.num_threads;
            comment!(out, " NumThreads=({x},{y},{z})");
            if state.version >= PsvVersion::V4 {
                comment!(out, " NumBytesGroupSharedMemory: {}", state.group_shared_bytes);
            }
        }
        _ => {}
    }
}
