//! Turns the paths on a command line into files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use dxil::container::Container;
use walkdir::WalkDir;

use crate::diagnostic::{Rendered, describe};
use crate::io::{Input, display_name, is_standard_stream, is_temporary, register_input};

/// Which files of a folder a command takes.
pub(crate) struct Wanted {
    /// A plural, for messages.
    pub(crate) noun: &'static str,
    pub(crate) extensions: &'static [&'static str],
    /// Recognizes a file of any other extension, by its first four bytes.
    pub(crate) has_magic: Option<fn(&[u8]) -> bool>,
    /// What to take from a folder that has none of these.
    pub(crate) otherwise: Option<&'static Wanted>,
}

pub(crate) const CONTAINERS: Wanted = Wanted {
    noun: "containers",
    extensions: &["dxil", "cso", "dxbc"],
    has_magic: Some(Container::has_magic),
    otherwise: None,
};

/// A file to work on, or a folder that could not be searched.
pub(crate) struct Found {
    pub(crate) path: PathBuf,
    /// Its path from the folder that was searched, or its file name if it was named itself.
    pub(crate) relative: PathBuf,
    pub(crate) is_in_folder: bool,
    error: Option<Rendered>,
}

impl Found {
    /// A file that is named on the command line.
    pub(crate) fn named(path: &Path) -> Self {
        register_input(path);
        let name = path.file_name().filter(|_| !is_standard_stream(path));
        let relative = name.map_or("stdin".into(), PathBuf::from);
        Self { path: path.to_owned(), relative, is_in_folder: false, error: None }
    }

    fn in_folder(path: PathBuf, folder: &Path) -> Self {
        register_input(&path);
        let relative = path.strip_prefix(folder).unwrap_or(&path).to_owned();
        Self { path, relative, is_in_folder: true, error: None }
    }

    fn failed(path: &Path, error: &anyhow::Error) -> Self {
        let error = Some(describe(error));
        Self { path: path.to_owned(), relative: PathBuf::new(), is_in_folder: false, error }
    }

    /// Whether this stands for a folder that gave no files.
    pub(crate) fn is_failure(&self) -> bool {
        self.error.is_some()
    }

    pub(crate) fn read(&self) -> Result<Input> {
        match &self.error {
            Some(error) => Err(error.clone().into()),
            None => Input::peek(&self.path),
        }
    }

    /// The name for messages.
    pub(crate) fn name(&self) -> String {
        Input::name_of(&self.path)
    }
}

fn is_folder(path: &Path) -> bool {
    !is_standard_stream(path) && path.is_dir()
}

/// Whether the command line names one file, and not several or a folder.
pub(crate) fn is_one_file(paths: &[PathBuf]) -> bool {
    matches!(paths, [path] if !is_folder(path))
}

/// The files that are named, and those under the folders, sorted by path. Each path gives at least one item.
///
/// An `out_dir` inside a folder is left out, so that a second run does not take the outputs of the first.
pub(crate) fn search(paths: &[PathBuf], wanted: &Wanted, out_dir: Option<&Path>) -> Vec<Found> {
    let out_dir = out_dir.and_then(|path| path.canonicalize().ok());
    let mut found = Vec::new();
    for path in paths {
        if is_folder(path) {
            found.extend(search_folder(path, wanted, out_dir.as_deref()));
        } else {
            found.push(Found::named(path));
        }
    }
    found
}

fn search_folder(folder: &Path, wanted: &Wanted, out_dir: Option<&Path>) -> Vec<Found> {
    let is_out_dir = |entry: &walkdir::DirEntry| {
        out_dir.is_some()
            && entry.depth() > 0
            && entry.file_type().is_dir()
            && entry.path().canonicalize().ok().as_deref() == out_dir
    };
    let mut found = Vec::new();
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_out_dir(entry)) {
        match entry {
            Ok(entry) if wanted.takes(entry.path()) => {
                found.push(Found::in_folder(entry.into_path(), folder));
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                let error = anyhow!("cannot read {}: {cause}", display_name(path));
                found.push(Found::failed(path, &error));
            }
        }
    }
    if found.is_empty() {
        if let Some(other) = wanted.otherwise {
            return search_folder(folder, other, out_dir);
        }
        let error = anyhow!("{} holds no {}", display_name(folder), wanted.noun);
        found.push(Found::failed(folder, &error));
    }
    found
}

impl Wanted {
    fn takes(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        let has_extension = self.extensions.iter().any(|it| extension.eq_ignore_ascii_case(it));
        let has_magic = |is_magic: fn(&[u8]) -> bool| {
            let mut magic = [0; 4];
            File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
                && is_magic(&magic)
        };
        match path.metadata() {
            // Only regular files are opened: opening a FIFO would block.
            Ok(metadata) if !metadata.is_file() || is_temporary(path) => false,
            Ok(_) => has_extension || self.has_magic.is_some_and(has_magic),
            // A dangling link, which is reported as unreadable.
            Err(_) => has_extension,
        }
    }
}
