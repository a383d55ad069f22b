//! `dxil set-private`.

use std::path::PathBuf;

use anyhow::Result;
use dxil::container::{ContainerBuilder, PartKind};

use crate::batch::Editing;
use crate::io::{Edited, Input};

/// Store a file in containers, as their private data (PRIV)
///
/// It replaces any private data that they have, and nothing else changes.
/// The output is signed if the input was, or if it validates. An input with a wrong digest is rejected.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil set-private shader.dxil --data material.bin -o tagged.dxil
  dxil set-private build/shaders --data build-id.txt --in-place")]
pub(crate) struct Args {
    /// The file to store, or `-` for standard input
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// Containers or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    editing: Editing,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let data = Input::read(&self.data)?;
        self.editing.run(&self.paths, "edited", |input| {
            let mut parts = ContainerBuilder::edit(&input.intact_container()?)?;
            // It has no padding, and so must come last.
            parts.remove(PartKind::PRIV);
            Edited::sign_if_valid(parts.push(PartKind::PRIV, &data.bytes[..]).finish()?)
        })
    }
}
