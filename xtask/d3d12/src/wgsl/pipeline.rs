//! Makes a case's pipeline, in one of three ways.

use anyhow::Result;
use cases::Case;
use dxil_wgpu::{PipelineLayout, Stage};

use crate::bindings::Group;
use crate::gpu::Gpu;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Path {
    AtRunTime,
    AheadOfTime,
    /// Nothing of ours takes part.
    PlainWgpu,
}

pub(super) struct Maker<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) case: &'a Case<'a>,
    pub(super) path: Path,
    pub(super) layout: PipelineLayout,
    pub(super) groups: &'a [Group],
}

/// The fixed state of a draw.
pub(super) struct DrawState<'a> {
    pub(super) buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub(super) targets: &'a [Option<wgpu::ColorTargetState>],
    pub(super) depth_stencil: Option<wgpu::DepthStencilState>,
}

/// The descriptors of wgpu and of dxil-wgpu have the same fields.
macro_rules! compute {
    ($api:ident, $layout:expr, $module:expr, $options:expr) => {
        $api::ComputePipelineDescriptor {
            label: None,
            layout: Some($layout),
            module: $module,
            entry_point: None,
            compilation_options: $options,
            cache: None,
        }
    };
}

macro_rules! render {
    ($api:ident, $layout:expr, [$vertex:expr, $fragment:expr], $options:expr, $state:expr) => {
        $api::RenderPipelineDescriptor {
            label: None,
            layout: Some($layout),
            vertex: $api::VertexState {
                module: $vertex,
                entry_point: None,
                compilation_options: $options.clone(),
                buffers: $state.buffers,
            },
            primitive: wgpu::PrimitiveState {
                front_face: wgpu::FrontFace::Cw,
                ..Default::default()
            },
            depth_stencil: $state.depth_stencil,
            multisample: Default::default(),
            fragment: Some($api::FragmentState {
                module: $fragment,
                entry_point: None,
                compilation_options: $options,
                targets: $state.targets,
            }),
            multiview_mask: None,
            cache: None,
        }
    };
}

impl Maker<'_> {
    fn constants(&self) -> Vec<(&str, f64)> {
        self.case.entries[0].overrides.iter().map(|(key, &value)| (key.as_str(), value)).collect()
    }

    fn source(&self) -> wgpu::ShaderModuleDescriptor<'_> {
        let source = if self.case.has("classify") {
            wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(self.case.module().clone()))
        } else {
            wgpu::ShaderSource::Wgsl(self.case.entries[0].source.text.as_str().into())
        };
        wgpu::ShaderModuleDescriptor { label: None, source }
    }

    /// A module for each entry point.
    fn modules(&self) -> Result<Vec<dxil_wgpu::ShaderModule>> {
        let (device, entries) = (&self.gpu.device, &self.case.entries);
        if self.path == Path::AtRunTime {
            return Ok(vec![device.create_shader_module(self.source())?; entries.len()]);
        }
        let (source, constants) = (&entries[0].source, self.constants());
        let stage =
            |index| Stage::new(&source.module, &source.info, index).with_constants(&constants);
        let pipeline = dxil_wgpu::Pipeline::new((0..entries.len()).map(stage), Some(&self.layout))?;
        pipeline.compile()?.iter().map(|bytes| Ok(device.load_shader_module(bytes)?)).collect()
    }

    fn plain(&self) -> (&wgpu::Device, wgpu::PipelineLayout, wgpu::ShaderModule) {
        let device: &wgpu::Device = &self.gpu.device;
        let mut layouts = vec![None; self.layout.bind_groups().len()];
        for group in self.groups {
            layouts[group.index as usize] = Some(&group.layout);
        }
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts,
            immediate_size: self.layout.immediate_size(),
        });
        (device, layout, device.create_shader_module(self.source()))
    }

    pub(super) fn compute(&self) -> Result<wgpu::ComputePipeline> {
        let constants = self.constants();
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        if self.path == Path::PlainWgpu {
            let (device, layout, module) = self.plain();
            return Ok(device.create_compute_pipeline(&compute!(wgpu, &layout, &module, options)));
        }
        let modules = self.modules()?;
        let descriptor = compute!(dxil_wgpu, &self.layout, &modules[0], options);
        Ok(self.gpu.device.create_compute_pipeline(&descriptor)?)
    }

    pub(super) fn render(&self, state: DrawState<'_>) -> Result<wgpu::RenderPipeline> {
        let constants = self.constants();
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        if self.path == Path::PlainWgpu {
            let (device, layout, module) = self.plain();
            let descriptor = render!(wgpu, &layout, [&module, &module], options, state);
            return Ok(device.create_render_pipeline(&descriptor));
        }
        let modules = self.modules()?;
        let descriptor =
            render!(dxil_wgpu, &self.layout, [&modules[0], &modules[1]], options, state);
        Ok(self.gpu.device.create_render_pipeline(&descriptor)?)
    }
}
