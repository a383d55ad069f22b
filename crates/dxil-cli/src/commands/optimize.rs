//! `dxil optimize`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dxil::ir::passes::Pass;
use dxil::ir::{Context, text};
use dxil::shader::Shader;

use crate::diagnostic::print_line;
use crate::emitting::Emitting;
use crate::io::Input;

/// Run the passes on a shader, then validate and sign it
///
/// The shader need not be valid yet: it may have calls, vectors, aggregates and variables, as a front end writes
/// them. The rest is as for `dxil rebuild`.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil optimize naive.ll -o shader.dxil
  dxil optimize naive.ll --print-after inline --print-after sroa -o shader.dxil
  dxil optimize naive.ll --passes inline,sroa,dce -o shader.dxil")]
pub(crate) struct Args {
    /// A container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// Run only these passes, once each and in this order
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = pass_parser())]
    passes: Vec<Pass>,
    /// Print the module to standard error each time that this pass has run
    #[arg(long, value_name = "PASS", value_parser = PossibleValuesParser::new(pass_names().chain([ALL])))]
    print_after: Vec<String>,
    #[command(flatten)]
    emitting: Emitting,
}

const ALL: &str = "all";

fn pass_names() -> impl Iterator<Item = &'static str> {
    Pass::ALL.iter().map(|pass| pass.name())
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(pass_names()).try_map(|name| {
        Pass::ALL.iter().copied().find(|it| it.name() == name).ok_or("no such pass")
    })
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        self.emitting.run(&Input::read(&self.input)?, &self.output, |cx, mut shader, options| {
            if !self.passes.is_empty() {
                for &pass in &self.passes {
                    shader.run_pass(cx, pass)?;
                    self.print(cx, pass, &shader);
                }
            } else if self.print_after.is_empty() {
                shader.optimize(cx)?;
            } else {
                shader.optimize_with(cx, |pass, shader| self.print(cx, pass, shader))?;
            }
            dxil::emit(cx, shader, options)
        })
    }

    fn print(&self, cx: &Context, pass: Pass, shader: &Shader) {
        if self.print_after.iter().any(|name| name == pass.name() || name == ALL) {
            let encoded = shader.clone().encode(cx);
            let listing = text::print(cx, &encoded.as_deref().unwrap_or(shader).module);
            let listing = listing.unwrap_or_else(|error| format!("; error: {error}\n"));
            print_line(&format!("; After {pass}\n{listing}"));
        }
    }
}
