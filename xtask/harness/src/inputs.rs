//! The input files: those under `testdata/`, and under each folder given with `--dir`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::child::Failure;
use crate::dxc::IsolatedDxc;

#[derive(Clone, Debug)]
pub struct Input {
    /// The path from the folder that was searched, with that folder's own name in front.
    pub name: String,
    /// The file, or the source of a container that DXC built for this run.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn text(&self) -> Result<&str> {
        str::from_utf8(&self.bytes).with_context(|| format!("{} is not UTF-8", self.name))
    }
}

/// The paths of all input files, with their names, in a fixed order.
pub struct Inputs(Vec<(String, PathBuf)>);

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the harness is in xtask/")
}

impl Inputs {
    pub fn find(folders: &[PathBuf]) -> Result<Self> {
        let mut inputs = Self(Vec::new());
        for folder in [root().join("testdata")].iter().chain(folders) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            inputs
                .add(&name, folder)
                .with_context(|| format!("cannot list {}", folder.display()))?;
        }
        Ok(inputs)
    }

    fn add(&mut self, name: &str, folder: &Path) -> Result<()> {
        let mut entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = format!("{name}/{}", entry.file_name().display());
            if entry.file_type()?.is_dir() {
                self.add(&name, &entry.path())?;
            } else {
                self.0.push((name, entry.path()));
            }
        }
        Ok(())
    }

    /// Reads the files with an extension, such as `wgsl`. Of equal files only the first is kept.
    pub fn files(&self, extension: &str) -> Result<Vec<Input>> {
        let mut seen = HashSet::new();
        let mut files = Vec::new();
        for (name, path) in &self.0 {
            if path.extension().is_some_and(|found| found == extension) {
                let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
                if seen.insert(bytes.clone()) {
                    files.push(Input { name: name.clone(), path: path.clone(), bytes });
                }
            }
        }
        Ok(files)
    }

    /// Every container, valid or not.
    pub fn containers(&self) -> Result<Vec<Input>> {
        self.files("dxil")
    }

    /// The containers that DXC validates. It refuses most of those that a later DXC made, so its
    /// own builds of the HLSL sources are among them, under `hlsl/`.
    pub fn valid_containers(&self, dxc: &IsolatedDxc) -> Result<Vec<Input>> {
        let mut containers = self.containers()?;
        for source in self.files("hlsl")? {
            containers.extend(builds(&source, dxc, &[]).context(source.name)?);
        }
        let (mut seen, mut valid) = (HashSet::new(), Vec::new());
        for container in containers {
            if seen.insert(container.bytes.clone())
                && accepted(dxc.validate(&container.bytes))?.is_some()
            {
                valid.push(container);
            }
        }
        Ok(valid)
    }
}

/// Compiles a source once for each line `// args: ...` or `// args[VARIANT]: ...` in it, leaving
/// out what is too new for DXC. `more` follows each line's arguments.
pub fn builds(source: &Input, dxc: &IsolatedDxc, more: &[&str]) -> Result<Vec<Input>> {
    let text = String::from_utf8_lossy(&source.bytes);
    let file = source.path.file_name().unwrap_or_default().to_string_lossy();
    let stem = source.name.trim_end_matches(".hlsl");
    let mut builds = Vec::new();
    for (variant, args) in
        text.lines().filter_map(|line| line.strip_prefix("// args")?.split_once(':'))
    {
        let name = match variant.trim_matches(['[', ']']) {
            "" => format!("{stem}.dxil"),
            variant => format!("{stem}.{variant}.dxil"),
        };
        let mut args = shlex::split(args).context("a quote in the arguments is not closed")?;
        args.extend(more.iter().map(ToString::to_string));
        args.push(file.to_string());
        if let Some(bytes) = accepted(dxc.compile(&text, &args))? {
            builds.push(Input { name, path: source.path.clone(), bytes });
        }
    }
    Ok(builds)
}

/// Distinguishes DXC's rejection from a failure to run it.
fn accepted<T>(outcome: Result<T, Failure>) -> Result<Option<T>, Failure> {
    match outcome {
        Err(Failure::Refused(_) | Failure::Crashed(_)) => Ok(None),
        other => other.map(Some),
    }
}
