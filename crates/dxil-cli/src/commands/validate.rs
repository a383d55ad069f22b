//! `dxil validate`.

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::validate::{Finding, Report, validate, validate_module};
use serde::Serialize;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::diagnostic::{Rendered, Reported, describe};
use crate::io::{Input, display_name, is_standard_stream, is_temporary, print};
use crate::{json, parallel};

/// In a folder, a file with one of these is checked even if it does not start with `DXBC`.
const EXTENSIONS: [&str; 3] = ["dxil", "cso", "dxbc"];

/// Check shaders by the rules of Microsoft's validator
///
/// Every finding is shown with its rule and its place, and a summary follows. A warning marks what that
/// validator accepts but Direct3D or a driver may reject. The exit code is 1 if any file is invalid or
/// cannot be read.
///
/// Folders are searched at any depth for containers: files that start with `DXBC`, or end in .dxil, .cso or
/// .dxbc. Bitcode or text is validated as the container that `dxil as` would make of it.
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

/// A file to check, or a folder that could not be searched.
struct Job {
    path: PathBuf,
    error: Option<Rendered>,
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
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let jobs = Vec::from_iter(self.paths.iter().flat_map(|path| jobs(path)));
        let outcomes = parallel::map(&jobs, "validated", Job::run);
        let summary = Summary::of(&outcomes);
        print(if self.json {
            to_json(&outcomes, &summary)
        } else {
            to_listing(&outcomes, &summary)
        })?;
        let is_denied = self.deny_warnings && summary.warnings > 0;
        if summary.valid < summary.files || is_denied { Err(Reported.into()) } else { Ok(()) }
    }
}

/// The job for a file, or those for the containers under a folder, sorted by path. Never empty.
fn jobs(path: &Path) -> Vec<Job> {
    if is_standard_stream(path) || !path.is_dir() {
        return vec![Job { path: path.to_owned(), error: None }];
    }
    let failed = |path: &Path, error| Job { path: path.to_owned(), error: Some(describe(&error)) };
    let mut jobs = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name() {
        match entry {
            Ok(entry) if is_container(entry.path()) => {
                jobs.push(Job { path: entry.into_path(), error: None });
            }
            Ok(_) => {}
            Err(error) => {
                let folder = error.path().unwrap_or(path);
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                jobs.push(failed(folder, anyhow!("cannot read {}: {cause}", display_name(folder))));
            }
        }
    }
    if jobs.is_empty() {
        jobs.push(failed(path, anyhow!("{} holds no containers", display_name(path))));
    }
    jobs
}

fn is_container(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let has_extension = EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    let has_magic = || {
        let mut magic = [0; 4];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && Container::has_magic(&magic)
    };
    match path.metadata() {
        // Only regular files are opened: opening a FIFO would block.
        Ok(metadata) => metadata.is_file() && !is_temporary(path) && (has_extension || has_magic()),
        // A dangling link, which is reported as unreadable.
        Err(_) => has_extension,
    }
}

impl Job {
    fn run(&self) -> Outcome<'_> {
        let report = match &self.error {
            Some(error) => Err(error.clone()),
            None => check(&self.path).map_err(|error| describe(&error)),
        };
        Outcome { path: &self.path, report }
    }
}

fn check(path: &Path) -> Result<Report> {
    let input = Input::read(path)?;
    if input.is_container() {
        return Ok(validate(&input.bytes));
    }
    let cx = Context::new();
    Ok(validate_module(&cx, input.module(&cx)?))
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
    let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let &Summary { files, valid, invalid, unreadable, errors, warnings } = summary;
    let unreadable =
        if unreadable > 0 { format!(", {unreadable} unreadable") } else { String::new() };
    let [files, errors, warnings] =
        [count(files, "file"), count(errors, "error"), count(warnings, "warning")];
    out + &format!("{files}: {valid} valid, {invalid} invalid{unreadable}; {errors}, {warnings}\n")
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
    error: Option<Value>,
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
    let error = report.as_ref().err().map(|error| {
        let (line, column) = error.position.unzip();
        json!({"message": error.message, "line": line, "column": column})
    });
    FileJson {
        path: if is_standard_stream(path) {
            Input::name_of(path)
        } else {
            path.display().to_string()
        },
        valid: report.as_ref().is_ok_and(Report::is_valid),
        error,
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
