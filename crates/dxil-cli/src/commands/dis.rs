//! `dxil dis`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use dxil::ir::Context;
use dxil::shader::listing::{self, Header};

use crate::io::{Input, is_standard_stream, print, print_while_read, write, write_relisting};

const BATCH_BYTES: usize = 1 << 20;

/// Print shaders as `dxc -dumpbin` does: tables, and LLVM 3.7 text with comments
///
/// The DXIL part is listed, with the debug info of the ILDB part if both hold the same code.
/// Text input is parsed and printed again as DXC would print it.
/// A malformed part or malformed metadata gives a line that starts with `; error:`, and the rest is listed.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil dis shader.dxil
  dxil dis shader.bc -o shader.ll
  dxil dis shaders/*.dxil | grep dx.op.sample")]
pub(crate) struct Args {
    /// Containers, bitcode or text, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Where to write the text, or `-` for standard output
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        // A file is written whole. Standard output gets the listings in batches, so memory stays flat.
        let is_printed = is_standard_stream(&self.output);
        let mut pending = String::new();
        for (position, path) in self.inputs.iter().enumerate() {
            let listing = match listing_of(path) {
                Ok(listing) => listing,
                Err(error) if is_printed => return print(pending).and(Err(error)),
                Err(error) => return Err(error),
            };
            if self.inputs.len() > 1 {
                let gap = if position == 0 { "" } else { "\n" };
                pending += &format!("{gap}; {}\n", Input::name_of(path));
            }
            pending += &listing;
            if is_printed && pending.len() >= BATCH_BYTES {
                if !print_while_read(pending.as_bytes())? {
                    return Ok(());
                }
                pending.clear();
            }
        }
        match self.inputs[..] {
            [_] => write_relisting(&self.output, pending.as_bytes()),
            _ => write(&self.output, pending),
        }
    }
}

fn listing_of(path: &Path) -> Result<String> {
    let input = Input::read(path)?;
    if input.is_container() {
        return listing::of_container(&input.container_or_warn()?)
            .with_context(|| input.name.clone());
    }
    let cx = Context::new();
    let module = input.module(&cx)?;
    let listing = listing::of_module(&cx, &module).with_context(|| input.name.clone())?;
    // Keep the header comments by which `as` and `rebuild` detect that they would drop parts.
    let Ok(source) = input.text() else { return Ok(listing) };
    Ok(Header::of(&source).missing_from(&Header::of(&listing)) + &listing)
}
