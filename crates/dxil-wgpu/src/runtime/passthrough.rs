//! Hands DXIL to wgpu. This is the toolkit's one `unsafe` block.

/// The name of every passthrough shader's one entry point. Direct3D does not look at it.
pub(super) const ENTRY_POINT: &str = "main";

/// `dxil` must come from our compiler, and be used only with the layout and the stages that it was checked against.
#[expect(unsafe_code, reason = "wgpu has no safe call that takes DXIL")]
pub(super) fn shader_module(
    device: &wgpu::Device,
    label: Option<&str>,
    dxil: &[u8],
) -> wgpu::ShaderModule {
    // Only Metal reads the workgroup size.
    let entry_points =
        [wgpu::PassthroughShaderEntryPoint { name: ENTRY_POINT.into(), workgroup_size: (0, 0, 0) }];
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label,
        entry_points: entry_points.as_slice().into(),
        dxil: Some(dxil.into()),
        ..Default::default()
    };
    // SAFETY: the call is unsafe because wgpu neither validates the shader nor checks it against a pipeline. Both are
    // done here: naga validated the source, the back end added WGSL's bounds checks, and the DXIL passed our validator
    // before it was signed. The module never leaves this crate, which uses it for one pipeline whose layout and stages
    // it has checked. Precompiled bytes carry that layout under their digest; like the program's own machine code,
    // they are trusted not to be forged.
    unsafe { device.create_shader_module_passthrough(descriptor) }
}
