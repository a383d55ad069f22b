//! The command line that the checks and the benchmark share.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

/// What the command line asks for.
#[derive(Debug, Default)]
pub struct Options {
    /// Part of the name of the checks or jobs to run.
    filter: String,
    /// Part of the name of the cases or files to run: what follows the filter's first `/`.
    pub case_filter: String,
    /// Folders of inputs, besides `testdata/`.
    pub folders: Vec<PathBuf>,
    /// Whether random tests take their large counts, and shapes their large sizes.
    pub full: bool,
    /// Whether the benchmark counts instructions instead of timing.
    pub count: bool,
    /// The seed of each random test's first case.
    pub first_seed: u64,
}

impl Options {
    pub(crate) fn parse(args: Vec<String>) -> Result<Self> {
        let (mut options, mut filter) = (Self::default(), None);
        let mut args = args.into_iter();
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--dir" => {
                    options.folders.push(args.next().context("--dir needs a folder")?.into())
                }
                "--count" => options.count = true,
                "--full" => options.full = true,
                "--seed" => {
                    let seed = args.next().and_then(|seed| seed.parse::<u32>().ok());
                    options.first_seed = seed.context("--seed needs a number of 32 bits")?.into();
                }
                _ if arg.starts_with('-') || filter.is_some() => bail!("unexpected `{arg}`"),
                _ => filter = Some(arg),
            }
        }
        let filter = filter.unwrap_or_default();
        let (name, case) = filter.split_once('/').unwrap_or((&filter, ""));
        Ok(Self { filter: name.into(), case_filter: case.into(), ..options })
    }

    /// The entries that the filter selects. Selecting none is an error, which lists the names.
    pub fn select<'a, T>(&self, all: &'a [(&str, T)]) -> Result<Vec<&'a (&'a str, T)>> {
        let selected: Vec<_> = all.iter().filter(|(name, _)| name.contains(&self.filter)).collect();
        let names: Vec<_> = all.iter().map(|(name, _)| *name).collect();
        ensure!(!selected.is_empty(), "`{}` matches none of {}", self.filter, names.join(", "));
        Ok(selected)
    }
}
