//! `dxil rebuild`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::ir::Context;

use crate::emitting::Emitting;
use crate::io::{Input, write_binary};

/// Derive a shader's flags and parts afresh, and sign it
///
/// This mends an edited shader: flags, usage masks and view-ID state follow the code again, and unused
/// declarations and globals go. What its author chose stays, as do the root signature, subobjects, debug
/// info, reflection and private data. Code is taken from the ILDB part if there is one.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rebuild edited.ll -o shader.dxil
  dxil rebuild shader.dxil -o shader.dxil
  dxil rebuild --keep-parts shader.dxil -o same.dxil")]
pub(crate) struct Args {
    /// A container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    emitting: Emitting,
    /// Encode a container's bitcode again and copy its other parts, deriving and validating nothing
    #[arg(long, conflicts_with = "reflection")]
    keep_parts: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        let bytes = if self.keep_parts {
            dxil::reencode(input.container()?.as_bytes())
        } else {
            let cx = Context::new();
            dxil::emit(&cx, input.shader(&cx)?, &self.emitting.options())
        };
        write_binary(&self.output, bytes.context(input.name)?)
    }
}
