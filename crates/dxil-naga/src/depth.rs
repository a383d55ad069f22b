//! Bounds how deep WGSL text nests, before naga sees it.
//!
//! naga limits brackets, but recurses once for each link of `a + b + c` or of `else if`. Counting the
//! operator characters and `else`s of each statement gives more than that depth, and needs no parser.

use dxil::limits::MAX_WGSL_DEPTH;

use crate::error::{Error, ErrorKind, Result};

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
        return Some(text.find(is_line_break).unwrap_or(text.len()));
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

pub(crate) fn check(source: &str) -> Result<()> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut at, mut follows_block) = (0, false);
    while let Some(&byte) = source.as_bytes().get(at) {
        if byte == b'/'
            && let Some(len) = comment_len(&source[at..])
        {
            at += len;
            continue;
        }
        if byte.is_ascii_graphic() && std::mem::take(&mut follows_block) {
            if source[at..].starts_with("else") { level.links += 1 } else { level.next_item() }
        }
        match byte {
            b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'~' | b'.' => {
                level.links += 1
            }
            b'<' | b'>' | b'=' => level.links += 1,
            b',' | b';' => level.next_item(),
            b'(' | b'[' | b'{' => {
                level.links += u32::from(byte == b'[');
                outer.push(std::mem::take(&mut level));
            }
            b')' | b']' | b'}' => {
                let depth = std::mem::replace(&mut level, outer.pop().unwrap_or_default()).depth();
                (level.inner, follows_block) = (level.inner.max(depth + 1), byte == b'}');
            }
            _ => {}
        }
        if level.links + level.inner > MAX_WGSL_DEPTH || outer.len() > MAX_WGSL_DEPTH as usize {
            let message = format_args!(
                "a statement chains more than {MAX_WGSL_DEPTH} operators, brackets or `else`s"
            );
            return Err(Error::new(ErrorKind::Limit, message).or_at(Some(at..at + 1)));
        }
        at += 1;
    }
    Ok(())
}
