//! `dxil pipeline`. docs/json.md is the schema of its structs: keys may only be added.

use std::path::PathBuf;

use anyhow::Result;
use dxil::pipeline::{BoundResource, CheckedShader, Finding, Pipeline, Report};
use dxil::rootsig::Location;
use serde::Serialize;

use super::rootsig::{Locals, Options, Source, add_shader, print_findings, verdict};
use crate::diagnostic::count;
use crate::io::{Input, print};
use crate::json;

/// Check that shaders and a root signature make a pipeline
///
/// It checks what Direct3D 12 does: that the stages belong together, that each links to the next, and that the root
/// signature suits them all. Without `--root-signature`, the one that the containers hold is used, if any.
/// Libraries are checked as one ray tracing state object. The exit code is 1 if Direct3D would refuse the pipeline.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil pipeline sky.vs.dxil sky.ps.dxil
  dxil pipeline cull.as.dxil draw.ms.dxil lit.ps.dxil --root-signature common.hlsli --define MAIN_RS
  dxil pipeline rays.dxil hits.dxil --root-signature global.txt --local material.txt=on_hit --json")]
pub(crate) struct Args {
    /// The containers of the stages, in any order, or libraries
    #[arg(required = true, value_name = "SHADER")]
    shaders: Vec<PathBuf>,
    /// Text, HLSL with --define, or a container. For libraries it is the global root signature
    #[arg(short, long, value_name = "SIG")]
    root_signature: Option<PathBuf>,
    /// Print one JSON object, with the findings and where each resource is bound
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    locals: Locals,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut pipeline = Pipeline::new();
        for path in &self.shaders {
            add_shader(&mut pipeline, &Input::read(path)?)?;
        }
        if let Some(path) = &self.root_signature {
            pipeline.set_root_signature(Source::read(path, &self.options)?.signature().clone());
        }
        self.locals.add_to(&mut pipeline)?;
        let report = pipeline.check()?;
        if self.json {
            print(self.to_json(&report))?;
        } else {
            print_findings(&report);
            print(summary(&report))?;
        }
        verdict(&report, &self.options)
    }

    fn to_json(&self, report: &Report) -> String {
        let shader = |it: &CheckedShader| ShaderJson {
            path: json::path(&self.shaders[it.file]),
            entry_point: it.name.clone(),
            stage: it.stage.to_string(),
            root_signature: it.root_signature.clone(),
            local_root_signature: it.local_root_signature.clone(),
            resources: it.resources.iter().map(resource_json).collect(),
        };
        json::document(Document {
            valid: report.is_valid(),
            findings: report.findings().iter().map(finding_json).collect(),
            shaders: report.shaders().iter().map(shader).collect(),
        })
    }
}

fn summary(report: &Report) -> String {
    let has_signature =
        |it: &CheckedShader| it.root_signature.is_some() || it.local_root_signature.is_some();
    let unchecked =
        if report.shaders().iter().any(has_signature) { "" } else { " and no root signature" };
    let errors = report.errors().count();
    let (shaders, warnings) =
        (count(report.shaders().len(), "shader"), report.findings().len() - errors);
    format!("{shaders}{unchecked}: {}, {}\n", count(errors, "error"), count(warnings, "warning"))
}

#[derive(Serialize)]
struct Document<'a> {
    valid: bool,
    findings: Vec<FindingJson<'a>>,
    shaders: Vec<ShaderJson>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: &'static str,
    severity: String,
    message: &'a str,
}

#[derive(Serialize)]
struct ShaderJson {
    path: String,
    entry_point: String,
    stage: String,
    root_signature: Option<String>,
    local_root_signature: Option<String>,
    resources: Vec<ResourceJson>,
}

#[derive(Serialize)]
struct ResourceJson {
    name: Option<String>,
    class: String,
    space: u32,
    register: u32,
    local: bool,
    parameter: Option<usize>,
    table_offset: Option<u64>,
    static_sampler: Option<usize>,
}

fn finding_json(it: &Finding) -> FindingJson<'_> {
    FindingJson {
        rule: it.rule().name(),
        severity: it.severity().to_string(),
        message: it.message(),
    }
}

fn resource_json(it: &BoundResource) -> ResourceJson {
    let (parameter, table_offset, static_sampler) = match it.location {
        Some(Location::Constants { parameter, .. } | Location::Descriptor { parameter, .. }) => {
            (Some(parameter), None, None)
        }
        Some(Location::Table { parameter, offset, .. }) => (Some(parameter), Some(offset), None),
        Some(Location::StaticSampler { index, .. }) => (None, None, Some(index)),
        _ => (None, None, None),
    };
    ResourceJson {
        name: (!it.name.is_empty()).then(|| it.name.clone()),
        class: it.binding.class().to_string(),
        space: it.binding.space(),
        register: it.binding.register(),
        local: it.is_local,
        parameter,
        table_offset,
        static_sampler,
    }
}
