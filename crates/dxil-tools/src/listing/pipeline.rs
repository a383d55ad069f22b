//! The listing of the `PSV0` part.

use dxil_container::psv::{PipelineState, PsvVersion};
use dxil_core::{
    Escaped, InputPrimitive, MeshOutputTopology, PrimitiveTopology, ShaderKind, TessellatorDomain,
    TessellatorOutputPrimitive,
};

use super::out::{Out, named};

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

const DOMAINS: &[(TessellatorDomain, &str)] = &[
    (TessellatorDomain::ISOLINE, "isoline"),
    (TessellatorDomain::TRI, "tri"),
    (TessellatorDomain::QUAD, "quad"),
];

const TESSELLATOR_OUTPUTS: &[(TessellatorOutputPrimitive, &str)] = &[
    (TessellatorOutputPrimitive::POINT, "point"),
    (TessellatorOutputPrimitive::LINE, "line"),
    (TessellatorOutputPrimitive::TRIANGLE_CW, "triangle_cw"),
    (TessellatorOutputPrimitive::TRIANGLE_CCW, "triangle_ccw"),
];

const INPUT_PRIMITIVES: &[(InputPrimitive, &str)] = &[
    (InputPrimitive::POINT, "point"),
    (InputPrimitive::LINE, "line"),
    (InputPrimitive::TRIANGLE, "triangle"),
    (InputPrimitive::LINE_WITH_ADJACENCY, "lineadj"),
    (InputPrimitive::TRIANGLE_WITH_ADJACENCY, "triangleadj"),
];

const TOPOLOGIES: &[(PrimitiveTopology, &str)] = &[
    (PrimitiveTopology::POINT_LIST, "point"),
    (PrimitiveTopology::LINE_STRIP, "line"),
    (PrimitiveTopology::TRIANGLE_STRIP, "triangle"),
];

const MESH_TOPOLOGIES: &[(MeshOutputTopology, &str)] = &[
    (MeshOutputTopology::UNDEFINED, "undefined"),
    (MeshOutputTopology::LINE, "line"),
    (MeshOutputTopology::TRIANGLE, "triangle"),
];

fn name<T: PartialEq>(table: &[(T, &'static str)], value: T) -> &'static str {
    named(table, value).unwrap_or("invalid")
}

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
            comment!(out, " Domain={}", name(DOMAINS, info.domain));
            comment!(
                out,
                " OutputPrimitive={}",
                name(TESSELLATOR_OUTPUTS, info.tessellator_output)
            );
        }
        ShaderKind::GEOMETRY => {
            match info.input_primitive.control_points() {
                Some(count) => comment!(out, " InputPrimitive=patch{count}"),
                None => comment!(
                    out,
                    " InputPrimitive={}",
                    name(INPUT_PRIMITIVES, info.input_primitive)
                ),
            }
            comment!(out, " OutputTopology={}", name(TOPOLOGIES, info.output_topology));
            comment!(out, " OutputStreamMask={}", info.output_stream_mask);
        }
        ShaderKind::PIXEL => {
            comment!(out, " DepthOutput={}", u8::from(info.depth_output));
            comment!(out, " SampleFrequency={}", u8::from(info.sample_frequency));
        }
        ShaderKind::MESH if state.version >= PsvVersion::V1 => {
            comment!(out, " MeshOutputTopology={}", name(MESH_TOPOLOGIES, info.mesh_topology));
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
