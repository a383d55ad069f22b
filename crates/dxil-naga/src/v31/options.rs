//! What to compile, for which shader model, and with which bindings and safety rules.

use dxil::ShaderModel;
use naga::back::{PipelineConstants, TaskDispatchLimits, hlsl};
use naga::{Module, ShaderStage};

use super::debug::Source;

/// The largest grid of mesh workgroups that Direct3D defines.
pub const DIRECT3D_DISPATCH_LIMITS: TaskDispatchLimits =
    TaskDispatchLimits { max_mesh_workgroups_per_dim: 65_535, max_mesh_workgroups_total: 1 << 22 };

/// How to compile a module.
///
/// By default the module must have one entry point, the shader model is the lowest that it allows, and all
/// of WGSL's safety rules apply. Resources are then bound as follows.
///
/// | Resource | Register | Space |
/// | --- | --- | --- |
/// | buffer, texture, sampler or acceleration structure | its `@binding` | its `@group` |
/// | binding array that would run into another binding of its group | 0 | 1000 × (`@group` + 1) + `@binding` |
/// | external texture | its three planes as a binding array, and its parameters as a uniform buffer | |
/// | immediates | `b0` | 255 |
/// | `num_workgroups`, as three `u32`s | `b1` | 255 |
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    pub(super) model: Option<ShaderModel>,
    pub(super) entry_point: Option<&'a str>,
    pub(super) stage: Option<ShaderStage>,
    pub(super) layout: Option<&'a hlsl::Options>,
    pub(super) fragment: Option<(&'a Module, &'a str)>,
    pub(super) is_multisampled: bool,
    pub(super) overrides: PipelineConstants,
    pub(super) safety: Safety,
    pub(super) keeps_unused_bindings: bool,
    pub(super) source: Option<Source<'a>>,
    pub(super) skips_optimization: bool,
}

/// The safety rules that cost time at run time, and that a trusted shader may go without.
#[derive(Clone, Copy, Debug)]
pub(super) struct Safety {
    pub(super) clamp_indices: bool,
    pub(super) bound_loops: bool,
    pub(super) zero_workgroup_memory: bool,
    pub(super) track_ray_queries: bool,
    pub(super) clamp_primitive_indices: bool,
    pub(super) task_dispatch_limits: Option<TaskDispatchLimits>,
}

impl Default for Safety {
    fn default() -> Self {
        Self {
            clamp_indices: true,
            bound_loops: true,
            zero_workgroup_memory: true,
            track_ray_queries: true,
            clamp_primitive_indices: true,
            task_dispatch_limits: Some(DIRECT3D_DISPATCH_LIMITS),
        }
    }
}

impl<'a> Options<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The options of naga's HLSL back end, as wgpu-hal fills them in: the shader model, the entry point, the
    /// binding map and the other registers, and the safety rules.
    ///
    /// The shader gets the signatures and bindings that DXC would give it from that back end's HLSL. So its
    /// samplers come from the sampler heaps, by way of each group's index buffer. Shader models 5.0 and 5.1
    /// count as none chosen.
    pub fn from_hlsl(options: &'a hlsl::Options, pipeline: &'a hlsl::PipelineOptions) -> Self {
        let model = options.shader_model.to_str().replace('_', ".").parse().ok();
        Self {
            model: model.filter(|&model| model >= ShaderModel::V6_0),
            entry_point: pipeline.entry_point.as_ref().map(|(_, name)| name.as_str()),
            stage: pipeline.entry_point.as_ref().map(|&(stage, _)| stage),
            layout: Some(options),
            is_multisampled: pipeline.multisampled,
            safety: Safety {
                clamp_indices: options.restrict_indexing,
                bound_loops: options.force_loop_bounding,
                zero_workgroup_memory: options.zero_initialize_workgroup_memory,
                track_ray_queries: options.ray_query_initialization_tracking,
                clamp_primitive_indices: options.mesh_shader_primitive_indices_clamp,
                task_dispatch_limits: options.task_dispatch_limits,
            },
            ..Self::default()
        }
    }

    /// For this shader model, or with `None` for the lowest that the entry point allows.
    #[must_use]
    pub fn with_shader_model(self, model: impl Into<Option<ShaderModel>>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// For the entry point with this name.
    #[must_use]
    pub fn with_entry_point(self, name: &'a str) -> Self {
        Self { entry_point: Some(name), ..self }
    }

    /// For an entry point of this stage alone, or with `None` of any.
    #[must_use]
    pub fn with_stage(self, stage: impl Into<Option<ShaderStage>>) -> Self {
        Self { stage: stage.into(), ..self }
    }

    /// With the fragment shader that follows a vertex or mesh shader. The outputs that it does not read are left
    /// out, as Direct3D needs for the two to link. It is an error if it reads a location that the other shader
    /// does not write, or writes with another type or interpolation.
    #[must_use]
    pub fn with_fragment_entry_point(self, module: &'a Module, name: &'a str) -> Self {
        Self { fragment: Some((module, name)), ..self }
    }

    /// With values for overrides, each under its `@id` in decimal or, if it has none, its name. As in
    /// WebGPU, an integer drops a fraction, and a `bool` is true unless it gets 0.
    #[must_use]
    pub fn with_overrides(
        mut self,
        values: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        self.overrides.extend(values.into_iter().map(|(key, value)| (key.into(), value)));
        self
    }

    /// Whether the shader declares every binding of the module, and not only those that its code uses. All entry
    /// points then reflect the same resources. Of globals that share a binding, the one that is used is kept, or
    /// else the first.
    #[must_use]
    pub fn with_unused_bindings_kept(self, keep: bool) -> Self {
        Self { keeps_unused_bindings: keep, ..self }
    }

    /// With debug info: lines, variables, and the file's name and text, which must be what the module was parsed from.
    /// It goes in the container's `ILDB` part, and changes no optimised code.
    #[must_use]
    pub fn with_debug_info(self, file_name: &'a str, text: &'a str) -> Self {
        Self { source: Some(Source { name: file_name, text }), ..self }
    }

    /// Whether the code is optimised, as it is by default. If not, it is only made legal, as by DXC's `-Od`. With
    /// [debug info](Self::with_debug_info), every variable then keeps its value, and every statement a place to stop.
    #[must_use]
    pub fn with_optimization(self, optimize: bool) -> Self {
        Self { skips_optimization: !optimize, ..self }
    }

    /// Whether indices are kept within their arrays. Those into storage buffers are left to Direct3D, which
    /// checks them only in a descriptor table: such a buffer is then refused as a root descriptor.
    #[must_use]
    pub fn with_clamped_indices(mut self, clamp: bool) -> Self {
        self.safety.clamp_indices = clamp;
        self
    }

    /// Whether a loop that may never end gets a counter that ends it.
    #[must_use]
    pub fn with_bounded_loops(mut self, bound: bool) -> Self {
        self.safety.bound_loops = bound;
        self
    }

    /// Whether workgroup memory is set to zero at the start.
    #[must_use]
    pub fn with_zeroed_workgroup_memory(mut self, zero: bool) -> Self {
        self.safety.zero_workgroup_memory = zero;
        self
    }

    /// Whether a ray query ignores an invalid ray, and a call that comes at the wrong time.
    #[must_use]
    pub fn with_tracked_ray_queries(mut self, track: bool) -> Self {
        self.safety.track_ray_queries = track;
        self
    }

    /// Whether the indices of a mesh shader's primitives are kept below its vertex count.
    #[must_use]
    pub fn with_clamped_primitive_indices(mut self, clamp: bool) -> Self {
        self.safety.clamp_primitive_indices = clamp;
        self
    }

    /// A task shader that asks for more workgroups than this gets none. By default the limits are Direct3D's:
    /// 65,535 on each axis, and 2²² in all. With `None` nothing is checked.
    #[must_use]
    pub fn with_task_dispatch_limits(
        mut self,
        limits: impl Into<Option<TaskDispatchLimits>>,
    ) -> Self {
        self.safety.task_dispatch_limits = limits.into();
        self
    }
}
