//! The lines of the source files that a module embeds, by the names and numbers that its debug info uses.

use std::cell::OnceCell;
use std::fmt;

use dxil_core::limits::{MAX_SOURCE_LINE_BYTES, MAX_SOURCE_LINES};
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
/// It follows `#line` directives, as HLSL's locations do. Where two different lines claim one number, neither is given.
#[derive(Debug)]
pub struct SourceLines<'a> {
    files: Vec<(&'a [u8], &'a [u8])>,
    index: OnceCell<Index<'a>>,
}

/// The lines of each file, by their numbers. `None` is a number that is ambiguous.
type Index<'a> = HashMap<Vec<u8>, HashMap<u32, Option<&'a [u8]>>>;

impl<'a> SourceLines<'a> {
    /// Takes the name and the text of each file, as from [`Module::source_files`].
    pub fn new(files: impl IntoIterator<Item = (&'a [u8], &'a [u8])>) -> Self {
        Self { files: files.into_iter().collect(), index: OnceCell::new() }
    }

    /// Whether there is no file.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Like [`Context::source_location`], with the [line's text](SourceLocation::excerpt) if that is known.
    pub fn locate(&self, cx: &Context, location: Metadata) -> Option<SourceLocation> {
        let mut place = cx.source_location(location)?;
        let lines = self.index().get(&path_key(cx.source_file_name(location)?));
        if let Some(&Some(text)) = lines.and_then(|lines| lines.get(&place.line)) {
            place.excerpt = Some(Excerpt::new(text, place.line, place.column));
        }
        Some(place)
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index::new();
            // Many names can share one text, which would then be indexed once for each.
            let mut room = MAX_SOURCE_LINES;
            for &(name, text) in &self.files {
                if add_file(&mut index, name, text, &mut room).is_none() {
                    break;
                }
            }
            index
        })
    }
}

/// Returns `None` once there is no `room` for more lines. A long line or name takes that of several.
fn add_file<'a>(
    index: &mut Index<'a>,
    name: &[u8],
    text: &'a [u8],
    room: &mut usize,
) -> Option<()> {
    *room = room.checked_sub(name.len() / MAX_SOURCE_LINE_BYTES)?;
    let mut lines = index.entry(path_key(name)).or_default();
    let mut number = 1u32;
    for line in split_lines(text) {
        *room = room.checked_sub(1 + line.len() / MAX_SOURCE_LINE_BYTES)?;
        if let Some((next, file)) = line_directive(line) {
            number = next;
            if let Some(file) = file {
                lines = index.entry(path_key(file)).or_default();
            }
            continue;
        }
        if !line.trim_ascii().is_empty() {
            let known = lines.entry(number).or_insert(Some(line));
            known.take_if(|known| *known != line);
        }
        number = number.saturating_add(1);
    }
    Some(())
}

/// A line ends at LF, CR LF or CR, as in Clang.
fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|&byte| byte == b'\n');
    lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'))
}

/// The number and the file of `#line 12 "a.h"` or `# 12 "a.h"`.
fn line_directive(line: &[u8]) -> Option<(u32, Option<&[u8]>)> {
    let rest = line.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
    let rest = rest.strip_prefix(b"line").unwrap_or(rest).trim_ascii_start();
    let (digits, rest) = rest.split_at(rest.iter().take_while(|it| it.is_ascii_digit()).count());
    let file = rest.trim_ascii_start().strip_prefix(b"\"");
    let file = file.and_then(|file| file.split(|&byte| byte == b'"').next());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, file))
}

/// What the spellings of one path share: DXC writes `./a/b.h` here and `a\b.h` there.
fn path_key(name: &[u8]) -> Vec<u8> {
    let parts = name.split(|byte| matches!(byte, b'/' | b'\\'));
    Vec::from_iter(parts.filter(|&part| !matches!(part, b"" | b"."))).join(&b'/')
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
