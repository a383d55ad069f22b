//! `dxil rebuild`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::shader::retarget;
use dxil::{ShaderModel, ValidatorVersion};

use crate::emitting::Emitting;
use crate::io::{Input, write_edited};

/// Recompute a shader's flags and derived parts, and sign it
///
/// This repairs an edited shader: flags, usage masks and view-ID state are recomputed from the code, and unused
/// declarations and globals are removed. The author's settings, the root signature, subobjects, debug info,
/// reflection and private data are kept. A listing lacks most of those: name its container with --parts-from.
/// A listing that shows subobjects, or whose output would overwrite its container and lose parts, needs that
/// option or --drop-parts. Dropping any other part gives a warning, and needs --drop-parts if the container
/// that had it is overwritten. A container with a wrong digest is rejected.
///
/// With --shader-model, handles and buffer accesses take that model's form. An op that it lacks is an error.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rebuild edited.ll -o shader.dxil
  dxil rebuild edited.ll --parts-from shader.dxil -o shader.dxil
  dxil rebuild shader.dxil -o shader.dxil
  dxil rebuild shader.dxil --shader-model 6.0 --validator-version 1.4 -o old.dxil
  dxil rebuild --keep-parts shader.dxil -o same.dxil")]
pub(crate) struct Args {
    /// A container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    emitting: Emitting,
    /// Re-encode a container's bitcode and copy its other parts unchanged. The output is signed if
    /// the input was, or if it validates
    #[arg(long, conflicts_with_all = ["reflection", "parts_from", "drop_parts", "shader_model", "validator_version"])]
    keep_parts: bool,
    /// Move the shader to this shader model, up or down [default: its own]
    #[arg(long, value_name = "MODEL")]
    shader_model: Option<ShaderModel>,
    /// Write the container for this validator [default: its own, if that knows the shader model]
    #[arg(long, value_name = "VERSION")]
    validator_version: Option<ValidatorVersion>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        if self.keep_parts {
            let bytes = dxil::reencode(input.container()?.as_bytes()).context(input.name)?;
            return write_edited(&self.output, bytes).map(drop);
        }
        self.emitting.run(&input, &self.output, |cx, mut shader, options| {
            if self.shader_model.is_some() || self.validator_version.is_some() {
                let model = self.shader_model.unwrap_or(shader.shader_model());
                retarget(cx, &mut shader, model, self.validator_version)?;
            }
            dxil::emit(cx, shader, options)
        })
    }
}
