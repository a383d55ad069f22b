//! The shaders suit the root signatures that wgpu-hal makes. Those here are worked out from its source.

use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil_wgpu::{Pipeline, PipelineLayout, Source};
use wgpu::{BindingType, BufferBindingType, SamplerBindingType};

use crate::{FILTERABLE, READ_ONLY, READ_WRITE, buffer, entry, texture};

const SHADER: &str = "
    @group(0) @binding(0) var<uniform> scale: vec4f;
    @group(0) @binding(1) var<storage> src: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;
    @group(2) @binding(0) var tex: texture_2d<f32>;
    @group(2) @binding(1) var smp: sampler;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) n: vec3u) {
        dst[id.x + n.x] = scale * src[id.x] + textureSampleLevel(tex, smp, vec2f(), 0.0);
    }";

/// The class, register and space of each resource, sorted, with its name if it is one of the shader's.
fn registers(layout: Option<&PipelineLayout>) -> String {
    let source = Source::parse("test.wgsl", SHADER).unwrap();
    let pipeline = Pipeline::new([source.stage("main").unwrap()], layout).unwrap();
    let bytes = pipeline.compile().unwrap().remove(0);
    let shader =
        Shader::from_container(&Context::new(), &Container::parse(&bytes).unwrap()).unwrap();
    let mut all = Vec::from_iter(shader.resources.iter().map(|resource| {
        let (name, at) = (String::from_utf8_lossy(resource.name()), resource.binding());
        let name = if SHADER.contains(&format!(" {name}:")) { &name } else { "_" };
        format!("{} {}.{} {name}", resource.class(), at.space().unwrap(), at.register().unwrap())
    }));
    all.sort();
    all.join(", ")
}

#[test]
fn each_class_counts_up_across_the_groups() {
    let expected = "CBuffer 0.0 scale, CBuffer 0.1 _, SRV 0.0 src, SRV 0.1 tex, SRV 0.2 _, Sampler 0.0 _, UAV 0.0 dst";
    assert_eq!(registers(None), expected);
}

#[test]
fn immediates_dynamic_offsets_and_unused_entries_move_registers() {
    let uniform = |is_dynamic| buffer(BufferBindingType::Uniform, is_dynamic, 16);
    let first = [
        entry(9, uniform(false)),
        entry(2, buffer(READ_WRITE, true, 0)),
        entry(1, buffer(READ_ONLY, false, 0)),
        entry(0, uniform(true)),
    ];
    let three =
        wgpu::BindGroupLayoutEntry { count: 3.try_into().ok(), ..entry(4, texture(FILTERABLE)) };
    let second = [three, entry(5, BindingType::ExternalTexture)];
    let third = [
        entry(0, texture(FILTERABLE)),
        entry(1, BindingType::Sampler(SamplerBindingType::Filtering)),
    ];
    let layout = PipelineLayout::new(&[&first, &second, &third]).with_immediate_size(4);
    // In space 1: b1 is binding 9, b3 the offset of `dst`, b4 the external texture's, and b5 the special constants.
    let expected = "CBuffer 1.2 scale, CBuffer 1.3 _, CBuffer 1.5 _, SRV 0.0 src, SRV 0.7 tex, SRV 0.8 _, Sampler 0.0 _, UAV 0.0 dst";
    assert_eq!(registers(Some(&layout)), expected);
}
