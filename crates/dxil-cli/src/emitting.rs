//! Turns a module into a container, without silently dropping parts. For `as`, `rebuild`, `optimize` and `specialize`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use dxil::EmitOptions;
use dxil::container::{Container, PartKind, Program};
use dxil::ir::{Context, bitcode, text};
use dxil::resources::Resource;
use dxil::shader::listing::Header;
use dxil::shader::{Reflection, Shader};

use crate::diagnostic::print_line;
use crate::io::{Input, is_standard_stream, write_edited};
use crate::pdb::stale_pdb_warning;

/// The parts that are derived from the module. Dropping one loses nothing.
const DERIVED_PARTS: [PartKind; 7] = [
    PartKind::SFI0,
    PartKind::ISG1,
    PartKind::OSG1,
    PartKind::PSG1,
    PartKind::PSV0,
    PartKind::RDAT,
    PartKind::HASH,
];

#[derive(Debug, clap::Args)]
pub(crate) struct Emitting {
    /// Write the output even if it is invalid. It is signed, unless the input is an unsigned container
    #[arg(long)]
    no_validate: bool,
    /// Where to store names and buffer layouts [default: where the input has them]
    #[arg(long, value_name = "WHERE")]
    reflection: Option<Place>,
    /// Take the root signature, subobjects, reflection and private data from this container
    #[arg(long, value_name = "FILE")]
    parts_from: Option<PathBuf>,
    /// Allow losing the subobjects that a listing shows, and parts of the container that is overwritten
    #[arg(long)]
    drop_parts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Place {
    /// In the program
    InProgram,
    /// In a STAT part, as DXC does
    Separate,
    /// Nowhere
    Stripped,
}

impl Emitting {
    pub(crate) fn run(
        &self,
        input: &Input,
        output: &Path,
        emit: impl FnOnce(&Context, Shader, &EmitOptions) -> Result<Vec<u8>, dxil::Error>,
    ) -> Result<()> {
        let container = input.is_container().then(|| input.intact_container()).transpose()?;
        let cx = Context::new();
        let mut shader = input.shader(&cx)?;
        let donor = self.parts_from.as_deref().map(Input::read).transpose()?;
        if let Some(donor) = &donor {
            take_parts(&cx, &mut shader, &donor.container()?, &donor.name)
                .with_context(|| donor.name.clone())?;
        }
        let listing =
            (container.is_none() && !self.drop_parts).then(|| input.text().ok()).flatten();
        let header = listing.as_deref().map(Header::of);
        if let Some(Err(loss)) = header.as_ref().map(|header| header.check_subobjects(&shader)) {
            return Err(anyhow!(
                "{}: {loss}: name the library with `--parts-from`, or give `--drop-parts`",
                input.name
            ));
        }
        let emitted = emit(&cx, shader, &self.options());
        if emitted.is_err() && !self.no_validate {
            input.verify_text()?;
        }
        let bytes = emitted.with_context(|| input.name.clone())?;
        let new = Container::parse(&bytes)?;
        if let Some(old) = &container {
            self.check_dropped_parts(&input.name, old, &new, output)?;
        } else if let Some(donor) = donor {
            self.check_dropped_parts(&donor.name, &donor.container()?, &new, output)?;
        } else if !self.drop_parts {
            let is_source = |old: &Container<'_>| match &header {
                Some(header) => header.is_from(old),
                None => old.parts().any(|part| {
                    part.parse(Program::parse).is_ok_and(|it| it.bitcode() == &input.bytes[..])
                }),
            };
            self.check_replaced_container(is_source, output, &new)?;
        }
        write_edited(output, bytes).map(drop)
    }

    /// Warns of each part of `old` that `new` lacks or outdates, and refuses to lose one by replacing `old`.
    fn check_dropped_parts(
        &self,
        name: &str,
        old: &Container<'_>,
        new: &Container<'_>,
        output: &Path,
    ) -> Result<()> {
        let is_dropped = |&kind: &PartKind| new.part(kind).is_none() && !self.drop_parts;
        for kind in old.parts().map(|part| part.kind()).filter(is_dropped) {
            let reason = match kind {
                // It is dropped only on request.
                PartKind::STAT => continue,
                _ if DERIVED_PARTS.contains(&kind) => continue,
                PartKind::ILDB => "it is not the debug info of the code in part DXIL",
                _ => "such a shader has no place for it",
            };
            ensure!(
                replaced_file(output).is_none_or(|file| file.bytes != old.as_bytes()),
                "{name} would lose part {kind}, as {reason}: write to another file, or give `--drop-parts`"
            );
            print_line(&format!("warning: {name}: part {kind} is dropped, as {reason}"));
        }
        if let Some(warning) = stale_pdb_warning(old.as_bytes(), new.as_bytes()) {
            print_line(&format!("warning: {name}: {warning}"));
        }
        Ok(())
    }

    /// Checks whether overwriting `output` loses parts: an error if the module came from it, else a warning.
    fn check_replaced_container(
        &self,
        is_source: impl FnOnce(&Container<'_>) -> bool,
        output: &Path,
        new: &Container<'_>,
    ) -> Result<()> {
        let Some(file) = replaced_file(output) else { return Ok(()) };
        let Ok(old) = Container::parse(&file.bytes) else { return Ok(()) };
        let is_source = is_source(&old);
        let is_lost = |&kind: &PartKind| match kind {
            PartKind::STAT => match self.reflection {
                Some(Place::Stripped) => false,
                Some(_) => named_resources(new) < named_resources(&old),
                None => is_source || new.part(kind).is_none(),
            },
            _ => new.part(kind).is_none() && !DERIVED_PARTS.contains(&kind),
        };
        let lost = old.parts().map(|part| part.kind()).filter(is_lost);
        let lost = Vec::from_iter(lost.map(|kind| kind.to_string()));
        if !lost.is_empty() {
            let (name, lost) = (&file.name, lost.join(", "));
            ensure!(
                !is_source,
                "{name} is the container that was listed or extracted, and would lose parts that its module lacks ({lost}): \
                 keep them with `--parts-from {name}`, or give `--drop-parts`"
            );
            print_line(&format!(
                "warning: {name} is replaced by a container that lacks its parts {lost}"
            ));
        }
        Ok(())
    }

    fn options(&self) -> EmitOptions {
        emit_options(!self.no_validate, self.reflection)
    }
}

pub(crate) fn emit_options(validates: bool, reflection: Option<Place>) -> EmitOptions {
    let options = EmitOptions::default().with_validation(validates);
    match reflection {
        None => options,
        Some(Place::InProgram) => options.with_reflection(Reflection::InProgram),
        Some(Place::Separate) => options.with_reflection(Reflection::Separate),
        Some(Place::Stripped) => options.with_reflection(Reflection::Stripped),
    }
}

fn replaced_file(output: &Path) -> Option<Input> {
    let exists = !is_standard_stream(output) && output.is_file();
    exists.then(|| Input::peek(output).ok())?
}

fn named_resources(container: &Container<'_>) -> usize {
    Shader::from_container(&Context::new(), container)
        .map_or(0, |shader| shader.resources.iter().filter(|it| !it.name().is_empty()).count())
}

fn take_parts(cx: &Context, shader: &mut Shader, donor: &Container<'_>, name: &str) -> Result<()> {
    shader.read_parts(cx, donor)?;
    let print = |shader: &Shader| text::print(cx, &shader.clone().encode(cx).ok()?.module).ok();
    // Text widens some fast-math flags to `fast`, so only the donor's own module reproduces its hash.
    if let Ok(original) = Shader::from_container(cx, donor)
        && let Some(listed) = print(&original)
        && print(shader) == Some(listed)
    {
        *shader = original;
    }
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
