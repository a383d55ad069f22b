//! `dxil extract`.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use dxil::container::pdb::reflection_file;
use dxil::container::{Container, Part, PartKind, Program};

use super::is_identifier;
use crate::io::{Input, write, write_binary};

/// Copy a part, its bitcode or the reflection out of a container, or write one as a C array
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("what").required(true).multiple(true),
    after_help = "\
Examples:
  dxil extract shader.dxil --part PRIV -o private.bin
  dxil extract shader.dxil --bitcode -o shader.bc
  dxil extract shader.dxil --part ILDB --bitcode -o debug.bc
  dxil extract shader.dxil --c-array g_main -o shader.h"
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
    /// Take the reflection, as the file that `dxc -Fre` writes
    #[arg(long, group = "what", conflicts_with_all = ["part", "bitcode"])]
    reflection: bool,
    /// Write the bytes as a C array of this name. Alone, it takes the whole container
    #[arg(long, value_name = "NAME", group = "what", value_parser = identifier)]
    c_array: Option<String>,
    /// Where to write the bytes, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let input = Input::read(&self.input)?.or_side_file()?;
        let container = input.container_or_warn()?;
        let bytes = self.select(&container).with_context(|| input.name.clone())?;
        match &self.c_array {
            Some(name) => write(&self.output, c_array(name, &bytes)),
            None => write_binary(&self.output, bytes),
        }
    }

    fn select<'a>(&self, container: &Container<'a>) -> Result<Cow<'a, [u8]>> {
        Ok(match self.part {
            Some(kind) => self.select_part(container, kind)?.into(),
            None if self.bitcode => container.program()?.bitcode().into(),
            None if self.reflection => reflection_file(container)
                .context("the container has no reflection (no STAT part)")?
                .into(),
            None => container.as_bytes().into(),
        })
    }

    fn select_part<'a>(&self, container: &Container<'a>, kind: PartKind) -> Result<&'a [u8]> {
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

fn identifier(name: &str) -> Result<String> {
    ensure!(is_identifier(name), "expected a name that C allows, such as g_main");
    Ok(name.into())
}

fn c_array(name: &str, bytes: &[u8]) -> String {
    const BYTES_PER_LINE: usize = 12;
    let mut text = format!("const unsigned char {name}[] = {{\n");
    for line in bytes.chunks(BYTES_PER_LINE) {
        text += " ";
        for byte in line {
            _ = write!(text, " {byte:#04x},");
        }
        text += "\n";
    }
    text + "};\n"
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
