//! A device that makes its pipelines from our DXIL where it can.

use std::ops::Deref;

use wgpu::{Features, ShaderStages};

use super::descriptors::{
    ComputePipelineDescriptor, FragmentState, MeshPipelineDescriptor, RenderPipelineDescriptor,
};
use super::probe;
use super::shaders::{Request, Shader, StageRequest, create_pipeline};
use super::state::RenderState;
use crate::error::{Error, ErrorKind, Result};

/// A [`wgpu::Device`] with its own ways to make shader modules and pipelines. All else is wgpu's, through `Deref`.
///
/// Stages are checked against the layout and against each other on every back end, so that a mistake shows wherever
/// the program is developed.
#[derive(Clone, Debug)]
pub struct Device {
    pub(super) inner: wgpu::Device,
    pub(super) features: Features,
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler asks"))]
    pub(super) downlevel: wgpu::DownlevelFlags,
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler asks"))]
    pub(super) flags: wgpu::InstanceFlags,
    uses_dxil: bool,
}

/// The request for one stage, from any of the structs that have a stage's three fields.
macro_rules! request {
    ($stage:ident, $state:expr) => {
        StageRequest {
            stage: ShaderStages::$stage,
            module: $state.module,
            entry_point: $state.entry_point,
            options: &$state.compilation_options,
        }
    };
}

/// One of wgpu's structs that have a stage's three fields, and its other fields.
macro_rules! with_shader {
    ($shader:expr, $name:ident { $($rest:tt)* }) => {
        wgpu::$name {
            module: &$shader.module,
            entry_point: $shader.entry_point,
            compilation_options: $shader.options.clone(),
            $($rest)*
        }
    };
}

impl Device {
    /// Wraps a device that an engine made from `adapter`, whose instance has these flags. It uses DXIL only if it was
    /// asked for [`Features::PASSTHROUGH_SHADERS`].
    pub fn new(device: wgpu::Device, adapter: &wgpu::Adapter, flags: wgpu::InstanceFlags) -> Self {
        Self {
            features: device.features(),
            downlevel: adapter.get_downlevel_capabilities().flags,
            flags,
            uses_dxil: probe::takes_dxil(&device),
            inner: device,
        }
    }

    /// Lets shaders use features that wgpu's device was not asked for, since wgpu hides them when it has no DXC.
    ///
    /// # Errors
    ///
    /// If the hardware lacks one, or it is not among those that [`Adapter`](super::Adapter) adds.
    pub fn enable(&mut self, features: Features) -> Result<()> {
        if self.uses_dxil {
            self.features |= probe::find(&self.inner, features - self.features);
        }
        let missing = features - self.features;
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Feature, format_args!("the device lacks {missing}")))
    }

    /// The features that are enabled for this crate's shaders.
    pub fn features(&self) -> Features {
        self.features
    }

    /// Whether pipelines are made from our DXIL, as on Direct3D 12 with shader model 6, or on wgpu's own path.
    pub fn uses_dxil(&self) -> bool {
        self.uses_dxil
    }

    /// As [`wgpu::Device::create_compute_pipeline`].
    ///
    /// # Errors
    ///
    /// If the shader does not suit the layout or cannot be compiled, or wgpu refuses the pipeline.
    pub fn create_compute_pipeline(
        &self,
        descriptor: &ComputePipelineDescriptor<'_>,
    ) -> Result<wgpu::ComputePipeline> {
        let ComputePipelineDescriptor { label, layout, cache, .. } = *descriptor;
        let stages = vec![request!(COMPUTE, descriptor)];
        let request = Request { label, layout, stages, is_multisampled: false };
        let (layout, shaders) = request.prepare(self, &|_| Ok(()))?;
        let layout = Some(&layout);
        let own = with_shader!(shaders[0], ComputePipelineDescriptor { label, layout, cache });
        create_pipeline(self, &shaders, || self.inner.create_compute_pipeline(&own))
    }

    /// As [`wgpu::Device::create_render_pipeline`].
    ///
    /// # Errors
    ///
    /// If a shader does not suit the layout, the other shader, the vertex buffers or the targets, or cannot be
    /// compiled, or wgpu refuses the pipeline.
    pub fn create_render_pipeline(
        &self,
        descriptor: &RenderPipelineDescriptor<'_>,
    ) -> Result<wgpu::RenderPipeline> {
        let RenderPipelineDescriptor { label, layout, primitive, multisample, .. } = *descriptor;
        let (buffers, fragment) = (descriptor.vertex.buffers, descriptor.fragment.as_ref());
        let mut stages = vec![request!(VERTEX, descriptor.vertex)];
        stages.extend(fragment.map(|state| request!(FRAGMENT, state)));
        let state = RenderState {
            buffers,
            topology: primitive.topology,
            depth_stencil: descriptor.depth_stencil.as_ref(),
            targets: fragment.map_or(&[], |state| state.targets),
        };
        let request = Request { label, layout, stages, is_multisampled: multisample.count > 1 };
        let (layout, shaders) = request.prepare(self, &|shader| state.check(shader))?;
        let own = wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: with_shader!(shaders[0], VertexState { buffers }),
            primitive,
            depth_stencil: descriptor.depth_stencil.clone(),
            multisample,
            fragment: fragment_state(fragment, &shaders),
            multiview_mask: descriptor.multiview_mask,
            cache: descriptor.cache,
        };
        create_pipeline(self, &shaders, || self.inner.create_render_pipeline(&own))
    }

    /// As [`wgpu::Device::create_mesh_pipeline`].
    ///
    /// # Errors
    ///
    /// As for [`create_render_pipeline`](Self::create_render_pipeline).
    pub fn create_mesh_pipeline(
        &self,
        descriptor: &MeshPipelineDescriptor<'_>,
    ) -> Result<wgpu::RenderPipeline> {
        let MeshPipelineDescriptor { label, layout, primitive, multisample, .. } = *descriptor;
        let (task, fragment) = (descriptor.task.as_ref(), descriptor.fragment.as_ref());
        let mut stages = Vec::from_iter(task.map(|state| request!(TASK, state)));
        stages.push(request!(MESH, descriptor.mesh));
        stages.extend(fragment.map(|state| request!(FRAGMENT, state)));
        let state = RenderState {
            buffers: &[],
            topology: primitive.topology,
            depth_stencil: descriptor.depth_stencil.as_ref(),
            targets: fragment.map_or(&[], |state| state.targets),
        };
        let request = Request { label, layout, stages, is_multisampled: multisample.count > 1 };
        let (layout, shaders) = request.prepare(self, &|shader| state.check(shader))?;
        let own = wgpu::MeshPipelineDescriptor {
            label,
            layout: Some(&layout),
            task: task.map(|_| with_shader!(shaders[0], TaskState {})),
            mesh: with_shader!(shaders[usize::from(task.is_some())], MeshState {}),
            primitive,
            depth_stencil: descriptor.depth_stencil.clone(),
            multisample,
            fragment: fragment_state(fragment, &shaders),
            multiview: descriptor.multiview,
            cache: descriptor.cache,
        };
        create_pipeline(self, &shaders, || self.inner.create_mesh_pipeline(&own))
    }
}

fn fragment_state<'a>(
    state: Option<&FragmentState<'a>>,
    shaders: &'a [Shader<'a>],
) -> Option<wgpu::FragmentState<'a>> {
    let (targets, shader) = (state?.targets, shaders.last()?);
    Some(with_shader!(shader, FragmentState { targets }))
}

impl Deref for Device {
    type Target = wgpu::Device;

    fn deref(&self) -> &wgpu::Device {
        &self.inner
    }
}
