//! Reading a root signature from text, HLSL or a container, and reporting what is wrong with it.

use std::collections::BTreeMap;
use std::path::Path;
use std::ptr;

use anyhow::{Context, Result, ensure};
use dxil::container::Container;
use dxil::container::rdat::SubobjectData;
use dxil::rootsig::{
    self, Coverage, FileSpan, Hlsl, Parsed, RootSignature, ShaderBindings, Version,
};
use dxil::{Escaped, Severity};

use super::includes::{Preprocessing, read_included};
use crate::diagnostic::{Diagnostic, Reported, print_line, report};
use crate::io::{Input, display_name, is_standard_stream};

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Options {
    /// Read the signature from this macro of an HLSL file
    #[arg(short, long, value_name = "NAME", value_parser = super::macro_name)]
    define: Option<String>,
    /// 1.0, 1.1 or 1.2. Text is 1.1 by default, and a container is converted
    #[arg(long)]
    version: Option<Version>,
    /// Also reject what DXC accepts but Direct3D 12's documentation forbids
    #[arg(long)]
    pub(super) deny_warnings: bool,
    #[command(flatten)]
    preprocessing: Preprocessing,
}

/// A valid root signature, with its source text for diagnostics.
pub(crate) struct Source {
    name: String,
    /// The text, with the files that it includes. Empty for a container.
    files: Hlsl,
    parsed: Parsed,
    deny_warnings: bool,
}

impl Source {
    pub(crate) fn read(path: &Path, options: &Options) -> Result<Self> {
        let input = Input::read(path)?;
        let shown_path = if is_standard_stream(path) { Path::new(&input.name) } else { path };
        let (files, parsed) = if input.is_container() {
            ensure!(
                options.define.is_none(),
                "{} is a container, but --define reads HLSL",
                input.name
            );
            input.intact_container()?;
            (Hlsl::new(shown_path, ""), Parsed::from(stored_in(&input)?))
        } else {
            // A signature is ASCII, so a comment in another code page does no harm.
            let text = input.lossy_text()?;
            // Empty input most likely means that the previous command in the pipe failed.
            ensure!(
                !(text.is_empty() && is_standard_stream(path)),
                "standard input is empty; a signature with nothing in it is a blank line"
            );
            if text.is_empty() {
                print_line(&format!("note: {} is empty", input.name));
            }
            let version = options.version.unwrap_or(Version::V1_1);
            let mut files = Hlsl::new(shown_path, &*text);
            options.preprocessing.apply(&mut files);
            let parsed = match &options.define {
                Some(name) => files.parse(name, version, read_included),
                None => Parsed::from_text(&text, version),
            };
            let parsed = parsed.map_err(|error| {
                let lacks_name = options.define.is_none() && text.contains("#define");
                let note = lacks_name.then_some("name the macro with `--define NAME`");
                let (file, diagnostic) = diagnostic(&files, &error.findings()[0], "", true);
                diagnostic.with_notes(note.into_iter()).fail(&display_name(file.path), file.text)
            })?;
            (files, parsed)
        };
        let mut source =
            Self { name: input.name, files, parsed, deny_warnings: options.deny_warnings };
        source.report("", &source.parsed.validate())?;
        if let Some(version) = options.version.filter(|&it| it != source.signature().version()) {
            let context = || format!("cannot convert {} to version {version}", source.name);
            source.parsed = source.signature().convert(version).with_context(context)?.into();
        }
        Ok(source)
    }

    pub(crate) fn signature(&self) -> &RootSignature {
        self.parsed.signature()
    }

    pub(super) fn check(&self, shader: &ShaderBindings) -> Coverage {
        self.parsed.check(shader)
    }

    pub(super) fn report_mismatches(
        &self,
        shader: &str,
        coverage: &Coverage,
    ) -> Result<(), Reported> {
        self.report(&format!("{shader}: "), coverage.findings())
    }

    fn report(&self, prefix: &str, found: &[rootsig::Finding]) -> Result<(), Reported> {
        let located =
            found.iter().map(|it| diagnostic(&self.files, it, prefix, self.deny_warnings));
        let mut by_file = BTreeMap::<_, (_, Vec<_>)>::new();
        for (file, diagnostic) in located {
            by_file
                .entry((file.path, file.text.as_ptr()))
                .or_insert((file.text, Vec::new()))
                .1
                .push(diagnostic);
        }
        let mut outcome = Ok(());
        for ((path, _), (text, diagnostics)) in by_file {
            outcome = outcome.and(report(&display_name(path), text, diagnostics));
        }
        outcome
    }
}

/// The signature in a container.
pub(super) fn stored_in(input: &Input) -> Result<RootSignature> {
    RootSignature::from_container(&input.container()?)
        .with_context(|| input.name.clone())?
        .with_context(|| format!("{} has no root signature (no RTS0 part)", input.name))
}

/// A root signature that a library exports.
pub(super) struct Subobject {
    /// Its type in HLSL.
    pub(super) keyword: &'static str,
    pub(super) name: String,
    pub(super) signature: RootSignature,
}

pub(super) fn subobjects(container: &Container<'_>) -> Result<Vec<Subobject>> {
    let mut found = Vec::new();
    for subobject in container.subobjects()? {
        let (keyword, part) = match subobject.data {
            SubobjectData::GlobalRootSignature(part) => ("GlobalRootSignature", part),
            SubobjectData::LocalRootSignature(part) => ("LocalRootSignature", part),
            _ => continue,
        };
        let name = subobject.name;
        let signature = RootSignature::from_rts0(&part)
            .with_context(|| format!("subobject {}", Escaped(&name)))?;
        found.push(Subobject { keyword, name, signature });
    }
    Ok(found)
}

/// A finding, and the file to show it in.
fn diagnostic<'a>(
    files: &'a Hlsl,
    found: &rootsig::Finding,
    prefix: &str,
    deny_warnings: bool,
) -> (FileSpan<'a>, Diagnostic) {
    let place = found.span().and_then(|span| files.locate(span));
    let span = place.as_ref().map(|place| place.span.clone());
    let file = place.or_else(|| files.locate(0..0)).expect("there is a main file");
    let mut message = match span {
        Some(_) => format!("{prefix}{}", found.message()),
        None => format!("{prefix}{found}"),
    };
    let mut other = found.other_span().and_then(|span| files.locate(span));
    if let Some(other) = other.take_if(|other| !ptr::eq(other.text, file.text)) {
        message += &format!("; the other is in {}", display_name(other.path));
    }
    let is_warning = found.severity() == Severity::Warning && !deny_warnings;
    let diagnostic =
        if is_warning { Diagnostic::warning(message) } else { Diagnostic::error(message) }
            .with_code(found.rule().name())
            .at(span)
            .related(other.map(|other| other.span), "conflicts with this");
    (file, diagnostic)
}
