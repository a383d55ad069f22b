//! From WGSL and a layout to DXIL at wgpu's registers. Nothing here needs a device.

mod bindings;
mod reflect;
mod registers;
mod source;

use std::borrow::Cow;

use dxil_naga::v31::naga::ShaderStage;
use dxil_naga::v31::naga::back::hlsl;
use dxil_naga::v31::{Options, compile};

pub use self::source::{Source, Stage};
use crate::PipelineLayout;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Interface;
use crate::record::{self, Record};

/// The shaders of one pipeline, checked against each other and against their layout.
///
/// ```
/// use dxil_wgpu::{Pipeline, Source};
///
/// let source = Source::parse("white.wgsl", "
///     @vertex fn vs_main() -> @builtin(position) vec4f { return vec4f(); }
///     @fragment fn fs_main() -> @location(0) vec4f { return vec4f(1); }
/// ")?;
/// let stages = [source.stage("vs_main")?, source.stage("fs_main")?];
/// let containers = Pipeline::new(stages, None)?.compile()?;
/// assert_eq!(containers.len(), 2);
/// # Ok::<(), dxil_wgpu::Error>(())
/// ```
#[derive(Debug)]
pub struct Pipeline<'a> {
    stages: Vec<Stage<'a>>,
    interfaces: Vec<Interface>,
    layout: Cow<'a, PipelineLayout>,
    registers: hlsl::Options,
    entry_points: Vec<hlsl::PipelineOptions>,
    is_for_debugging: bool,
}

impl<'a> Pipeline<'a> {
    /// Takes a compute shader, or some of a render pipeline's stages in their order. With no `layout`, it
    /// [derives](PipelineLayout::derive) one.
    ///
    /// # Errors
    ///
    /// If the stages are out of order or do not link, or a resource that one uses does not suit the layout.
    pub fn new(
        stages: impl IntoIterator<Item = Stage<'a>>,
        layout: Option<&'a PipelineLayout>,
    ) -> Result<Self> {
        let stages = Vec::from_iter(stages);
        let interfaces = Vec::from_iter(stages.iter().map(reflect::interface));
        for (stages, interfaces) in stages.windows(2).zip(interfaces.windows(2)) {
            let [previous, next] = [0, 1].map(|position| stages[position].entry_point().stage);
            let result = match (previous, next) {
                (ShaderStage::Task, ShaderStage::Mesh)
                | (ShaderStage::Vertex | ShaderStage::Mesh, ShaderStage::Fragment) => {
                    interfaces[1].check_after(Some(&interfaces[0]))
                }
                _ => Err(interfaces[1].misfit(format_args!("cannot follow {}", interfaces[0]))),
            };
            result.map_err(|error| stages[1].place(error, None))?;
        }
        let layout = match layout {
            Some(layout) => Cow::Borrowed(layout),
            None => Cow::Owned(PipelineLayout::derive(&stages)?),
        };
        layout.check()?;
        for (stage, interface) in stages.iter().zip(&interfaces) {
            bindings::check(stage, interface, &layout)?;
        }
        let entry_points = stages.iter().map(|stage| hlsl::PipelineOptions {
            entry_point: Some((stage.entry_point().stage, stage.entry_point().name.clone())),
            // Right for any sample count: it only gives up a hint on conservative depth.
            multisampled: true,
        });
        let (entry_points, registers) = (entry_points.collect(), registers::assign(&layout));
        Ok(Self { stages, interfaces, layout, registers, entry_points, is_for_debugging: false })
    }

    /// Whether to compile for a debugger, as wgpu does under its debug flag: with lines, variables and the source,
    /// and not optimised. It applies to the stages whose text is known.
    #[must_use]
    pub fn with_debug_info(self, is_for_debugging: bool) -> Self {
        Self { is_for_debugging, ..self }
    }

    /// Narrows the code to what is known once there is a device.
    #[cfg(feature = "runtime")]
    pub(crate) fn fit_device(&mut self, limits: &wgpu::Limits, is_multisampled: bool) {
        self.registers.task_dispatch_limits =
            Some(dxil_naga::v31::naga::back::TaskDispatchLimits {
                max_mesh_workgroups_per_dim: limits.max_mesh_workgroups_per_dimension,
                max_mesh_workgroups_total: limits.max_mesh_workgroup_total_count,
            });
        for entry_point in &mut self.entry_points {
            entry_point.multisampled = is_multisampled;
        }
    }

    /// The layout that was given or derived.
    pub fn layout(&self) -> &PipelineLayout {
        &self.layout
    }

    #[cfg(feature = "runtime")]
    pub(crate) fn interfaces(&self) -> &[Interface] {
        &self.interfaces
    }

    /// Compiles each stage to a signed container, which `Device::load_shader_module` takes. It is also plain DXIL, for
    /// wgpu's passthrough call.
    ///
    /// # Errors
    ///
    /// If an override is missing or wrong, or a shader needs what Direct3D lacks.
    pub fn compile(&self) -> Result<Vec<Vec<u8>>> {
        (0..self.stages.len())
            .map(|index| self.embed_layout(index, &self.bytecode(index)?))
            .collect()
    }

    pub(crate) fn bytecode(&self, index: usize) -> Result<Vec<u8>> {
        let stage = &self.stages[index];
        compile(stage.module, stage.info, &self.options(index))
            .map_err(|error| source::shader_error(&error, stage.name, stage.text))
    }

    /// The back end's options for the stage at `index`. To change them, compile with dxil-naga and pass the result to
    /// [`embed_layout`](Self::embed_layout).
    ///
    /// # Panics
    ///
    /// If there is no such stage.
    pub fn options(&self, index: usize) -> Options<'_> {
        let stage = &self.stages[index];
        let mut options = Options::from_hlsl(&self.registers, &self.entry_points[index])
            .with_overrides(stage.constants.clone())
            .with_zeroed_workgroup_memory(stage.zeroes_workgroup_memory);
        if self.is_for_debugging && !stage.text.is_empty() {
            options = options.with_debug_info(stage.name, stage.text).with_optimization(false);
        }
        match self.fragment_after(index) {
            Some(next) => {
                let fragment = &self.stages[next];
                options.with_fragment_entry_point(fragment.module, &fragment.entry_point().name)
            }
            None => options,
        }
    }

    fn fragment_after(&self, index: usize) -> Option<usize> {
        let next = self.stages.get(index + 1)?;
        (next.entry_point().stage == ShaderStage::Fragment).then_some(index + 1)
    }

    /// Stores the layout, the overrides and the interface of the stage at `index` in its container's private data.
    ///
    /// # Errors
    ///
    /// If `container` is damaged.
    ///
    /// # Panics
    ///
    /// If there is no such stage.
    pub fn embed_layout(&self, index: usize, container: &[u8]) -> Result<Vec<u8>> {
        let mut interface = self.interfaces[index].clone();
        if let Some(next) = self.fragment_after(index) {
            interface.outputs.clone_from(&self.interfaces[next].inputs);
        }
        let constants = self.stages[index].constants.iter();
        let record = Record {
            conventions: record::CONVENTIONS.to_owned(),
            layout: self.layout().clone(),
            interface,
            constants: record::canonical(constants.map(|(key, value)| (key.as_str(), *value))),
        };
        record.attach(container)
    }
}

fn layout_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Layout, message)
}
