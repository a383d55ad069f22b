//! A WGSL entry point, and its two builds: ours, and naga's HLSL with the arguments that wgpu gives DXC.

use std::rc::Rc;

use anyhow::{Context, Result, bail};
use dxil::ShaderModel;
use dxil::container::Container;
use dxil_naga::v31::naga::back::pipeline_constants::process_overrides;
use dxil_naga::v31::naga::back::{PipelineConstants, hlsl};
use dxil_naga::v31::naga::valid::ModuleInfo;
use dxil_naga::v31::naga::{Module, ShaderStage};
use dxil_naga::v31::{Options, compile, parse_wgsl};

/// A parsed and validated WGSL file.
pub struct Source {
    pub text: String,
    pub module: Module,
    pub info: ModuleInfo,
}

/// One entry point of a file.
#[derive(Clone)]
pub struct Entry {
    /// The file's name and the entry point's.
    pub name: String,
    pub source: Rc<Source>,
    pub pipeline: hlsl::PipelineOptions,
    /// The value 1 for each override that has no default.
    pub overrides: PipelineConstants,
    /// The fragment shader to trim a vertex shader's outputs to.
    pub fragment: Option<String>,
    pub build: Build,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Optimized,
    /// Optimised, like DXC's `-Zi`.
    WithDebugInfo,
    /// Like DXC's `-Zi -Od`.
    DebugLevel,
}

impl Entry {
    /// Every entry point of a file called `name`.
    pub fn all(name: &str, text: &str) -> Result<Vec<Self>> {
        let (module, info) = parse_wgsl(text)?;
        let unset = module.overrides.iter().filter(|(_, it)| it.init.is_none());
        let keys = unset.filter_map(|(_, it)| it.id.map(|id| id.to_string()).or(it.name.clone()));
        let overrides: PipelineConstants = keys.map(|key| (key, 1.0)).collect();
        let source = Rc::new(Source { text: text.to_owned(), module, info });
        let entries = source.module.entry_points.iter().map(|entry| Self {
            name: format!("{name}:{}", entry.name),
            source: source.clone(),
            pipeline: hlsl::PipelineOptions {
                entry_point: Some((entry.stage, entry.name.clone())),
                multisampled: false,
            },
            overrides: overrides.clone(),
            fragment: None,
            build: Build::Optimized,
        });
        Ok(entries.collect())
    }

    #[must_use]
    pub fn with_build(&self, build: Build) -> Self {
        Self { build, ..self.clone() }
    }

    pub fn stage_and_name(&self) -> (ShaderStage, &str) {
        let (stage, name) = self.pipeline.entry_point.as_ref().expect("an entry has its name");
        (*stage, name)
    }

    /// Our build. With no `layout` it has the default bindings, and with no `model` the lowest that it allows.
    pub fn compile(
        &self,
        layout: Option<&hlsl::Options>,
        model: Option<ShaderModel>,
    ) -> Result<Vec<u8>, dxil_naga::Error> {
        self.compile_module(&self.source.module, &self.source.info, layout, model)
    }

    /// [`compile`](Self::compile), on a module that the caller has parsed.
    pub fn compile_module(
        &self,
        module: &Module,
        info: &ModuleInfo,
        layout: Option<&hlsl::Options>,
        model: Option<ShaderModel>,
    ) -> Result<Vec<u8>, dxil_naga::Error> {
        let options = match layout {
            Some(layout) => Options::from_hlsl(layout, &self.pipeline),
            None => Options::new().with_entry_point(self.stage_and_name().1),
        };
        let mut options = options.with_shader_model(model).with_overrides(self.overrides.clone());
        if let Some(fragment) = &self.fragment {
            options = options.with_fragment_entry_point(module, fragment);
        }
        if self.build != Build::Optimized {
            options = options.with_debug_info("main.wgsl", &self.source.text);
        }
        compile(module, info, &options.with_optimization(self.build != Build::DebugLevel))
    }

    /// The lowest shader model that it allows.
    pub fn lowest_model(&self) -> Result<ShaderModel> {
        Ok(Container::parse(&self.compile(None, None)?)?.program()?.shader_model())
    }

    /// naga's HLSL, and the arguments that wgpu gives DXC with it.
    pub fn hlsl(
        &self,
        layout: &hlsl::Options,
        model: ShaderModel,
    ) -> Result<(String, Vec<String>)> {
        self.hlsl_of_module(&self.source.module, &self.source.info, layout, model)
    }

    /// [`hlsl`](Self::hlsl), on a module that the caller has parsed.
    pub fn hlsl_of_module(
        &self,
        module: &Module,
        info: &ModuleInfo,
        layout: &hlsl::Options,
        model: ShaderModel,
    ) -> Result<(String, Vec<String>)> {
        use hlsl::ShaderModel as M;
        let models =
            [M::V6_0, M::V6_1, M::V6_2, M::V6_3, M::V6_4, M::V6_5, M::V6_6, M::V6_7, M::V6_8];
        let shader_model =
            *models.get(model.minor() as usize).context("DXC lacks the shader model")?;
        let layout = hlsl::Options { shader_model, ..layout.clone() };
        let fragment =
            self.fragment.as_ref().and_then(|name| hlsl::FragmentEntryPoint::new(module, name));
        let (stage, name) = self.stage_and_name();
        let (module, info) = process_overrides(module, info, Some((stage, name)), &self.overrides)?;
        let mut text = String::new();
        let written = hlsl::Writer::new(&mut text, &layout, &self.pipeline).write(
            &module,
            &info,
            fragment.as_ref(),
        )?;
        let Some(Ok(name)) = written.entry_point_names.first() else {
            bail!("naga wrote no entry point")
        };

        let target = format!("{}_{}", hlsl::shader_stage_to_hlsl_str(stage), shader_model.to_str());
        let mut args = vec!["-E", name, "-T", &target, "-HV", "2018", "-no-warnings", "-Ges"];
        args.extend(match self.build {
            Build::Optimized => &["-O3"][..],
            Build::WithDebugInfo => &["-O3", "-Zi", "-Qembed_debug"],
            Build::DebugLevel => &["-Od", "-Zi", "-Qembed_debug"],
        });
        if model >= ShaderModel::V6_2 && ["half", "int16_t"].iter().any(|word| text.contains(word))
        {
            args.push("-enable-16bit-types");
        }
        let args = args.into_iter().map(str::to_owned).collect();
        Ok((text, args))
    }
}
