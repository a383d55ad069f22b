//! `dxil rootsig` and its subcommands.

mod includes;
mod json;
mod libraries;
mod output;
mod source;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use dxil::pipeline::Pipeline;
use dxil::rootsig::{ShaderBindings, verify_part};

use self::libraries::{Against, is_library};
pub(super) use self::libraries::{Locals, add_shader, print_findings, verdict};
use self::output::Output;
pub(super) use self::source::{Options, Source};
use crate::diagnostic::{print_line, usage_error};
use crate::io::{Input, print, write_binary, write_edited};

/// Compile, print, check, derive and attach root signatures
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rootsig compile signature.txt -o signature.bin
  dxil rootsig dump shader.dxil
  dxil rootsig check signature.txt vs.dxil ps.dxil
  dxil rootsig derive cs.dxil | dxil rootsig attach - cs.dxil -o cs.dxil")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Compile(Compile),
    Dump(Dump),
    Check(Check),
    Derive(Derive),
    Attach(Attach),
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        match self.command {
            Command::Compile(args) => args.run(),
            Command::Dump(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Derive(args) => args.run(),
            Command::Attach(args) => args.run(),
        }
    }
}

/// Write a signed container that holds only a root signature
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rootsig compile signature.txt -o signature.bin
  dxil rootsig compile common.hlsli --define MAIN_RS --version 1.0 -o signature.bin
  dxil rootsig compile blur.hlsl --define BLUR_RS -I include -D TAPS=5 -o signature.bin
  dxil rootsig compile shader.dxil --version 1.2 -o converted.bin")]
struct Compile {
    /// Text, HLSL with --define, or a container; `-` for standard input
    input: PathBuf,
    /// Where to write the container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Compile {
    fn run(self) -> Result<()> {
        let source = Source::read(&self.input, &self.options)?;
        write_binary(&self.output, source.signature().to_container()?)
    }
}

/// Print the root signature in a container of any shader model
///
/// For a library, print the root signatures among its subobjects, as HLSL declares them.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rootsig dump shader.dxil
  dxil rootsig dump shader.dxil --all-fields
  dxil rootsig dump signature.bin --json
  dxil rootsig dump signature.bin --define MAIN_RS -o signature.hlsli")]
struct Dump {
    /// The container, or `-` for standard input
    input: PathBuf,
    #[command(flatten)]
    output: Output,
}

impl Dump {
    fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        let subobjects =
            source::subobjects(&input.container_or_warn()?).with_context(|| input.name.clone())?;
        if subobjects.is_empty() {
            self.output.write(&input.name, &source::stored_in(&input)?)
        } else {
            self.output.write_subobjects(&input.name, &subobjects)
        }
    }
}

/// Check that a root signature is compatible with shaders, and list where each resource is bound
///
/// In a library, each entry point is checked with its global and its local root signature. SIGNATURE is the global
/// one, or the local one if it has that flag. It may be a library too: then its subobjects apply, to it and to the others.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rootsig check signature.txt vs.dxil ps.dxil
  dxil rootsig check common.hlsli --define MAIN_RS cs.dxil
  dxil rootsig check global.txt rays.dxil --local material.txt=on_hit
  dxil rootsig check with-subobjects.dxil")]
struct Check {
    /// Text, HLSL with --define, or a container; `-` for standard input
    signature: PathBuf,
    /// The containers of shaders or libraries [default: SIGNATURE itself]
    shaders: Vec<PathBuf>,
    #[command(flatten)]
    locals: Locals,
    #[command(flatten)]
    options: Options,
}

impl Check {
    fn run(self) -> Result<()> {
        // Only a file can be looked at, and then read again.
        let holds_subobjects =
            self.signature.is_file() && is_library(&Input::read(&self.signature)?);
        if holds_subobjects || self.shaders.is_empty() {
            let holder = Input::read(&self.signature)?;
            if !holder.is_container() {
                usage_error("name the shaders to check after the signature");
            }
            let shaders =
                self.shaders.iter().map(|path| Input::read(path)).collect::<Result<Vec<_>>>()?;
            return libraries::check(
                &Against::Holder(&holder),
                &shaders,
                &self.locals,
                &self.options,
            );
        }
        let source = Source::read(&self.signature, &self.options)?;
        let mut libraries = Vec::new();
        let mut outcome = Ok(());
        for path in &self.shaders {
            let input = Input::read(path)?;
            if is_library(&input) {
                libraries.push(input);
                continue;
            }
            let shader = bindings_of(&input)?;
            let coverage = source.check(&shader);
            let mut listing = format!("{}: {} shader\n", input.name, shader.stage);
            for (binding, location) in shader.bindings.iter().zip(coverage.locations()) {
                match location {
                    Some(location) => writeln!(listing, "  {binding}: {location}")?,
                    None => writeln!(listing, "  {binding}: not bound")?,
                }
            }
            print(listing)?;
            outcome = outcome.and(source.report_mismatches(&input.name, &coverage));
        }
        if !libraries.is_empty() || !self.locals.is_empty() {
            libraries::check(
                &Against::Signature(&source),
                &libraries,
                &self.locals,
                &self.options,
            )?;
        }
        Ok(outcome?)
    }
}

/// Print a root signature that binds every resource of some shaders
///
/// For libraries it is the global one, and leaves out what their local root signatures bind.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rootsig derive vs.dxil ps.dxil
  dxil rootsig derive rays.dxil --local material.txt=on_hit
  dxil rootsig derive cs.dxil | dxil rootsig compile - -o signature.bin")]
struct Derive {
    /// The containers of shaders or libraries, or `-` for standard input
    #[arg(required = true)]
    shaders: Vec<PathBuf>,
    #[command(flatten)]
    locals: Locals,
    #[command(flatten)]
    output: Output,
}

impl Derive {
    fn run(self) -> Result<()> {
        let mut pipeline = Pipeline::new();
        for path in &self.shaders {
            add_shader(&mut pipeline, &Input::read(path)?)?;
        }
        self.locals.add_to(&mut pipeline)?;
        let signature =
            pipeline.derive_root_signature().context("no root signature can bind these shaders")?;
        self.output.write("the derived signature", &signature)
    }
}

/// Embed a compatible root signature in a shader's container
///
/// The output is signed if the input was, or if it validates. An input with a wrong digest is rejected.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil rootsig attach signature.txt shader.dxil -o with-signature.dxil
  dxil rootsig attach other-shader.dxil shader.dxil -o shader.dxil")]
struct Attach {
    /// Text, HLSL with --define, or a container; `-` for standard input
    signature: PathBuf,
    /// The shader's container. Any root signature that it has is replaced
    shader: PathBuf,
    /// Where to write the container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

impl Attach {
    fn run(self) -> Result<()> {
        let source = Source::read(&self.signature, &self.options)?;
        let input = Input::read(&self.shader)?;
        let shader = input.intact_container()?;
        source.report_mismatches(&input.name, &source.check(&bindings_of(&input)?))?;
        let is_signed = write_edited(&self.output, source.signature().attach(&shader)?)?;
        if is_signed && let Err(error) = verify_part(&source.signature().to_rts0()?, None) {
            print_line(&format!("note: the result is signed, but will not validate: {error}"));
        }
        Ok(())
    }
}

fn bindings_of(input: &Input) -> Result<ShaderBindings> {
    ShaderBindings::from_container(&input.container()?).with_context(|| input.name.clone())
}

fn macro_name(name: &str) -> Result<String, &'static str> {
    super::is_identifier(name)
        .then(|| name.into())
        .ok_or("expected only the name of a macro, such as MAIN_RS")
}
