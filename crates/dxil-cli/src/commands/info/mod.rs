//! `dxil info`.

mod facts;
mod tables;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::container::{Container, PartKind};
use dxil::ir::{Context, Module};
use dxil::shader::Shader;
use serde_json::Value;

use crate::io::{Input, write};
use crate::json;

/// Show a shader's profile, entry points, signatures, resources, buffer layouts and parts
///
/// The repository's docs/json.md documents the JSON. Later releases only add to it.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil info shader.dxil
  dxil info shader.dxil --json | jq '.resources[] | {name, register}'")]
pub(crate) struct Args {
    /// A container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// Print JSON, not tables
    #[arg(long)]
    json: bool,
    /// Where to write it, or `-` for standard output
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        let cx = Context::new();
        let facts = if input.is_container() {
            of_container(&cx, &input.container()?)
        } else {
            of_module(&cx, input.module(&cx)?)
        };
        let facts = facts.with_context(|| input.name.clone())?;
        write(&self.output, if self.json { json::to_text(&facts) } else { tables::render(&facts) })
    }
}

/// One with only a root signature, or of Shader Model 5, still has parts to show.
fn of_container(cx: &Context, container: &Container<'_>) -> Result<Value> {
    let shader = container
        .part(PartKind::DXIL)
        .map(|_| Shader::from_container(cx, container))
        .transpose()?;
    facts::gather(cx, container, shader.as_ref())
}

/// Some facts are those of parts, so a module is put into a container that is not shown.
fn of_module(cx: &Context, module: Module) -> Result<Value> {
    let shader = Shader::from_module(cx, module)?;
    let bytes = shader.clone().into_container(cx)?.finish()?;
    let mut facts = facts::gather(cx, &Container::parse(&bytes)?, Some(&shader))?;
    facts["container"] = Value::Null;
    Ok(facts)
}
