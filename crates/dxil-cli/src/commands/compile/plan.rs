//! Chooses the entry points to compile, and names their outputs.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use dxil::{Escaped, ShaderKind};

use super::Args;
use super::front_end::{EntryPoint, Request, Source};
use crate::batch::{Found, check_outputs};
use crate::diagnostic::{Diagnostic, Rendered};
use crate::pdb::PdbFile;

/// The stages that a fragment shader can follow in the source languages.
const BEFORE_FRAGMENT: [ShaderKind; 2] = [ShaderKind::VERTEX, ShaderKind::MESH];

pub(super) struct Plan<'a> {
    /// Each file with its jobs' positions, or with why it has none.
    pub(super) files: Vec<(&'a Found, Result<Range<usize>, Rendered>)>,
    pub(super) jobs: Vec<Job<'a>>,
}

pub(super) struct Job<'a> {
    pub(super) source: &'a Source,
    pub(super) request: Request<'a>,
    /// `None` if only JSON is wanted.
    pub(super) output: Option<PathBuf>,
    pub(super) pdb: Option<PdbFile>,
}

impl<'a> Plan<'a> {
    /// Fails, before anything is written, if outputs collide or an option applies to no file.
    pub(super) fn new(
        args: &'a Args,
        files: &'a [Found],
        sources: &'a [Result<Source, Rendered>],
        fragment_source: Option<&'a Source>,
    ) -> Result<Self> {
        let shared_fragment = fragment_source.map(|it| args.fragment_of(it)).transpose()?;
        let mut plan = Self { files: Vec::new(), jobs: Vec::new() };
        for (file, source) in files.iter().zip(sources) {
            let start = plan.jobs.len();
            let jobs = source.as_ref().map_err(Rendered::clone);
            let jobs = jobs.and_then(|source| args.jobs(file, source, shared_fragment));
            let positions = jobs.map(|jobs| {
                plan.jobs.extend(jobs);
                start..plan.jobs.len()
            });
            plan.files.push((file, positions));
        }
        // A file with an error might have had what an option names.
        if plan.files.iter().all(|(_, jobs)| jobs.is_ok()) {
            plan.check_options(args, sources)?;
        }
        plan.check_paths(args)?;
        Ok(plan)
    }

    fn check_paths(&self, args: &Args) -> Result<()> {
        let mut outputs = Vec::new();
        for job in &self.jobs {
            if let (Some(output), Some(_)) = (&job.output, &args.out_dir) {
                outputs.push((&**output, job.describe()));
            }
            if let Some(pdb) = &job.pdb {
                pdb.check_apart_from_inputs()?;
                if let Some(output) = &args.output {
                    pdb.check_apart_from(output)?;
                }
                outputs.push((&*pdb.path, format!("the PDB of {}", job.describe())));
            }
        }
        check_outputs(outputs.into_iter())
    }

    fn check_options(&self, args: &Args, sources: &[Result<Source, Rendered>]) -> Result<()> {
        let none_has = match sources {
            [Ok(source)] => format!("{} has no", source.name),
            _ => "no file has an".to_owned(),
        };
        for name in &args.entries {
            let is_found = self.jobs.iter().any(|job| job.entry_point().name == *name);
            ensure!(is_found, "{none_has} entry point `{}`", Escaped(name));
        }
        ensure!(!self.jobs.is_empty(), "{none_has} entry point");
        for (key, _) in &args.settings.overrides {
            if !sources.iter().flatten().any(|source| source.has_override(key)) {
                let keys = BTreeSet::from_iter(sources.iter().flatten().map(Source::override_keys));
                let keys = Vec::from_iter(keys).join("; or ");
                bail!("{none_has} override `{}`: `--override` takes {keys}", Escaped(key));
            }
        }
        let is_fitted = self.jobs.iter().any(|job| job.request.fragment.is_some());
        ensure!(
            is_fitted || !args.fits_outputs(),
            "no vertex or mesh shader is compiled, so `--fragment` has nothing to apply to"
        );
        Ok(())
    }
}

impl Job<'_> {
    pub(super) fn entry_point(&self) -> &EntryPoint {
        &self.source.entry_points[self.request.entry]
    }

    pub(super) fn describe(&self) -> String {
        format!("`{}` of {}", Escaped(&self.entry_point().name), self.source.name)
    }
}

impl Args {
    fn fits_outputs(&self) -> bool {
        self.fragment.is_some() || self.fragment_file.is_some()
    }

    fn jobs<'a>(
        &'a self,
        file: &Found,
        source: &'a Source,
        mut fragment: Option<(&'a Source, usize)>,
    ) -> Result<Vec<Job<'a>>, Rendered> {
        let mut namesakes = HashMap::new();
        for entry in &source.entry_points {
            *namesakes.entry(&entry.name).or_insert(0) += 1;
        }
        let mut jobs = Vec::new();
        for entry in self.entries_of(source)? {
            let entry_point = &source.entry_points[entry];
            let is_fitted = self.fits_outputs() && BEFORE_FRAGMENT.contains(&entry_point.kind);
            if is_fitted && fragment.is_none() {
                fragment = Some(self.fragment_of(source)?);
            }
            let name =
                || output_name(&file.relative, entry_point, namesakes[&entry_point.name] == 1);
            let pdb = self.settings.debugging.pdb_file(name);
            let output = match &self.out_dir {
                Some(folder) => Some(folder.join(name())),
                None => self.output.clone(),
            };
            let fragment = fragment.filter(|_| is_fitted);
            let request = Request { entry, fragment, settings: &self.settings };
            jobs.push(Job { source, request, output, pdb });
        }
        Ok(jobs)
    }

    fn entries_of(&self, source: &Source) -> Result<Vec<usize>, Rendered> {
        if self.output.is_none() {
            let is_wanted = |&entry: &usize| {
                self.entries.is_empty() || self.entries.contains(&source.entry_points[entry].name)
            };
            return Ok((0..source.entry_points.len()).filter(is_wanted).collect());
        }
        let (kinds, noun, advice): (&[_], _, _) = if self.fits_outputs() {
            let advice =
                "`--entry` names a vertex shader, and `--fragment` the one that follows it";
            (&BEFORE_FRAGMENT, "vertex entry point", advice)
        } else {
            (&[], "entry point", "`--entry NAME` chooses one, and `--out-dir FOLDER` compiles all")
        };
        Ok(vec![choose(source, self.entries.first(), kinds, noun, advice)?])
    }

    fn fragment_of<'a>(&self, source: &'a Source) -> Result<(&'a Source, usize), Rendered> {
        let advice = "`--fragment` names a fragment shader, and `--fragment-file` its file";
        let (name, kinds) = (self.fragment.as_ref(), [ShaderKind::PIXEL]);
        Ok((source, choose(source, name, &kinds, "fragment entry point", advice)?))
    }
}

/// The one entry point that has the name, if there is one, and one of the kinds, if there are any.
fn choose(
    source: &Source,
    name: Option<&String>,
    kinds: &[ShaderKind],
    noun: &str,
    advice: &str,
) -> Result<usize, Rendered> {
    let mut found = source.entry_points.iter().enumerate().filter(|(_, entry)| {
        name.is_none_or(|name| *name == entry.name)
            && (kinds.is_empty() || kinds.contains(&entry.kind))
    });
    let mut message = match (found.next(), found.next(), name) {
        (Some((position, _)), None, _) => return Ok(position),
        (Some(_), Some(_), _) => format!("there is more than one {noun}, so one must be chosen"),
        (None, _, Some(name)) => format!("there is no {noun} `{}`", Escaped(name)),
        (None, _, None) => format!("there is no {noun}"),
    };
    for (position, entry) in source.entry_points.iter().enumerate() {
        let lead = if position == 0 { ": the module has " } else { ", " };
        _ = write!(message, "{lead}`{}`", Escaped(&entry.name));
    }
    Err(Diagnostic::error(message).with_notes([advice].into_iter()).fail(&source.name, ""))
}

/// `FILE.ENTRY.dxil`, with the stage before `dxil` if another entry point has the same name.
///
/// In the entry point's name, all but letters, digits, `_` and `-` is percent-encoded. So it holds no separator
/// and no dot, and two names never give the same text.
fn output_name(source: &Path, entry: &EntryPoint, is_unique: bool) -> PathBuf {
    let mut extension = String::new();
    for c in entry.name.chars() {
        if c.is_alphanumeric() || matches!(c, '_' | '-') {
            extension.push(c);
        } else {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                _ = write!(extension, "%{byte:02X}");
            }
        }
    }
    if !is_unique {
        _ = write!(extension, ".{}", entry.kind);
    }
    source.with_extension(extension + ".dxil")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_points_name_cannot_leave_the_folder() {
        let name = |name: &str, is_unique| {
            let entry = EntryPoint { name: name.into(), kind: ShaderKind::PIXEL };
            output_name(Path::new("a.frag.spv"), &entry, is_unique)
        };
        assert_eq!(name("größe_2", true), Path::new("a.frag.größe_2.dxil"));
        assert_eq!(name("/../c:\\%\n", true), Path::new("a.frag.%2F%2E%2E%2Fc%3A%5C%25%0A.dxil"));
        assert_eq!(name("main", false), Path::new("a.frag.main.pixel.dxil"));
    }
}
