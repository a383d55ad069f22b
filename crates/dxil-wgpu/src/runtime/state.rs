//! Checks a stage against a pipeline's fixed state and the device's limits, as wgpu does for its own shaders.

use dxil_container::Container;
use wgpu::{ColorTargetState, ShaderStages, TextureSampleType, VertexFormat};

use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Interface, NumberKind};

pub(super) struct RenderState<'a> {
    pub(super) buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub(super) topology: wgpu::PrimitiveTopology,
    pub(super) depth_stencil: Option<&'a wgpu::DepthStencilState>,
    pub(super) targets: &'a [Option<ColorTargetState>],
}

impl RenderState<'_> {
    pub(super) fn check(&self, shader: &Interface) -> Result<()> {
        let topology = self.topology;
        if let Some(written) = shader.mesh_topology.filter(|&written| written != topology) {
            let fault = format!("writes a `{written:?}`, and the pipeline has a `{topology:?}`");
            return Err(shader.misfit(fault));
        }
        if shader.stage == ShaderStages::VERTEX {
            self.check_attributes(shader)?;
        }
        if shader.stage != ShaderStages::FRAGMENT {
            return Ok(());
        }
        if !topology.is_triangles() && shader.inputs.iter().any(|input| input.is_per_vertex) {
            return Err(shader.misfit("has a `per_vertex` input, which needs triangles"));
        }
        if shader.writes_depth && !self.depth_stencil.is_some_and(|it| it.format.has_depth_aspect())
        {
            return Err(shader.misfit("writes `frag_depth`, and the pipeline has no depth buffer"));
        }
        for (location, target) in (0..).zip(self.targets) {
            if let Some(target) = target {
                check_target(shader, location, target)?;
            }
        }
        Ok(())
    }

    fn check_attributes(&self, shader: &Interface) -> Result<()> {
        for input in &shader.inputs {
            let mut attributes = self.buffers.iter().flatten().flat_map(|it| it.attributes);
            let fault = match attributes.find(|it| it.shader_location == input.location) {
                None => "and no vertex buffer has it".to_owned(),
                Some(attribute) if attribute_kind(attribute.format) != input.kind => {
                    format!("and the vertex buffer has `{:?}`", attribute.format)
                }
                Some(_) => continue,
            };
            let (location, ty) = (input.location, &input.ty);
            return Err(shader.misfit(format!("reads `@location({location})` as `{ty}`, {fault}")));
        }
        Ok(())
    }
}

fn check_target(shader: &Interface, location: u32, target: &ColorTargetState) -> Result<()> {
    let Some(output) = shader.output(location) else {
        if target.write_mask.is_empty() {
            return Ok(());
        }
        let fault = format!("does not write `@location({location})`, which is a render target");
        return Err(shader.misfit(fault));
    };
    let kind = match target.format.sample_type(None, None) {
        Some(TextureSampleType::Sint) => NumberKind::Sint,
        Some(TextureSampleType::Uint) => NumberKind::Uint,
        _ => NumberKind::Float,
    };
    let factors = |it: wgpu::BlendComponent| [it.src_factor, it.dst_factor];
    let color = Vec::from_iter(target.blend.iter().flat_map(|blend| factors(blend.color)));
    let alpha = target.blend.iter().flat_map(|blend| factors(blend.alpha));
    let fault = if kind != output.kind || target.format.components() > output.components {
        format!("and the target is `{:?}`", target.format)
    } else if output.components < 4 && color.iter().any(|it| it.uses_source_alpha()) {
        "and the blend needs its alpha".to_owned()
    } else if color.into_iter().chain(alpha).any(|it| it.uses_second_blend_source())
        && !shader.outputs.iter().any(|output| output.is_second_blend_source)
    {
        "and the blend needs a `@blend_src(1)` too".to_owned()
    } else {
        return Ok(());
    };
    Err(shader.misfit(format!("writes `@location({location})` as `{}`, {fault}", output.ty)))
}

fn attribute_kind(format: VertexFormat) -> NumberKind {
    use VertexFormat as F;
    match format {
        F::Uint8 | F::Uint8x2 | F::Uint8x4 | F::Uint16 | F::Uint16x2 | F::Uint16x4 => {
            NumberKind::Uint
        }
        F::Uint32 | F::Uint32x2 | F::Uint32x3 | F::Uint32x4 => NumberKind::Uint,
        F::Sint8 | F::Sint8x2 | F::Sint8x4 | F::Sint16 | F::Sint16x2 | F::Sint16x4 => {
            NumberKind::Sint
        }
        F::Sint32 | F::Sint32x2 | F::Sint32x3 | F::Sint32x4 => NumberKind::Sint,
        _ => NumberKind::Float,
    }
}

/// Checks a compute shader's workgroup, whose size is known only once its overrides are applied.
pub(super) fn check_workgroup_size(container: &[u8], limits: &wgpu::Limits) -> Result<()> {
    let Some([x, y, z]) = workgroup_size(container) else { return Ok(()) };
    let sizes = [
        (x, limits.max_compute_workgroup_size_x, "max_compute_workgroup_size_x"),
        (y, limits.max_compute_workgroup_size_y, "max_compute_workgroup_size_y"),
        (z, limits.max_compute_workgroup_size_z, "max_compute_workgroup_size_z"),
        (
            x.saturating_mul(y).saturating_mul(z),
            limits.max_compute_invocations_per_workgroup,
            "max_compute_invocations_per_workgroup",
        ),
    ];
    match sizes.into_iter().find(|&(size, limit, _)| size > limit) {
        Some((_, limit, name)) => Err(Error::new(
            ErrorKind::Feature,
            format_args!("`@workgroup_size({x}, {y}, {z})` is past the device's `{name}`, {limit}"),
        )),
        None => Ok(()),
    }
}

fn workgroup_size(container: &[u8]) -> Option<[u32; 3]> {
    let container = Container::parse(container).ok()?;
    let is_compute = container.program().ok()?.kind() == dxil_core::ShaderKind::COMPUTE;
    Some(container.pipeline_state().ok()?.filter(|_| is_compute)?.num_threads)
}
