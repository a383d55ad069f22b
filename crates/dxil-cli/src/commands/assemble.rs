//! `dxil as`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::emitting::Emitting;
use crate::io::Input;

/// Assemble text into a signed container
///
/// Flags, usage masks and view-ID state are kept as written. After an edit that affects them, use
/// `dxil rebuild`, which recomputes them. Text holds no root signature, subobjects or
/// STAT part: --parts-from takes them from a container. A listing that shows subobjects, or whose output would
/// overwrite its container and lose parts, needs that option or --drop-parts.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil as shader.ll -o shader.dxil
  dxil dis old.dxil | sed s/5.000000e-01/2.500000e-01/ | dxil as - -o new.dxil")]
pub(crate) struct Args {
    /// Text or bare bitcode, or `-` for standard input
    input: PathBuf,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    #[command(flatten)]
    emitting: Emitting,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?;
        ensure!(
            !input.is_container(),
            "{} is a container already: `dxil rebuild` takes one",
            input.name
        );
        self.emitting.run(&input, &self.output, dxil::assemble_shader)
    }
}
