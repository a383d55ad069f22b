//! Reads an input, and detects its format and encoding.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use dxil::container::Container;
use dxil::limits::MAX_FILE_BYTES;

use super::{display_name, is_standard_stream, register_input};
use crate::diagnostic::print_line;

/// A whole input file.
#[derive(Debug)]
pub(crate) struct Input {
    /// The name used in messages.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        register_input(path);
        Self::peek(path)
    }

    /// Reads a file without recording it as an input, such as one that is about to be replaced.
    pub(crate) fn peek(path: &Path) -> Result<Self> {
        let read = || {
            if is_standard_stream(path) {
                static IS_READ: AtomicBool = AtomicBool::new(false);
                ensure!(
                    !IS_READ.swap(true, Ordering::Relaxed),
                    "`-` can be used for only one input"
                );
                return read_capped(io::stdin().lock(), 0);
            }
            let file = File::open(path)?;
            read_capped(&file, file.metadata()?.len())
        };
        let name = Self::name_of(path);
        Ok(Self { bytes: read().with_context(|| format!("cannot read {name}"))?, name })
    }

    pub(crate) fn name_of(path: &Path) -> String {
        if is_standard_stream(path) { "<stdin>".to_owned() } else { display_name(path) }
    }

    pub(crate) fn is_container(&self) -> bool {
        Container::has_magic(&self.bytes)
    }

    pub(crate) fn is_bitcode(&self) -> bool {
        dxil::ir::bitcode::has_magic(&self.bytes)
    }

    /// The input as a container, for a command that works on parts.
    pub(crate) fn container(&self) -> Result<Container<'_>> {
        if !self.is_container() {
            self.refuse_other_binary()?;
            let found = match self.text() {
                _ if self.bytes.is_empty() => Some("empty"),
                _ if self.is_bitcode() => Some("bare LLVM bitcode"),
                Ok(_) => Some("text"),
                _ => None,
            };
            if let Some(found) = found {
                bail!(
                    "{} is {found}, but this command works on the parts of a container",
                    self.name
                );
            }
        }
        let container = Container::parse(&self.bytes).with_context(|| self.name.clone())?;
        container.check_no_trailing_bytes().with_context(|| self.name.clone())?;
        Ok(container)
    }

    /// Like [`container`](Self::container), but rejects a wrong digest. For commands that sign their output.
    pub(crate) fn intact_container(&self) -> Result<Container<'_>> {
        let container = self.container()?;
        container.check_intact().with_context(|| self.name.clone())?;
        Ok(container)
    }

    /// Like [`container`](Self::container), but warns about a wrong digest, which the output will not show.
    pub(crate) fn container_or_warn(&self) -> Result<Container<'_>> {
        let container = self.container()?;
        if let Err(damage) = container.check_intact() {
            print_line(&format!("warning: {}: {damage}", self.name));
        }
        Ok(container)
    }

    /// The input as text: UTF-8, or what its byte order mark says.
    pub(crate) fn text(&self) -> Result<Cow<'_, str>> {
        let (text, encoding, malformed) = self.decode()?;
        if malformed {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            bail!("{} is not valid {} text, on line {line}", self.name, encoding.name());
        }
        Ok(text)
    }

    /// Like [`text`](Self::text), but replaces malformed sequences with U+FFFD. For ASCII-only languages.
    pub(crate) fn lossy_text(&self) -> Result<Cow<'_, str>> {
        Ok(self.decode()?.0)
    }

    fn decode(&self) -> Result<(Cow<'_, str>, &'static encoding_rs::Encoding, bool)> {
        self.refuse_other_binary()?;
        let mut decoded = encoding_rs::UTF_8.decode(&self.bytes);
        // DXC's API includes the terminating NUL in its text blobs, and a script may append a newline.
        let len = decoded.0.trim_end_matches(['\0', '\r', '\n']).len();
        if len > 0 && decoded.0[len..].contains('\0') {
            decoded.0.to_mut().truncate(len);
        }
        ensure!(
            !decoded.0.contains('\0'),
            "{} has NUL characters: it is binary, or UTF-16 with no byte order mark",
            self.name
        );
        Ok(decoded)
    }

    /// Names the binary files that are likely to be given in place of a container or text.
    fn refuse_other_binary(&self) -> Result<()> {
        ensure!(
            self.side_file()?.is_none(),
            "{} is a PDB or a reflection file, not a shader: `info`, `dis`, `sources` and `extract` read those",
            self.name
        );
        ensure!(
            !dxil_spv::is_spirv(&self.bytes),
            "{} is SPIR-V: `dxil compile` makes a container of it",
            self.name
        );
        let starts = [&b"\xFF\xFED\0X\0B\0C\0"[..], b"\xEF\xBB\xBFDXBC"];
        ensure!(
            !starts.iter().any(|start| self.bytes.starts_with(start)),
            "{} is a container that was saved as text, as by PowerShell's `>`: write it again, with `-o FILE`",
            self.name
        );
        Ok(())
    }
}

/// `size` is the size that the file system reports, which is 0 for a pipe.
fn read_capped(source: impl Read, size: u64) -> Result<Vec<u8>> {
    let check = |size| {
        ensure!(size <= MAX_FILE_BYTES, "it is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
        Ok(())
    };
    check(size)?;
    let mut bytes = Vec::with_capacity(size as usize);
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        for bytes in [&b"\xEF\xBB\xBFa\xC3\xA9"[..], b"\xFF\xFEa\0\xE9\0", b"\xFE\xFF\0a\0\xE9"] {
            assert_eq!(Input { name: String::new(), bytes: bytes.into() }.text().unwrap(), "aé");
        }
    }
}
