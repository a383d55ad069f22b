//! `dxil set-private`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dxil::container::{ContainerBuilder, PartKind};
use dxil::pdb::Pdb;

use crate::batch::Editing;
use crate::io::{Edited, Input};

/// Store a file in containers, as their private data (PRIV)
///
/// It replaces any private data that they have, unless that is a PDB. Nothing else changes.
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
            let container = input.intact_container()?;
            ensure!(
                container.private_data().is_none_or(|old| !Pdb::has_magic(old) || old == data.bytes),
                "{}: its private data is a PDB, which would be lost: \
                 first move that out with `dxil strip --pdb FILE`, or remove it with `dxil strip --private`",
                input.name
            );
            let mut parts = ContainerBuilder::edit(&container)?;
            // It has no padding, and so must come last.
            parts.remove(PartKind::PRIV);
            Edited::sign_if_valid(parts.push(PartKind::PRIV, &data.bytes[..]).finish()?)
        })
    }
}
