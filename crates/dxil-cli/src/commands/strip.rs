//! `dxil strip`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use dxil::container::{Container, PartKind};
use dxil::shader::patch::{Strip, strip};

use crate::batch::{Editing, Found, is_one_file};
use crate::diagnostic::usage_error;
use crate::io::Edited;
use crate::pdb::{PdbFile, has_debug_info, pdb_path};

/// Remove what a driver does not need
///
/// With no option it removes the debug info and the reflection. Everything else is unchanged.
/// The output is signed if the input was, or if it validates. An input with a wrong digest is rejected.
/// Root signatures and Shader Model 5 bytecode that are found in a folder are carried over as they are.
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
    /// Remove the name of the shader's PDB (ILDN)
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
    /// Remove the debug info, the reflection, and the names of structs, buffers, variables and functions that neither
    /// Direct3D nor a linker reads. The PDB's name stays: `--debug-name` removes that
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
        self.editing.run_on_found(&self.paths, "stripped", |file, input| {
            self.strip(file, &input.container()?, what).with_context(|| input.name.clone())
        })
    }

    fn strip(&self, file: &Found, container: &Container<'_>, what: Strip) -> Result<Edited> {
        let is_root_signature = container.parts().map(|part| part.kind()).eq([PartKind::RTS0]);
        if file.is_in_folder && (is_root_signature || container.is_shader_model_5()) {
            return carry_over(container, what);
        }
        let pdb = match (&self.pdb, &self.pdb_dir) {
            (Some(path), _) => Some(PdbFile::at(path)),
            (None, Some(folder)) if !file.is_in_folder || has_debug_info(container)? => {
                Some(PdbFile::named_by_hash(folder, container)?)
            }
            (None, _) => None,
        };
        let Some(pdb) = pdb else { return Edited::sign_if_valid(strip(container, what)?) };
        pdb.check_apart_from(&self.editing.output_of(file))?;
        Edited::sign_if_valid(pdb.split_off(container, what)?)
    }
}

/// A container with no DXIL, as it is, unless that would pass on sources that were to be removed.
fn carry_over(container: &Container<'_>, what: Strip) -> Result<Edited> {
    container.check_intact()?;
    let has_sources =
        container.parts().any(|part| matches!(&part.kind().to_bytes(), b"SPDB" | b"SDBG"));
    ensure!(
        !(has_sources && what.intersects(Strip::DEBUG_INFO | Strip::NAMES)),
        "it is Shader Model 5 with debug info, which this command cannot remove: use FXC's `/Qstrip_debug`"
    );
    let warning = container.is_shader_model_5().then(|| "Shader Model 5 is left as it is".into());
    Ok(Edited { bytes: container.as_bytes().to_vec(), warning })
}
