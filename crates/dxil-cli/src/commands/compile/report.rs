//! What a run of `dxil compile` prints. docs/json.md is the schema of these structs: keys may only be added.

use std::collections::HashSet;

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::resources::Resource;
use dxil::shader::Shader;
use dxil_wgpu::PipelineLayout;
use serde::Serialize;

use super::front_end::{Compiled, Source};
use super::plan::Plan;
use crate::batch;
use crate::diagnostic::{Rendered, print_line};
use crate::json::{self, names};

/// What became of a job. There is reflection only if JSON is wanted.
pub(super) type Outcome = Result<Option<Reflection>, Rendered>;

/// What a program needs to know to use a compiled shader.
#[derive(Default, Serialize)]
pub(super) struct Reflection {
    shader_model: Option<String>,
    features: Vec<&'static str>,
    workgroup_size: Option<[u32; 3]>,
    bindings: Vec<Binding>,
    layout: Option<PipelineLayout>,
}

#[derive(Serialize)]
struct Binding {
    name: String,
    group: Option<u32>,
    binding: Option<u32>,
    class: String,
    kind: String,
    space: Option<u32>,
    register: Option<u32>,
    count: Option<u32>,
    size: Option<u32>,
    needs_bounds_checks: bool,
}

impl Reflection {
    /// It is read back from the container, and so says what Direct3D will see.
    pub(super) fn of(compiled: &Compiled, source: &Source) -> Result<Self> {
        let container = Container::parse(&compiled.bytes)?;
        let shader = Shader::from_container(&Context::new(), &container)?;
        let mut bindings = Vec::from_iter(
            shader.resources.iter().map(|it| Binding::new(it, source.binding_of(compiled, it))),
        );
        bindings.sort_by_key(|it| (it.group.is_none(), it.group, it.binding));
        Ok(Self {
            shader_model: Some(shader.shader_model().to_string()),
            features: names!(container.features()?.unwrap_or_default()),
            workgroup_size: shader.entries().first().and_then(|entry| entry.stage.num_threads()),
            bindings,
            layout: PipelineLayout::of_precompiled(&compiled.bytes).ok(),
        })
    }
}

impl Binding {
    fn new(resource: &Resource, origin: Option<(u32, u32)>) -> Self {
        let (group, binding) = origin.unzip();
        Self {
            name: String::from_utf8_lossy(resource.name()).into_owned(),
            group,
            binding,
            class: resource.class().to_string(),
            kind: resource.info().kind().to_string(),
            space: resource.binding().space(),
            register: resource.binding().register(),
            count: resource.binding().count(),
            size: resource.info().size(),
            needs_bounds_checks: resource.needs_bounds_checks(),
        }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    files: Vec<FileJson<'a>>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: String,
    error: Option<&'a Rendered>,
    shaders: Vec<ShaderJson<'a>>,
}

#[derive(Serialize)]
struct ShaderJson<'a> {
    entry_point: &'a str,
    stage: String,
    output: Option<String>,
    error: Option<&'a Rendered>,
    #[serde(flatten)]
    reflection: &'a Reflection,
}

pub(super) fn to_json(plan: &Plan<'_>, outcomes: &[Outcome]) -> String {
    let nothing = Reflection::default();
    let shader = |position: usize| {
        let (job, outcome) = (&plan.jobs[position], &outcomes[position]);
        ShaderJson {
            entry_point: &job.entry_point().name,
            stage: job.entry_point().kind.to_string(),
            output: job.output.as_deref().filter(|_| outcome.is_ok()).map(json::path),
            error: outcome.as_ref().err(),
            reflection: outcome.as_ref().ok().and_then(Option::as_ref).unwrap_or(&nothing),
        }
    };
    let mut files = Vec::new();
    for (file, jobs) in &plan.files {
        let shaders = jobs.clone().unwrap_or_default().map(shader).collect();
        files.push(FileJson { path: json::path(&file.path), error: jobs.as_ref().err(), shaders });
    }
    json::document(Document { files })
}

/// Prints the errors in the order of the files, and fails if there is one.
pub(super) fn print_errors(plan: &Plan<'_>, outcomes: &[Outcome]) -> Result<()> {
    let mut failed = 0;
    for (_, jobs) in &plan.files {
        let errors = match jobs {
            Ok(jobs) => outcomes[jobs.clone()].iter().filter_map(|it| it.as_ref().err()).collect(),
            Err(error) => vec![error],
        };
        failed += usize::from(!errors.is_empty());
        // A fault in shared code is the same error for each entry point.
        let mut shown = HashSet::new();
        for error in errors {
            if shown.insert(error) {
                print_line(&error.to_string());
            }
        }
    }
    batch::conclude(failed, plan.files.len())
}
