//! PDBs and reflection files as inputs, and PDBs as outputs.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context as _, Result, bail, ensure};
use dxil::Escaped;
use dxil::container::{Container, PartKind, ShaderHash};
use dxil::ir::{Context, bitcode, passes};
use dxil::pdb::{Pdb, side_file_container, split_and_strip};
use dxil::shader::patch::Strip;
use dxil::shader::programs::default_debug_name;

use crate::batch::write_in_folder;
use crate::io::{Input, display_name, input_at, is_same_output, is_standard_stream, write_file};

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

/// Whether a shader holds anything that would go in a PDB.
pub(crate) fn has_debug_info(container: &Container<'_>) -> Result<bool> {
    let parts = [PartKind::ILDB, PartKind::SRCI, PartKind::PDBI];
    if parts.iter().any(|&kind| container.part(kind).is_some())
        || container.private_data().is_some_and(Pdb::has_magic)
    {
        return Ok(true);
    }
    let cx = Context::new();
    Ok(passes::has_debug_info(&cx, &bitcode::read(&cx, container.program()?.bitcode())?))
}

/// The name for messages of the PDB that a shader's debug info has been moved to.
pub(crate) fn separate_pdb(container: &Container<'_>) -> Option<String> {
    let name = container.debug_name().ok()??;
    (!has_debug_info(container).ok()?).then(|| Escaped(name.as_str()).to_string())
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

    /// Refuses a PDB that would be the same file as its shader's container.
    pub(crate) fn check_apart_from(&self, container: &Path) -> Result<()> {
        ensure!(
            !is_same_output(&self.path, container),
            "the PDB and the container would both be written to {}: {}",
            display_name(container),
            self.advice()
        );
        Ok(())
    }

    /// Refuses a PDB that would replace an input.
    pub(crate) fn check_apart_from_inputs(&self) -> Result<()> {
        if let Some(input) = input_at(&self.path) {
            bail!("the PDB would replace the input {}: {}", Input::name_of(&input), self.advice());
        }
        Ok(())
    }

    /// A PDB replaces only a shader's PDB or an empty file. `--pdb` is easily taken for a switch, and given a source.
    fn check_old_file(&self) -> Result<()> {
        self.check_apart_from_inputs()?;
        if self.path.is_file() {
            let old = Input::peek(&self.path)?;
            ensure!(
                old.bytes.is_empty() || Pdb::parse(&old.bytes).is_ok(),
                "the PDB would replace {}, which is not a shader's PDB: {}",
                old.name,
                self.advice()
            );
        }
        Ok(())
    }

    fn advice(&self) -> &'static str {
        if self.is_in_folder {
            "give `--pdb-dir` another folder"
        } else {
            "give `--pdb` another name"
        }
    }

    /// Writes a container's debug info, and returns the container without that and without `also`.
    pub(crate) fn split_off(&self, container: &Container<'_>, also: Strip) -> Result<Vec<u8>> {
        if let Some(pdb) = separate_pdb(container) {
            bail!("the shader has no debug info: that is in its PDB already, {pdb}");
        }
        let files = split_and_strip(container, Some(&self.name), also)?;
        self.check_old_file()?;
        if self.is_in_folder {
            write_in_folder(&self.path, &files.pdb)?;
        } else {
            write_file(&self.path, &files.pdb)?;
        }
        Ok(files.shader)
    }
}

/// A warning, if an edit has changed the code of a shader that still names the PDB of its old code.
pub(crate) fn stale_pdb_warning(old: &[u8], new: &[u8]) -> Option<String> {
    let (old, new) = (Container::parse(old).ok()?, Container::parse(new).ok()?);
    let name = new.debug_name().ok()??;
    // Embedded debug info is edited with the code, or goes to a new PDB.
    let has_private_pdb = |it: &Container<'_>| it.private_data().is_some_and(Pdb::has_magic);
    let is_split_off =
        old.part(PartKind::ILDB).is_none() && has_private_pdb(&old) == has_private_pdb(&new);
    let is_stale = is_split_off
        && old.debug_name().ok()? == Some(name)
        && old.program().ok()?.bitcode() != new.program().ok()?.bitcode();
    is_stale.then(|| {
        format!(
            "the code has changed, and its PDB `{}` no longer matches: edit a shader before its PDB is split off, \
             or remove the name with `dxil strip --debug-name`",
            Escaped(name.as_str())
        )
    })
}
