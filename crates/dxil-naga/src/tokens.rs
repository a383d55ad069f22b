//! As much of WGSL's lexer as the checks that come before naga's parser need.

/// The length of the comment that `text` starts with. Block comments nest.
pub(crate) fn comment_len(text: &str) -> Option<usize> {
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

/// A run of letters and digits, or one other character.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) start: usize,
    pub(crate) text: &'a str,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

fn is_in_word(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() || c == '_' } else { !is_blank(c) }
}

impl Token<'_> {
    pub(crate) fn is_name(self) -> bool {
        self.text.starts_with(|c: char| is_in_word(c) && !c.is_ascii_digit())
    }
}

/// The tokens of a text, without its blanks and comments.
pub(crate) fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = source;
    std::iter::from_fn(move || {
        rest = skip_blanks(rest);
        let start = source.len() - rest.len();
        let mut len =
            rest.bytes().take_while(|&it| it.is_ascii_alphanumeric() || it == b'_').count();
        if rest.as_bytes().get(len).is_some_and(|next| !next.is_ascii()) {
            len = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len());
        }
        let text;
        (text, rest) = rest.split_at_checked(len.max(1))?;
        Some(Token { start, text })
    })
}

/// What follows any blanks and comments.
#[inline]
pub(crate) fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        let len = match text.as_bytes().first() {
            Some(b'/') => comment_len(text),
            Some(b'!'..=b'~') | None => None,
            Some(_) => text.chars().next().filter(|&c| is_blank(c)).map(char::len_utf8),
        };
        let Some(len) = len else { return text };
        text = &text[len..];
    }
}
