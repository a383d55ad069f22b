//! Bounds how deep naga recurses, and finds it the stack for that.
//!
//! naga limits brackets, but recurses once for each link of `a + b + c` or of `else if`, and along chains of
//! declarations that use each other. Counting the operator characters and `else`s of each statement, and the
//! declarations, gives more than those depths and needs no parser.

use std::{io, panic, thread};

use dxil::limits::MAX_WGSL_DEPTH;

use crate::error::{Error, ErrorKind, Result};

/// The stack that naga takes for each link and each declaration, at the most that was measured.
const LINK_BYTES: usize = if cfg!(debug_assertions) { 48 << 10 } else { 4 << 10 };
const DECLARATION_BYTES: usize = if cfg!(debug_assertions) { 2 << 10 } else { 512 };

/// How much of the caller's stack may be used: half of the 1 MB that Windows gives.
const OWN_STACK_BYTES: usize = 512 << 10;

/// A bound on naga's recursion.
#[derive(Clone, Copy)]
pub(crate) struct Depth {
    pub(crate) links: usize,
    pub(crate) declarations: usize,
}

impl Depth {
    /// Does `work` on a stack that is deep enough: the caller's, or else that of a new thread.
    pub(crate) fn run<T: Send>(self, work: impl Fn() -> Result<T> + Sync) -> Result<T> {
        let bytes = (self.links.saturating_mul(LINK_BYTES))
            .saturating_add(self.declarations.saturating_mul(DECLARATION_BYTES));
        if bytes <= OWN_STACK_BYTES {
            return work();
        }
        // Frames differ between targets, and pages that are not used cost nothing.
        let builder = thread::Builder::new().stack_size(bytes.saturating_mul(2));
        thread::scope(|scope| match builder.spawn_scoped(scope, &work) {
            Ok(worker) => worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(cause) if cause.kind() == io::ErrorKind::Unsupported => work(),
            Err(cause) => Err(Error::new(
                ErrorKind::Limit,
                format_args!("there is no room for the stack that naga needs: {cause}"),
            )),
        })
    }
}

/// What is known of the text within one pair of brackets.
#[derive(Default)]
struct Level {
    /// The links of the current statement or list item.
    links: u32,
    /// The depth of the deepest brackets within that.
    inner: u32,
    /// The depth of the deepest earlier one.
    earlier: u32,
}

impl Level {
    fn depth(&self) -> u32 {
        self.earlier.max(self.links + self.inner)
    }

    fn next_item(&mut self) {
        *self = Self { earlier: self.depth(), ..Self::default() };
    }
}

/// The length of the comment that `text` starts with. Block comments nest.
fn comment_len(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        let is_line_break = |c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
        // Looking for their first bytes saves decoding a long comment.
        let firsts = text
            .bytes()
            .enumerate()
            .filter(|(_, byte)| matches!(byte, b'\n'..=b'\r' | 0xc2 | 0xe2));
        let end = firsts.map(|(at, _)| at).find(|&at| text[at..].starts_with(is_line_break));
        return Some(end.unwrap_or(text.len()));
    }
    let (mut rest, mut open) = (text.strip_prefix("/*")?.as_bytes(), 1usize);
    while open > 0 {
        (rest, open) = match rest {
            [b'/', b'*', rest @ ..] => (rest, open + 1),
            [b'*', b'/', rest @ ..] => (rest, open - 1),
            [_, rest @ ..] => (rest, open),
            [] => break,
        };
    }
    Some(text.len() - rest.len())
}

/// Whether `else` comes next, after any blanks and comments.
fn is_else(mut text: &str) -> bool {
    loop {
        text = text.trim_start_matches(|c: char| !c.is_ascii_graphic());
        match comment_len(text) {
            Some(len) => text = &text[len..],
            None => return text.starts_with("else"),
        }
    }
}

/// The bytes that [`measure`] looks at.
const IS_MARK: [bool; 256] = {
    let (mut table, mut marks) = ([false; 256], b"+-*/%&|^!~.<>=,;([{}])".as_slice());
    while let [mark, rest @ ..] = marks {
        (table[*mark as usize], marks) = (true, rest);
    }
    table
};

/// Fails if a chain in the text is longer than [`MAX_WGSL_DEPTH`].
pub(crate) fn measure(source: &str) -> Result<Depth> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (bytes, mut at, mut declarations) = (source.as_bytes(), 0, 0);
    // Brackets that are never closed count too.
    let mut deepest = 0;
    while let Some(plain) = bytes[at..].iter().position(|&byte| IS_MARK[usize::from(byte)]) {
        at += plain;
        let byte = bytes[at];
        match byte {
            b'/' if let Some(len) = comment_len(&source[at..]) => {
                at += len;
                continue;
            }
            b',' | b';' => level.next_item(),
            b'(' | b'[' | b'{' => {
                level.links += u32::from(byte == b'[');
                outer.push(std::mem::take(&mut level));
            }
            b')' | b']' | b'}' => {
                let depth = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).depth();
                level.inner = level.inner.max(depth + 1);
            }
            _ => level.links += 1,
        }
        let chain = (level.links + level.inner).max(outer.len() as u32);
        if chain > MAX_WGSL_DEPTH {
            let message = format_args!(
                "a statement chains more than {MAX_WGSL_DEPTH} operators, brackets or `else`s"
            );
            return Err(Error::new(ErrorKind::Limit, message).or_at(Some(at..at + 1)));
        }
        deepest = deepest.max(chain);
        at += 1;
        if byte == b'}' {
            if is_else(&source[at..]) { level.links += 1 } else { level.next_item() }
        }
        declarations += usize::from(outer.is_empty() && matches!(byte, b';' | b'}'));
    }
    Ok(Depth { links: deepest as usize, declarations })
}
