//! Stepping through tokens, and the errors that point at them.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

use dxil_core::Escaped;

use super::lexer::{Kind, Token, token_at, unescape};
use super::scope::Id;
use super::{Parser, dialects};
use crate::error::{Result, error};
use crate::{Align, Error};

/// The most characters of a token that a message repeats.
const QUOTED_CHARACTERS: usize = 60;

impl<'a> Parser<'a> {
    /// Consumes the current token, and returns it.
    #[inline]
    pub(super) fn advance(&mut self) -> Token {
        let token = self.token;
        (self.previous_end, self.token) = (token.end, token_at(self.text, token.end));
        token
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token {
        token_at(self.text, self.token.end)
    }

    #[inline]
    pub(super) fn source(&self, token: Token) -> &'a str {
        &self.text[token.span()]
    }

    /// The current token if it is a word, and else an empty string.
    #[inline]
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.source(self.token) } else { "" }
    }

    #[inline]
    pub(super) fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    #[inline]
    pub(super) fn eat_kind(&mut self, kind: Kind) -> Option<Token> {
        (self.token.kind == kind).then(|| self.advance())
    }

    #[inline]
    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.eat_kind(Kind::Mark(mark)).is_some()
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.eat_keyword(|found| (found == word).then_some(())).is_some()
    }

    /// Consumes a word that `lookup` knows.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        lookup(self.word()).inspect(|_| _ = self.advance())
    }

    #[inline]
    pub(super) fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Result<Token> {
        self.eat_kind(kind).ok_or_else(|| self.expected(wanted))
    }

    #[inline]
    pub(super) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`{}`", char::from(mark))))
        }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    pub(super) fn expect_keyword<T>(
        &mut self,
        lookup: impl FnOnce(&str) -> Option<T>,
        wanted: &str,
    ) -> Result<T> {
        self.eat_keyword(lookup).ok_or_else(|| self.expected(wanted))
    }

    /// Parses items between commas, and the mark that closes them.
    #[inline]
    pub(super) fn list(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut has_more = !self.at(close);
        while has_more {
            item(self)?;
            has_more = self.eat(b',');
        }
        if self.eat(close) {
            Ok(())
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    /// A whole number that fits `T`.
    #[inline]
    pub(super) fn number<T: FromStr>(&mut self, wanted: &str) -> Result<T> {
        let number =
            (self.token.kind == Kind::Number).then(|| self.source(self.token).parse().ok());
        number.flatten().inspect(|_| _ = self.advance()).ok_or_else(|| self.expected(wanted))
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<Align> {
        const WANTED: &str = "an alignment that is a power of two, up to 2^29";
        let token = self.token;
        Align::new(self.number(WANTED)?).ok_or_else(|| self.expected_at(token, WANTED))
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let token = self.expect_kind(Kind::String, "a string in double quotes")?;
        Ok(unescape(&self.text[token.start + 1..token.end - 1]))
    }

    /// What a token with a sigil, a label or a bare number names.
    #[inline]
    pub(super) fn id(&self, token: Token) -> Result<Id<'a>> {
        let text = match token.kind {
            Kind::Label => &self.text[token.start..token.end - 1],
            Kind::Number => self.source(token),
            _ => &self.text[token.start + 1..token.end],
        };
        match text.as_bytes() {
            [b'"', ..] => Ok(Id::Name(unescape(&text[1..text.len() - 1]))),
            digits if token.kind == Kind::Number || digits.iter().all(u8::is_ascii_digit) => text
                .parse()
                .map(Id::Number)
                .map_err(|_| self.expected_at(token, "a number below 2^32")),
            name => Ok(Id::Name(name.into())),
        }
    }

    /// A token as a message shows it.
    pub(super) fn quote(&self, token: Token) -> String {
        let text = self.source(token);
        match text.char_indices().nth(QUOTED_CHARACTERS) {
            Some((end, _)) => format!("`{}...`", Escaped(&text[..end])),
            None => format!("`{}`", Escaped(text)),
        }
    }

    /// An error about a name: the quoted `token`, followed by `fault`.
    #[cold]
    pub(super) fn bad_name(&self, token: Token, fault: impl Display) -> Error {
        error!(Malformed, "{} {fault}", self.quote(token)).at_span(token.span())
    }

    /// Gives an error the span from `start` to the last token that was parsed.
    #[cold]
    pub(super) fn since(&self, start: usize, error: Error) -> Error {
        error.at_span(start..self.previous_end)
    }

    #[cold]
    pub(super) fn expected(&self, wanted: impl Display) -> Error {
        self.expected_at(self.token, wanted)
    }

    #[cold]
    pub(super) fn expected_at(&self, token: Token, wanted: impl Display) -> Error {
        let (source, found) = (self.source(token), self.quote(token));
        let error = match token.kind {
            Kind::End => {
                let error = error!(Malformed, "expected {wanted}, found the end of the text");
                return error.at_span(self.previous_end..self.previous_end);
            }
            Kind::Unclosed => error!(Malformed, "this string has no closing `\"` on its line"),
            Kind::Stray
                if let Some(character) = source.chars().find(|it| !it.is_ascii_graphic()) =>
            {
                error!(
                    Malformed,
                    "expected {wanted}, found {found} (U+{:04X})",
                    u32::from(character)
                )
            }
            _ => dialects::explain(source)
                .unwrap_or_else(|| error!(Malformed, "expected {wanted}, found {found}")),
        };
        error.at_span(token.span())
    }
}
