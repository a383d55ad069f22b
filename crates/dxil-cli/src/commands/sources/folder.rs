//! Writes a shader's sources into a folder. Their names come from the shader, and none may lead out of it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use dxil::pdb::Sources;

use crate::batch::write_in_folder;
use crate::io::{display_name, input_at};

/// Leaves room for a number within the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;
/// Only the last so many folders of a path are kept.
const MAX_DEPTH: usize = 32;

/// Returns the path of each source file. Nothing is written unless all can be.
pub(super) fn write(folder: &Path, sources: &Sources, may_replace: bool) -> Result<Vec<PathBuf>> {
    let lines = |items: &[String]| String::from_iter(items.iter().map(|item| format!("{item}\n")));
    let lists =
        [("defines.txt", lines(&sources.defines)), ("arguments.txt", lines(&sources.arguments))];
    let files = sources.files.iter().map(|file| (file.name.as_str(), &file.text[..]));
    let lists = lists
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| (*name, text.as_bytes()));

    let mut tree = Tree::default();
    let mut outputs = Vec::new();
    for (name, text) in files.chain(lists) {
        let relative = tree.place(name, text);
        check(folder, &relative, text, may_replace)?;
        outputs.push((folder.join(relative), text));
    }
    for (path, text) in &outputs {
        write_in_folder(path, text)?;
    }
    Ok(outputs.into_iter().take(sources.files.len()).map(|(path, _)| path).collect())
}

/// Refuses to go through a link, or to replace what is not this same text.
fn check(folder: &Path, relative: &Path, text: &[u8], may_replace: bool) -> Result<()> {
    let mut path = folder.to_owned();
    for name in relative {
        path.push(name);
        ensure!(
            !path.is_symlink(),
            "{} is a link, which could lead out of the folder",
            display_name(&path)
        );
    }
    ensure!(input_at(&path).is_none(), "a source would replace the input {}", display_name(&path));
    match fs::metadata(&path) {
        Ok(old) if !old.is_file() => {
            bail!("{} is there already, and is not a file", display_name(&path))
        }
        Ok(old) if !may_replace && (old.len() != text.len() as u64 || fs::read(&path)? != text) => {
            bail!(
                "{} is there already, with other contents: `--force` replaces it",
                display_name(&path)
            )
        }
        _ => Ok(()),
    }
}

/// Gives each file a path of its own, even where the file system ignores case.
#[derive(Default)]
struct Tree<'a> {
    /// The name that each folder and each file's text got, by the folder that it is in and its stored name.
    given: HashMap<(PathBuf, String, Option<&'a [u8]>), PathBuf>,
    /// For each path in lower case that is taken, how many others have wanted it.
    taken: HashMap<String, usize>,
}

impl<'a> Tree<'a> {
    fn place(&mut self, name: &str, text: &'a [u8]) -> PathBuf {
        let mut names = safe_names(name);
        let file = names.pop().unwrap_or_else(|| "unnamed".into());
        let mut path = PathBuf::new();
        for folder in names {
            path = self.entry(path, folder, None);
        }
        self.entry(path, file, Some(text))
    }

    fn entry(&mut self, parent: PathBuf, name: String, text: Option<&'a [u8]>) -> PathBuf {
        let taken = &mut self.taken;
        let given =
            self.given.entry((parent, name, text)).or_insert_with_key(|(parent, name, _)| {
                let key = |path: &Path| path.to_string_lossy().to_lowercase();
                let wanted = parent.join(name);
                let mut path = wanted.clone();
                while taken.contains_key(&key(&path)) {
                    let others = taken.entry(key(&wanted)).or_default();
                    *others += 1;
                    path = parent.join(format!("{}-{name}", *others + 1));
                }
                taken.insert(key(&path), 0);
                path
            });
        given.clone()
    }
}

/// The folders and the file of a stored path, each as a plain name on any system.
fn safe_names(path: &str) -> Vec<String> {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|&last| last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names[names.len().saturating_sub(MAX_DEPTH + 1)..].iter().map(|name| safe_name(name)).collect()
}

fn safe_name(name: &str) -> String {
    let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    // Windows drops dots and blanks at the end. This is also what turns `..` into `__`.
    let kept = name.trim_end_matches(['.', ' ']);
    let mut safe = kept.replace(|c: char| c.is_control() || r#"<>:"|?*"#.contains(c), "_");
    safe += &"_".repeat(name.len() - kept.len());

    let stem = safe.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_port =
        (stem.starts_with("COM") || stem.starts_with("LPT")) && stem[3..].chars().count() == 1;
    let is_device = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str());
    // A hidden name, such as `.git`, is one that other programs act on.
    if is_device || (is_port && stem.ends_with(char::is_numeric)) || safe.starts_with('.') {
        safe.insert(0, '_');
    }
    safe
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::Tree;

    #[test]
    fn each_stored_name_becomes_a_plain_relative_path_of_its_own() {
        let mut tree = Tree::default();
        for (name, text, expected) in [
            ("./inc/../a.h", "1", "a.h"),
            ("a.h", "1", "a.h"),
            ("./a.h", "2", "2-a.h"),
            ("A.H", "3", "3-A.H"),
            ("a.h/b.h", "", "4-a.h/b.h"),
            ("a.h/c.h", "", "4-a.h/c.h"),
            ("./../../x/../up.h", "", "__/__/up.h"),
            ("/usr/include/b.h", "", "usr/include/b.h"),
            (r"C:\src\..\..\..\c.h", "", "__/c.h"),
            (r"D:\src\d.h:stream", "", "D_/src/d.h_stream"),
            (r"\\server\share\e.h", "", "server/share/e.h"),
            ("nul.h", "", "_nul.h"),
            ("com1/common.h", "", "_com1/common.h"),
            (".git/.. /f\n.h", "", "_.git/___/f_.h"),
            ("", "", "unnamed"),
        ] {
            assert_eq!(tree.place(name, text.as_bytes()), Path::new(expected), "{name}");
        }
    }
}
