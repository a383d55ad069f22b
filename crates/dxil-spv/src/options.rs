//! What to compile, with which bindings, and how to bridge the differences between Vulkan and Direct3D.

use std::collections::BTreeMap;

use dxil::resources::Binding;
use dxil::{ShaderKind, ShaderModel};

use crate::{Module, Source};

/// How to compile a module.
///
/// By default the module must have one entry point, and the shader model is the lowest that it allows. [`Source`]
/// gives the default registers.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    pub(crate) model: Option<ShaderModel>,
    pub(crate) entry_point: Option<&'a str>,
    pub(crate) stage: Option<ShaderKind>,
    pub(crate) next: Option<Neighbour<'a>>,
    pub(crate) previous: Option<Neighbour<'a>>,
    pub(crate) overrides: BTreeMap<String, f64>,
    pub(crate) specializations: BTreeMap<u32, u64>,
    pub(crate) bindings: BTreeMap<Source, Binding>,
    pub(crate) sampler_bindings: BTreeMap<Source, Binding>,
    pub(crate) storage_as_uavs: bool,
    pub(crate) keeps_unused_bindings: bool,
    pub(crate) has_debug_info: bool,
    pub(crate) skips_optimization: bool,
    pub(crate) flip_y: bool,
    pub(crate) draw_offsets: DrawOffsets,
    pub(crate) control_points: Option<u32>,
}

/// Another stage of the pipeline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neighbour<'a> {
    pub(crate) module: &'a Module,
    pub(crate) name: Option<&'a str>,
}

/// Where a draw's first vertex and first instance come from. Vulkan's indices count from them, and Direct3D's from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DrawOffsets {
    /// They are taken to be 0.
    #[default]
    Zero,
    /// From words 0 and 1 of [`Source::RuntimeConstants`].
    Constants,
    /// From `SV_StartVertexLocation` and `SV_StartInstanceLocation`, which need shader model 6.8.
    SystemValues,
}

impl<'a> Options<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// For this shader model, or with `None` for the lowest that the entry point allows.
    #[must_use]
    pub fn with_shader_model(self, model: impl Into<Option<ShaderModel>>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// For the entry point with this name.
    #[must_use]
    pub fn with_entry_point(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { entry_point: name.into(), ..self }
    }

    /// For an entry point of this stage alone, or with `None` of any.
    #[must_use]
    pub fn with_stage(self, stage: impl Into<Option<ShaderKind>>) -> Self {
        Self { stage: stage.into(), ..self }
    }

    /// With the stage that follows, by its name or as the module's one entry point that can. The outputs then are
    /// exactly what that stage reads, and those that the shader lacks are 0.
    ///
    /// A tessellation control shader needs this, unless it states the domain, the spacing and the winding itself.
    #[must_use]
    pub fn with_next_stage(self, module: &'a Module, name: impl Into<Option<&'a str>>) -> Self {
        Self { next: Some(Neighbour { module, name: name.into() }), ..self }
    }

    /// With the control shader before a tessellation evaluation shader, which then takes its number of control
    /// points and its domain. Other stages ignore it.
    #[must_use]
    pub fn with_previous_stage(self, module: &'a Module, name: impl Into<Option<&'a str>>) -> Self {
        Self { previous: Some(Neighbour { module, name: name.into() }), ..self }
    }

    /// With the number of control points that a tessellation stage reads. For the control shader that is the
    /// pipeline's `patchControlPoints`.
    #[must_use]
    pub fn with_control_points(self, count: impl Into<Option<u32>>) -> Self {
        Self { control_points: count.into(), ..self }
    }

    /// With values for specialization constants, each under its `SpecId` in decimal or under its name. An integer
    /// drops a fraction, and a `bool` is true unless it gets 0. A key that names no constant is an error.
    #[must_use]
    pub fn with_overrides(
        mut self,
        values: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        self.overrides.extend(values.into_iter().map(|(key, value)| (key.into(), value)));
        self
    }

    /// With the bits of the constant that has this `SpecId`. As in `VkSpecializationInfo`, there need not be one.
    #[must_use]
    pub fn with_specialization(mut self, id: u32, bits: u64) -> Self {
        self.specializations.insert(id, bits);
        self
    }

    /// With a register for `source`, in place of its default. An array starts there. One of no fixed size takes
    /// the count of `binding`, if that is above 1.
    #[must_use]
    pub fn with_binding(mut self, source: Source, binding: Binding) -> Self {
        self.bindings.insert(source, binding);
        self
    }

    /// With a register for the sampler of a combined image sampler, which otherwise has that of its image.
    #[must_use]
    pub fn with_sampler_binding(mut self, source: Source, binding: Binding) -> Self {
        self.sampler_bindings.insert(source, binding);
        self
    }

    /// Whether a `NonWritable` storage buffer is a UAV like the others, and not an SRV.
    #[must_use]
    pub fn with_storage_as_uavs(self, storage_as_uavs: bool) -> Self {
        Self { storage_as_uavs, ..self }
    }

    /// Whether every descriptor of the module is declared, and not only those that the code uses.
    #[must_use]
    pub fn with_unused_bindings_kept(self, keeps_unused_bindings: bool) -> Self {
        Self { keeps_unused_bindings, ..self }
    }

    /// Whether the module's source lines, and any source text that it holds, become debug info. A module with none
    /// gives none.
    #[must_use]
    pub fn with_debug_info(self, has_debug_info: bool) -> Self {
        Self { has_debug_info, ..self }
    }

    /// Whether the code is optimised, as it is by default, or only made legal.
    #[must_use]
    pub fn with_optimization(self, optimize: bool) -> Self {
        Self { skips_optimization: !optimize, ..self }
    }

    /// Whether the position's `y` is negated, as it points down in Vulkan and up in Direct3D. Set it for the last
    /// stage before the rasterizer. A stage that is known not to be that one ignores it.
    #[must_use]
    pub fn with_flipped_y(self, flip_y: bool) -> Self {
        Self { flip_y, ..self }
    }

    /// With this source of a draw's first vertex and first instance.
    #[must_use]
    pub fn with_draw_offsets(self, draw_offsets: DrawOffsets) -> Self {
        Self { draw_offsets, ..self }
    }
}
