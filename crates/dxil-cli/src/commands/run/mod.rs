//! `dxil run`.

mod buffer;
mod job;
mod number;
mod resources;
mod results;
mod yaml;

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dxil::ir::Context;
use dxil_run::{Check, Options, Program};

use self::job::Job;
use self::yaml::JobError;
use crate::diagnostic::{Diagnostic, Reported, print_line};
use crate::io::{Input, print};
use crate::pdb::separate_pdb;

/// Run a compute shader on the CPU, and check its results and its behaviour
///
/// The job is a pipeline file of LLVM's offload-test-suite: buffers, their bindings, and the results to expect.
/// The buffers are printed as its `offloader` prints them. The exit code is 1 if a result is wrong, or if the
/// shader does something undefined.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil run job.yaml shader.dxil
  dxil run job.yaml debug.dxil --break 12,30 --quiet
  dxil run job.yaml naive.ll --wave-size 64 --allow data-race --quiet")]
pub(crate) struct Args {
    /// The pipeline file, or `-` for standard input
    job: PathBuf,
    /// A container, bitcode or text, which need not be legalized yet
    shader: PathBuf,
    /// The lanes in a wave, a power of two from 4 to 128 [default: what the shader asks for, or 32]
    #[arg(long, value_name = "LANES")]
    wave_size: Option<u32>,
    /// The most steps that one thread group may take
    #[arg(long, value_name = "STEPS", default_value_t = Options::DEFAULT_MAX_STEPS)]
    max_steps: u64,
    /// Disable this check for undefined behaviour
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_parser())]
    allow: Vec<Check>,
    /// Disable all checks for undefined behaviour, which is fastest
    #[arg(long)]
    no_checks: bool,
    /// Print a thread's variables whenever it comes to this line of the source. The shader needs debug info
    #[arg(long = "break", value_name = "LINE", value_delimiter = ',')]
    breakpoints: Vec<u32>,
    /// Do not print the buffers
    #[arg(short, long)]
    quiet: bool,
}

fn check_parser() -> impl TypedValueParser<Value = Check> {
    PossibleValuesParser::new(Check::ALL.iter().map(|check| check.name())).try_map(|name| {
        Check::ALL.iter().copied().find(|check| check.name() == name).context("no such check")
    })
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (file, input) = (Input::read(&self.job)?, Input::read(&self.shader)?);
        // LLVM's parser accepts tabs as indentation in a flow sequence, where YAML allows only spaces.
        let text = file.text()?.replace('\t', " ");
        let in_job = |error: JobError| {
            Diagnostic::error(error.message).at(error.span).fail(&file.name, &text)
        };
        let document = yaml::parse(&text).map_err(in_job)?;
        let mut job = Job::read(&document).map_err(in_job)?;

        let cx = Context::new();
        let shader = input.shader(&cx)?;
        let program = match shader.entry_named(job.entry) {
            Some(entry) => Program::of_entry(&cx, &shader, entry),
            None => Program::new(&cx, &shader),
        };
        let mut program = program.with_context(|| input.name.clone())?.with_options(self.options());
        if !self.breakpoints.is_empty() {
            if let Some(pdb) = input.container().ok().as_ref().and_then(separate_pdb) {
                bail!(
                    "{}: breakpoints need debug info, which is in its PDB: run the listing that `dxil dis {pdb} -o debug.ll` writes",
                    input.name
                );
            }
            let lines = self.breakpoints.iter().copied();
            program = program.with_breakpoints(lines).with_context(|| input.name.clone())?;
        }
        job.place_root_parameters(shader.root_signature.as_ref()).map_err(in_job)?;
        let mut bindings = job.bind().map_err(in_job)?;
        let outcome = program.dispatch(&mut bindings, job.groups);
        for stop in program.take_stops() {
            print(format!("{stop}\n"))?;
        }
        outcome.with_context(|| input.name.clone())?;
        job.read_back(&bindings);

        if !self.quiet {
            print(job.listing())?;
        }
        let failures = Vec::from_iter(job.results.iter().filter_map(|it| it.failure(&job.buffers)));
        for failure in &failures {
            print_line(failure);
        }
        if failures.is_empty() { Ok(()) } else { Err(Reported.into()) }
    }

    fn options(&self) -> Options {
        let mut options = Options::new().with_max_steps(self.max_steps);
        if let Some(lanes) = self.wave_size {
            options = options.with_wave_size(lanes);
        }
        if self.no_checks {
            options = options.without_checks();
        }
        for &check in &self.allow {
            options = options.with_check(check, false);
        }
        options
    }
}
