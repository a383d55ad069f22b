//! `dxil rebuild`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::io::{Input, write_binary};

/// Take a shader through the IR, and write it again
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rebuild --keep-parts shader.dxil -o same.dxil")]
pub(crate) struct Args {
    /// The container, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// Encode the bitcode again and copy the other parts, deriving and validating nothing
    #[arg(long, required = true)]
    keep_parts: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        let bytes = dxil::reencode(input.container()?.as_bytes()).context(input.name.clone())?;
        write_binary(&self.output, bytes)
    }
}
