//! `dxil info`.

mod facts;
mod layout;
mod page;
mod properties;
mod tables;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::container::{Container, PartKind};
use dxil::ir::{Context, Module};
use dxil::shader::Shader;
use serde_json::Value;

use self::facts::Facts;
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
    /// Print JSON instead of tables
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
            container_facts(&cx, &input.container()?)
        } else {
            module_facts(&cx, input.module(&cx)?)
        };
        let facts = facts.with_context(|| input.name.clone())?;
        write(&self.output, if self.json { json::document(facts) } else { tables::render(&facts) })
    }
}

/// A container may have no DXIL, if it holds only a root signature or is of Shader Model 5.
fn container_facts(cx: &Context, container: &Container<'_>) -> Result<Facts> {
    let shader = container.part(PartKind::DXIL).map(|_| Shader::from_container(cx, container));
    Facts::new(cx, container, shader.transpose()?.as_ref())
}

/// Some facts come from container parts, so the module is put in a container, which is not shown.
fn module_facts(cx: &Context, module: Module) -> Result<Facts> {
    let shader = Shader::from_module(cx, module)?;
    let bytes = shader.clone().into_container(cx)?.finish()?;
    let facts = Facts::new(cx, &Container::parse(&bytes)?, Some(&shader))?;
    Ok(Facts { container: Value::Null, ..facts })
}
