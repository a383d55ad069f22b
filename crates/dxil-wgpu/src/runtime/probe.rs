//! Finds the features that a Direct3D 12 device has and wgpu hides when it has no DXC.
//!
//! wgpu's `force_shader_model` would show them, but then wgpu asks FXC for shader model 6, which fails. That breaks
//! its own shaders, without which indirect calls get wrong built-ins, and the WGSL of every other library. These
//! features concern shaders alone, so wgpu need not know of them. Direct3D refuses a pipeline whose shader needs what
//! the device lacks, so each is found by making one.

use wgpu::Features;

use super::{catch_errors, passthrough};

/// These need nothing but shader model 6.
const ALWAYS: Features = Features::CLIP_DISTANCES.union(Features::SHADER_FLOAT32_ATOMIC);

/// Each `NAME.dxil` is `dxil compile probes/probes.wgsl --entry NAME`.
const BASE: &[u8] = include_bytes!("probes/base.dxil");
const PROBES: [(Features, &[u8]); 5] = [
    (Features::SHADER_F16.union(Features::SHADER_I16), include_bytes!("probes/native16.dxil")),
    (Features::SHADER_F64, include_bytes!("probes/float64.dxil")),
    (Features::SHADER_INT64, include_bytes!("probes/int64.dxil")),
    (
        Features::SHADER_INT64_ATOMIC_ALL_OPS.union(Features::SHADER_INT64_ATOMIC_MIN_MAX),
        include_bytes!("probes/atomic64.dxil"),
    ),
    (Features::SUBGROUP.union(Features::SUBGROUP_BARRIER), include_bytes!("probes/waves.dxil")),
];

/// All that can be found.
pub(super) fn shader_features() -> Features {
    PROBES.iter().fold(ALWAYS, |all, &(features, _)| all | features)
}

/// Whether the device is Direct3D 12's, was asked for passthrough shaders, and has shader model 6.
pub(super) fn takes_dxil(device: &wgpu::Device) -> bool {
    device.adapter_info().backend == wgpu::Backend::Dx12
        && device.features().contains(Features::PASSTHROUGH_SHADERS)
        && accepts(device, BASE)
}

/// Those of `wanted` that a device that takes DXIL has.
pub(super) fn find(device: &wgpu::Device, wanted: Features) -> Features {
    let mut found = ALWAYS & wanted;
    for (features, shader) in PROBES {
        if features.intersects(wanted) && accepts(device, shader) {
            found |= features & wanted;
        }
    }
    found
}

fn accepts(device: &wgpu::Device, shader: &[u8]) -> bool {
    let label = Some("dxil-wgpu: a test for a feature, which may fail");
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entry = wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None };
    let layout = crate::PipelineLayout::new(&[&[entry]]);
    let create = || {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&layout.create(device, label)),
            module: &passthrough::shader_module(device, label, shader),
            entry_point: Some(passthrough::ENTRY_POINT),
            compilation_options: Default::default(),
            cache: None,
        })
    };
    catch_errors(device, create).is_ok()
}
