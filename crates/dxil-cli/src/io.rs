//! Input and output, with the conventions that every subcommand shares.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use dxil::container::Container;
use dxil::{Escaped, limits};

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn display_name(path: &Path) -> String {
    Escaped(path.as_os_str().as_encoded_bytes()).to_string()
}

/// A whole input file.
#[derive(Debug)]
pub(crate) struct Input {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
}

impl Input {
    /// Reads a file, or standard input for `-`.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let read = || {
            if is_standard_stream(path) {
                static IS_READ: AtomicBool = AtomicBool::new(false);
                ensure!(!IS_READ.swap(true, Ordering::Relaxed), "`-` can stand for only one input");
                return read_capped(io::stdin().lock(), || Ok(0));
            }
            let file = File::open(path)?;
            read_capped(&file, || Ok(file.metadata()?.len()))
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
            self.refuse_transcoded_container()?;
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
        Container::parse(&self.bytes).with_context(|| self.name.clone())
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

    /// Like [`text`](Self::text), with U+FFFD for what is malformed, for a language that is all ASCII.
    pub(crate) fn lossy_text(&self) -> Result<Cow<'_, str>> {
        Ok(self.decode()?.0)
    }

    fn decode(&self) -> Result<(Cow<'_, str>, &'static encoding_rs::Encoding, bool)> {
        self.refuse_transcoded_container()?;
        let decoded = encoding_rs::UTF_8.decode(&self.bytes);
        ensure!(
            !decoded.0.contains('\0'),
            "{} has NUL characters: it is binary, or UTF-16 with no byte order mark",
            self.name
        );
        Ok(decoded)
    }

    fn refuse_transcoded_container(&self) -> Result<()> {
        let starts = [&b"\xFF\xFED\0X\0B\0C\0"[..], b"\xEF\xBB\xBFDXBC"];
        ensure!(
            !starts.iter().any(|start| self.bytes.starts_with(start)),
            "{} is a container that was saved as text, as by PowerShell's `>`: write it again, with `-o FILE`",
            self.name
        );
        Ok(())
    }
}

fn read_capped(
    mut source: impl Read,
    announced_size: impl Fn() -> io::Result<u64>,
) -> Result<Vec<u8>> {
    /// Most shaders are smaller, and asking for their size would take a third as long as reading them.
    const SMALL: usize = 32 << 10;
    let check = |size| {
        ensure!(
            size <= limits::MAX_FILE_BYTES,
            "it is over the limit of {} MiB",
            limits::MAX_FILE_BYTES >> 20
        );
        Ok(())
    };
    let mut bytes = Vec::with_capacity(SMALL);
    if source.by_ref().take(SMALL as u64).read_to_end(&mut bytes)? == SMALL {
        let size = announced_size()?;
        check(size)?;
        bytes.reserve_exact((size as usize).saturating_sub(SMALL));
        source.take(limits::MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        check(bytes.len() as u64)?;
    }
    Ok(bytes)
}

/// Tells whether the bytes were taken. A reader that has gone, as `head` does, has all that it wanted.
fn send(mut sink: impl Write, bytes: &[u8]) -> io::Result<bool> {
    match sink.write_all(bytes).and_then(|()| sink.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Writes to standard output. Use it in place of `println!`, which panics on a closed pipe.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    print_while_read(bytes.as_ref()).map(drop)
}

/// Like [`print`], and tells whether anyone is still reading.
pub(crate) fn print_while_read(bytes: &[u8]) -> Result<bool> {
    send(io::stdout().lock(), bytes).context("cannot write to standard output")
}

/// Writes a file whole or not at all, or standard output for `-`.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    // The name of a descriptor leads to the file that it is redirected to, which must not be replaced.
    let is_alias = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|it| path == *it);
    if is_standard_stream(path) || is_alias {
        return print(bytes);
    }
    let is_descriptor =
        ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
    let outcome = if is_descriptor {
        File::options()
            .append(true)
            .open(path)
            .and_then(|file| send(file, bytes.as_ref()))
            .map(drop)
    } else {
        replace_file(path, bytes.as_ref())
    };
    outcome.with_context(|| format!("cannot write {}", display_name(path)))
}

/// Like [`write`], for bytes that would garble a terminal.
pub(crate) fn write_binary(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let to_terminal = is_standard_stream(path) && io::stdout().is_terminal();
    ensure!(!to_terminal, "the output is binary: name a file, or redirect standard output");
    write(path, bytes)
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening it also refuses a read-only file, which a rename would replace.
    let permissions = match File::options().write(true).open(path) {
        Ok(file) => match file.metadata()? {
            metadata if metadata.is_file() => Some(metadata.permissions()),
            // A device or a pipe cannot be replaced, and has no contents to lose.
            _ => return send(file, bytes).map(drop),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = follow_links(path);
    let folder = target.parent().unwrap_or(Path::new("."));
    // Made as any new file is, so that the user's umask decides its permissions.
    let mut temporary =
        tempfile::Builder::new().prefix(".dxil-").make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.persist(target)?;
    Ok(())
}

/// The file that a chain of symbolic links ends at, which need not exist. The chain has no loop, or
/// opening it would have failed.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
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
