//! `dxil validate`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::validate::{Finding, Report, validate, validate_module};
use serde::Serialize;
use serde_json::{Value, json};

use crate::batch::{CONTAINERS, Found, search};
use crate::diagnostic::{Rendered, Reported, count, describe};
use crate::io::{Input, print};
use crate::{json, parallel};

/// Check shaders by the rules of Microsoft's validator
///
/// Every finding is shown with its rule and its place, and a summary follows. A warning marks what that
/// validator accepts but Direct3D or a driver may reject. The exit code is 1 if any file is invalid or
/// cannot be read.
///
/// Folders are searched at any depth for containers: files that start with `DXBC`, or end in .dxil, .cso or
/// .dxbc. Those of Shader Model 5, which has no validator, are passed over and counted apart.
/// Bitcode or text is validated as the container that `dxil as` would make of it.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil validate shader.dxil
  dxil validate build/shaders --deny-warnings
  dxil validate edited.ll --json")]
pub(crate) struct Args {
    /// Containers, bitcode, text or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object, with every file and the summary
    #[arg(long)]
    json: bool,
    /// Exit with 1 if there is a warning, too
    #[arg(long)]
    deny_warnings: bool,
}

/// A file's report, or why it could not be read.
struct Outcome<'a> {
    path: &'a Path,
    report: Result<Report, Rendered>,
}

#[derive(Default, Serialize)]
struct Summary {
    files: usize,
    valid: usize,
    invalid: usize,
    unreadable: usize,
    errors: usize,
    warnings: usize,
    /// These are not among the `files`.
    shader_model_5: usize,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let files = search(&self.paths, &CONTAINERS, None);
        let outcomes = parallel::map(&files, "validated", |file| {
            let report = check(file).map_err(|error| describe(&error)).transpose()?;
            Some(Outcome { path: &file.path, report })
        });
        let outcomes = Vec::from_iter(outcomes.into_iter().flatten());
        let summary =
            Summary { shader_model_5: files.len() - outcomes.len(), ..Summary::of(&outcomes) };
        print(if self.json {
            to_json(&outcomes, &summary)
        } else {
            to_listing(&outcomes, &summary)
        })?;
        let is_denied = self.deny_warnings && summary.warnings > 0;
        if summary.valid < summary.files || is_denied { Err(Reported.into()) } else { Ok(()) }
    }
}

/// `None` for a file that is passed over.
fn check(file: &Found) -> Result<Option<Report>> {
    let input = file.read()?;
    if !input.is_container() {
        let cx = Context::new();
        return Ok(Some(validate_module(&cx, input.module(&cx)?)));
    }
    let is_passed_over =
        file.is_in_folder && Container::parse(&input.bytes).is_ok_and(|it| it.is_shader_model_5());
    Ok((!is_passed_over).then(|| validate(&input.bytes)))
}

impl Summary {
    fn of(outcomes: &[Outcome<'_>]) -> Self {
        let mut summary = Self { files: outcomes.len(), ..Self::default() };
        for outcome in outcomes {
            let Ok(report) = &outcome.report else {
                summary.unreadable += 1;
                continue;
            };
            if report.is_valid() {
                summary.valid += 1;
            } else {
                summary.invalid += 1;
            }
            summary.errors += report.errors().count();
            summary.warnings += report.warnings().count();
        }
        summary
    }
}

fn to_listing(outcomes: &[Outcome<'_>], summary: &Summary) -> String {
    let mut out = String::new();
    for Outcome { path, report } in outcomes {
        let name = Input::name_of(path);
        match report {
            Ok(report) => {
                for finding in report.findings() {
                    _ = writeln!(out, "{name}: {finding}");
                }
                if report.is_truncated() {
                    _ = writeln!(out, "{name}: there are more findings than can be shown");
                }
            }
            Err(error) => _ = writeln!(out, "{error}"),
        }
    }
    let &Summary { files, valid, invalid, unreadable, errors, warnings, shader_model_5 } = summary;
    _ = write!(out, "{}: {valid} valid, {invalid} invalid", count(files, "file"));
    if unreadable > 0 {
        _ = write!(out, ", {unreadable} unreadable");
    }
    _ = write!(out, "; {}, {}", count(errors, "error"), count(warnings, "warning"));
    if shader_model_5 > 0 {
        _ = write!(out, "; passed over {}", count(shader_model_5, "Shader Model 5 file"));
    }
    out + "\n"
}

#[derive(Serialize)]
struct Document<'a> {
    files: Vec<FileJson<'a>>,
    summary: &'a Summary,
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: String,
    valid: bool,
    error: Option<&'a Rendered>,
    truncated: bool,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    rule: &'static str,
    severity: String,
    message: &'a str,
    subject: Option<&'a str>,
    function: Option<&'a str>,
    instruction: Option<&'a str>,
    source: Option<Value>,
}

fn to_json(outcomes: &[Outcome<'_>], summary: &Summary) -> String {
    json::document(Document { files: outcomes.iter().map(file_json).collect(), summary })
}

fn file_json<'a>(Outcome { path, report }: &'a Outcome<'_>) -> FileJson<'a> {
    FileJson {
        path: json::path(path),
        valid: report.as_ref().is_ok_and(Report::is_valid),
        error: report.as_ref().err(),
        truncated: report.as_ref().is_ok_and(Report::is_truncated),
        findings: report.iter().flat_map(Report::findings).map(finding_json).collect(),
    }
}

fn finding_json(finding: &Finding) -> FindingJson<'_> {
    let source = finding.source();
    FindingJson {
        rule: finding.rule().name(),
        severity: finding.severity().to_string(),
        message: finding.message(),
        subject: finding.subject(),
        function: finding.function(),
        instruction: finding.instruction(),
        source: source.map(|it| json!({"file": it.file, "line": it.line, "column": it.column})),
    }
}
