//! `dxil compile`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use dxil::ShaderModel;
use dxil_naga::v31::naga::ShaderStage;
use dxil_naga::v31::{Options, compile, parse_wgsl};
use dxil_naga::{Error, ErrorKind};

use crate::diagnostic::Diagnostic;
use crate::io::{Input, write_binary};

/// Compile a WGSL vertex, fragment or compute shader to a validated, signed container
///
/// A resource's `@binding` is its register, and its `@group` its space. Immediates are at b0, and the three
/// words of `num_workgroups` at b1, both in space 255. Location N has the semantic LOCN.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil compile blur.wgsl -o blur.dxil
  dxil compile blur.wgsl --shader-model 6.6 --override radius=4 -o blur.dxil
  dxil compile sky.wgsl --entry vs_main --fragment fs_main -o sky.vs.dxil")]
pub(crate) struct Args {
    /// The WGSL file, or `-` for standard input
    input: PathBuf,
    /// Where to write the container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// The entry point, if the file has several
    #[arg(short, long, value_name = "NAME")]
    entry: Option<String>,
    /// From 6.0 to 6.9 [default: the lowest that the shader allows]
    #[arg(long, value_name = "MODEL", value_parser = shader_model)]
    shader_model: Option<ShaderModel>,
    /// Leave out the outputs of a vertex shader that this fragment shader does not read, so that the two link.
    /// It is an error if it reads a location that is not written, or is written with another type or interpolation
    #[arg(long, value_name = "NAME")]
    fragment: Option<String>,
    /// Give an override a number, `true` or `false`, by its `@id` or, if it has none, its name. As in WebGPU, an
    /// integer drops a fraction, and a `bool` is true unless it gets 0
    #[arg(long = "override", value_name = "KEY=VALUE", value_parser = override_value)]
    overrides: Vec<(String, f64)>,
    /// Trust every index to be in bounds: none is clamped, and a storage buffer may be a root descriptor
    #[arg(long)]
    unchecked_indices: bool,
}

fn shader_model(text: &str) -> Result<ShaderModel> {
    let model = text.parse()?;
    if !(ShaderModel::V6_0..=ShaderModel::V6_9).contains(&model) {
        bail!("DXIL has the shader models 6.0 to 6.9");
    }
    Ok(model)
}

fn override_value(text: &str) -> Result<(String, f64)> {
    let Some((key, value)) = text.split_once('=') else { bail!("it has no `=`") };
    let value = value.trim();
    Ok((key.trim().to_owned(), value.parse::<bool>().map(f64::from).or_else(|_| value.parse())?))
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        let source = input.text()?;
        ensure!(!source.trim().is_empty(), "{} is empty", input.name);
        let bytes = self.compile(&source);
        let bytes = bytes.map_err(|error| self.diagnostic(&error).fail(&input.name, &source))?;
        write_binary(&self.output, bytes)
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, Error> {
        let (module, info) = parse_wgsl(source)?;
        let mut options = Options::new()
            .with_shader_model(self.shader_model)
            .with_clamped_indices(!self.unchecked_indices)
            .with_overrides(self.overrides.clone());
        if let Some(name) = &self.entry {
            options = options.with_entry_point(name);
        }
        if let Some(name) = &self.fragment {
            options =
                options.with_stage(ShaderStage::Vertex).with_fragment_entry_point(&module, name);
        }
        compile(&module, &info, &options)
    }

    fn diagnostic(&self, error: &Error) -> Diagnostic {
        let is_hlsl = self.input.extension().is_some_and(|it| it.eq_ignore_ascii_case("hlsl"));
        let advice = match error.kind() {
            ErrorKind::Parse if is_hlsl => Some("this command compiles WGSL; HLSL needs DXC"),
            ErrorKind::EntryPoint if self.fragment.is_some() => {
                Some("`--entry` names a vertex shader, and `--fragment` the one that follows it")
            }
            ErrorKind::EntryPoint => Some("`--entry NAME` chooses the entry point"),
            ErrorKind::Override => Some("`--override KEY=VALUE` gives an override its value"),
            ErrorKind::ShaderModel => {
                Some("without `--shader-model`, the lowest that works is used")
            }
            _ => None,
        };
        Diagnostic::error(error).with_labels(error.labels()).with_notes(error.notes().chain(advice))
    }
}
