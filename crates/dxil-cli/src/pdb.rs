//! PDBs and reflection files as inputs, and PDBs as outputs.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context as _, Result, ensure};
use dxil::container::{Container, ShaderHash};
use dxil::pdb::{side_file_container, split_and_strip};
use dxil::shader::patch::Strip;
use dxil::shader::programs::default_debug_name;

use crate::batch::write_in_folder;
use crate::io::{Input, is_standard_stream, register_input, write_binary};

impl Input {
    /// The container in a PDB or a reflection file, as an input of the same name. Any other input gives `None`.
    pub(crate) fn side_file(&self) -> Result<Option<Self>> {
        let bytes = side_file_container(&self.bytes).with_context(|| self.name.clone())?;
        Ok(bytes.map(|bytes| Self { name: self.name.clone(), bytes }))
    }

    /// The input, or the container in it if it is a PDB or a reflection file.
    pub(crate) fn or_side_file(self) -> Result<Self> {
        Ok(self.side_file()?.unwrap_or(self))
    }
}

/// Parses the value of `--pdb`.
pub(crate) fn pdb_path(text: &str) -> Result<PathBuf> {
    let path = Path::new(text);
    let is_folder = path.is_dir() || text.ends_with(is_separator);
    ensure!(!is_folder, "for a folder, give `--pdb-dir`");
    let is_file = !is_standard_stream(path) && path.file_name().is_some();
    ensure!(is_file, "a debugger finds a PDB by its name, so it must be a file");
    Ok(path.to_owned())
}

/// Where a PDB goes, and the name by which a debugger finds it in its search path.
pub(crate) struct PdbFile {
    pub(crate) path: PathBuf,
    name: String,
    is_in_folder: bool,
}

impl PdbFile {
    /// A file that the user names. The shader records only the last part of its path.
    pub(crate) fn at(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { path: path.to_owned(), name, is_in_folder: false }
    }

    /// The shader records `relative`, with slashes on every platform.
    pub(crate) fn in_folder(folder: &Path, relative: &Path) -> Self {
        let name = Vec::from_iter(relative.iter().map(|part| part.to_string_lossy())).join("/");
        Self { path: folder.join(relative), name, is_in_folder: true }
    }

    /// Shaders with the same code have one hash, though their sources may differ. So the name is the hash of the
    /// debug module, as with DXC's `-Zss`.
    pub(crate) fn named_by_hash(folder: &Path, container: &Container<'_>) -> Result<Self> {
        let debug_info = container.debug_program()?.map_or(container.as_bytes(), |it| it.bitcode());
        let name = default_debug_name(ShaderHash::of_debug_bitcode(debug_info));
        Ok(Self::in_folder(folder, Path::new(&name)))
    }

    /// Writes a container's debug info, and returns the container without that and without `also`.
    pub(crate) fn split_off(&self, container: &Container<'_>, also: Strip) -> Result<Vec<u8>> {
        let files = split_and_strip(container, Some(&self.name), also)?;
        if self.is_in_folder {
            write_in_folder(&self.path, &files.pdb)?;
        } else {
            write_binary(&self.path, &files.pdb)?;
            // So that the shader is not written over it.
            register_input(&self.path);
        }
        Ok(files.shader)
    }
}
