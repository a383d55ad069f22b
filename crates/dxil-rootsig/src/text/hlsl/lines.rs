//! Splitting an HLSL file into lines of tokens, as a preprocessor sees them.

use std::ops::Range;

use super::mapped::MappedText;
use crate::text::lex::token_at;
use crate::{Error, Result, Rule};

const LINE_BREAKS: [char; 2] = ['\n', '\r'];
const BLANKS: [char; 4] = [' ', '\t', '\x0b', '\x0c'];

/// Joins each line that ends in a backslash to the next. Blanks may follow the backslash, as in DXC.
pub(super) fn splice_lines(source: &str) -> MappedText {
    let mut spliced = MappedText::default();
    let mut start = source.len() - source.trim_start_matches('\u{feff}').len();
    for (backslash, _) in source.match_indices('\\') {
        let rest = source[backslash + 1..].trim_start_matches(BLANKS);
        if let Some(next) = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(LINE_BREAKS)) {
            spliced.push(&source[start..backslash], start);
            start = source.len() - next.len();
        }
    }
    spliced.push(&source[start..], start);
    spliced
}

/// A preprocessing token: a name, a number, a literal with its quotes, or an operator.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    /// Where it is among the spliced files.
    pub(super) start: usize,
    pub(super) end: usize,
    /// Whether the text is that of its place. It is not if a macro made it.
    pub(super) is_verbatim: bool,
    pub(super) after_blank: bool,
    /// A name that was met within its own macro, and is never expanded.
    pub(super) is_painted: bool,
}

impl<'a> Token<'a> {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.end
    }

    /// A token that stands in this one's place.
    pub(super) fn replaced(self, text: &'a str) -> Self {
        Self { text, is_verbatim: false, is_painted: false, ..self }
    }

    pub(super) fn is_name(self) -> bool {
        self.text.starts_with(|c: char| is_name_char(c) && !c.is_ascii_digit())
            && self.quote().is_none()
    }

    /// The quote that opens a literal, and how many bytes come before its contents.
    pub(super) fn quote(self) -> Option<(char, usize)> {
        match self.text.as_bytes() {
            [quote @ (b'"' | b'\''), ..] => Some((char::from(*quote), 1)),
            [b'L', quote @ (b'"' | b'\''), ..] => Some((char::from(*quote), 2)),
            _ => None,
        }
    }
}

/// Splits spliced text into lines of tokens, with comments taken out.
pub(super) struct Lines<'a> {
    rest: &'a str,
    /// The place of `rest` among the spliced files.
    position: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str, position: usize) -> Self {
        Self { rest: text, position }
    }

    /// Appends the next line that has any tokens, and returns whether there was one.
    pub(super) fn next_into(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<bool> {
        let before = tokens.len();
        let mut after_blank = true;
        loop {
            let (start, rest) = (self.position, self.rest);
            let (length, is_token) = match rest.as_bytes() {
                [] => return Ok(tokens.len() > before),
                [b'\n' | b'\r', ..] if tokens.len() > before => return Ok(true),
                [b' ' | b'\t' | b'\n' | b'\r', ..] => (1, false),
                [b'/', b'/', ..] => (rest.find(LINE_BREAKS).unwrap_or(rest.len()), false),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(inside) => (inside + "/**/".len(), false),
                    None => {
                        let message = "this comment is never closed";
                        return Err(Error::spanning(Rule::Syntax, start..start + 2, message));
                    }
                },
                // As in DXC, the no-break space of text from a web page is a blank too.
                _ if rest.starts_with(char::is_whitespace) => (rest.ceil_char_boundary(1), false),
                _ => (token_length(rest), true),
            };
            let (text, end) = (&rest[..length], start + length);
            if is_token {
                tokens.push(Token {
                    text,
                    start,
                    end,
                    is_verbatim: true,
                    after_blank,
                    is_painted: false,
                });
            }
            after_blank = !is_token;
            (self.rest, self.position) = (&rest[length..], end);
        }
    }
}

/// The length of the token that `text` starts with.
pub(super) fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [b'"' | b'\'', ..] => literal_length(text),
        [b'L', b'"' | b'\'', ..] => 1 + literal_length(&text[1..]),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => token_at(text, 0).text.len(),
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [first @ (b'#' | b'&' | b'|' | b'<' | b'>' | b'+' | b'-' | b':'), second, ..]
            if first == second =>
        {
            2
        }
        [
            b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
            b'=',
            ..,
        ]
        | [b'-', b'>', ..] => 2,
        _ if text.starts_with(is_name_char) => {
            text.find(|c| !is_name_char(c)).unwrap_or(text.len())
        }
        _ => text.ceil_char_boundary(1),
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The length of the literal that `text` starts with. One that is not closed ends with its line.
fn literal_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return index,
            _ if byte == bytes[0] && !escaped => return index + 1,
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    bytes.len()
}

/// The tokens as text, with one blank wherever there were any between two.
pub(super) fn spell(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_blank && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}
