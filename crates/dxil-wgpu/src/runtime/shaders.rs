//! Turns the stages of a descriptor into wgpu's shader modules and layout, once they have passed the checks.

use dxil_container::Container;
use dxil_core::{FeatureFlags, ShaderModel};
use wgpu::ShaderStages;

use super::module::Contents;
use super::{Device, ShaderModule, catch_errors, passthrough};
use crate::PipelineLayout;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Interface, stage_name};
use crate::record::{self, Record};

/// One stage of a descriptor.
pub(super) struct StageRequest<'a> {
    pub(super) stage: ShaderStages,
    pub(super) module: &'a ShaderModule,
    pub(super) entry_point: Option<&'a str>,
    pub(super) options: &'a wgpu::PipelineCompilationOptions<'a>,
}

/// The stages of a descriptor in their order, and what they share.
pub(super) struct Request<'a> {
    pub(super) label: Option<&'a str>,
    pub(super) layout: Option<&'a PipelineLayout>,
    pub(super) stages: Vec<StageRequest<'a>>,
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler asks"))]
    pub(super) is_multisampled: bool,
}

/// A stage as wgpu takes it.
pub(super) struct Shader<'a> {
    pub(super) module: wgpu::ShaderModule,
    pub(super) entry_point: Option<&'a str>,
    pub(super) options: wgpu::PipelineCompilationOptions<'a>,
    /// What our DXIL asks of the hardware.
    needs: Option<(ShaderModel, FeatureFlags)>,
}

/// Checks a stage against the rest of its descriptor.
type StateCheck<'a> = &'a dyn Fn(&Interface) -> Result<()>;

fn misuse(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Precompiled, message)
}

fn needs(container: &[u8]) -> Option<(ShaderModel, FeatureFlags)> {
    let container = Container::parse(container).ok()?;
    Some((container.program().ok()?.shader_model(), container.features().ok()??))
}

/// Makes a pipeline. Direct3D gives no reason for a refusal, so the error adds what the shaders need.
pub(super) fn create_pipeline<T>(
    device: &Device,
    shaders: &[Shader<'_>],
    create: impl FnOnce() -> T,
) -> Result<T> {
    catch_errors(device, create).map_err(|error| {
        let needs = shaders.iter().filter_map(|shader| shader.needs);
        match needs.reduce(|all, one| (all.0.max(one.0), all.1 | one.1)) {
            Some((model, features)) if model > ShaderModel::V6_0 || !features.is_empty() => {
                let features =
                    String::from_iter(features.iter_names().map(|(name, _)| format!(", {name}")));
                let message =
                    format!("{error}\nThe hardware must have shader model {model}{features}");
                Error::new(ErrorKind::Wgpu, message)
            }
            _ => error,
        }
    })
}

impl<'a> Request<'a> {
    pub(super) fn prepare(
        &self,
        device: &Device,
        check: StateCheck<'_>,
    ) -> Result<(wgpu::PipelineLayout, Vec<Shader<'a>>)> {
        let precompiled = Vec::from_iter(self.stages.iter().filter_map(StageRequest::precompiled));
        #[cfg(feature = "compile")]
        if precompiled.is_empty() {
            return self.compile(device, check);
        }
        if precompiled.len() != self.stages.len() {
            return Err(misuse("either all stages of a pipeline are precompiled, or none"));
        }
        let layout = self.layout.unwrap_or(&precompiled[0].0.layout);
        let (mut shaders, mut previous) = (Vec::new(), None);
        for (stage, (record, container)) in self.stages.iter().zip(precompiled) {
            stage.check_record(record, layout, previous)?;
            record.interface.check_after(previous)?;
            check(&record.interface)?;
            shaders.push(self.pass_through(device, container)?);
            previous = Some(&record.interface);
        }
        Ok((catch_errors(device, || layout.create(device, self.label))?, shaders))
    }

    #[cfg(feature = "compile")]
    fn compile(
        &self,
        device: &Device,
        check: StateCheck<'_>,
    ) -> Result<(wgpu::PipelineLayout, Vec<Shader<'a>>)> {
        let (mut stages, mut own_modules) = (Vec::new(), Vec::new());
        for request in &self.stages {
            let Contents::Source(source, own) = &*request.module.0 else { continue };
            let stage = source
                .find(Some(request.stage), request.entry_point)?
                .with_constants(request.options.constants)
                .with_zeroed_workgroup_memory(request.options.zero_initialize_workgroup_memory);
            stages.push(stage);
            own_modules.push(own);
        }
        let mut pipeline = crate::Pipeline::new(stages, self.layout)?
            .with_debug_info(device.flags.contains(wgpu::InstanceFlags::DEBUG));
        pipeline.fit_device(&device.limits(), self.is_multisampled);
        pipeline.interfaces()[0].check_after(None)?;
        pipeline.interfaces().iter().try_for_each(check)?;
        let layout = catch_errors(device, || pipeline.layout().create(device, self.label))?;

        let mut shaders = Vec::new();
        for (index, (request, own)) in self.stages.iter().zip(own_modules).enumerate() {
            shaders.push(match own {
                Some(module) => Shader {
                    module: module.clone(),
                    entry_point: request.entry_point,
                    options: request.options.clone(),
                    needs: None,
                },
                None => self.pass_through(device, &pipeline.bytecode(index)?)?,
            });
        }
        Ok((layout, shaders))
    }

    fn pass_through(&self, device: &Device, container: &[u8]) -> Result<Shader<'a>> {
        super::state::check_workgroup_size(container, &device.limits())?;
        let create = || passthrough::shader_module(device, self.label, container);
        let entry_point = Some(passthrough::ENTRY_POINT);
        Ok(Shader {
            module: catch_errors(device, create)?,
            entry_point,
            options: Default::default(),
            needs: needs(container),
        })
    }
}

impl StageRequest<'_> {
    fn precompiled(&self) -> Option<(&Record, &[u8])> {
        match &*self.module.0 {
            Contents::Precompiled(record, container) => Some((record, container)),
            #[cfg(feature = "compile")]
            Contents::Source(..) => None,
        }
    }

    /// Checks that a precompiled shader is what compiling this stage would give.
    fn check_record(
        &self,
        record: &Record,
        layout: &PipelineLayout,
        previous: Option<&Interface>,
    ) -> Result<()> {
        let shader = &record.interface;
        let given = record::canonical(self.options.constants.iter().copied());
        let fault = if shader.stage != self.stage {
            format!("is given as the {} stage", stage_name(self.stage))
        } else if let Some(name) = self.entry_point.filter(|&name| name != shader.entry_point) {
            format!("is not the entry point `{}`", dxil_core::Escaped(name))
        } else if record.layout != *layout {
            format!("is for another layout: they differ in {}", record.layout.difference(layout))
        } else if let Some((key, bits)) = given.iter().find(|it| !record.constants.contains(it)) {
            let (key, value) = (dxil_core::Escaped(key), f64::from_bits(*bits));
            format!(
                "was not compiled with the override `{key}` = {value}: leave it out of this stage's `constants`"
            )
        } else if let Some(previous) = previous
            && shader.stage == ShaderStages::FRAGMENT
            && previous.outputs != shader.inputs
        {
            // Direct3D links by register, so it is not enough that each input has an output.
            format!(
                "has other inputs than {previous} has outputs: compile the two in one `Pipeline`, or with `--fragment`"
            )
        } else {
            return Ok(());
        };
        Err(misuse(format_args!("precompiled {shader} {fault}")))
    }
}

impl PipelineLayout {
    /// Names a place where two layouts differ.
    fn difference(&self, other: &Self) -> String {
        for (one, other) in [(self, other), (other, self)] {
            for (group, entries) in (0..).zip(one.bind_groups()) {
                if let Some(entry) =
                    entries.iter().find(|it| other.entry(group, it.binding) != Some(it))
                {
                    return format!("`@group({group}) @binding({})`", entry.binding);
                }
            }
        }
        "`immediate_size`".to_owned()
    }

    pub(super) fn create(
        &self,
        device: &wgpu::Device,
        label: Option<&str>,
    ) -> wgpu::PipelineLayout {
        let groups = Vec::from_iter(self.bind_groups().iter().map(|entries| {
            let descriptor = wgpu::BindGroupLayoutDescriptor { label, entries };
            (!entries.is_empty()).then(|| device.create_bind_group_layout(&descriptor))
        }));
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &Vec::from_iter(groups.iter().map(Option::as_ref)),
            immediate_size: self.immediate_size(),
        })
    }
}
