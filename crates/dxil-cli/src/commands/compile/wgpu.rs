//! `--wgpu`: compiles WGSL for the registers that wgpu gives a pipeline layout.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use dxil_naga::v31::naga::ShaderStage;
use dxil_wgpu::{Error, Pipeline, PipelineLayout, Stage};

use super::front_end::{self, Request, Source};
use super::wgsl::Module;
use crate::diagnostic::Diagnostic;
use crate::io::Input;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "For wgpu")]
pub(super) struct Target {
    /// Use the registers of wgpu 31 on Direct3D 12, so that it can take the shader as it is. The layout is derived: a
    /// compute shader's from itself, and that of the other stages from all of them in the file
    #[arg(long)]
    pub(super) wgpu: bool,
    /// Use this pipeline layout, a JSON file in the form that `--json` prints
    #[arg(long = "layout", value_name = "FILE", requires = "wgpu")]
    layout_file: Option<PathBuf>,
    #[arg(skip)]
    layout: Option<PipelineLayout>,
}

/// The layout that the render stages of a file share, once it is needed.
pub(super) type RenderLayout = OnceLock<Result<PipelineLayout, Error>>;

const SHARED: &str =
    "all render stages of a file share one derived layout: `--layout FILE` gives another";

impl Target {
    pub(super) fn read_layout(&mut self) -> Result<()> {
        let Some(path) = &self.layout_file else { return Ok(()) };
        let input = Input::read(path)?;
        let layout = input.text()?.parse();
        self.layout =
            Some(layout.with_context(|| format!("{} is no pipeline layout", input.name))?);
        Ok(())
    }

    /// Whether a fragment shader in another file would get a layout of its own.
    pub(super) fn derives_layouts(&self) -> bool {
        self.wgpu && self.layout_file.is_none()
    }
}

impl Module {
    pub(super) fn compile_for_wgpu(&self, request: &Request<'_>) -> Result<Vec<u8>> {
        // `compile_with` refuses a fragment shader in another language.
        let fragment = match request.fragment {
            Some((Source { module: front_end::Module::Wgsl(module), .. }, entry)) => {
                Some((&**module, entry))
            }
            _ => None,
        };
        let explain = |error: &Error, advice: Option<&str>| {
            let other = fragment.map(|(module, _)| module);
            let file = other.filter(|it| error.shader_name() == Some(&it.name)).unwrap_or(self);
            let diagnostic =
                Diagnostic::error(error.message()).at(error.span()).with_notes(advice.into_iter());
            anyhow::Error::from(diagnostic.fail(&file.name, &file.text))
        };
        let constants = Vec::from_iter(self.overrides(request.settings));
        let mut stages = vec![self.stage(request.entry).with_constants(&constants)];
        stages.extend(fragment.map(|(module, entry)| module.stage(entry)));

        let layout = match &request.settings.target.layout {
            Some(given) => Some(given),
            None if self.module.entry_points[request.entry].stage == ShaderStage::Compute => None,
            None => Some(self.render_layout().map_err(|error| explain(error, Some(SHARED)))?),
        };
        let pipeline = Pipeline::new(stages, layout).map_err(|error| explain(&error, None))?;
        let container = self.compile_with(pipeline.options(0), request)?;
        Ok(pipeline.embed_layout(0, &container)?)
    }

    fn stage(&self, entry: usize) -> Stage<'_> {
        Stage::new(&self.module, &self.info, entry).with_source(&self.name, &self.text)
    }

    fn render_layout(&self) -> Result<&PipelineLayout, &Error> {
        let derive = || {
            let entries = self.module.entry_points.iter().enumerate();
            let render = entries.filter(|(_, entry)| entry.stage != ShaderStage::Compute);
            PipelineLayout::derive(&Vec::from_iter(render.map(|(entry, _)| self.stage(entry))))
        };
        self.render_layout.get_or_init(derive).as_ref()
    }
}
