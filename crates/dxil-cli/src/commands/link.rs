//! `dxil link`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use dxil::container::{Container, ContainerBuilder, Digest};
use dxil::ir::Context;
use dxil::shader::listing::Header;
use dxil::shader::{LinkOptions, Shader, link};
use dxil::{ShaderModel, ValidatorVersion};

use crate::emitting::{Place, emit_options};
use crate::io::{Input, write_binary, write_edited};

/// Link libraries into a shader, or into a library
///
/// Functions and resources are matched by name, and what is not used is dropped. In a shader, resources that have no
/// register get one. Debug info is kept, and in a library so are subobjects. The output is validated and signed,
/// except that a `lib_6_x` library cannot be. An input with a wrong digest is rejected.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil link main.dxil lighting.dxil --entry main -o shader.dxil
  dxil link main.dxil lighting.dxil --entry main --shader-model 6.0 -o old.dxil
  dxil link rays.dxil materials.dxil --shaders-only -o pipeline.dxil
  dxil link materials.dxil --export hit_glass=closest_hit -o glass.dxil")]
pub(crate) struct Args {
    /// The libraries, as containers, bitcode or text. One may be `-` for standard input
    #[arg(required = true, value_name = "LIB")]
    libraries: Vec<PathBuf>,
    /// Where to write the container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// Make a shader of this entry point [default: make a library]
    #[arg(short, long, value_name = "NAME", conflicts_with_all = ["export", "shaders_only"])]
    entry: Option<String>,
    /// Export this function, and not all. `NEW=NAME` renames it
    #[arg(long, value_name = "[NEW=]NAME", value_delimiter = ',', value_parser = parse_export)]
    export: Vec<(String, String)>,
    /// Export the entry points, and no other functions but those of --export
    #[arg(long)]
    shaders_only: bool,
    /// The output's shader model [default: the libraries' highest; 6.6 for a shader from `lib_6_x` alone]
    #[arg(long, value_name = "MODEL")]
    shader_model: Option<ShaderModel>,
    /// The output's validator [default: the libraries' highest, if that knows the shader model]
    #[arg(long, value_name = "VERSION")]
    validator_version: Option<ValidatorVersion>,
    /// Where to store names and buffer layouts [default: in a STAT part, unless all inputs have them in their programs]
    #[arg(long, value_name = "WHERE")]
    reflection: Option<Place>,
    /// Write the output even if it is invalid. It is signed, unless an input is an unsigned container
    #[arg(long)]
    no_validate: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let cx = Context::new();
        let mut libraries = Vec::new();
        for path in &self.libraries {
            let input = Input::read(path)?;
            let library = self.read_library(&cx, &input)?;
            libraries.push((input.name, library));
        }
        let shader = link(&cx, libraries, &self.link_options())?;
        let is_offline = shader.shader_model() == ShaderModel::OFFLINE;
        let options = emit_options(!self.no_validate && !is_offline, self.reflection);
        let bytes = dxil::emit(&cx, shader, &options).context("the linked shader")?;
        if is_offline {
            let container = Container::parse(&bytes)?;
            let unsigned =
                ContainerBuilder::edit(&container)?.finish_with_digest(Digest::UNSIGNED)?;
            return write_binary(&self.output, unsigned);
        }
        write_edited(&self.output, bytes).map(drop)
    }

    fn read_library(&self, cx: &Context, input: &Input) -> Result<Shader> {
        if input.is_container() {
            input.intact_container()?;
        }
        input.verify_text()?;
        let library = input.shader(cx)?;
        if self.entry.is_none()
            && !input.is_container()
            && let Ok(listing) = input.text()
        {
            let checked = Header::of(&listing).check_subobjects(&library);
            checked.with_context(|| format!("{}: link its container instead", input.name))?;
        }
        Ok(library)
    }

    fn link_options(&self) -> LinkOptions {
        let mut options = match &self.entry {
            Some(entry) => LinkOptions::shader(entry),
            None => LinkOptions::library().with_shaders_only(self.shaders_only),
        };
        for (new_name, name) in &self.export {
            options = options.with_renamed_export(new_name, name);
        }
        if let Some(model) = self.shader_model {
            options = options.with_shader_model(model);
        }
        match self.validator_version {
            Some(validator) => options.with_validator_version(validator),
            None => options,
        }
    }
}

/// A mangled name starts with a control character, which is typed as listings show it.
fn parse_export(text: &str) -> Result<(String, String), &'static str> {
    let (new_name, name) = text.split_once('=').unwrap_or((text, text));
    let [new_name, name] = [new_name, name].map(|name| name.trim().replacen("\\01", "\x01", 1));
    if new_name.is_empty() || name.is_empty() {
        return Err("expected a function's name, or `NEW=NAME`");
    }
    Ok((new_name, name))
}
