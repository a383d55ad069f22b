//! `dxil sign`.

use std::path::PathBuf;

use anyhow::Result;

use crate::io::{Input, write_binary};

/// Give a container the digest that Direct3D demands
///
/// Nothing else changes, and the shader is not validated. Shader Model 5 containers can be signed too.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil sign unsigned.dxil -o signed.dxil
  dxil sign shader.dxil -o shader.dxil")]
pub(crate) struct Args {
    /// The container, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut input = Input::read(&self.input)?;
        input.container()?;
        dxil::container::sign(&mut input.bytes)?;
        write_binary(&self.output, &input.bytes)
    }
}
