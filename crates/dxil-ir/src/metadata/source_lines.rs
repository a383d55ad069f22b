//! The lines of the source files that a module embeds, by the names and numbers that its debug info uses.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use dxil_core::limits::MAX_SOURCE_LINE_BYTES;
use dxil_core::{Escaped, names};
use hashbrown::{HashMap, HashSet};

use crate::{Context, Metadata, Module, SourceLocation};

impl Module {
    /// The name and the text of each file in `!dx.source.contents`.
    pub fn source_files<'a>(
        &'a self,
        cx: &'a Context,
    ) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let mut seen = HashSet::new();
        let nodes = self.named_metadata(names::SOURCE_CONTENTS).unwrap_or_default();
        nodes.iter().filter(move |&&node| seen.insert(node)).filter_map(|&node| {
            let &[name, text] = cx.as_md_tuple(node)? else { return None };
            let file = (cx.as_md_string(name)?, cx.as_md_string(text)?);
            // DXC leaves an empty file with no name in a module whose sources it has moved.
            Some(file).filter(|(name, text)| !name.is_empty() || !text.is_empty())
        })
    }
}

/// Finds the text of the line that a `DILocation` names. It does no work until it is first asked.
///
/// Lines are those of the file as it is stored: DXC's locations ignore `#line`.
#[derive(Debug)]
pub struct SourceLines<'a> {
    files: Vec<(&'a [u8], &'a [u8])>,
    texts: OnceCell<HashMap<Vec<u8>, &'a [u8]>>,
    /// Where the lines of each text start. Texts are known by their addresses, since many files can share one.
    line_starts: RefCell<HashMap<Address, Vec<usize>>>,
}

type Address = (usize, usize);

fn address(bytes: &[u8]) -> Address {
    (bytes.as_ptr().addr(), bytes.len())
}

impl<'a> SourceLines<'a> {
    /// Takes the name and the text of each file, as from [`Module::source_files`].
    pub fn new(files: impl IntoIterator<Item = (&'a [u8], &'a [u8])>) -> Self {
        Self {
            files: files.into_iter().collect(),
            texts: OnceCell::new(),
            line_starts: RefCell::default(),
        }
    }

    /// Whether there is no file.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Like [`Context::source_location`], with the [line's text](SourceLocation::excerpt) if that is known.
    pub fn locate(&self, cx: &Context, location: Metadata) -> Option<SourceLocation> {
        let mut place = cx.source_location(location)?;
        let text = self.line(cx.source_file_name(location)?, place.line as usize);
        place.excerpt = text.map(|text| Excerpt::new(text, place.line, place.column));
        Some(place)
    }

    fn line(&self, file: &[u8], number: usize) -> Option<&'a [u8]> {
        let texts = self.texts.get_or_init(|| {
            let (mut texts, mut seen) = (HashMap::new(), HashSet::new());
            for &(name, text) in self.files.iter().filter(|(name, _)| seen.insert(address(name))) {
                texts.entry(path_key(name)).or_insert(text);
            }
            texts
        });
        let text = *texts.get(&path_key(file))?;
        let mut all_starts = self.line_starts.borrow_mut();
        let starts = all_starts.entry(address(text)).or_insert_with(|| line_starts(text));
        let line =
            &text[*starts.get(number - 1)?..starts.get(number).copied().unwrap_or(text.len())];
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }
}

/// A line ends at LF, CR LF or CR, as in Clang.
fn line_starts(text: &[u8]) -> Vec<usize> {
    let mut starts = vec![0];
    for (position, &byte) in text.iter().enumerate() {
        if byte == b'\n' || (byte == b'\r' && text.get(position + 1) != Some(&b'\n')) {
            starts.push(position + 1);
        }
    }
    starts
}

/// What the spellings of one path share: DXC writes `./a/b.h` here and `a\b.h` there.
fn path_key(name: &[u8]) -> Vec<u8> {
    let name = name.strip_prefix(b"./").or(name.strip_prefix(br".\")).unwrap_or(name);
    name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// A line of source, made safe to print. It prints with its number, and a caret under the column:
///
/// ```text
///   12 | x = y / 0;
///      |       ^
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    line: u32,
    text: String,
    /// How many characters of `text` come before the column.
    caret: Option<usize>,
}

impl Excerpt {
    /// `column` counts bytes from 1, as LLVM's does.
    fn new(text: &[u8], line: u32, column: Option<u32>) -> Self {
        let offset = column.map(|column| column as usize - 1).filter(|&it| it <= text.len());
        let split = offset.unwrap_or(0);
        let (mut start, mut end) = (0, text.len());
        if text.len() > MAX_SOURCE_LINE_BYTES {
            start = split.saturating_sub(MAX_SOURCE_LINE_BYTES / 2);
            end = end.min(start + MAX_SOURCE_LINE_BYTES);
        }
        let mut shown = String::from(if start > 0 { "..." } else { "" });
        push_text(&mut shown, &text[start..split]);
        let caret = offset.map(|_| shown.chars().count());
        push_text(&mut shown, text[split..end].trim_ascii_end());
        if end < text.len() {
            shown.push_str("...");
        }
        Self { line, text: shown, caret }
    }

    /// The line, with tabs expanded and control characters escaped. One over
    /// [`MAX_SOURCE_LINE_BYTES`] is cut around the column.
    pub fn text(&self) -> &str {
        &self.text
    }
}

fn push_text(shown: &mut String, text: &[u8]) {
    let text = String::from_utf8_lossy(text).replace('\t', "    ").replace('\u{feff}', "");
    shown.push_str(&Escaped(text).to_string());
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = format!("{:>6}", self.line);
        write!(f, "{number} | {}", self.text)?;
        if let Some(caret) = self.caret {
            write!(f, "\n{} | {}^", " ".repeat(number.len()), " ".repeat(caret))?;
        }
        Ok(())
    }
}
