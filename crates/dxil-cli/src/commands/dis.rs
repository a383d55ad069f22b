//! `dxil dis`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use dxil::ir::Context;
use dxil::shader::listing::{self, Header};

use crate::io::{Input, is_standard_stream, print, print_while_read, write, write_relisting};

const PRINTED_AT_ONCE: usize = 1 << 20;

/// Room for what waits and one more listing, as moving to more would touch all of it.
const LARGE_LISTING: usize = 4 << 20;

/// Print shaders as `dxc -dumpbin` does: tables, and LLVM 3.7 text with comments
///
/// The code is that which runs, with the debug info of the ILDB part if that has the same code.
/// Text is printed again in DXC's spelling.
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
        crate::heap::prepare_for(self.inputs.len());
        // A file is written whole. Standard output gets the listings in batches, so memory stays flat.
        let is_printed = is_standard_stream(&self.output);
        let mut waiting = Vec::with_capacity(if self.inputs.len() > 1 { LARGE_LISTING } else { 0 });
        for (position, path) in self.inputs.iter().enumerate() {
            let finished = waiting.len();
            if self.inputs.len() > 1 {
                let gap = if position == 0 { "" } else { "\n" };
                waiting.extend(format!("{gap}; {}\n", Input::name_of(path)).bytes());
            }
            if let Err(error) = append_listing(&mut waiting, path) {
                waiting.truncate(if is_printed { finished } else { 0 });
                return print(waiting).and(Err(error));
            }
            if is_printed && waiting.len() >= PRINTED_AT_ONCE {
                if !print_while_read(&waiting)? {
                    return Ok(());
                }
                waiting.clear();
            }
        }
        match self.inputs[..] {
            [_] => write_relisting(&self.output, &waiting),
            _ => write(&self.output, waiting),
        }
    }
}

fn append_listing(text: &mut Vec<u8>, path: &Path) -> Result<()> {
    let input = Input::read(path)?;
    if input.is_container() {
        return listing::append(text, &input.container_or_warn()?)
            .with_context(|| input.name.clone());
    }
    let cx = Context::new();
    let module = input.module(&cx)?;
    let listing = listing::of_module(&cx, &module).with_context(|| input.name.clone())?;
    // What `as` and `rebuild` would lose must still show in the new listing.
    if let Ok(source) = input.text() {
        text.extend(Header::of(&source).missing_from(&Header::of(&listing)).bytes());
    }
    text.extend(listing.bytes());
    Ok(())
}
