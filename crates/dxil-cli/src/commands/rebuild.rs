//! `dxil rebuild`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::container::{Container, PartKind, Program};
use dxil::ir::{Context, bitcode};
use dxil::resources::Resource;
use dxil::shader::Shader;

use crate::diagnostic::print_line;
use crate::emitting::Emitting;
use crate::io::{Input, write_binary};

/// Derive a shader's flags and parts afresh, and sign it
///
/// This mends an edited shader: flags, usage masks and view-ID state follow the code again, and unused
/// declarations and globals go. What its author chose stays, as do the root signature, subobjects, debug
/// info, reflection and private data. A listing lacks most of those: name its container with --parts-from.
/// There is a warning for each part that is dropped.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rebuild edited.ll -o shader.dxil
  dxil rebuild edited.ll --parts-from shader.dxil -o shader.dxil
  dxil rebuild shader.dxil -o shader.dxil
  dxil rebuild --keep-parts shader.dxil -o same.dxil")]
pub(crate) struct Args {
    /// A container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    emitting: Emitting,
    /// Take the root signature, subobjects, reflection and private data from this container
    #[arg(long, value_name = "FILE")]
    parts_from: Option<PathBuf>,
    /// Encode a container's bitcode again and copy its other parts, deriving and validating nothing
    #[arg(long, conflicts_with_all = ["reflection", "parts_from"])]
    keep_parts: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        if self.keep_parts {
            let bytes = dxil::reencode(input.container()?.as_bytes()).context(input.name)?;
            return write_binary(&self.output, bytes);
        }
        let cx = Context::new();
        let mut shader = input.shader(&cx)?;
        if let Some(path) = &self.parts_from {
            let donor = Input::read(path)?;
            take_parts(&cx, &mut shader, &donor.container()?, &donor.name).context(donor.name)?;
        }
        let bytes = dxil::emit(&cx, shader, &self.emitting.options());
        let bytes = bytes.with_context(|| input.name.clone())?;
        if input.is_container() {
            warn_of_dropped_parts(&input.name, &input.container()?, &Container::parse(&bytes)?);
        }
        write_binary(&self.output, bytes)
    }
}

fn take_parts(cx: &Context, shader: &mut Shader, donor: &Container<'_>, name: &str) -> Result<()> {
    shader.read_parts(cx, donor)?;
    let Some(reflection) = donor.part(PartKind::STAT) else { return Ok(()) };
    let reflection = bitcode::read(cx, reflection.parse(Program::parse)?.bitcode())?;
    let shape =
        |it: &Resource| (it.class(), it.info().kind(), it.info().stride(), it.info().size());
    let reflection = Shader::from_module(cx, reflection)?;
    if reflection.resources.iter().map(shape).ne(shader.resources.iter().map(shape)) {
        print_line(&format!(
            "warning: {name} has other resources, so reflection may lack or confuse names and layouts"
        ));
    }
    Ok(())
}

fn warn_of_dropped_parts(name: &str, old: &Container<'_>, new: &Container<'_>) {
    for kind in old.parts().map(|part| part.kind()).filter(|&kind| new.part(kind).is_none()) {
        let reason = match kind {
            // It only goes when that is asked for.
            PartKind::STAT => continue,
            PartKind::ILDB => "it is not the debug info of the code in part DXIL",
            _ => "such a shader has no place for it",
        };
        print_line(&format!("warning: {name}: part {kind} is dropped, as {reason}"));
    }
}
