//! Stage against stage, and against the fixed state. wgpu's own verdict on the same WGSL is the reference.

use dxil_wgpu::{ErrorKind, Pipeline, Source};
use wgpu::{
    BlendComponent, BlendFactor, BlendState, ColorTargetState, TextureFormat, VertexFormat,
};

use crate::{assert_error, device_with, source, wgpu_refuses};

#[derive(Clone)]
struct Draw {
    attribute: Option<VertexFormat>,
    /// What follows `@location(1)` in each stage.
    written: &'static str,
    read: &'static str,
    /// The attributes and the type of the fragment shader's result.
    result: (&'static str, &'static str),
    target: ColorTargetState,
}

macro_rules! descriptor {
    ($api:ident, $module:expr, $buffers:expr, $targets:expr) => {
        $api::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: $api::VertexState {
                module: $module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: $buffers,
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some($api::FragmentState {
                module: $module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: $targets,
            }),
            multiview_mask: None,
            cache: None,
        }
    };
}

impl Draw {
    fn new() -> Self {
        let (written, read, result) = ("x: vec2f", "x: vec2f", ("@location(0)", "vec2f"));
        Self {
            attribute: Some(VertexFormat::Unorm8x4),
            written,
            read,
            result,
            target: TextureFormat::Rg8Unorm.into(),
        }
    }

    /// Both we and wgpu refuse it, we with these words; or with `None`, neither does.
    #[track_caller]
    fn check(self, words: Option<&str>) {
        let Self { attribute, written, read, result: (attributes, ty), target } = self;
        let text = format!(
            "struct Out {{ @builtin(position) at: vec4f, @location(1) {written} }}
             @vertex fn v(@location(2) x: vec2f) -> Out {{ return Out(); }}
             @fragment fn f(@location(1) {read}) -> {attributes} {ty} {{ return {ty}(); }}"
        );
        let attributes =
            attribute.map(|format| wgpu::VertexAttribute { format, offset: 0, shader_location: 2 });
        let (step_mode, attributes) = (wgpu::VertexStepMode::Vertex, attributes.as_slice());
        let buffers = &[Some(wgpu::VertexBufferLayout { array_stride: 16, step_mode, attributes })];
        let (targets, device) =
            (&[Some(target)], device_with(wgpu::Features::DUAL_SOURCE_BLENDING));

        let plain: &wgpu::Device = &device;
        let module = plain.create_shader_module(source(&text));
        let create = || plain.create_render_pipeline(&descriptor!(wgpu, &module, buffers, targets));
        assert_eq!(wgpu_refuses(plain, create), words.is_some());

        let module = device.create_shader_module(source(&text)).unwrap();
        let ours =
            device.create_render_pipeline(&descriptor!(dxil_wgpu, &module, buffers, targets));
        match words {
            Some(words) => assert_error(ours, ErrorKind::Interface, words),
            None => drop(ours.unwrap()),
        }
    }
}

#[test]
fn vertex_inputs_need_attributes_of_their_kind() {
    Draw::new().check(None);
    Draw { attribute: None, ..Draw::new() }
        .check(Some("vertex shader `v` reads `@location(2)` as `vec2<f32>`, and no"));
    Draw { attribute: Some(VertexFormat::Uint16x2), ..Draw::new() }.check(Some("has `Uint16x2`"));
    Draw { attribute: Some(VertexFormat::Sint32), ..Draw::new() }.check(Some("has `Sint32`"));
}

#[test]
fn fragment_inputs_need_equal_outputs() {
    Draw { written: "x: vec3f", ..Draw::new() }
        .check(Some("as `vec2<f32>`, and vertex shader `v` writes it as `vec3<f32>`"));
    Draw { read: "@interpolate(flat) x: vec2f", ..Draw::new() }
        .check(Some("as `@interpolate(flat"));
    Draw { read: "@interpolate(perspective, centroid) x: vec2f", ..Draw::new() }
        .check(Some("centroid"));
    Draw { read: "@interpolate(perspective, center) y: vec2<f32>", ..Draw::new() }.check(None);
    Draw { read: "x: vec2f, @location(4) y: f32", ..Draw::new() }
        .check(Some("`@location(4)`, which vertex shader `v` does not write"));
}

#[test]
fn fragment_outputs_suit_the_targets() {
    let with = |target| Draw { target, ..Draw::new() };
    with(TextureFormat::R8Unorm.into()).check(None);
    with(TextureFormat::Rgba8Unorm.into())
        .check(Some("as `vec2<f32>`, and the target is `Rgba8Unorm`"));
    with(TextureFormat::Rg8Uint.into()).check(Some("`Rg8Uint`"));
    let blend = |src_factor| {
        let color = BlendComponent { src_factor, ..BlendComponent::REPLACE };
        ColorTargetState {
            blend: Some(BlendState { color, ..BlendState::REPLACE }),
            ..Draw::new().target
        }
    };
    with(blend(BlendFactor::Dst)).check(None);
    with(blend(BlendFactor::SrcAlpha)).check(Some("needs its alpha"));
    with(blend(BlendFactor::Src1)).check(Some("`@blend_src(1)`"));

    let elsewhere = Draw { result: ("@location(1)", "vec2f"), ..Draw::new() };
    elsewhere.clone().check(Some("does not write `@location(0)`"));
    let masked = ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..Draw::new().target };
    Draw { target: masked.clone(), ..elsewhere }.check(None);
    Draw { target: masked, result: ("@builtin(frag_depth)", "f32"), ..Draw::new() }
        .check(Some("no depth buffer"));
}

#[test]
fn mesh_stages_agree_on_payload_and_order() {
    let text = "enable wgpu_mesh_shader;
        struct Vertex { @builtin(position) at: vec4f }
        struct Triangle { @builtin(triangle_indices) indices: vec3u }
        struct Mesh {
            @builtin(vertices) vertices: array<Vertex, 3>, @builtin(primitives) triangles: array<Triangle, 1>,
            @builtin(vertex_count) vertex_count: u32, @builtin(primitive_count) count: u32,
        }
        var<workgroup> output: Mesh;
        var<task_payload> small: u32;
        var<task_payload> large: vec2u;
        @task @payload(small) @workgroup_size(1) fn one() -> @builtin(mesh_task_size) vec3u { small = 1; return vec3(1); }
        @task @payload(large) @workgroup_size(1) fn two() -> @builtin(mesh_task_size) vec3u { large.x = 1; return vec3(1); }
        @mesh(output) @payload(small) @workgroup_size(1) fn m() { output.count = small; }
        @fragment fn f() {}";
    let source = Source::parse("test.wgsl", text).unwrap();
    let compile = |names: &[&str]| {
        Pipeline::new(names.iter().map(|name| source.stage(name).unwrap()), None)?.compile()
    };
    assert_eq!(compile(&["one", "m", "f"]).unwrap().len(), 3);
    let words = "takes a task payload of 4 bytes, and is given a task payload of 8 bytes";
    assert_error(compile(&["two", "m"]), ErrorKind::Interface, words);
    assert_error(
        compile(&["one", "f"]),
        ErrorKind::Interface,
        "fragment shader `f` cannot follow task shader `one`",
    );
}
