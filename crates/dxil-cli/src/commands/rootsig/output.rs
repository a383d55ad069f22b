//! Printing a root signature as text, as an HLSL macro or as JSON.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dxil::Escaped;
use dxil::rootsig::{RootSignature, Version};

use super::json;
use super::source::Subobject;
use crate::diagnostic::{Diagnostic, print_line, report};
use crate::io::write;

#[derive(Debug, clap::Args)]
pub(super) struct Output {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print an HLSL macro of this name
    #[arg(short, long, value_name = "NAME", value_parser = super::macro_name, conflicts_with = "json")]
    define: Option<String>,
    /// Spell out every field, defaults too
    #[arg(long, conflicts_with = "json")]
    all_fields: bool,
    /// Where to write it, or `-` for standard output
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
}

impl Output {
    /// `name` is what warnings call the signature.
    pub(super) fn write(&self, name: &str, signature: &RootSignature) -> Result<()> {
        if self.json {
            return write(&self.output, json::of_signature(signature));
        }
        warn_of_losses(name, signature)?;
        let lines = self.lines(signature);
        let text = match &self.define {
            Some(name) => format!("#define {name} \\\n{}\n", literals(&lines, " \\\n")),
            None => lines + "\n",
        };
        write(&self.output, text)
    }

    pub(super) fn write_subobjects(&self, file: &str, subobjects: &[Subobject]) -> Result<()> {
        ensure!(
            self.define.is_none(),
            "{file} names its root signatures, so --define does not apply"
        );
        if self.json {
            return write(&self.output, json::of_subobjects(subobjects));
        }
        let mut text = String::new();
        for Subobject { keyword, name, signature } in subobjects {
            warn_of_losses(file, signature)?;
            text += &format!(
                "{keyword} {} = {{\n{}\n}};\n",
                Escaped(name),
                literals(&self.lines(signature), "\n")
            );
        }
        write(&self.output, text)
    }

    /// Formats one element on each line.
    fn lines(&self, signature: &RootSignature) -> String {
        match self.all_fields {
            true => format!("{:#}", signature.display_all_fields()),
            false => format!("{signature:#}"),
        }
    }
}

/// Warns about what the text form of `signature` cannot express.
fn warn_of_losses(name: &str, signature: &RootSignature) -> Result<()> {
    if let Err(error) = signature.to_text() {
        report(name, "", error.findings().iter().map(Diagnostic::warning))?;
    }
    let version = signature.version();
    if version != Version::V1_1 {
        print_line(&format!("note: text has no version; compile this with --version {version}"));
    }
    Ok(())
}

/// One indented string literal for each line.
fn literals(text: &str, line_end: &str) -> String {
    format!("    \"{}\"", text.replace('\n', &format!(" \"{line_end}    \"")))
}
