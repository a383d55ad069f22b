//! The names and the order of signature elements.

use dxil::ir::Context;
use dxil::shader::signature::Signature;
use dxil_naga::v31::{Options, parse_wgsl};

use crate::build;

const SOURCE: &str = "enable clip_distances;
    enable dual_source_blending;
    struct Varyings {
        @builtin(position) position: vec4f,
        @location(7) color: vec3f,
        @builtin(clip_distances) clip: array<f32, 5>,
        @location(2) unread: vec4f,
        @location(4) @interpolate(flat) id: u32,
    }
    struct Blend { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }

    @vertex fn vertex(@location(1) b: f32, @location(0) a: f32) -> Varyings { return Varyings(); }
    @fragment fn fragment(
        @builtin(front_facing) front: bool,
        @builtin(position) position: vec4f,
        @location(7) color: vec3f,
        @location(4) @interpolate(flat) id: u32,
    ) -> Blend { return Blend(); }";

/// The inputs and the outputs, each as its semantic and its row.
fn signatures(options: &Options<'_>) -> [String; 2] {
    let shader = build(&Context::new(), SOURCE, options);
    let list = |signature: &Signature| {
        let elements = signature.elements().iter();
        let show = |it: &dxil::shader::signature::Element| {
            format!("{}{}@{}", it.name, it.first_index(), it.location.unwrap().row)
        };
        Vec::from_iter(elements.map(show)).join(" ")
    };
    let signatures = &shader.entries()[0].signatures;
    [list(signatures.input()), list(signatures.output())]
}

#[test]
fn varyings_are_in_the_order_of_their_locations() {
    let outputs = "LOC2@0 LOC4@1 LOC7@2 SV_Position0@3 SV_ClipDistance0@4 SV_ClipDistance1@5";
    assert_eq!(signatures(&Options::new().with_entry_point("vertex")), ["LOC1@0 LOC0@1", outputs]);
}

#[test]
fn a_trimmed_vertex_shader_has_the_rows_of_its_fragment_shader() {
    let (module, _) = parse_wgsl(SOURCE).unwrap();
    let trimmed =
        Options::new().with_entry_point("vertex").with_fragment_entry_point(&module, "fragment");
    let [_, outputs] = signatures(&trimmed);
    let [inputs, targets] = signatures(&Options::new().with_entry_point("fragment"));
    let shared = "LOC4@0 LOC7@1 SV_Position0@2 ";
    assert!(outputs.starts_with(shared) && inputs.starts_with(shared), "{outputs}\n{inputs}");
    assert_eq!(targets, "SV_Target0@0 SV_Target1@1");
}
