//! `dxil validate`.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::validate::{Finding, Report, validate, validate_module};
use serde_json::{Value, json};

use crate::diagnostic::{Rendered, Reported, describe};
use crate::io::{Input, display_name, is_standard_stream, is_temporary, print};
use crate::json::{Object, SCHEMA};
use crate::parallel;

/// In a folder, a file with one of these is checked even if it does not start as a container does.
const EXTENSIONS: [&str; 3] = ["dxil", "cso", "dxbc"];

/// Check shaders by the rules of Microsoft's validator
///
/// Every finding is shown with its rule and its place, and a summary follows. Warnings are for what that
/// validator lets pass and Direct3D or a driver may not. The exit code is 1 if any file is invalid or
/// cannot be read.
///
/// Folders are searched at any depth for containers: files that start as one does, or end in .dxil, .cso or
/// .dxbc. Bitcode or text is judged as the container that `dxil as` would make of it.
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
    fault: Option<Rendered>,
}

/// A file's report, or why it could not be read.
struct Outcome<'a> {
    path: &'a Path,
    report: Result<Report, Rendered>,
}

#[derive(Default)]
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
        crate::heap::prepare_for(self.paths.len());
        // Each path is tried as a file first, which spares most a look at what they are.
        let named = parallel::map(&self.paths, "validated", |path| Outcome::of_file(path));
        let found: Vec<_> = named.iter().map(Outcome::jobs_if_folder).collect();
        let jobs: Vec<_> = found.iter().flatten().collect();
        crate::heap::prepare_for(jobs.len());
        let mut inner = parallel::map(&jobs, "validated", |job| job.run()).into_iter();
        let mut outcomes = Vec::new();
        for (outcome, jobs) in named.into_iter().zip(&found) {
            match jobs.len() {
                0 => outcomes.push(outcome),
                count => outcomes.extend(inner.by_ref().take(count)),
            }
        }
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

/// The containers under a folder, in the order of their paths. There is at least one job.
fn jobs_under(path: &Path) -> Vec<Job> {
    let failed = |path, error| Job { path, fault: Some(describe(&error)) };
    let (mut jobs, mut folders) = (Vec::new(), vec![path.to_owned()]);
    while let Some(folder) = folders.pop() {
        let search = fs::read_dir(&folder).and_then(|mut entries| {
            entries.try_for_each(|entry| {
                let (kind, path) = entry.and_then(|it| Ok((it.file_type()?, it.path())))?;
                // A link to a folder is not followed, since it may lead in a circle.
                if kind.is_dir() {
                    folders.push(path);
                } else if !is_temporary(&path) && is_container(&path, kind) {
                    jobs.push(Job { path, fault: None });
                }
                Ok(())
            })
        });
        if let Err(error) = search.with_context(|| format!("cannot read {}", display_name(&folder)))
        {
            jobs.push(failed(folder, error));
        }
    }
    if jobs.is_empty() {
        jobs.push(failed(path.to_owned(), anyhow!("{} holds no containers", display_name(path))));
    }
    jobs.sort_by_cached_key(|job| sort_key(&job.path));
    jobs
}

/// Bytes that are ordered as paths are, name by name, and are far faster to compare.
fn sort_key(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if std::path::is_separator(byte.into()) { 0 } else { byte }).collect()
}

fn is_container(path: &Path, kind: fs::FileType) -> bool {
    let is_named = path
        .extension()
        .is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
    let starts_as_one = || {
        let mut magic = [0; 4];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && Container::has_magic(&magic)
    };
    // Opening a pipe would wait for its writer.
    let kind =
        if kind.is_symlink() { fs::metadata(path).map(|it| it.file_type()) } else { Ok(kind) };
    kind.map_or(is_named, |kind| kind.is_file() && (is_named || starts_as_one()))
}

impl Job {
    fn run(&self) -> Outcome<'_> {
        match &self.fault {
            Some(fault) => Outcome { path: &self.path, report: Err(fault.clone()) },
            None => Outcome::of_file(&self.path),
        }
    }
}

impl<'a> Outcome<'a> {
    fn of_file(path: &'a Path) -> Self {
        let report = Input::read(path).and_then(|it| check(&it)).map_err(|error| describe(&error));
        Self { path, report }
    }

    fn jobs_if_folder(&self) -> Vec<Job> {
        let is_folder =
            self.report.is_err() && !is_standard_stream(self.path) && self.path.is_dir();
        if is_folder { jobs_under(self.path) } else { Vec::new() }
    }
}

fn check(input: &Input) -> Result<Report> {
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
            *if report.is_valid() { &mut summary.valid } else { &mut summary.invalid } += 1;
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
                report.findings().iter().for_each(|finding| _ = writeln!(out, "{name}: {finding}"));
                if report.is_truncated() {
                    _ = writeln!(out, "{name}: there are more findings than can be shown");
                }
            }
            Err(fault) => _ = writeln!(out, "{fault}"),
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

fn to_json(outcomes: &[Outcome<'_>], summary: &Summary) -> String {
    let &Summary { files, valid, invalid, unreadable, errors, warnings } = summary;
    let summary = json!({
        "files": files,
        "valid": valid,
        "invalid": invalid,
        "unreadable": unreadable,
        "errors": errors,
        "warnings": warnings,
    });
    Object::from(json!({ "schema": SCHEMA }))
        .with_list("files", outcomes.iter().map(file_json))
        .with_object("summary", summary.into())
        .into_text()
}

fn file_json<'a>(Outcome { path, report }: &'a Outcome<'_>) -> Object<'a> {
    let head = json!({
        "path": if is_standard_stream(path) { Input::name_of(path).into() } else { path.to_string_lossy() },
        "valid": report.as_ref().is_ok_and(Report::is_valid),
        "error": report.as_ref().err().map(error_json),
        "truncated": report.as_ref().is_ok_and(Report::is_truncated),
    });
    let findings = report.iter().flat_map(Report::findings);
    Object::from(head).with_list("findings", findings.map(finding_json))
}

fn error_json(error: &Rendered) -> Value {
    let (line, column) = error.position.unzip();
    json!({ "message": error.message, "line": line, "column": column })
}

fn finding_json(finding: &Finding) -> Value {
    json!({
        "rule": finding.rule().name(),
        "severity": finding.severity().to_string(),
        "message": finding.message(),
        "subject": finding.subject(),
        "function": finding.function(),
        "instruction": finding.instruction(),
        "source": finding.source().map(|it| json!({ "file": it.file, "line": it.line, "column": it.column })),
    })
}
