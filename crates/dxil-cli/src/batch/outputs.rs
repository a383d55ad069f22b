//! Checks and writes the files of an output folder.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::io::{Input, display_name, input_at, write_file};

/// Refuses outputs that would replace each other or an input. Each comes with what it is made from.
///
/// Names that differ only in case collide too, as they do on Windows, on macOS and on their disks under Linux.
pub(crate) fn check_outputs<'a>(outputs: impl Iterator<Item = (&'a Path, String)>) -> Result<()> {
    let mut taken: HashMap<OsString, (&Path, String)> = HashMap::new();
    for (path, source) in outputs {
        if let Some(input) = input_at(path) {
            bail!(
                "the output of {source} would replace the input {}: give `--out-dir` another folder",
                Input::name_of(&input)
            );
        }
        let key = match path.to_str() {
            Some(text) => text.to_lowercase().into(),
            None => path.as_os_str().to_ascii_lowercase(),
        };
        if let Some((other, first)) = taken.get(&key) {
            let (name, other_name) = (display_name(path), display_name(other));
            if *other == path {
                bail!("{first} and {source} would both be written to {name}");
            }
            bail!(
                "{first} and {source} would be written to {other_name} and {name}, which are one file on Windows"
            );
        }
        taken.insert(key, (path, source));
    }
    Ok(())
}

/// Writes an output that [`check_outputs`] has passed, and makes the folders that it needs.
pub(crate) fn write_in_folder(path: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot make the folder {}", display_name(folder)))?;
    }
    write_file(path, bytes)
}
