//! The options for debugging, and the PDB that goes with a container.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dxil::container::Container;

use crate::batch;
use crate::io::{is_standard_stream, write_binary};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Debugging")]
pub(super) struct Debugging {
    /// Embed debug info: lines, variables, and the source with its path. It changes no optimised code
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// With `-o`: write the debug info to this PDB instead. The container gets only the PDB's file name
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir", value_parser = file_path)]
    pdb: Option<PathBuf>,
    /// With `--out-dir`: write the debug info to PDBs in this folder instead, as FILE.ENTRY.pdb
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["output", "pdb"])]
    pdb_dir: Option<PathBuf>,
    /// Only make the code legal, like DXC's `-Od`. With debug info, every variable then keeps its value
    #[arg(long)]
    pub(super) no_optimize: bool,
}

fn file_path(text: &str) -> Result<PathBuf> {
    let path =
        Some(PathBuf::from(text)).filter(|it| !is_standard_stream(it) && it.file_name().is_some());
    path.context("a debugger finds a PDB by its name, so it must be a file")
}

/// Where a PDB goes, and the name by which a debugger finds it in its search path.
pub(super) struct PdbFile {
    pub(super) path: PathBuf,
    name: String,
    is_in_folder: bool,
}

impl Debugging {
    pub(super) fn wants_debug_info(&self) -> bool {
        self.debug_info || self.pdb.is_some() || self.pdb_dir.is_some()
    }

    /// The PDB of a shader, if one is wanted. `in_out_dir` gives the container's path within `--out-dir`.
    pub(super) fn pdb_file(&self, in_out_dir: impl FnOnce() -> PathBuf) -> Option<PdbFile> {
        let (path, name) = match (&self.pdb, &self.pdb_dir) {
            (Some(file), _) => (file.clone(), PathBuf::from(file.file_name()?)),
            (None, Some(folder)) => {
                let name = in_out_dir().with_extension("pdb");
                (folder.join(&name), name)
            }
            (None, None) => return None,
        };
        Some(PdbFile { path, name: with_slashes(&name), is_in_folder: self.pdb_dir.is_some() })
    }
}

/// The same on every platform, so that the containers are too.
fn with_slashes(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}

impl PdbFile {
    /// Writes a container's debug info, and gives the container without it.
    pub(super) fn split_off(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let split = dxil::pdb::split(&Container::parse(bytes)?, Some(&self.name))?;
        if self.is_in_folder {
            batch::write_in_folder(&self.path, &split.pdb)?;
        } else {
            write_binary(&self.path, &split.pdb)?;
        }
        Ok(split.shader)
    }
}
