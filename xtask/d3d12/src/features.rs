//! With no DXC, dxil-wgpu offers the shader features that wgpu offers with it.

use anyhow::ensure;
use wgpu::Features;

use crate::suite::{Case, Outcome};

/// The features of shaders alone, for which wgpu asks Direct3D.
const ASKED: [Features; 6] = [
    Features::SHADER_F16,
    Features::SHADER_I16,
    Features::SHADER_INT64,
    Features::SHADER_INT64_ATOMIC_ALL_OPS,
    Features::SHADER_INT64_ATOMIC_MIN_MAX,
    Features::SUBGROUP,
];

pub(crate) fn cases() -> Vec<Case> {
    let case = |feature: Features| {
        Case::new(format!("features/{feature}"), move |tools| {
            let [ours, theirs] =
                [tools.gpu()?, tools.control()?].map(|gpu| gpu.device.features().contains(feature));
            ensure!(ours == theirs, "offered with no DXC: {ours}; by wgpu with DXC: {theirs}");
            Ok(Outcome::Passed)
        })
    };
    let cases = ASKED.map(case).into_iter();
    #[cfg(windows)]
    let cases = cases.chain([Case::new("features/the manual's full adapter".into(), full_adapter)]);
    cases.collect()
}

/// With it wgpu's own device has all that it has with DXC, and still compiles its shaders for indirect calls.
#[cfg(windows)]
fn full_adapter(tools: &crate::suite::Tools) -> anyhow::Result<Outcome> {
    use anyhow::Context;
    use pollster::block_on;

    use crate::gpu::{adapter, descriptor};

    let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    let made = crate::full_adapter::full_adapter(|| descriptor(wgpu::Dx12Compiler::Fxc, flags));
    let (_instance, full) = block_on(made).context("there is no adapter")?;
    let with_dxc = adapter(tools.dxc_compiler(), flags)?;
    let expected = wgpu::Adapter::features(&with_dxc) - Features::all_experimental_mask();
    let request = wgpu::DeviceDescriptor { required_features: expected, ..Default::default() };
    let (device, _queue) = block_on(full.request_device(&request))?;
    let actual = wgpu::Device::features(&device);
    ensure!(device.uses_dxil() && actual == expected, "the device has {actual}");
    Ok(Outcome::Passed)
}
