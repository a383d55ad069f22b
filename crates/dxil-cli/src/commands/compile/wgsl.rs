//! The WGSL front end.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use dxil::ShaderKind;
use dxil::resources::Resource;
use dxil_naga::v31::naga::valid::ModuleInfo;
use dxil_naga::v31::naga::{self, ResourceBinding, ShaderStage};
use dxil_naga::v31::{Options, compile, parse_wgsl};
use dxil_naga::{Error, ErrorKind};

use super::front_end::{self, EntryPoint, Request};
use super::settings::Settings;
use super::wgpu::RenderLayout;
use crate::diagnostic::Diagnostic;
use crate::io::Input;

pub(super) struct Module {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) module: naga::Module,
    pub(super) info: ModuleInfo,
    pub(super) render_layout: RenderLayout,
    /// By the name of the global, which is also its resource's.
    bindings: HashMap<Vec<u8>, ResourceBinding>,
}

impl Module {
    pub(super) fn parse(input: &Input, path: &Path) -> Result<Self> {
        let (name, text) = (input.name.clone(), input.text()?.into_owned());
        let advice = super::spirv::first_step(path, &text);
        let (module, info) =
            parse_wgsl(&text).map_err(|error| diagnostic(&error, advice).fail(&name, &text))?;
        let mut bindings = HashMap::new();
        for (_, global) in module.global_variables.iter() {
            bindings.extend(global.name.clone().map(String::into_bytes).zip(global.binding));
        }
        Ok(Self { name, text, module, info, render_layout: RenderLayout::new(), bindings })
    }

    pub(super) fn entry_points(&self) -> Vec<EntryPoint> {
        let entries = self.module.entry_points.iter();
        entries.map(|it| EntryPoint { name: it.name.clone(), kind: kind(it.stage) }).collect()
    }

    pub(super) fn has_override(&self, key: &str) -> bool {
        self.module.overrides.iter().any(|(_, declared)| match declared.id {
            Some(id) => id.to_string() == key,
            None => declared.name.as_deref() == Some(key),
        })
    }

    pub(super) fn binding_of(&self, resource: &Resource) -> Option<(u32, u32)> {
        self.bindings.get(resource.name()).map(|at| (at.group, at.binding))
    }

    pub(super) fn compile(&self, request: &Request<'_>) -> Result<Vec<u8>> {
        if request.settings.target.wgpu {
            return self.compile_for_wgpu(request);
        }
        self.compile_with(Options::new(), request)
    }

    /// `bindings` are options that say only where resources go.
    pub(super) fn compile_with<'a>(
        &'a self,
        bindings: Options<'a>,
        request: &Request<'a>,
    ) -> Result<Vec<u8>> {
        let options = self.options(bindings, request)?;
        compile(&self.module, &self.info, &options).map_err(|error| self.explain(&error))
    }

    /// The values of `--override` that apply to this file.
    pub(super) fn overrides(&self, settings: &Settings) -> impl Iterator<Item = (String, f64)> {
        settings.overrides.iter().filter(|(key, _)| self.has_override(key)).cloned()
    }

    fn options<'a>(&'a self, bindings: Options<'a>, request: &Request<'a>) -> Result<Options<'a>> {
        let (entry, settings) = (&self.module.entry_points[request.entry], request.settings);
        let mut options = bindings
            .with_entry_point(&entry.name)
            .with_stage(entry.stage)
            .with_shader_model(settings.shader_model)
            .with_overrides(self.overrides(settings))
            .with_unused_bindings_kept(settings.keep_unused_bindings)
            .with_clamped_indices(!settings.unchecked_indices)
            .with_bounded_loops(!settings.unbounded_loops)
            .with_zeroed_workgroup_memory(!settings.uninitialized_workgroup_memory)
            .with_optimization(!settings.debugging.no_optimize)
            .with_tracked_ray_queries(!settings.unchecked_ray_queries)
            .with_clamped_primitive_indices(!settings.unchecked_meshes);
        if settings.unchecked_meshes {
            options = options.with_task_dispatch_limits(None);
        }
        if settings.debugging.wants_debug_info() {
            options = options.with_debug_info(&self.name, &self.text);
        }
        if let Some((source, entry)) = request.fragment {
            let front_end::Module::Wgsl(fragment) = &source.module else {
                bail!("{} is WGSL, and so must its fragment shader be", self.name);
            };
            let name = &source.entry_points[entry].name;
            options = options.with_fragment_entry_point(&fragment.module, name);
        }
        Ok(options)
    }

    /// Shows an error with its lines, and the option that helps.
    fn explain(&self, error: &Error) -> anyhow::Error {
        let advice = match error.kind() {
            ErrorKind::Override => Some("`--override KEY=VALUE` gives an override its value"),
            ErrorKind::ShaderModel => {
                Some("without `--shader-model`, the lowest that works is used")
            }
            _ => None,
        };
        diagnostic(error, advice).fail(&self.name, &self.text).into()
    }
}

fn diagnostic(error: &Error, advice: Option<&str>) -> Diagnostic {
    Diagnostic::error(error).with_labels(error.labels()).with_notes(error.notes().chain(advice))
}

fn kind(stage: ShaderStage) -> ShaderKind {
    match stage {
        ShaderStage::Vertex => ShaderKind::VERTEX,
        ShaderStage::Fragment => ShaderKind::PIXEL,
        ShaderStage::Compute => ShaderKind::COMPUTE,
        ShaderStage::Task => ShaderKind::AMPLIFICATION,
        ShaderStage::Mesh => ShaderKind::MESH,
        ShaderStage::RayGeneration => ShaderKind::RAY_GENERATION,
        ShaderStage::AnyHit => ShaderKind::ANY_HIT,
        ShaderStage::ClosestHit => ShaderKind::CLOSEST_HIT,
        ShaderStage::Miss => ShaderKind::MISS,
    }
}
