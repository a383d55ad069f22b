//! `dxil sources`.

mod folder;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use dxil::Escaped;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::pdb::Sources;
use serde_json::json;

use crate::diagnostic::usage_error;
use crate::io::{Input, display_name, is_standard_stream, print};
use crate::json;

/// List or extract the sources, defines and arguments that a shader was compiled from
///
/// They are in a PDB, or in a shader with embedded debug info.
/// With -o, each file goes under its stored path, made relative. `defines.txt` and `arguments.txt` get one to a line.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil sources shader.pdb
  dxil sources shader.dxil -o recovered
  dxil sources shader.pdb --json | jq -r '.sources[0].text'")]
pub(crate) struct Args {
    /// A PDB, a container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// Write the files into this folder
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Replace files in that folder that have other contents
    #[arg(long, requires = "output")]
    force: bool,
    /// Print JSON, with the text of each file
    #[arg(long)]
    json: bool,
}

/// What ties a PDB to its shader.
#[derive(Default)]
struct Identity {
    name: Option<String>,
    hash: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if self.output.as_deref().is_some_and(is_standard_stream) {
            usage_error("`-o` takes a folder: to print the files, give `--json`");
        }
        let input = Input::read(&self.input)?.or_side_file()?;
        let (sources, identity) = if input.is_container() {
            read_container(&input.container_or_warn()?)
        } else {
            let cx = Context::new();
            let sources = Sources::from_module(&cx, &input.module(&cx)?);
            sources.map(|sources| (sources, Identity::default())).map_err(Into::into)
        }
        .with_context(|| input.name.clone())?;
        if sources.files.is_empty() {
            match &identity.name {
                Some(pdb) => {
                    bail!("{} holds no sources: look in its PDB, {}", input.name, Escaped(pdb))
                }
                None => bail!(
                    "{} holds no sources: it has no debug info, or none was embedded",
                    input.name
                ),
            }
        }
        let paths = match &self.output {
            Some(folder) => folder::write(folder, &sources, self.force)?,
            None => Vec::new(),
        };
        print(if self.json {
            to_json(&sources, &identity, &paths)
        } else {
            list(&sources, &identity, &paths)?
        })
    }
}

fn read_container(container: &Container<'_>) -> Result<(Sources, Identity)> {
    let identity = Identity {
        name: container.debug_name()?.map(|name| name.as_str().to_owned()),
        hash: container.shader_hash()?.map(|hash| hash.digest().to_string()),
    };
    Ok((Sources::from_container(container)?, identity))
}

/// `paths` says where each file was written, if they were.
fn list(sources: &Sources, identity: &Identity, paths: &[PathBuf]) -> Result<String> {
    let joined = |items: &[String]| (!items.is_empty()).then(|| items.join(" "));
    let mut out = String::new();
    for (label, value) in [
        ("PDB name", &identity.name),
        ("Hash", &identity.hash),
        ("Profile", &sources.profile),
        ("Entry", &sources.entry),
        ("Main file", &sources.main_file),
        ("Defines", &joined(&sources.defines)),
        ("Arguments", &joined(&sources.arguments)),
    ] {
        if let Some(value) = value {
            writeln!(out, "{label:<11}{}", Escaped(value))?;
        }
    }
    writeln!(out, "\n{:>9}  File", "Bytes")?;
    for (index, file) in sources.files.iter().enumerate() {
        let written = paths.get(index).map(|path| format!(" -> {}", display_name(path)));
        writeln!(
            out,
            "{:>9}  {}{}",
            file.text.len(),
            Escaped(&file.name),
            written.unwrap_or_default()
        )?;
    }
    Ok(out)
}

fn to_json(sources: &Sources, identity: &Identity, paths: &[PathBuf]) -> String {
    let files = sources.files.iter().enumerate().map(|(index, file)| {
        let path = paths.get(index).map(|path| json::path(path));
        json!({"name": file.name, "text": String::from_utf8_lossy(&file.text), "path": path})
    });
    json::document(json!({
        "name": identity.name,
        "hash": identity.hash,
        "profile": sources.profile,
        "entry": sources.entry,
        "main_file": sources.main_file,
        "defines": sources.defines,
        "arguments": sources.arguments,
        "sources": Vec::from_iter(files),
    }))
}
