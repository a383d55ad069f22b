//! Splitting root signature text into words, numbers and single characters.

use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// Empty at the end of the text.
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn span(self) -> Range<usize> {
        self.start..self.end()
    }

    pub(super) fn is(self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The first token at or after byte `from`.
pub(super) fn token_at(text: &str, from: usize) -> Token<'_> {
    let rest = text[from..].trim_ascii_start();
    let bytes = rest.as_bytes();
    let length = match bytes.first() {
        None => 0,
        // A number takes the letters after it, so that `1u` and `0x10` are refused whole.
        Some(b'0'..=b'9' | b'.') => {
            let continues = |pair: &&[u8]| {
                matches!(pair, [_, b'.'] | [b'e' | b'E', b'+' | b'-']) || is_word_byte(pair[1])
            };
            1 + bytes.windows(2).take_while(continues).count()
        }
        Some(&first) if is_word_byte(first) => {
            bytes.iter().take_while(|&&byte| is_word_byte(byte)).count()
        }
        Some(_) => rest.ceil_char_boundary(1),
    };
    Token { text: &rest[..length], start: text.len() - rest.len() }
}
