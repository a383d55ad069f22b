//! The SPIR-V front end.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use dxil::ShaderKind;
use dxil_spv::{Bound, DrawOffsets, Error, ErrorKind, Options};

use super::front_end::{self, Compiled, EntryPoint, Request};
use crate::diagnostic::{Diagnostic, print_line};
use crate::io::Input;

/// The options that only SPIR-V takes.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "SPIR-V")]
pub(super) struct SpirvSettings {
    /// Negate the position's y, which points down in Vulkan. Give it for the last stage before the rasterizer
    #[arg(long)]
    flip_y: bool,
    /// Where a draw's first vertex and instance come from, which Vulkan's indices count from
    #[arg(long, value_name = "SOURCE", value_enum, default_value_t = Offsets::Zero)]
    draw_offsets: Offsets,
    /// Make a read-only storage buffer a UAV like the others, and not an SRV
    #[arg(long)]
    storage_as_uavs: bool,
    /// Fit the outputs to the stage that follows, in this module [default for a control shader: the evaluation shader in
    /// its own module, or in the file with `.tese` for `.tesc`]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fragment", "fragment_file"])]
    next_stage: Option<PathBuf>,
    /// The module with the control shader before an evaluation shader [default: found likewise]
    #[arg(long, value_name = "FILE")]
    previous_stage: Option<PathBuf>,
    /// The control points that a tessellation stage reads [default: as many as the control shader writes]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=32))]
    control_points: Option<u32>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Offsets {
    /// They are 0
    Zero,
    /// The first two words at b1 in space 255
    Constants,
    /// The system values of shader model 6.8
    SystemValues,
}

pub(super) struct Module {
    name: String,
    path: PathBuf,
    module: dxil_spv::Module,
    override_keys: HashSet<String>,
}

/// What to run first on a source that is neither WGSL nor SPIR-V, by its `#version` line or its file's extension.
pub(super) fn first_step(path: &Path, text: &str) -> Option<&'static str> {
    let is_glsl = text.lines().any(|line| line.trim_start().starts_with("#version"));
    let extension = if is_glsl { "glsl".into() } else { path.extension()?.to_ascii_lowercase() };
    Some(match extension.to_str()? {
        "glsl" | "vert" | "tesc" | "tese" | "geom" | "frag" | "comp" | "task" | "mesh" | "rgen"
        | "rint" | "rahit" | "rchit" | "rmiss" | "rcall" => {
            "this command compiles WGSL and SPIR-V; for GLSL, run `glslang -V FILE -o FILE.spv` first"
        }
        "hlsl" | "hlsli" | "fx" => {
            "this command compiles WGSL and SPIR-V; HLSL needs DXC, or run `dxc -spirv` or `slangc -target spirv` first"
        }
        "slang" => {
            "this command compiles WGSL and SPIR-V; for Slang, run `slangc FILE -target spirv -o FILE.spv` first"
        }
        "spvasm" => "this command compiles SPIR-V in binary; run `spirv-as FILE -o FILE.spv` first",
        _ => return None,
    })
}

impl Module {
    pub(super) fn parse(input: &Input, path: &Path) -> Result<Self> {
        let module =
            dxil_spv::Module::parse(&input.bytes).map_err(|error| explain(&input.name, &error))?;
        let override_keys = module.override_keys().collect();
        Ok(Self { name: input.name.clone(), path: path.to_owned(), module, override_keys })
    }

    pub(super) fn entry_points(&self) -> Vec<EntryPoint> {
        // One that Direct3D has no stage for is refused when it is compiled.
        let entry = |it: &dxil_spv::EntryPoint| EntryPoint {
            name: it.name().to_owned(),
            kind: it.stage().unwrap_or(ShaderKind::LIBRARY),
        };
        self.module.entry_points().iter().map(entry).collect()
    }

    pub(super) fn has_override(&self, key: &str) -> bool {
        self.override_keys.contains(key)
    }

    pub(super) fn compile(&self, request: &Request<'_>) -> Result<Compiled> {
        let (entry, settings, own) =
            (&self.module.entry_points()[request.entry], request.settings, &request.settings.spirv);
        let is = |stage| entry.stage() == Some(stage);
        let next = self.neighbour(
            own.next_stage.as_deref(),
            is(ShaderKind::HULL).then_some((ShaderKind::DOMAIN, [".tesc", ".tese"])),
        )?;
        let previous = self.neighbour(
            own.previous_stage.as_deref(),
            is(ShaderKind::DOMAIN).then_some((ShaderKind::HULL, [".tese", ".tesc"])),
        )?;
        let overrides = settings.overrides.iter().filter(|(key, _)| self.has_override(key));
        let mut options = Options::new()
            .with_entry_point(entry.name())
            .with_stage(entry.stage())
            .with_shader_model(settings.shader_model)
            .with_overrides(overrides.cloned())
            .with_unused_bindings_kept(settings.keep_unused_bindings)
            .with_debug_info(settings.debugging.wants_debug_info())
            .with_optimization(!settings.debugging.no_optimize)
            .with_flipped_y(own.flip_y)
            .with_storage_as_uavs(own.storage_as_uavs)
            .with_control_points(own.control_points)
            .with_draw_offsets(match own.draw_offsets {
                Offsets::Zero => DrawOffsets::Zero,
                Offsets::Constants => DrawOffsets::Constants,
                Offsets::SystemValues => DrawOffsets::SystemValues,
            });
        if let Some(next) = &next {
            options = options.with_next_stage(next, None);
        }
        if let Some(previous) = &previous {
            options = options.with_previous_stage(previous, None);
        }
        if let Some((source, entry)) = request.fragment {
            let front_end::Module::Spirv(fragment) = &source.module else {
                bail!("{} is SPIR-V, and so must its fragment shader be", self.name);
            };
            options =
                options.with_next_stage(&fragment.module, source.entry_points[entry].name.as_str());
        }
        let compiled = dxil_spv::compile(&self.module, &options)
            .map_err(|error| explain(&self.name, &error))?;
        if settings.debugging.wants_debug_info()
            && dxil::container::Container::parse(&compiled.container)?.debug_program()?.is_none()
        {
            let advice =
                ["make the SPIR-V with lines, as by `glslang -g`, `slangc -g` or `dxc -Zi`"]
                    .into_iter();
            if settings.debugging.names_pdb() {
                let error = Diagnostic::error("the module has no source lines to put in a PDB");
                return Err(error.with_notes(advice).fail(&self.name, "").into());
            }
            let warning = Diagnostic::warning(
                "the module has no source lines, so the shader has no debug info",
            );
            print_line(&warning.with_notes(advice).fail(&self.name, "").to_string());
        }
        let origin = |bound: &Bound| match bound.source {
            dxil_spv::Source::Descriptor { set, binding } => {
                Some(((bound.class, bound.binding), (set, binding)))
            }
            _ => None,
        };
        Ok(Compiled {
            origins: compiled.bindings.iter().filter_map(origin).collect(),
            bytes: compiled.container,
        })
    }

    /// The module at `given`. Without that, a tessellation stage looks for the other one: in its own module, and then
    /// in the file that has the other's usual extension.
    fn neighbour(
        &self,
        given: Option<&Path>,
        partner: Option<(ShaderKind, [&str; 2])>,
    ) -> Result<Option<dxil_spv::Module>> {
        let path = match (given, partner) {
            (Some(given), _) => given.to_owned(),
            (None, None) => return Ok(None),
            (None, Some((stage, [own, other]))) => {
                if self.module.entry_points().iter().filter(|it| it.stage() == Some(stage)).count()
                    == 1
                {
                    return Ok(Some(self.module.clone()));
                }
                let name = self.path.file_name().and_then(|name| name.to_str()?.rsplit_once(own));
                let sibling = name
                    .map(|(stem, rest)| self.path.with_file_name(format!("{stem}{other}{rest}")));
                let Some(sibling) = sibling.filter(|it| it.is_file()) else { return Ok(None) };
                sibling
            }
        };
        let input = Input::read(&path).context("cannot read the neighbouring stage")?;
        Ok(Some(Self::parse(&input, &path)?.module))
    }
}

/// Shows an error with the option that helps.
fn explain(name: &str, error: &Error) -> anyhow::Error {
    let advice = match error.kind() {
        ErrorKind::ShaderModel => Some("without `--shader-model`, the lowest that works is used"),
        ErrorKind::Linkage => {
            Some("`--next-stage FILE` and `--previous-stage FILE` give the neighbouring stages")
        }
        _ => None,
    };
    Diagnostic::error(error).with_notes(advice.into_iter()).fail(name, "").into()
}
