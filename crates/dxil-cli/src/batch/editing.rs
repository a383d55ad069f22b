//! Applies one edit to many containers: for `strip`, `remap` and `sign`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{CONTAINERS, Found, check_outputs, conclude, is_one_file, search, write_in_folder};
use crate::diagnostic::{describe, print_line, usage_error};
use crate::io::{Edited, Input, is_standard_stream, write_binary, write_file};
use crate::parallel;
use crate::pdb::stale_pdb_warning;

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Editing {
    /// Where to write the one container, or `-` for standard output
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Write each container into this folder, under its name, or its path from the folder that it was found in
    #[arg(long, value_name = "FOLDER")]
    out_dir: Option<PathBuf>,
    /// Replace each container
    #[arg(long)]
    in_place: bool,
}

struct Job {
    file: Found,
    output: PathBuf,
}

impl Editing {
    /// Edits the containers at `paths`, on all cores. A bad file does not stop the others.
    pub(crate) fn run(
        &self,
        paths: &[PathBuf],
        verb: &str,
        edit: impl Fn(&Input) -> Result<Edited> + Sync,
    ) -> Result<()> {
        self.run_on_found(paths, verb, |_, input| edit(input))
    }

    /// Where the edit of a file goes.
    pub(crate) fn output_of(&self, file: &Found) -> PathBuf {
        match (&self.output, &self.out_dir) {
            (Some(output), _) => output.clone(),
            (None, Some(folder)) => folder.join(&file.relative),
            (None, None) => file.path.clone(),
        }
    }

    /// Like [`run`](Self::run), for an edit that depends on where its file was found.
    pub(crate) fn run_on_found(
        &self,
        paths: &[PathBuf],
        verb: &str,
        edit: impl Fn(&Found, &Input) -> Result<Edited> + Sync,
    ) -> Result<()> {
        let jobs = self.plan(paths)?;
        let outcomes = parallel::map(&jobs, verb, |job| -> Result<_> {
            let input = job.file.read()?;
            let edited = edit(&job.file, &input)?;
            if self.output.is_some() {
                write_binary(&job.output, &edited.bytes)?;
            } else if self.out_dir.is_some() {
                write_in_folder(&job.output, &edited.bytes)?;
            } else if edited.bytes != input.bytes {
                write_file(&job.output, &edited.bytes)?;
            }
            Ok([stale_pdb_warning(&input.bytes, &edited.bytes), edited.warning])
        });
        let mut failed = 0;
        for (job, outcome) in jobs.iter().zip(outcomes) {
            match outcome {
                Ok(warnings) => {
                    for warning in warnings.into_iter().flatten() {
                        print_line(&format!("warning: {}: {warning}", job.file.name()));
                    }
                }
                Err(error) => {
                    print_line(&describe(&error).to_string());
                    failed += 1;
                }
            }
        }
        conclude(failed, jobs.len())
    }

    fn plan(&self, paths: &[PathBuf]) -> Result<Vec<Job>> {
        if let Some(output) = &self.output {
            if !is_one_file(paths) {
                usage_error(
                    "`-o` takes one file: for more, give `--out-dir FOLDER` or `--in-place`",
                );
            }
            return Ok(vec![Job { file: Found::named(&paths[0]), output: output.clone() }]);
        }
        if paths.iter().any(|path| is_standard_stream(path)) {
            usage_error("standard input has no file name: give `-o FILE`");
        }
        // A file may be reached twice, by a link or by folders that overlap. A second `t+1` would move it again.
        let mut seen = HashSet::new();
        let mut jobs = Vec::new();
        for file in search(paths, &CONTAINERS, self.out_dir.as_deref()) {
            let output = self.output_of(&file);
            let placed = self.out_dir.is_some().then(|| output.clone());
            if seen.insert((real_path(&file.path), placed)) {
                jobs.push(Job { file, output });
            }
        }
        if self.out_dir.is_some() {
            let written = jobs.iter().filter(|job| !job.file.is_failure());
            check_outputs(written.map(|job| (&*job.output, job.file.name())))?;
        }
        Ok(jobs)
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
