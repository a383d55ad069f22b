//! A temporary folder to run commands in.

use std::fs;
use std::path::Path;
use std::process::Output;

use dxil::container::{Container, PartKind};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{command, read};

/// A folder in which commands are run.
pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// It has `s.dxil`, and its listing `s.ll`.
    pub(crate) fn with(shader: &str) -> Self {
        let folder = Self::new();
        folder.write("s.dxil", read(shader));
        folder.succeed("dis s.dxil -o s.ll");
        folder
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// The sorted paths of the files under `name`, from there.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        let root = self.0.path().join(name);
        let entries = WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        let relative = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
        files.map(|entry| relative(entry.path()).replace('\\', "/")).collect()
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub(crate) fn part(&self, name: &str, kind: PartKind) -> Option<Vec<u8>> {
        Some(Container::parse(&self.read(name)).unwrap().part(kind)?.data().to_vec())
    }

    pub(crate) fn run(&self, line: &str) -> Output {
        command(&Vec::from_iter(line.split(' '))).current_dir(&self.0).output().unwrap()
    }

    /// The standard output of a line that must succeed.
    #[track_caller]
    pub(crate) fn succeed(&self, line: &str) -> Vec<u8> {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// The standard error of a line that must exit with `code`.
    #[track_caller]
    pub(crate) fn fail(&self, line: &str, code: i32) -> String {
        let output = self.run(line);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        message
    }

    /// The line ends in the output's name, and that file stays as it is.
    #[track_caller]
    pub(crate) fn refuse(&self, line: &str, cause: &str) {
        let path = self.0.path().join(line.rsplit(' ').next().unwrap());
        let (before, output) = (fs::read(&path).ok(), self.run(line));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{line}: {message}");
        assert!(fs::read(&path).ok() == before, "{line}");
    }
}
