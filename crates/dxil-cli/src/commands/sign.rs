//! `dxil sign`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::io::{Input, write_binary};

/// Validate a container, and write the digest that Direct3D requires
///
/// Nothing else changes. This is the only command that edits a container whose digest is set but wrong.
/// Shader Model 5 has no validator, and is signed as it is.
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
    /// Sign it even if it is not valid
    #[arg(long)]
    no_validate: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut input = Input::read(&self.input)?;
        input.container()?;
        if self.no_validate {
            dxil::container::sign(&mut input.bytes)?;
        } else {
            let context =
                || format!("{} is not valid, and only `--no-validate` signs it", input.name);
            dxil::sign(&mut input.bytes).with_context(context)?;
        }
        write_binary(&self.output, &input.bytes)
    }
}
