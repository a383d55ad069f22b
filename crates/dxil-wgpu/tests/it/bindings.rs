//! A shader against its layout. wgpu's own verdict on the same WGSL is the reference.

use dxil_wgpu::{ErrorKind, Pipeline, PipelineLayout, Source};
use wgpu::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, Features, SamplerBindingType,
    ShaderStages, StorageTextureAccess, TextureFormat, TextureSampleType, TextureViewDimension,
};

use crate::{
    FILTERABLE, READ_ONLY, READ_WRITE, assert_error, buffer, compute, device_with, entry, source,
    texture, wgpu_refuses,
};

const DECLARATIONS: [&str; 17] = [
    "<uniform> x: vec4f",
    "<storage> x: array<vec4f, 2>",
    "<storage, read_write> x: vec4f",
    " x: sampler",
    " x: sampler_comparison",
    " x: texture_2d<f32>",
    " x: texture_2d<u32>",
    " x: texture_2d<i32>",
    " x: texture_2d_array<f32>",
    " x: texture_cube<f32>",
    " x: texture_multisampled_2d<u32>",
    " x: texture_depth_2d",
    " x: texture_external",
    " x: texture_storage_2d<r32uint, read>",
    " x: texture_storage_2d<r32uint, write>",
    " x: texture_storage_2d<r32uint, read_write>",
    " x: texture_storage_2d<r32float, write>",
];

fn binding_types() -> Vec<BindingType> {
    let mut all = vec![BindingType::ExternalTexture];
    for ty in [BufferBindingType::Uniform, READ_ONLY, READ_WRITE] {
        all.extend([
            buffer(ty, false, 0),
            buffer(ty, false, 8),
            buffer(ty, true, 16),
            buffer(ty, false, 32),
        ]);
    }
    let samplers = [
        SamplerBindingType::Filtering,
        SamplerBindingType::NonFiltering,
        SamplerBindingType::Comparison,
    ];
    all.extend(samplers.map(BindingType::Sampler));
    let unfilterable = TextureSampleType::Float { filterable: false };
    all.extend(
        [
            FILTERABLE,
            unfilterable,
            TextureSampleType::Uint,
            TextureSampleType::Sint,
            TextureSampleType::Depth,
        ]
        .map(texture),
    );
    for (sample_type, view_dimension, multisampled) in [
        (FILTERABLE, TextureViewDimension::D2Array, false),
        (FILTERABLE, TextureViewDimension::Cube, false),
        (TextureSampleType::Uint, TextureViewDimension::D2, true),
    ] {
        all.push(BindingType::Texture { sample_type, view_dimension, multisampled });
    }
    for access in [
        StorageTextureAccess::ReadOnly,
        StorageTextureAccess::WriteOnly,
        StorageTextureAccess::ReadWrite,
    ] {
        for format in [TextureFormat::R32Uint, TextureFormat::R32Float] {
            all.push(BindingType::StorageTexture {
                access,
                format,
                view_dimension: TextureViewDimension::D2,
            });
        }
    }
    all
}

fn shader(declaration: &str) -> String {
    format!(
        "@group(0) @binding(3) var{declaration};\n@compute @workgroup_size(1) fn main() {{ _ = x; }}"
    )
}

/// Our checks alone, with no device.
fn check(text: &str, layout: Option<&PipelineLayout>) -> Result<PipelineLayout, dxil_wgpu::Error> {
    let source = Source::parse("test.wgsl", text)?;
    Ok(Pipeline::new([source.stage("main")?], layout)?.layout().clone())
}

fn wgpu_takes(device: &wgpu::Device, text: &str, entries: &[BindGroupLayoutEntry]) -> bool {
    let group =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let descriptor = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    };
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&descriptor)),
        module: &device.create_shader_module(source(text)),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    !wgpu_refuses(device, || device.create_compute_pipeline(&descriptor))
}

#[test]
fn each_declaration_fits_the_entries_that_wgpu_takes_for_it() {
    let device = device_with(Features::EXTERNAL_TEXTURE);
    for text in DECLARATIONS.map(shader) {
        for ty in binding_types() {
            let entries = [entry(3, ty)];
            let ours = check(&text, Some(&PipelineLayout::new(&[&entries])));
            assert_eq!(ours.is_ok(), wgpu_takes(&device, &text, &entries), "{text} with {ty:?}");
            if ours.is_err() {
                assert_error(ours, ErrorKind::Layout, "`x` at `@group(0) @binding(3)`");
            }
        }
        let derived = check(&text, None).unwrap();
        assert!(wgpu_takes(&device, &text, &derived.bind_groups()[0]), "{text}");
    }
}

#[test]
fn only_filterable_textures_are_filtered() {
    let device = device_with(Features::empty());
    let unfilterable = TextureSampleType::Float { filterable: false };
    for (scalar, sample_type) in
        [("f32", FILTERABLE), ("f32", unfilterable), ("u32", TextureSampleType::Uint)]
    {
        let text = format!(
            "@group(0) @binding(0) var t: texture_2d<{scalar}>; @group(0) @binding(1) var s: sampler;
             @compute @workgroup_size(1) fn main() {{ _ = textureGather(0, t, s, vec2f()); }}"
        );
        for kind in [SamplerBindingType::Filtering, SamplerBindingType::NonFiltering] {
            let entries = [entry(0, texture(sample_type)), entry(1, BindingType::Sampler(kind))];
            let ours = check(&text, Some(&PipelineLayout::new(&[&entries])));
            assert_eq!(
                ours.is_ok(),
                wgpu_takes(&device, &text, &entries),
                "{sample_type:?}, {kind:?}"
            );
        }
        assert!(wgpu_takes(&device, &text, &check(&text, None).unwrap().bind_groups()[0]));
    }
}

#[test]
fn a_mismatch_names_the_binding() {
    let refuse = |declaration: &str, entries: &[_], words| {
        let text = format!("enable wgpu_binding_array;\n{}", shader(declaration));
        assert_error(
            check(&text, Some(&PipelineLayout::new(&[entries]))),
            ErrorKind::Layout,
            words,
        );
    };
    let (uniform, image) = ("<uniform> x: vec4f", entry(3, texture(FILTERABLE)));
    refuse(
        uniform,
        &[],
        "test.wgsl:2:23: `x` at `@group(0) @binding(3)` is used by compute shader `main`, and not in",
    );
    let dynamic = entry(3, buffer(BufferBindingType::Uniform, true, 0));
    refuse(uniform, &[dynamic], "must give it a `min_binding_size`, of 16 or more");
    refuse(
        uniform,
        &[BindGroupLayoutEntry { visibility: ShaderStages::VERTEX, ..dynamic }],
        "lacks `COMPUTE`",
    );
    refuse(uniform, &[image, image], "`@group(0) @binding(3)` twice");

    // Either would reach the registers of the next binding.
    let (array, count) = (" x: binding_array<texture_2d<f32>, 4>", |count: u32| {
        BindGroupLayoutEntry { count: count.try_into().ok(), ..image }
    });
    let text =
        format!("enable wgpu_binding_array;\n{}", shader(array)).replace("_ = x", "_ = x[0]");
    let with = |entry| check(&text, Some(&PipelineLayout::new(&[&[entry]])));
    assert_error(
        with(image),
        ErrorKind::Layout,
        "is a binding array, and the layout gives it no `count`",
    );
    assert_error(
        with(count(3)),
        ErrorKind::Layout,
        "has 4 elements, and the layout's `count` is 3",
    );
    assert_error(
        with(count(u32::MAX)),
        ErrorKind::Layout,
        "more descriptors than Direct3D has registers",
    );
    assert_eq!(check(&text, None).unwrap().entry(0, 3).unwrap().count, count(4).count);
    assert_error(check(&text.replace(", 4>", ">"), None), ErrorKind::Layout, "has no fixed size");
}

#[test]
fn immediates_need_room() {
    let text = "var<immediate> x: vec3f; @compute @workgroup_size(1) fn main() { _ = x.x; }";
    assert_eq!(check(text, None).unwrap().immediate_size(), 12);
    let layout = PipelineLayout::default().with_immediate_size(8);
    assert_error(check(text, Some(&layout)), ErrorKind::Layout, "uses 12 bytes of immediates");
}

#[test]
fn a_derived_layout_is_the_union_of_its_stages() {
    let text = "
        @group(0) @binding(0) var<uniform> small: f32;
        @group(0) @binding(0) var<uniform> large: mat4x4f;
        @group(0) @binding(0) var other: sampler;
        @group(1) @binding(1) var unused: sampler;
        @vertex fn v() -> @builtin(position) vec4f { return large[0]; }
        @fragment fn f() { _ = small; }
        @fragment fn g() { _ = other; }";
    let source = Source::parse("test.wgsl", text).unwrap();
    let derive =
        |names: [&str; 2]| PipelineLayout::derive(&names.map(|name| source.stage(name).unwrap()));
    let visibility = ShaderStages::VERTEX_FRAGMENT;
    let both = BindGroupLayoutEntry {
        visibility,
        ..entry(0, buffer(BufferBindingType::Uniform, false, 64))
    };
    assert_eq!(derive(["f", "v"]), Ok(PipelineLayout::new(&[&[both]])));
    assert_error(
        derive(["v", "g"]),
        ErrorKind::Layout,
        "is a sampler, and elsewhere a uniform buffer",
    );
}

#[test]
fn a_derived_layout_equals_one_made_by_hand() {
    let device = device_with(Features::empty());
    let module = device.create_shader_module(source(&shader(" x: sampler"))).unwrap();
    let entries = &[entry(3, BindingType::Sampler(SamplerBindingType::Filtering))];
    let own =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    assert_eq!(compute(&device, &module, None).unwrap().get_bind_group_layout(0), own);
}
