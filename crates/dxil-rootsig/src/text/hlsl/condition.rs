//! Evaluates `#if` conditions by precedence climbing, as far as the file's own macros decide them.
//!
//! Comparisons and logical operators are supported. A condition with arithmetic stays unknown.

use dxil_core::limits::MAX_NESTING;

use super::lines::Token;
use super::macros::{Macro, Macros};

/// A number, or `None` for one that depends on what is outside the file.
type Value = Option<u64>;
type Tokens<'t, 'a> = &'t [Token<'a>];
type Operator = fn(Value, Value) -> Option<bool>;

/// Each operator with its precedence. `||` and `&&` may be decided although one side is unknown.
const OPERATORS: [(u8, &str, Operator); 8] = [
    (0, "||", |a, b| if a.max(b) > Some(0) { Some(true) } else { a.and(b).map(|_| false) }),
    (1, "&&", |a, b| if [a, b].contains(&Some(0)) { Some(false) } else { a.and(b).map(|_| true) }),
    (2, "==", |a, b| Some(a? == b?)),
    (2, "!=", |a, b| Some(a? != b?)),
    (3, "<", |a, b| Some(a? < b?)),
    (3, ">", |a, b| Some(a? > b?)),
    (3, "<=", |a, b| Some(a? <= b?)),
    (3, ">=", |a, b| Some(a? >= b?)),
];

/// The name that the directive tests for being undefined, if that is all that it tests.
pub(super) fn undefined_name<'a>(directive: &str, operands: Tokens<'_, 'a>) -> Option<&'a str> {
    let words = Vec::from_iter(operands.iter().map(|token| token.text));
    match (directive, &words[..]) {
        ("ifndef", [name, ..])
        | ("if", ["!", "defined", name] | ["!", "defined", "(", name, ")"]) => Some(name),
        _ => None,
    }
}

/// Its methods return `None` for syntax that they do not support, and `Some(None)` for an unknown value.
pub(super) struct Evaluator<'m, 'a> {
    pub(super) macros: &'m Macros<'a>,
    /// Macros that use others twice would otherwise take exponential time.
    pub(super) steps_left: &'m mut usize,
}

impl<'a> Evaluator<'_, 'a> {
    /// Whether the directive's branch is taken, if the file decides that.
    pub(super) fn holds(&mut self, directive: &str, mut operands: Tokens<'_, 'a>) -> Option<bool> {
        match directive {
            "else" => Some(true),
            "ifdef" => self.is_defined(operands.first()?.text),
            "ifndef" => self.is_defined(operands.first()?.text).map(|defined| !defined),
            _ => {
                let value = self.expression(&mut operands, 0, 0)??;
                operands.is_empty().then_some(value != 0)
            }
        }
    }

    fn is_defined(&self, name: &str) -> Option<bool> {
        match self.macros.get(name)? {
            Macro::Plain(_) | Macro::WithArguments => Some(true),
            Macro::Removed(_) => Some(false),
            Macro::Predefined { is_defined } => Some(*is_defined),
            Macro::Conditional(_) => None,
        }
    }

    /// Operands joined by operators whose precedence is at least `lowest`.
    fn expression(&mut self, tokens: &mut Tokens<'_, 'a>, lowest: u8, depth: u32) -> Option<Value> {
        let mut left = self.operand(tokens, depth)?;
        while let Some((precedence, _, apply)) = OPERATORS
            .iter()
            .find(|(precedence, text, _)| *precedence >= lowest && eat(tokens, text))
        {
            let right = self.expression(tokens, precedence + 1, depth)?;
            left = apply(left, right).map(u64::from);
        }
        Some(left)
    }

    fn operand(&mut self, tokens: &mut Tokens<'_, 'a>, depth: u32) -> Option<Value> {
        let word = tokens.split_off_first().filter(|_| depth < MAX_NESTING)?.text;
        *self.steps_left = self.steps_left.checked_sub(word.len())?;
        match word {
            "!" => Some(self.operand(tokens, depth + 1)?.map(|value| u64::from(value == 0))),
            "(" => self.expression(tokens, 0, depth + 1).filter(|_| eat(tokens, ")")),
            "defined" => {
                let has_parentheses = eat(tokens, "(");
                let name = tokens.split_off_first()?.text;
                *self.steps_left = self.steps_left.checked_sub(name.len())?;
                let value = self.is_defined(name).map(u64::from);
                (!has_parentheses || eat(tokens, ")")).then_some(value)
            }
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => integer(word).map(Some),
            _ if word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
                self.name(word, depth)
            }
            _ => None,
        }
    }

    fn name(&mut self, name: &str, depth: u32) -> Option<Value> {
        match self.macros.get(name) {
            // A body of more than one operand would bind to what stands around the name.
            Some(Macro::Plain(body)) => {
                let mut body = &body[..];
                self.operand(&mut body, depth + 1).filter(|_| body.is_empty())
            }
            None => Some(name.parse::<bool>().ok().map(u64::from)),
            Some(_) => Some((self.is_defined(name) == Some(false)).then_some(0)),
        }
    }
}

fn eat(tokens: &mut Tokens<'_, '_>, text: &str) -> bool {
    tokens.first().is_some_and(|token| token.text == text) && tokens.split_off_first().is_some()
}

fn integer(word: &str) -> Option<u64> {
    let word = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
