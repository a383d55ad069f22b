//! Evaluates the condition of an `#if` by precedence climbing, in C's 64-bit signed and unsigned arithmetic.

use std::ops::Range;

use dxil_core::limits::MAX_NESTING;

use super::expand::{Expander, too_deep};
use super::fault;
use super::includes::HeaderName;
use super::lines::Token;
use super::macros::QUERIES;
use crate::text::quoted;
use crate::{Error, Result};

/// The binary operators, from the lowest precedence to the highest.
#[rustfmt::skip]
const LEVELS: [&[&str]; 12] = [
    &[","], &["?"], &["||"], &["&&"], &["|"], &["^"], &["&"], &["==", "!="], &["<", ">", "<=", ">="],
    &["<<", ">>"], &["+", "-"], &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(holds: bool) -> Self {
        Self { bits: holds.into(), is_unsigned: false }
    }
}

pub(super) struct Condition<'e, 'a> {
    tokens: Expander<'e, 'a>,
    /// The token that is looked at.
    current: Option<Token<'a>>,
    span: Range<usize>,
    /// Whether a name was taken to be undefined only because nothing defines it.
    pub(super) has_unknown_name: bool,
}

impl<'e, 'a> Condition<'e, 'a> {
    /// `span` is that of the directive.
    pub(super) fn new(tokens: Expander<'e, 'a>, span: Range<usize>) -> Self {
        Self { tokens, current: None, span, has_unknown_name: false }
    }

    pub(super) fn holds(&mut self) -> Result<bool> {
        self.advance()?;
        let value = self.expression(0, true, 0)?;
        match self.current {
            None => Ok(value.bits != 0),
            Some(_) => Err(self.expected("an operator")),
        }
    }

    fn advance(&mut self) -> Result<()> {
        self.current = self.tokens.next()?;
        Ok(())
    }

    fn expected(&self, what: &str) -> Error {
        match self.current {
            Some(token) => {
                fault(token.span(), format!("expected {what}, found {}", quoted(token.text)))
            }
            None => {
                fault(self.span.clone(), format!("expected {what} at the end of this condition"))
            }
        }
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.current.is_none_or(|token| token.text != text) {
            return Err(self.expected(&quoted(text)));
        }
        self.advance()
    }

    /// Operands joined by operators of the level `lowest` or higher. Only one that `is_live` must not divide by zero.
    fn expression(&mut self, lowest: usize, is_live: bool, depth: u32) -> Result<Value> {
        let mut left = self.operand(is_live, depth)?;
        while let Some(operator) = self.current
            && let Some(level) =
                (lowest..LEVELS.len()).find(|&it| LEVELS[it].contains(&operator.text))
        {
            self.advance()?;
            let holds = left.bits != 0;
            if operator.text == "?" {
                let if_true = self.expression(0, is_live && holds, depth + 1)?;
                self.expect(":")?;
                let if_false = self.expression(level, is_live && !holds, depth + 1)?;
                let bits = if holds { if_true.bits } else { if_false.bits };
                left = Value { bits, is_unsigned: if_true.is_unsigned || if_false.is_unsigned };
                continue;
            }
            let is_decided = matches!((operator.text, holds), ("&&", false) | ("||", true));
            let right = self.expression(level + 1, is_live && !is_decided, depth + 1)?;
            if is_live && right.bits == 0 && matches!(operator.text, "/" | "%") {
                return Err(fault(operator.span(), "this divides by zero"));
            }
            left = apply(operator.text, left, right);
        }
        Ok(left)
    }

    fn operand(&mut self, is_live: bool, depth: u32) -> Result<Value> {
        let token = self.current.ok_or_else(|| self.expected("a value"))?;
        if depth >= MAX_NESTING {
            return Err(too_deep("the parts of a condition", token.span()));
        }
        let value = match token.text {
            "(" => {
                self.advance()?;
                let value = self.expression(0, is_live, depth + 1)?;
                return self.expect(")").map(|()| value);
            }
            "!" | "-" | "+" | "~" => {
                self.advance()?;
                let value = self.operand(is_live, depth + 1)?;
                return Ok(match token.text {
                    "!" => (value.bits == 0).into(),
                    "-" => Value { bits: value.bits.wrapping_neg(), ..value },
                    "~" => Value { bits: !value.bits, ..value },
                    _ => value,
                });
            }
            "defined" => self.defined(token)?.into(),
            "true" | "false" => (token.text == "true").into(),
            name if QUERIES.contains(&name) => self.query(token)?.into(),
            // As in C, a name that is left after expansion is 0.
            name if token.is_name() => {
                self.is_defined(name);
                false.into()
            }
            _ => integer(token.text)
                .or_else(|| character(token))
                .ok_or_else(|| self.expected("an integer"))?,
        };
        self.advance().map(|()| value)
    }

    fn is_defined(&mut self, name: &str) -> bool {
        let is_defined = self.tokens.macros.is_defined(name);
        self.has_unknown_name |= is_defined.is_none();
        is_defined == Some(true)
    }

    /// The operand of `defined`, which is not expanded.
    fn defined(&mut self, keyword: Token<'a>) -> Result<bool> {
        let mut name = self.tokens.next_unexpanded();
        if name.is_some_and(|token| token.text == "(") {
            name = self.tokens.next_unexpanded();
            name = name.filter(|_| self.tokens.next_unexpanded().is_some_and(|it| it.text == ")"));
        }
        match name.filter(|name| name.is_name()) {
            Some(name) => Ok(self.is_defined(name.text)),
            None => Err(fault(keyword.span(), "expected `defined NAME` or `defined(NAME)`")),
        }
    }

    /// `__has_include` and its like, up to the `)`.
    fn query(&mut self, keyword: Token<'a>) -> Result<bool> {
        self.advance()?;
        self.expect("(")?;
        let mut operand = Vec::new();
        while let Some(token) = self.current.filter(|token| token.text != ")") {
            operand.push(token);
            self.advance()?;
        }
        if self.current.is_none() {
            return Err(self.expected("`)`"));
        }
        if keyword.text != "__has_include" {
            return Ok(false);
        }
        let header = HeaderName::parse(&operand, self.span.clone());
        let header = header
            .ok_or_else(|| fault(keyword.span(), "expected a file's name in quotes or `<>`"))?;
        self.has_unknown_name = true;
        Ok(self.tokens.files.find(&header)?.is_some())
    }
}

/// A division by zero gives zero. Overflow wraps, and shifts by 64 or more saturate, as in Clang's `PPExpressions.cpp`.
fn apply(operator: &str, left: Value, right: Value) -> Value {
    let is_shift = matches!(operator, "<<" | ">>");
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let widen = |value: Value| match is_unsigned {
        true => i128::from(value.bits),
        false => i128::from(value.bits.cast_signed()),
    };
    let (a, b) = (widen(left), widen(right));
    let result = match operator {
        "," => return right,
        "||" => return (a != 0 || b != 0).into(),
        "&&" => return (a != 0 && b != 0).into(),
        "==" => return (a == b).into(),
        "!=" => return (a != b).into(),
        "<" => return (a < b).into(),
        ">" => return (a > b).into(),
        "<=" => return (a <= b).into(),
        ">=" => return (a >= b).into(),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << right.bits.min(64),
        ">>" => a >> right.bits.min(63),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    };
    Value { bits: result as u64, is_unsigned }
}

fn integer(word: &str) -> Option<Value> {
    let number = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match number.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&number[2..], 16),
        [b'0', b'b' | b'B', ..] => (&number[2..], 2),
        [b'0', ..] => (number, 8),
        _ => (number, 10),
    };
    let bits = u64::from_str_radix(digits, radix).ok()?;
    Some(Value { bits, is_unsigned: word.contains(['u', 'U']) || bits.cast_signed() < 0 })
}

/// A literal of one ASCII character, such as `'a'` or `'\n'`.
fn character(token: Token<'_>) -> Option<Value> {
    let ('\'', start) = token.quote()? else { return None };
    let byte = match *token.text[start..].strip_suffix('\'')?.as_bytes() {
        [byte] | [b'\\', byte @ (b'\\' | b'\'' | b'"')] => byte,
        [b'\\', b'0'] => 0,
        [b'\\', b'n'] => b'\n',
        [b'\\', b'r'] => b'\r',
        [b'\\', b't'] => b'\t',
        _ => return None,
    };
    Some(Value { bits: byte.into(), is_unsigned: false })
}
