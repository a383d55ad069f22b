//! wgpu's pipeline descriptors, field for field, with this crate's shader module and layout in place of its own.

#![expect(clippy::exhaustive_structs, reason = "they are written as literals, as wgpu's are")]

use std::num::NonZeroU32;

use super::ShaderModule;
use crate::PipelineLayout;

/// As [`wgpu::ComputePipelineDescriptor`].
#[derive(Clone, Debug)]
pub struct ComputePipelineDescriptor<'a> {
    /// A name for debuggers and messages.
    pub label: Option<&'a str>,
    /// With `None`, it is derived from the shaders, or is the one that they were precompiled for.
    pub layout: Option<&'a PipelineLayout>,
    /// The shader.
    pub module: &'a ShaderModule,
    /// With `None`, the module's only entry point of this stage.
    pub entry_point: Option<&'a str>,
    /// The overrides, and whether workgroup memory is zeroed.
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
    /// wgpu's cache, for the back ends that have one.
    pub cache: Option<&'a wgpu::PipelineCache>,
}

/// As [`wgpu::RenderPipelineDescriptor`].
#[derive(Clone, Debug)]
pub struct RenderPipelineDescriptor<'a> {
    /// A name for debuggers and messages.
    pub label: Option<&'a str>,
    /// With `None`, it is derived from the shaders, or is the one that they were precompiled for.
    pub layout: Option<&'a PipelineLayout>,
    /// The vertex stage.
    pub vertex: VertexState<'a>,
    /// How primitives are assembled and rasterized.
    pub primitive: wgpu::PrimitiveState,
    /// The depth and stencil tests.
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    /// The sample count and mask.
    pub multisample: wgpu::MultisampleState,
    /// The fragment stage.
    pub fragment: Option<FragmentState<'a>>,
    /// The views to render.
    pub multiview_mask: Option<NonZeroU32>,
    /// wgpu's cache, for the back ends that have one.
    pub cache: Option<&'a wgpu::PipelineCache>,
}

/// As [`wgpu::MeshPipelineDescriptor`].
#[derive(Clone, Debug)]
pub struct MeshPipelineDescriptor<'a> {
    /// A name for debuggers and messages.
    pub label: Option<&'a str>,
    /// With `None`, it is derived from the shaders, or is the one that they were precompiled for.
    pub layout: Option<&'a PipelineLayout>,
    /// The task stage.
    pub task: Option<TaskState<'a>>,
    /// The mesh stage.
    pub mesh: MeshState<'a>,
    /// How primitives are assembled and rasterized.
    pub primitive: wgpu::PrimitiveState,
    /// The depth and stencil tests.
    pub depth_stencil: Option<wgpu::DepthStencilState>,
    /// The sample count and mask.
    pub multisample: wgpu::MultisampleState,
    /// The fragment stage.
    pub fragment: Option<FragmentState<'a>>,
    /// The views to render.
    pub multiview: Option<NonZeroU32>,
    /// wgpu's cache, for the back ends that have one.
    pub cache: Option<&'a wgpu::PipelineCache>,
}

/// As [`wgpu::VertexState`].
#[derive(Clone, Debug)]
pub struct VertexState<'a> {
    /// The shader.
    pub module: &'a ShaderModule,
    /// With `None`, the module's only entry point of this stage.
    pub entry_point: Option<&'a str>,
    /// The overrides, and whether workgroup memory is zeroed.
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
    /// The vertex buffers.
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
}

/// As [`wgpu::FragmentState`].
#[derive(Clone, Debug)]
pub struct FragmentState<'a> {
    /// The shader.
    pub module: &'a ShaderModule,
    /// With `None`, the module's only entry point of this stage.
    pub entry_point: Option<&'a str>,
    /// The overrides, and whether workgroup memory is zeroed.
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
    /// The render targets.
    pub targets: &'a [Option<wgpu::ColorTargetState>],
}

/// As [`wgpu::TaskState`].
#[derive(Clone, Debug)]
pub struct TaskState<'a> {
    /// The shader.
    pub module: &'a ShaderModule,
    /// With `None`, the module's only entry point of this stage.
    pub entry_point: Option<&'a str>,
    /// The overrides, and whether workgroup memory is zeroed.
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
}

/// As [`wgpu::MeshState`].
#[derive(Clone, Debug)]
pub struct MeshState<'a> {
    /// The shader.
    pub module: &'a ShaderModule,
    /// With `None`, the module's only entry point of this stage.
    pub entry_point: Option<&'a str>,
    /// The overrides, and whether workgroup memory is zeroed.
    pub compilation_options: wgpu::PipelineCompilationOptions<'a>,
}
