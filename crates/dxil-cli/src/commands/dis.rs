//! `dxil dis`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use dxil::ir::Context;
use dxil::pdb::Sources;
use dxil::shader::listing::{Header, Style};

use crate::diagnostic::print_line;
use crate::io::{Input, is_standard_stream, print, print_while_read, write, write_relisting};
use crate::pdb::separate_pdb;

const BATCH_BYTES: usize = 1 << 20;

/// Print shaders as `dxc -dumpbin` does: tables, and LLVM 3.7 text with comments
///
/// The DXIL part is listed, with the debug info of the ILDB part if both hold the same code.
/// For a PDB or a reflection file (DXC's -Fre), the module in it is listed.
/// Text input is parsed and printed again as DXC would print it.
/// A malformed part or malformed metadata gives a line that starts with `; error:`, and the rest is listed.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil dis shader.dxil
  dxil dis shader.bc -o shader.ll
  dxil dis shader.pdb --source
  dxil dis shader.dxil --cfg | dot -Tsvg -o shader.svg
  dxil dis shaders/*.dxil | grep dx.op.sample")]
pub(crate) struct Args {
    /// Containers, PDBs, bitcode or text, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// Where to write the text, or `-` for standard output
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    /// Put each source line in a comment above its instructions
    #[arg(long)]
    source: bool,
    /// Print the control flow graph of each function instead, for Graphviz
    #[arg(long)]
    cfg: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        // A file is written whole. Standard output gets the listings in batches, so memory stays flat.
        let is_printed = is_standard_stream(&self.output);
        let mut pending = String::new();
        for (position, path) in self.inputs.iter().enumerate() {
            let listing = match self.listing_of(path) {
                Ok(listing) => listing,
                Err(error) if is_printed => return print(pending).and(Err(error)),
                Err(error) => return Err(error),
            };
            if self.inputs.len() > 1 {
                let gap = if position == 0 { "" } else { "\n" };
                let comment = if self.cfg { "//" } else { ";" };
                pending += &format!("{gap}{comment} {}\n", Input::name_of(path));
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
            [_] if !self.cfg => write_relisting(&self.output, pending.as_bytes()),
            _ => write(&self.output, pending),
        }
    }

    fn listing_of(&self, path: &Path) -> Result<String> {
        let style = Style::new().with_source(self.source).with_graph(self.cfg);
        let input = Input::read(path)?.or_side_file()?;
        if input.is_container() {
            let container = input.container_or_warn()?;
            if self.source && Sources::from_container(&container).is_ok_and(has_no_text) {
                warn_of_no_source(&input, separate_pdb(&container));
            }
            return style.of_container(&container).with_context(|| input.name.clone());
        }
        let cx = Context::new();
        let module = input.module(&cx)?;
        if self.source && Sources::from_module(&cx, &module).is_ok_and(has_no_text) {
            warn_of_no_source(&input, None);
        }
        let listing = style.of_module(&cx, &module).with_context(|| input.name.clone())?;
        // Keep the header comments by which `as` and `rebuild` detect that they would drop parts.
        let Some(source) = input.text().ok().filter(|_| !self.cfg) else { return Ok(listing) };
        Ok(Header::of(&source).missing_from(&Header::of(&listing)) + &listing)
    }
}

fn has_no_text(sources: Sources) -> bool {
    sources.files.iter().all(|file| file.text.is_empty())
}

fn warn_of_no_source(input: &Input, pdb: Option<String>) {
    let advice = match pdb {
        Some(pdb) => format!("list its PDB, {pdb}"),
        None => "it has no debug info, or no text was embedded in that".to_owned(),
    };
    print_line(&format!("warning: {} holds no source to show: {advice}", input.name));
}
