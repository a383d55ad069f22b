//! Splitting an HLSL file into lines of tokens, as a preprocessor sees them.

use std::ops::Range;

use super::mapped::MappedText;
use crate::text::lex::{is_word_byte, token_at};
use crate::{Error, Result, Rule};

const LINE_BREAKS: [char; 2] = ['\n', '\r'];
const BLANKS: [char; 4] = [' ', '\t', '\x0b', '\x0c'];
/// The operators of two characters that matter here.
const PAIRS: [&str; 7] = ["&&", "||", "==", "!=", "<=", ">=", "##"];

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

/// A preprocessing token: a word, a number, a string literal with its quotes, or an operator.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) after_blank: bool,
}

impl Token<'_> {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// Splits spliced text into lines of tokens, with comments taken out.
pub(super) struct Lines<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// Fills `tokens` with the next line that has any, and returns whether there was one.
    pub(super) fn next_into(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<bool> {
        tokens.clear();
        let mut after_blank = false;
        loop {
            let (start, rest) = (self.position, &self.text[self.position..]);
            let line_end = || rest.find(LINE_BREAKS).unwrap_or(rest.len());
            let (length, is_token) = match rest.as_bytes() {
                [] => return Ok(!tokens.is_empty()),
                [b'\n' | b'\r', ..] if !tokens.is_empty() => return Ok(true),
                [b'/', b'/', ..] => (line_end(), false),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(inside) => (inside + "/**/".len(), false),
                    None => {
                        let message = "this comment is never closed";
                        return Err(Error::spanning(Rule::Syntax, start..start + 2, message));
                    }
                },
                [b'"' | b'\'', ..] => (literal_length(rest), true),
                [b'.', first @ b'0'..=b'9', ..] | [first, ..] if is_word_byte(*first) => {
                    (token_at(rest, 0).text.len(), true)
                }
                _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (2, true),
                // As in DXC, the no-break space of text from a web page is a blank too.
                _ => (rest.ceil_char_boundary(1), !rest.starts_with(char::is_whitespace)),
            };
            if is_token {
                tokens.push(Token { text: &rest[..length], start, after_blank });
            }
            after_blank = !is_token;
            self.position += length;
        }
    }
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
