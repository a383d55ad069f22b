//! The checks of `cargo xtask d3d12`, which builds this program for Windows and starts it.

mod bindings;
mod examples;
mod features;
#[cfg(windows)]
mod full_adapter;
mod gpu;
mod layouts;
mod suite;
mod validator;
mod wgsl;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use self::suite::Case;

#[derive(Default)]
struct Options {
    filter: String,
    /// More WGSL cases and containers.
    folders: Vec<PathBuf>,
    /// The folder of Microsoft's `dxil.dll` and `dxcompiler.dll`.
    dxc: PathBuf,
    /// In a worker, the number of cases that have been run.
    worker: Option<usize>,
}

impl Options {
    fn parse() -> Result<Self> {
        let (mut options, mut args) = (Self::default(), env::args().skip(1));
        while let Some(arg) = args.next() {
            let mut value = || args.next().with_context(|| format!("{arg} needs a value"));
            match arg.as_str() {
                "--dir" => options.folders.push(value()?.into()),
                "--dxc" => options.dxc = value()?.into(),
                suite::WORKER => options.worker = Some(value()?.parse()?),
                _ if arg.starts_with('-') || !options.filter.is_empty() => {
                    bail!("unexpected {arg}")
                }
                _ => options.filter = arg,
            }
        }
        Ok(options)
    }

    /// The files with an extension under `testdata/FOLDER` and the folders of `--dir`, each with its name.
    fn files(&self, folder: &str, extension: &str) -> Result<Vec<(String, PathBuf)>> {
        let mut found = Vec::new();
        for root in [&fixtures::testdata(folder)].into_iter().chain(&self.folders) {
            for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
                let path = entry?.into_path();
                if path.extension().is_some_and(|it| it == extension) {
                    let name = path.strip_prefix(root)?.display().to_string().replace('\\', "/");
                    found.push((name, path));
                }
            }
        }
        Ok(found)
    }
}

fn main() -> Result<ExitCode> {
    let options = Options::parse()?;
    let mut cases: Vec<Case> = examples::cases();
    cases.extend(features::cases());
    cases.extend(wgsl::cases(&options)?);
    cases.extend(layouts::cases());
    cases.extend(validator::cases(&options)?);
    cases.retain(|case| case.name.contains(&options.filter));
    match options.worker {
        Some(done) => suite::work(&cases[done..], options.dxc),
        None => suite::supervise(&cases),
    }
}
