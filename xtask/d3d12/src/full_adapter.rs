//! The recipe of docs/wgpu.md for the features that wgpu itself must know of. A test keeps the two alike.

#![expect(unsafe_code, reason = "wgpu-hal is unsafe")]

use wgpu::hal::{self, Instance as _};

pub(crate) async fn full_adapter(
    descriptor: impl Fn() -> wgpu::InstanceDescriptor,
) -> Option<(wgpu::Instance, dxil_wgpu::Adapter)> {
    let mut forced = descriptor();
    // SAFETY: no device is made from this instance, so it compiles nothing.
    let token =
        unsafe { wgpu::ForceShaderModelToken::with_shader_model(wgpu::DxcShaderModel::V6_9) };
    forced.backend_options.dx12.force_shader_model = token;
    let full = wgpu::Instance::new(forced).request_adapter(&Default::default()).await.ok()?;

    let instance = wgpu::Instance::new(descriptor());
    // SAFETY: the adapter is this instance's, and wgpu found these features and limits on the same hardware.
    let adapter = unsafe {
        let all = instance.as_hal::<hal::api::Dx12>()?.enumerate_adapters(None);
        let mut exposed = all.into_iter().find(|it| it.info == full.get_info())?;
        (exposed.features, exposed.capabilities.limits) = (full.features(), full.limits());
        instance.create_adapter_from_hal(exposed)
    };
    Some((instance, dxil_wgpu::Adapter::new(adapter, descriptor().flags)))
}
