//! The options for debugging, and the PDB that goes with a container.

use std::path::PathBuf;

use crate::pdb::{PdbFile, pdb_path};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Debugging")]
pub(super) struct Debugging {
    /// Embed debug info: lines, variables, and the source with its path. It changes no optimised code
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// With `-o`: write the debug info to this PDB instead. The container gets only the PDB's file name
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir", value_parser = pdb_path)]
    pdb: Option<PathBuf>,
    /// With `--out-dir`: write the debug info to PDBs in this folder instead, as FILE.ENTRY.pdb
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["output", "pdb"])]
    pdb_dir: Option<PathBuf>,
    /// Only make the code legal, like DXC's `-Od`. With debug info, every variable then keeps its value
    #[arg(long)]
    pub(super) no_optimize: bool,
}

impl Debugging {
    pub(super) fn wants_debug_info(&self) -> bool {
        self.debug_info || self.pdb.is_some() || self.pdb_dir.is_some()
    }

    /// Whether the user names a PDB, which must then be written.
    pub(super) fn names_pdb(&self) -> bool {
        self.pdb.is_some()
    }

    /// The PDB of a shader, if one is wanted. `in_out_dir` gives the container's path within `--out-dir`.
    pub(super) fn pdb_file(&self, in_out_dir: impl FnOnce() -> PathBuf) -> Option<PdbFile> {
        match (&self.pdb, &self.pdb_dir) {
            (Some(file), _) => Some(PdbFile::at(file)),
            (None, Some(folder)) => {
                Some(PdbFile::in_folder(folder, &in_out_dir().with_extension("pdb")))
            }
            (None, None) => None,
        }
    }
}
