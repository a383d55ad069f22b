//! Root signatures for ray tracing libraries, where each entry point has a global and a local one.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dxil::container::Container;
use dxil::pipeline::{Pipeline, Report};
use dxil::rootsig::RootFlags;
use dxil::{Escaped, ShaderKind};

use super::source::{Options, Source};
use crate::diagnostic::{Reported, print_line};
use crate::io::{Input, print};

#[derive(Debug, clap::Args)]
pub(crate) struct Locals {
    /// Give the libraries' shaders a local root signature, as text or a container: those shaders or hit groups that
    /// are listed, or else all. It overrides their subobjects, and may be repeated
    #[arg(long = "local", value_name = "SIG[=EXPORT,...]")]
    arguments: Vec<PathBuf>,
}

impl Locals {
    pub(crate) fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }

    pub(crate) fn add_to(&self, pipeline: &mut Pipeline) -> Result<()> {
        for argument in &self.arguments {
            let split =
                argument.to_str().filter(|_| !argument.exists()).and_then(|it| it.rsplit_once('='));
            let (path, exports) = match split {
                Some((path, exports)) => {
                    (Path::new(path), exports.split([',', ';']).map(str::trim).collect())
                }
                None => (&**argument, Vec::new()),
            };
            let signature = Source::read(path, &Options::default())?.signature().clone();
            pipeline.add_local_root_signature(&Input::name_of(path), signature, exports);
        }
        Ok(())
    }
}

pub(super) fn is_library(input: &Input) -> bool {
    Container::parse(&input.bytes)
        .and_then(|it| it.program())
        .is_ok_and(|it| it.kind() == ShaderKind::LIBRARY)
}

/// What `rootsig check` checks against.
pub(super) enum Against<'a> {
    Signature(&'a Source),
    /// The root signatures that this container holds.
    Holder(&'a Input),
}

/// Lists where the resources of each entry point are bound, and fails if the root signatures do not suit one.
pub(super) fn check(
    against: &Against<'_>,
    shaders: &[Input],
    locals: &Locals,
    options: &Options,
) -> Result<()> {
    let (mut pipeline, mut inputs) = (Pipeline::new(), Vec::from_iter(shaders));
    match *against {
        Against::Signature(source)
            if source.signature().flags().contains(RootFlags::LOCAL_ROOT_SIGNATURE) =>
        {
            pipeline.add_local_root_signature(
                "the local root signature",
                source.signature().clone(),
                [""; 0],
            );
        }
        Against::Signature(source) => pipeline.set_root_signature(source.signature().clone()),
        Against::Holder(holder) => {
            inputs.retain(|input| input.bytes != holder.bytes);
            let added = pipeline.add_shared_library(&holder.name, &holder.container()?);
            added.with_context(|| holder.name.clone())?;
        }
    }
    for input in &inputs {
        add_shader(&mut pipeline, input)?;
    }
    locals.add_to(&mut pipeline)?;
    let report = pipeline.check_root_signatures()?;
    if let Against::Holder(holder) = *against {
        let mut shaders = report.shaders().iter();
        ensure!(
            shaders.any(|it| it.root_signature.is_some() || it.local_root_signature.is_some()),
            "{} gives no shader a root signature: name one before it",
            holder.name
        );
        inputs.insert(0, holder);
    }
    print(listing(&report, &inputs)?)?;
    print_findings(&report);
    verdict(&report, options)
}

pub(crate) fn add_shader(pipeline: &mut Pipeline, input: &Input) -> Result<()> {
    pipeline.add_shader(&input.name, &input.container()?).with_context(|| input.name.clone())
}

/// Fails if a report that has been printed has an error, or a warning that is denied.
pub(crate) fn verdict(report: &Report, options: &Options) -> Result<()> {
    let is_denied = options.deny_warnings && !report.findings().is_empty();
    if report.is_valid() && !is_denied { Ok(()) } else { Err(Reported.into()) }
}

fn listing(report: &Report, inputs: &[&Input]) -> Result<String> {
    let mut out = String::new();
    for shader in report.shaders() {
        writeln!(
            out,
            "{}: {} shader `{}`",
            inputs[shader.file].name,
            shader.stage,
            Escaped(&shader.name)
        )?;
        for resource in &shader.resources {
            let scope = if resource.is_local { "local " } else { "" };
            match resource.location {
                Some(location) => writeln!(out, "  {}: {scope}{location}", resource.binding)?,
                None => writeln!(out, "  {}: not bound", resource.binding)?,
            }
        }
    }
    Ok(out)
}

pub(crate) fn print_findings(report: &Report) {
    for finding in report.findings() {
        print_line(&finding.to_string());
    }
}
