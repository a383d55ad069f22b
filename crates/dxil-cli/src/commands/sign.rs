//! `dxil sign`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::batch::Editing;
use crate::io::Edited;

/// Validate a container, and write the digest that Direct3D requires
///
/// Nothing else changes. This is the only command that edits a container whose digest is set but wrong.
/// Shader Model 5 has no validator, and is signed as it is.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil sign unsigned.dxil -o signed.dxil
  dxil sign build/shaders --in-place")]
pub(crate) struct Args {
    /// Containers or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    editing: Editing,
    /// Sign it even if it is not valid
    #[arg(long)]
    no_validate: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        self.editing.run(&self.paths, "signed", |input| {
            let mut bytes = input.container()?.as_bytes().to_vec();
            if self.no_validate {
                dxil::container::sign(&mut bytes).with_context(|| input.name.clone())?;
            } else {
                let context =
                    || format!("{} is not valid, and only `--no-validate` signs it", input.name);
                dxil::sign(&mut bytes).with_context(context)?;
            }
            Ok(Edited { bytes, warning: None })
        })
    }
}
