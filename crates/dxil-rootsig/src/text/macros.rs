//! Finding the macros of an HLSL file, without following includes or evaluating expressions.

use std::collections::HashMap;
use std::ops::Range;

use super::lex::is_word_byte;
use super::mapped::MappedText;
use crate::{Error, Rule};

const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// Joins each line that ends in a backslash to the next. Blanks may follow the backslash, as in DXC.
pub(super) fn splice_lines(source: &str) -> MappedText {
    let mut spliced = MappedText::default();
    let mut start = source.len() - source.trim_start_matches('\u{feff}').len();
    for (backslash, _) in source.match_indices('\\') {
        let rest = source[backslash + 1..].trim_start_matches([' ', '\t']);
        if let Some(next) = rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix(LINE_BREAKS)) {
            spliced.push(&source[start..backslash], start);
            start = source.len() - next.len();
        }
    }
    spliced.push(&source[start..], start);
    spliced
}

/// A preprocessing token: a word, a string literal with its quotes, or one character.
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
struct Lines<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lines<'a> {
    /// Fills `tokens` with the next line that has any, and returns whether there was one.
    fn next_into(&mut self, tokens: &mut Vec<Token<'a>>) -> Result<bool, Error> {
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
                [first, ..] if is_word_byte(*first) => {
                    (rest.bytes().take_while(|&byte| is_word_byte(byte)).count(), true)
                }
                [first, ..] => (rest.ceil_char_boundary(1), !first.is_ascii_whitespace()),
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

/// What the file has made of a name by its end.
pub(super) enum Macro<'a> {
    Plain(Vec<Token<'a>>),
    WithArguments,
    Removed,
    /// Defined or removed under the condition at this span, which the file alone does not decide.
    Conditional(Range<usize>),
}

pub(super) type Macros<'a> = HashMap<&'a str, Macro<'a>>;

/// Whether lines count.
#[derive(Clone, PartialEq)]
enum Truth {
    Yes,
    No,
    /// It depends on the directive at this span.
    Unknown(Range<usize>),
}

impl Truth {
    fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (_, Self::No) | (Self::Yes, _) => other.clone(),
            _ => self.clone(),
        }
    }

    fn not(&self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            unknown => unknown.clone(),
        }
    }
}

/// An open `#if`.
struct Group {
    /// Whether its current branch counts.
    active: Truth,
    /// Whether the group is reached and no branch so far was taken.
    pending: Truth,
}

impl Group {
    fn branch(pending: &Truth, condition: &Truth) -> Self {
        Self { active: pending.and(condition), pending: pending.and(&condition.not()) }
    }
}

#[derive(Default)]
struct Collector<'a> {
    macros: Macros<'a>,
    groups: Vec<Group>,
    has_included: bool,
    /// The name that the directive before this one tested for being undefined.
    guard: Option<&'a str>,
}

pub(super) fn collect(text: &str) -> Result<Macros<'_>, Error> {
    let mut lines = Lines { text, position: 0 };
    let mut collector = Collector::default();
    let mut tokens = Vec::new();
    while lines.next_into(&mut tokens)? {
        if let [hash, directive, operands @ ..] = &tokens[..]
            && hash.text == "#"
        {
            let end = operands.last().unwrap_or(directive).span().end;
            collector.directive(directive.text, operands, hash.start..end);
        }
    }
    Ok(collector.macros)
}

impl<'a> Collector<'a> {
    fn active(&self) -> Truth {
        self.groups.last().map_or(Truth::Yes, |group| group.active.clone())
    }

    fn directive(&mut self, directive: &str, operands: &[Token<'a>], span: Range<usize>) {
        let guard = self.guard.take();
        match (directive, operands) {
            ("if" | "ifdef" | "ifndef", _) => {
                let test = Test::of(directive, operands);
                let condition = self.evaluate(&test, span);
                if let (Test::Defined { name, expected: false }, Truth::Unknown(_)) =
                    (test, &condition)
                    && !self.macros.contains_key(name)
                {
                    self.guard = Some(name);
                }
                self.groups.push(Group::branch(&self.active(), &condition));
            }
            ("elif" | "else", _) => {
                let condition = self.evaluate(&Test::of(directive, operands), span);
                if let Some(group) = self.groups.last_mut() {
                    *group = Group::branch(&group.pending, &condition);
                }
            }
            ("endif", _) => drop(self.groups.pop()),
            ("include", _) => self.has_included |= self.active() != Truth::No,
            ("undef", [name, ..]) => self.set(name.text, Macro::Removed),
            ("define", [name, body @ ..]) => {
                // An include guard, or a default that no included file can have come before.
                if guard == Some(name.text) && (body.is_empty() || !self.has_included) {
                    self.groups.pop();
                    self.groups.push(Group::branch(&self.active(), &Truth::Yes));
                }
                let takes_arguments =
                    body.first().is_some_and(|it| it.text == "(" && !it.after_blank);
                let value =
                    if takes_arguments { Macro::WithArguments } else { Macro::Plain(body.into()) };
                self.set(name.text, value);
            }
            _ => {}
        }
    }

    fn set(&mut self, name: &'a str, value: Macro<'a>) {
        match self.active() {
            Truth::Yes => self.macros.insert(name, value),
            Truth::Unknown(span) => self.macros.insert(name, Macro::Conditional(span)),
            Truth::No => None,
        };
    }

    fn evaluate(&self, test: &Test<'_>, span: Range<usize>) -> Truth {
        let known = match *test {
            Test::Else => Some(true),
            Test::NonZero { word, expected } => {
                let number = match self.macros.get(word) {
                    Some(Macro::Plain(body)) if body.len() == 1 => body[0].text,
                    _ => word,
                };
                number.parse::<u64>().ok().map(|number| (number != 0) == expected)
            }
            Test::Defined { name, expected } => match self.macros.get(name) {
                Some(Macro::Plain(_) | Macro::WithArguments) => Some(expected),
                Some(Macro::Removed) => Some(!expected),
                // Headers that C++ shares with HLSL tell the two apart by these.
                None if name == "__cplusplus" => Some(!expected),
                None if name == "__HLSL_VERSION" => Some(expected),
                Some(Macro::Conditional(_)) | None => None,
            },
            Test::Other => None,
        };
        known.map_or(Truth::Unknown(span), |value| if value { Truth::Yes } else { Truth::No })
    }
}

/// The conditions that need no arithmetic.
enum Test<'a> {
    Else,
    /// A number, or a macro that is one.
    NonZero {
        word: &'a str,
        expected: bool,
    },
    Defined {
        name: &'a str,
        expected: bool,
    },
    Other,
}

impl<'a> Test<'a> {
    fn of(directive: &str, operands: &[Token<'a>]) -> Self {
        let words: Vec<_> = operands.iter().map(|token| token.text).collect();
        match (directive, &words[..]) {
            ("else", _) => Self::Else,
            ("if" | "elif", [word]) => Self::NonZero { word, expected: true },
            ("if" | "elif", ["!", word]) => Self::NonZero { word, expected: false },
            ("ifdef", [name]) | (_, ["defined", name] | ["defined", "(", name, ")"]) => {
                Self::Defined { name, expected: true }
            }
            ("ifndef", [name]) | (_, ["!", "defined", name] | ["!", "defined", "(", name, ")"]) => {
                Self::Defined { name, expected: false }
            }
            _ => Self::Other,
        }
    }
}
