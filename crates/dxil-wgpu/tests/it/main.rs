//! What needs no Direct3D. `cargo xtask d3d12` runs the rest.

mod bindings;
mod probes;
mod registers;
mod stages;

use dxil_wgpu::{Device, Error, ErrorKind, ShaderModule};
use wgpu::{BindGroupLayoutEntry, BindingType, BufferBindingType, ShaderStages};

/// wgpu's back end that validates and does nothing.
fn device_with(required_features: wgpu::Features) -> Device {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.backend_options.noop.enable = true;
    let instance = dxil_wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = wgpu::Limits {
        max_immediate_size: 64,
        max_binding_array_elements_per_shader_stage: 16,
        ..Default::default()
    };
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).unwrap().0
}

fn source(text: &str) -> wgpu::ShaderModuleDescriptor<'_> {
    wgpu::ShaderModuleDescriptor {
        label: Some("test.wgsl"),
        source: wgpu::ShaderSource::Wgsl(text.into()),
    }
}

fn compute(
    device: &Device,
    module: &ShaderModule,
    layout: Option<&dxil_wgpu::PipelineLayout>,
) -> Result<wgpu::ComputePipeline, Error> {
    device.create_compute_pipeline(&dxil_wgpu::ComputePipelineDescriptor {
        label: None,
        layout,
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Whether wgpu itself refuses what `create` asks of it.
fn wgpu_refuses<T>(device: &wgpu::Device, create: impl FnOnce() -> T) -> bool {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    create();
    pollster::block_on(scope.pop()).is_some()
}

fn entry(binding: u32, ty: BindingType) -> BindGroupLayoutEntry {
    BindGroupLayoutEntry { binding, visibility: ShaderStages::COMPUTE, ty, count: None }
}

fn buffer(ty: BufferBindingType, has_dynamic_offset: bool, size: u64) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: size.try_into().ok() }
}

fn texture(sample_type: wgpu::TextureSampleType) -> BindingType {
    let view_dimension = wgpu::TextureViewDimension::D2;
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

const READ_ONLY: BufferBindingType = BufferBindingType::Storage { read_only: true };
const READ_WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };
const FILTERABLE: wgpu::TextureSampleType = wgpu::TextureSampleType::Float { filterable: true };

#[track_caller]
fn assert_error<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("it is refused");
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn a_shader_may_use_only_the_features_that_were_asked_for() {
    let text = "enable f16;\nvar<private> x: f16;";
    assert!(device_with(wgpu::Features::SHADER_F16).create_shader_module(source(text)).is_ok());
    let mut device = device_with(wgpu::Features::empty());
    let refuse = |text, words| {
        assert_error(device.create_shader_module(source(text)), ErrorKind::Feature, words)
    };
    refuse(text, "needs SHADER_F16:");
    refuse("enable wgpu_f64; fn f(x: u32) { _ = f64(x); }", "needs SHADER_F64:");
    refuse("var<private> x: u64;", "needs SHADER_INT64:");
    assert_error(device.enable(wgpu::Features::SHADER_F16), ErrorKind::Feature, "SHADER_F16");
}

#[test]
fn errors_have_their_place() {
    let device = device_with(wgpu::Features::empty());
    let module = device.create_shader_module(source("// ö\r\nconst é = 1; const b = c;"));
    assert_error(module, ErrorKind::Shader, "test.wgsl:2:24: ");
    let module = device.create_shader_module(source("@fragment fn f() {}")).unwrap();
    let words = "there is no compute entry point: the module has `f`";
    assert_error(compute(&device, &module, None), ErrorKind::Shader, words);
}

#[test]
fn what_wgpu_refuses_is_an_error_too() {
    let device = device_with(wgpu::Features::empty());
    let module = device.create_shader_module(source("@compute @workgroup_size(999) fn f() {}"));
    assert_error(compute(&device, &module.unwrap(), None), ErrorKind::Wgpu, "999");
}

#[test]
fn only_intact_precompiled_shaders_are_read() {
    let text = "@group(1) @binding(2) var<storage, read_write> x: u32; @compute @workgroup_size(1) fn f() { x++; }";
    let source = dxil_wgpu::Source::parse("secret.wgsl", text).unwrap();
    let pipeline = dxil_wgpu::Pipeline::new([source.stage("f").unwrap()], None).unwrap();
    let bytes = pipeline.compile().unwrap().remove(0);
    assert!(dxil::validate::validate(&bytes).is_valid());
    assert!(!bytes.windows(6).any(|it| it == b"secret" || it == b"@group"));
    let read = dxil_wgpu::PipelineLayout::of_precompiled;
    let expected =
        dxil_wgpu::PipelineLayout::new(&[&[], &[entry(2, buffer(READ_WRITE, false, 4))]]);
    assert_eq!(read(&bytes), Ok(expected));

    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 1;
        assert!(read(&damaged).is_err() && read(&bytes[..position]).is_err(), "byte {position}");
    }
    let (module, info) = dxil_naga::v31::parse_wgsl(text).unwrap();
    let plain = dxil_naga::v31::compile(&module, &info, &Default::default()).unwrap();
    assert_error(read(&plain), ErrorKind::Precompiled, "dxil compile --wgpu");
    let device = device_with(wgpu::Features::empty());
    assert_error(device.load_shader_module(&bytes), ErrorKind::Precompiled, "needs Direct3D 12");
}

#[test]
fn a_debug_build_holds_its_source() {
    let text = "@compute @workgroup_size(1) fn f() { var secret = 1; secret++; }";
    let source = dxil_wgpu::Source::parse("test.wgsl", text).unwrap();
    let pipeline = dxil_wgpu::Pipeline::new([source.stage("f").unwrap()], None).unwrap();
    let bytes = pipeline.with_debug_info(true).compile().unwrap().remove(0);
    assert!(dxil::disassemble(&bytes).unwrap().contains(text));
    assert!(dxil_wgpu::PipelineLayout::of_precompiled(&bytes).is_ok());
}

#[test]
fn a_misspelt_key_of_a_layout_is_an_error() {
    let json = r#"{ "bind_groups": [[{ "binding": 0, "visibility": "COMPUTE", "count": null,
        "ty": { "Buffer": { "ty": "Uniform", "has_dynamic_offset": true } } }]] }"#;
    let parse = |json: &str| json.parse::<dxil_wgpu::PipelineLayout>();
    assert!(parse(json).unwrap().entry(0, 0).unwrap().ty.has_dynamic_offset());
    assert_error(parse(&json.replace("offset", "ofset")), ErrorKind::Layout, "has_dynamic_ofset`");
    assert_error(
        parse(&json.replace("count", "cuont")),
        ErrorKind::Layout,
        "`bind_groups.0.0.cuont`",
    );
    assert_error(parse(&format!("{json} {json}")), ErrorKind::Layout, "trailing characters");
}
