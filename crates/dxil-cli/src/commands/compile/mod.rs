//! `dxil compile`.
//!
//! The driver knows no source language. It parses each file once, [plans](plan) a job for each entry point, runs the
//! jobs on all cores, and [reports](report) them. [`front_end`] is all that it asks of a language.

mod debug;
mod front_end;
mod pairs;
mod plan;
mod report;
mod settings;
mod spirv;
mod wgpu;
mod wgsl;

use std::path::PathBuf;

use anyhow::Result;
use dxil::container::Container;
use dxil::shader::patch::Strip;

use self::front_end::{SOURCES, Source};
use self::plan::{Job, Plan};
use self::report::{Outcome, Reflection};
use self::settings::Settings;
use crate::batch::{self, Found};
use crate::diagnostic::{describe, usage_error};
use crate::io::{is_standard_stream, print, write_binary};
use crate::parallel;

/// Compile WGSL or SPIR-V to validated, signed containers
///
/// With `-o` it compiles one entry point. With `--out-dir` it compiles every entry point of every file, on all
/// cores, and writes `main` of blur.wgsl to blur.main.dxil. Folders are searched at any depth.
///
/// A resource's `@binding` is its register, and its `@group` its space. Immediates are at b0, and the three
/// words of `num_workgroups` at b1, both in space 255. Location N has the semantic LOCN.
///
/// SPIR-V is known by its first bytes. Its sets, bindings, push constants and workgroup count go to the same registers,
/// and location N has the semantic TEXCOORDN. It has no safety rules to turn off.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("result").required(true).multiple(true))]
#[command(after_help = "\
Examples:
  dxil compile blur.wgsl -o blur.dxil
  dxil compile blur.wgsl --shader-model 6.6 --override radius=4 -o blur.dxil
  dxil compile blur.wgsl --no-optimize --pdb blur.pdb -o blur.dxil
  dxil compile sky.wgsl --entry vs_main --fragment fs_main -o sky.vs.dxil
  dxil compile mesh.wgsl --fragment-file pbr.wgsl -o mesh.vs.dxil
  dxil compile sky.vert.spv --flip-y --override 0=true -o sky.vs.dxil
  dxil compile sky.wgsl --wgpu --fragment fs_main --out-dir build
  dxil compile shaders --out-dir build/shaders --json > build/shaders.json")]
pub(crate) struct Args {
    /// Source files or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write the one container, or `-` for standard output
    #[arg(short, long, group = "result", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write a container for each entry point into this folder, as FILE.ENTRY.dxil
    #[arg(long, value_name = "FOLDER", group = "result")]
    out_dir: Option<PathBuf>,
    /// Print each shader's file, bindings and workgroup size as JSON. Alone, it writes no containers
    #[arg(long, group = "result")]
    json: bool,
    /// Compile only the entry points with this name. Without `-o`, it may be repeated
    #[arg(short, long = "entry", value_name = "NAME")]
    entries: Vec<String>,
    /// Leave out the outputs of a vertex shader that this fragment shader does not read, so that the two link.
    /// It is an error if it reads a location that is not written, or is written with another type or interpolation
    #[arg(long, value_name = "NAME")]
    fragment: Option<String>,
    /// Take that fragment shader from this file. If it has only one, `--fragment` may be left out
    #[arg(long, value_name = "FILE")]
    fragment_file: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Args {
    pub(crate) fn run(mut self) -> Result<()> {
        self.check_usage();
        self.settings.target.read_layout()?;
        let files = batch::search(&self.paths, &SOURCES, None);
        let fragment_file = self.fragment_file.as_deref().map(Found::named);
        let fragment_source = fragment_file.map(|file| Source::parse(&file)).transpose()?;
        let sources = parallel::map(&files, "parsed", |file| {
            Source::parse(file).map_err(|error| describe(&error))
        });
        let plan = Plan::new(&self, &files, &sources, fragment_source.as_ref())?;
        let outcomes: Vec<Outcome> = parallel::map(&plan.jobs, "compiled", |job| {
            self.run_job(job).map_err(|error| describe(&error))
        });
        if self.out_dir.is_some() {
            pairs::warn_of_unlinked(&plan, &outcomes);
        }
        if self.json {
            print(report::to_json(&plan, &outcomes))?;
        }
        report::print_errors(&plan, &outcomes)
    }

    fn check_usage(&self) {
        if self.settings.target.derives_layouts() && self.fragment_file.is_some() {
            usage_error("stages from two files must share a layout: give both `--layout FILE`");
        }
        let Some(output) = &self.output else { return };
        if !batch::is_one_file(&self.paths) || self.entries.len() > 1 {
            usage_error(
                "`-o` takes one entry point of one file: for more, give `--out-dir FOLDER`",
            );
        }
        if self.json && is_standard_stream(output) {
            usage_error("`--json` and `-o -` would both write to standard output");
        }
    }

    fn run_job(&self, job: &Job<'_>) -> Result<Option<Reflection>> {
        let mut compiled = job.source.compile(&job.request)?;
        if let Some(pdb) = &job.pdb {
            let container = Container::parse(&compiled.bytes)?;
            // SPIR-V may have no lines, which its front end has warned of.
            if container.debug_program()?.is_some() {
                compiled.bytes = pdb.split_off(&container, Strip::empty())?;
            }
        }
        match &job.output {
            Some(path) if self.out_dir.is_some() => batch::write_in_folder(path, &compiled.bytes)?,
            Some(path) => write_binary(path, &compiled.bytes)?,
            None => {}
        }
        self.json.then(|| Reflection::of(&compiled, job.source)).transpose()
    }
}
