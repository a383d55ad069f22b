//! Printing a root signature as text, as an HLSL macro or as JSON.

use std::path::PathBuf;

use anyhow::Result;
use dxil::rootsig::{RootSignature, Version};

use super::json;
use crate::diagnostic::{Diagnostic, print_line, report};
use crate::io::write;

#[derive(Debug, clap::Args)]
pub(super) struct Output {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print an HLSL macro of this name
    #[arg(short, long, value_name = "NAME", conflicts_with = "json")]
    define: Option<String>,
    /// Where to write it
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
}

impl Output {
    /// `name` is what warnings call the signature.
    pub(super) fn write(&self, name: &str, signature: &RootSignature) -> Result<()> {
        if self.json {
            return write(&self.output, format!("{:#}\n", json::signature(signature)));
        }
        if let Err(error) = signature.to_text() {
            report(name, "", error.diagnostics().iter().map(Diagnostic::warning))?;
        }
        let version = signature.version();
        if version != Version::V1_1 {
            print_line(&format!(
                "note: text has no version; compile this with --version {version}"
            ));
        }
        let text = format!("{signature:#}");
        let text = match &self.define {
            Some(name) => {
                format!("#define {name} \\\n    \"{}\"\n", text.replace('\n', " \" \\\n    \""))
            }
            None => text + "\n",
        };
        write(&self.output, text)
    }
}
