//! `dxil extract`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use dxil::container::{Container, Part, PartKind, Program};

use crate::io::{Input, write_binary};

/// Copy a part, or its bitcode, out of a container
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).multiple(true),
    after_help = "\
Examples:
  dxil extract shader.dxil --part PRIV -o private.bin
  dxil extract shader.dxil --bitcode -o shader.bc
  dxil extract shader.dxil --part ILDB --bitcode -o debug.bc"
)]
pub(crate) struct Args {
    /// The container or PDB, or `-` for standard input
    input: PathBuf,
    /// The part's four-character code
    #[arg(short, long, value_name = "CODE", group = "what")]
    part: Option<PartKind>,
    /// Take only the LLVM bitcode: from the DXIL part, unless --part names ILDB or STAT
    #[arg(short, long, group = "what")]
    bitcode: bool,
    /// Where to write the bytes, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?.or_side_file()?;
        let container = input.container_or_warn()?;
        let bytes = self.select(&container).with_context(|| input.name.clone())?;
        write_binary(&self.output, bytes)
    }

    fn select<'a>(&self, container: &Container<'a>) -> Result<&'a [u8]> {
        let Some(kind) = self.part else { return Ok(container.program()?.bitcode()) };
        let part = find(container, kind)?;
        if !self.bitcode {
            return Ok(part.data());
        }
        ensure!(
            [PartKind::DXIL, PartKind::ILDB, PartKind::STAT].contains(&part.kind()),
            "part {kind} holds no bitcode"
        );
        Ok(part.parse(Program::parse)?.bitcode())
    }
}

/// The part with this code, or else with this code in upper case.
fn find<'a>(container: &Container<'a>, kind: PartKind) -> Result<Part<'a>> {
    let capitals = PartKind::from_bytes(kind.to_bytes().map(|byte| byte.to_ascii_uppercase()));
    container.part(kind).or_else(|| container.part(capitals)).ok_or_else(|| {
        let present: Vec<_> = container.parts().map(|part| part.kind().to_string()).collect();
        let present = if present.is_empty() { "none".to_owned() } else { present.join(", ") };
        anyhow!("the container has no part {kind}; it has {present}")
    })
}
