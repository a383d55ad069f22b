//! `dxil strip`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dxil::container::Container;
use dxil::shader::patch::{Strip, strip};

use crate::batch::{Editing, is_one_file};
use crate::diagnostic::usage_error;
use crate::io::Edited;
use crate::pdb::{PdbFile, pdb_path};

/// Remove what a driver does not need
///
/// With no option it removes the debug info and the reflection. Everything else is unchanged.
/// The output is signed if the input was, or if it validates. An input with a wrong digest is rejected.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil strip shader.dxil -o small.dxil
  dxil strip shader.dxil --root-signature --private -o shader.dxil
  dxil strip shader.dxil --pdb shader.pdb -o small.dxil
  dxil strip build/shaders --all --out-dir ship/shaders
  dxil strip *.dxil --in-place")]
pub(crate) struct Args {
    /// Containers or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    editing: Editing,
    /// Remove the debug info and the embedded sources (ILDB)
    #[arg(long)]
    debug: bool,
    /// Move the debug info and the sources to this PDB. The container gets only its file name
    #[arg(long, value_name = "FILE", value_parser = pdb_path)]
    pdb: Option<PathBuf>,
    /// Move them to PDBs in this folder, each named by a hash
    #[arg(long, value_name = "FOLDER", conflicts_with = "pdb")]
    pdb_dir: Option<PathBuf>,
    /// Remove the name of the separate debug file (ILDN)
    #[arg(long)]
    debug_name: bool,
    /// Remove names, buffer layouts and statistics (STAT)
    #[arg(long)]
    reflection: bool,
    /// Remove the root signature (RTS0)
    #[arg(long)]
    root_signature: bool,
    /// Remove the private data (PRIV)
    #[arg(long)]
    private: bool,
    /// Remove the debug info, the reflection, and every name that neither Direct3D nor a linker reads
    #[arg(long)]
    names: bool,
    /// Remove all of these
    #[arg(long)]
    all: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let asked = [
            (self.debug || self.pdb.is_some() || self.pdb_dir.is_some(), Strip::DEBUG_INFO),
            (self.debug_name, Strip::DEBUG_NAME),
            (self.reflection, Strip::REFLECTION),
            (self.root_signature, Strip::ROOT_SIGNATURE),
            (self.private, Strip::PRIVATE_DATA),
            (self.names, Strip::NAMES),
            (self.all, Strip::all()),
        ];
        let what: Strip =
            asked.into_iter().filter_map(|(is_asked, what)| is_asked.then_some(what)).collect();
        let what = if what.is_empty() { Strip::DEBUG_INFO | Strip::REFLECTION } else { what };
        if self.pdb.is_some() && !is_one_file(&self.paths) {
            usage_error("a PDB holds one shader: for more, give `--pdb-dir FOLDER`");
        }
        self.editing.run(&self.paths, "stripped", |input| {
            let bytes =
                self.strip(&input.container()?, what).with_context(|| input.name.clone())?;
            Edited::sign_if_valid(bytes)
        })
    }

    fn strip(&self, container: &Container<'_>, what: Strip) -> Result<Vec<u8>> {
        match (&self.pdb, &self.pdb_dir) {
            (Some(file), _) => PdbFile::at(file).split_off(container, what),
            (None, Some(folder)) => {
                PdbFile::named_by_hash(folder, container)?.split_off(container, what)
            }
            (None, None) => Ok(strip(container, what)?),
        }
    }
}
