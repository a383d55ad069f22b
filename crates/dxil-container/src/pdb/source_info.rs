//! The `SRCI` part of a PDB: the source files and the compiler's arguments. `DxilContainer.h` in DXC has the layout.

use std::borrow::Cow;

use dxil_core::limits::MAX_SOURCE_BYTES;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use crate::bytes::Reader;
use crate::error::{ErrorKind, Result};

const CONTENTS_SECTION: u16 = 0;
const NAMES_SECTION: u16 = 1;
const ARGUMENTS_SECTION: u16 = 2;

const STORED: u16 = 0;
const ZLIB: u16 = 1;

/// A file that a shader was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceFile {
    /// The name as it is stored. It may be any path, so do not write to it unchecked.
    pub name: String,
    /// The text, in whatever encoding it is stored.
    pub text: Vec<u8>,
}

impl SourceFile {
    /// A file with this name and text.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// The `SRCI` part. In names and arguments, U+FFFD replaces what is not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceInfo {
    /// The main file, and then those that it includes.
    pub files: Vec<SourceFile>,
    /// The compiler's arguments, with each option apart from its value: `-T`, `cs_6_0`.
    pub arguments: Vec<String>,
}

impl SourceInfo {
    /// Reads the part. Unknown sections are skipped.
    ///
    /// # Errors
    ///
    /// If it is cut short or malformed, or its sources are past [`MAX_SOURCE_BYTES`].
    pub fn parse(data: &[u8]) -> Result<Self> {
        let start = Reader::new(data, "the part");
        let mut part = record(&mut start.clone(), "the source info")?;
        let (_flags, section_count) = (part.u16()?, part.u16()?);
        let (mut names, mut contents, mut arguments) = (Vec::new(), None, Vec::new());
        for _ in 0..section_count {
            let mut section = record(&mut part, "a section")?;
            let (_flags, kind) = (section.u16()?, section.u16()?);
            match kind {
                NAMES_SECTION => names = read_names(section)?,
                CONTENTS_SECTION => contents = Some(section),
                ARGUMENTS_SECTION => arguments = read_arguments(section)?,
                _ => {}
            }
        }
        let files = match contents {
            Some(section) => read_files(section, names)?,
            None if names.is_empty() => Vec::new(),
            None => return Err(start.malformed("the source files have names but no contents")),
        };
        Ok(Self { files, arguments })
    }
}

/// What follows the size of a record. The size counts itself.
fn record<'a>(from: &mut Reader<'a>, name: &'static str) -> Result<Reader<'a>> {
    let size = from.record_size(size_of::<u32>())?;
    from.take(size - size_of::<u32>(), name)
}

fn without_nul(text: &[u8]) -> &[u8] {
    text.strip_suffix(&[0]).unwrap_or(text)
}

fn read_names(mut section: Reader<'_>) -> Result<Vec<String>> {
    // The size has only 16 bits, and wraps around for long lists.
    let (_flags, count, _size) = (section.u32()?, section.u32()?, section.u16()?);
    let mut names = Vec::new();
    for _ in 0..count {
        let mut entry = record(&mut section, "a file's name")?;
        let (_flags, len, _text_len) = (entry.u32()?, entry.size()?, entry.u32()?);
        let name = without_nul(entry.take(len, "its text")?.rest());
        names.push(String::from_utf8_lossy(name).into_owned());
    }
    Ok(names)
}

fn read_files(mut section: Reader<'_>, names: Vec<String>) -> Result<Vec<SourceFile>> {
    let start = section;
    let (_size, _flags, compression) = (section.u32()?, section.u16()?, section.u16()?);
    let (stored_size, size, count) = (section.size()?, section.size()?, section.size()?);
    if count != names.len() {
        return Err(start.malformed(format!("{count} source files have {} names", names.len())));
    }
    if size > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        let message = format!("the sources have {size} bytes, over the limit of {limit} MiB");
        return Err(start.error(ErrorKind::Limit, message));
    }
    let stored = section.take(stored_size, "the sources")?;
    let entries = match compression {
        STORED => Cow::Borrowed(stored.rest()),
        ZLIB => match decompress_to_vec_zlib_with_limit(stored.rest(), size) {
            Ok(entries) if entries.len() == size => Cow::Owned(entries),
            _ => return Err(stored.malformed("the compressed sources are damaged")),
        },
        _ => {
            let message = format!("the sources have the unknown compression {compression}");
            return Err(start.error(ErrorKind::Unsupported, message));
        }
    };
    let mut entries = Reader::new(&entries, "the list of sources");
    let mut next_text = || -> Result<&[u8]> {
        let mut entry = record(&mut entries, "a source file")?;
        let _flags = entry.u32()?;
        Ok(without_nul(entry.counted(1, "its text")?.rest()))
    };
    let mut files = Vec::with_capacity(count);
    for name in names {
        files.push(SourceFile::new(name, next_text().map_err(|error| error.at(stored.offset()))?));
    }
    Ok(files)
}

/// Each argument is two strings: an option with no dash, and a value. Either may be empty.
fn read_arguments(mut section: Reader<'_>) -> Result<Vec<String>> {
    let (_flags, size, _count) = (section.u32()?, section.size()?, section.u32()?);
    let strings = String::from_utf8_lossy(section.take(size, "the arguments")?.rest());
    let mut strings = strings.split('\0');
    let mut arguments = Vec::new();
    while let Some(option) = strings.next() {
        // Early PDBs have this in place of the input file's empty option.
        if !matches!(option, "" | "<input>") {
            arguments.push(format!("-{option}"));
        }
        arguments.extend(strings.next().filter(|value| !value.is_empty()).map(str::to_owned));
    }
    Ok(arguments)
}
