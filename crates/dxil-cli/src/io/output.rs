//! Writes outputs, and refuses to overwrite an input with another kind of file.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dxil::container::{Container, DigestStatus, PartKind};
use dxil::validate::Report;

use super::replace::replace_file;
use super::{Input, display_name, input_at, is_standard_stream};
use crate::diagnostic::print_line;

/// Returns `false` on a broken pipe, which is not an error: a reader such as `head` has exited.
pub(super) fn send(mut sink: impl Write, bytes: &[u8]) -> io::Result<bool> {
    match sink.write_all(bytes).and_then(|()| sink.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

/// Writes to standard output. Use it in place of `println!`, which panics on a closed pipe.
pub(crate) fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    print_while_read(bytes.as_ref()).map(drop)
}

/// Like [`print`], but returns `false` on a broken pipe.
pub(crate) fn print_while_read(bytes: &[u8]) -> Result<bool> {
    send(io::stdout().lock(), bytes).context("cannot write to standard output")
}

/// Writes text to a file atomically, or to standard output for `-`. It never overwrites an input.
pub(crate) fn write(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    write_over(path, text.as_ref(), |_| false)
}

/// Like [`write()`], for the listing of one module, which may replace the text that it was read from.
pub(crate) fn write_relisting(path: &Path, listing: &[u8]) -> Result<()> {
    write_over(path, listing, |old| old.text().is_ok() && !old.is_container() && !old.is_bitcode())
}

/// Like [`write()`], for bytes that would garble a terminal. A container may replace an input of its own kind.
pub(crate) fn write_binary(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let to_terminal = is_standard_stream(path) && io::stdout().is_terminal();
    ensure!(!to_terminal, "the output is binary: name a file, or redirect standard output");
    let has_code = |bytes: &[u8]| {
        Container::parse(bytes)
            .ok()
            .map(|it| it.part(PartKind::DXIL).is_some() || it.is_shader_model_5())
    };
    let bytes = bytes.as_ref();
    write_over(path, bytes, |old| {
        has_code(bytes).is_some_and(|new| has_code(&old.bytes) == Some(new))
    })
}

/// Like [`write_binary`], for a container that was edited without validation. Returns whether it is signed.
pub(crate) fn write_edited(path: &Path, bytes: Vec<u8>) -> Result<bool> {
    let Edited { bytes, warning } = Edited::sign_if_valid(bytes)?;
    write_binary(path, bytes)?;
    if let Some(warning) = &warning {
        print_line(&format!("warning: {warning}"));
    }
    Ok(warning.is_none())
}

/// A container that is ready to be written.
pub(crate) struct Edited {
    pub(crate) bytes: Vec<u8>,
    /// Why it is not signed.
    pub(crate) warning: Option<String>,
}

impl Edited {
    /// For a container that was edited without validation. If it is not signed, it is signed now if it may be.
    pub(crate) fn sign_if_valid(mut bytes: Vec<u8>) -> Result<Self> {
        let is_unsigned = Container::parse(&bytes)?.digest().is_placeholder();
        let refusal = is_unsigned.then(|| dxil::sign(&mut bytes).err()).flatten();
        let Some(refusal) = refusal else { return Ok(Self { bytes, warning: None }) };
        let state = match Container::parse(&bytes)?.digest_status() {
            DigestStatus::Unsigned => String::new(),
            status => format!(", and has the {status} digest"),
        };
        let reason = match refusal.cause::<Report>().and_then(|report| report.errors().next()) {
            Some(first) => format!("{}: {}", first.rule().name(), first.message()),
            None => refusal.to_string(),
        };
        let warning = format!("the output is not signed{state}, as it is not valid: {reason}");
        Ok(Self { bytes, warning: Some(warning) })
    }
}

fn write_over(path: &Path, bytes: &[u8], is_same_kind: impl FnOnce(&Input) -> bool) -> Result<()> {
    if !is_standard_stream(path)
        && let Some(input) = input_at(path)
        && !is_same_kind(&Input::peek(path)?)
    {
        bail!(
            "the output would replace the input {} with a file of another kind: give `-o` another name",
            Input::name_of(&input)
        );
    }
    write_file(path, bytes)
}

/// Like [`write()`], for a path that the caller has checked against the inputs.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    // These names resolve to the file that the descriptor is redirected to, which must not be replaced.
    let is_alias = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|it| path == *it);
    if is_standard_stream(path) || is_alias {
        return print(bytes);
    }
    let is_descriptor =
        ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
    let outcome = if is_descriptor {
        File::options().append(true).open(path).and_then(|file| send(file, bytes)).map(drop)
    } else {
        replace_file(path, bytes)
    };
    outcome.with_context(|| format!("cannot write {}", display_name(path)))
}
