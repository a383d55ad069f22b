//! `dxil info`.

mod facts;
mod page;
mod tables;

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::container::{Container, PartKind};
use dxil::ir::{Context, Module};
use dxil::shader::Shader;
use serde_json::Value;

use self::facts::Facts;
use crate::io::{Input, write};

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
        let text = if input.is_container() {
            self.of_container(&cx, &input.container()?)
        } else {
            self.of_module(&cx, input.module(&cx)?)
        };
        write(&self.output, text.with_context(|| input.name.clone())?)
    }

    /// One with only a root signature, or of Shader Model 5, still has parts to show.
    fn of_container(&self, cx: &Context, container: &Container<'_>) -> Result<String> {
        let shader = container
            .part(PartKind::DXIL)
            .map(|_| Shader::from_container(cx, container))
            .transpose()?;
        Ok(self.render(Facts::gather(cx, container, shader.as_ref())?))
    }

    /// Some facts are those of parts, so a module is put into a container that is not shown.
    fn of_module(&self, cx: &Context, module: Module) -> Result<String> {
        let shader = Shader::from_module(cx, module)?;
        let bytes = shader.clone().into_container(cx)?.finish()?;
        let mut facts = Facts::gather(cx, &Container::parse(&bytes)?, Some(&shader))?;
        facts.tail["container"] = Value::Null;
        Ok(self.render(facts))
    }

    fn render(&self, facts: Facts<'_>) -> String {
        if self.json { facts.into_json() } else { tables::render(&facts) }
    }
}
