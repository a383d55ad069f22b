//! Splits text into tokens. It has no state, so the parser can look ahead or go back by keeping a token.

use std::borrow::Cow;
use std::ops::Range;

use crate::spelling::IN_METADATA_NAMES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword: `add`, `i32`, `DW_TAG_member`.
    Word,
    /// `entry:`, `"a b":`, `line:`.
    Label,
    /// `-1`, `1.5e3`, `0xH3C00`, `u0xFF`.
    Number,
    /// `"text"`.
    String,
    /// `%x`, `%"a b"`, `%7`.
    Local,
    /// `@x`, `@"a b"`, `@7`.
    Global,
    /// `$x`, `$"a b"`.
    Comdat,
    /// `#7`.
    Group,
    /// `!dbg`, `!DIFile`.
    MetadataName,
    /// `...`.
    Ellipsis,
    /// One of `=,*|!()[]{}<>`.
    Mark(u8),
    /// A quote with no other after it on its line.
    Unclosed,
    /// A character that starts no token.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Token {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.end
    }
}

#[inline]
fn in_name(byte: u8) -> bool {
    IN_METADATA_NAMES[usize::from(byte)]
}

/// Where the bytes that `belong` end, from `at` on.
#[inline]
fn skip(bytes: &[u8], mut at: usize, belong: impl Fn(u8) -> bool) -> usize {
    while bytes.get(at).is_some_and(|&byte| belong(byte)) {
        at += 1;
    }
    at
}

fn is_line_break(byte: u8) -> bool {
    (byte == b'\n') | (byte == b'\r')
}

/// Much of a listing is comments, so this looks at many bytes at once.
fn line_end(bytes: &[u8], at: usize) -> usize {
    const CHUNK: usize = 16;
    let is_whole =
        |chunk: &&[u8; CHUNK]| !chunk.iter().fold(false, |any, &byte| any | is_line_break(byte));
    let whole = bytes[at..].as_chunks().0.iter().take_while(is_whole).count();
    skip(bytes, at + whole * CHUNK, |byte| !is_line_break(byte))
}

/// The first token at or after `start`.
pub(super) fn token_at(text: &str, mut start: usize) -> Token {
    let bytes = text.as_bytes();
    let byte_at = |at: usize| bytes.get(at).copied().unwrap_or(0);
    let (kind, end) = loop {
        let Some(&first) = bytes.get(start) else { break (Kind::End, start) };
        let next = start + 1;
        match first {
            b' ' | b'\t'..=b'\r' | 0 => start = next,
            b';' => start = line_end(bytes, next),
            b'%' => break identifier(bytes, next, Kind::Local),
            b'@' => break identifier(bytes, next, Kind::Global),
            b'!' if !byte_at(next).is_ascii_digit()
                && (in_name(byte_at(next)) || byte_at(next) == b'\\') =>
            {
                break (
                    Kind::MetadataName,
                    skip(bytes, next, |byte| in_name(byte) || byte == b'\\'),
                );
            }
            b'=' | b',' | b'*' | b'|' | b'!' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<'
            | b'>' => {
                break (Kind::Mark(first), next);
            }
            b'"' => match quoted(bytes, start, Kind::String) {
                (Kind::String, end) if byte_at(end) == b':' => break (Kind::Label, end + 1),
                other => break other,
            },
            b'#' if byte_at(next).is_ascii_digit() => break identifier(bytes, next, Kind::Group),
            b'#' => break (Kind::Word, skip(bytes, next, in_name)),
            b'+' => break (Kind::Number, number_end(bytes, next)),
            _ if in_name(first) => {
                let end = skip(bytes, next, in_name);
                break match first {
                    _ if byte_at(end) == b':' => (Kind::Label, end + 1),
                    b'0'..=b'9' => (Kind::Number, number_end(bytes, start)),
                    b'-' => (Kind::Number, number_end(bytes, next)),
                    b'u' if bytes[start..end].starts_with(b"u0x") => (Kind::Number, end),
                    b'$' => identifier(bytes, next, Kind::Comdat),
                    b'.' if bytes[start..end] == *b"..." => (Kind::Ellipsis, end),
                    _ => (Kind::Word, end),
                };
            }
            _ => {
                // Text from a web page has other blanks, and files that were joined have byte order marks.
                let character = text[start..].chars().next().unwrap_or_default();
                let end = start + character.len_utf8();
                if !character.is_whitespace() && character != '\u{feff}' {
                    break (Kind::Stray, end);
                }
                start = end;
            }
        }
    };
    Token { kind, start, end }
}

/// The number or the name that follows a sigil.
#[inline]
fn identifier(bytes: &[u8], at: usize, kind: Kind) -> (Kind, usize) {
    match bytes.get(at) {
        Some(b'0'..=b'9') => (kind, skip(bytes, at, |byte| byte.is_ascii_digit())),
        Some(b'"') => quoted(bytes, at, kind),
        Some(&byte) if in_name(byte) => (kind, skip(bytes, at, in_name)),
        _ => (Kind::Stray, at),
    }
}

fn quoted(bytes: &[u8], quote: usize, kind: Kind) -> (Kind, usize) {
    let end = skip(bytes, quote + 1, |byte| byte != b'"' && !is_line_break(byte));
    if bytes.get(end) == Some(&b'"') { (kind, end + 1) } else { (Kind::Unclosed, end) }
}

/// Where a number ends whose digits start `at`. The parser decides whether it is well formed.
#[inline]
fn number_end(bytes: &[u8], at: usize) -> usize {
    if bytes[at..].starts_with(b"0x") {
        return skip(bytes, at, |byte| byte.is_ascii_alphanumeric());
    }
    let end = skip(bytes, at, |byte| byte.is_ascii_digit() || byte == b'.');
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            skip(bytes, end + 2, |byte| byte.is_ascii_digit())
        }
        _ => end,
    }
}

/// The bytes that a string or a name stands for. A backslash that starts no escape is itself, as in LLVM.
pub(super) fn unescape(text: &str) -> Cow<'_, [u8]> {
    if !text.contains('\\') {
        return text.as_bytes().into();
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::with_capacity(text.len()));
    loop {
        let (byte, len) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}
