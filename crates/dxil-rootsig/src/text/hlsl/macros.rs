//! Finding the macros of an HLSL file, without following includes.

use std::ops::Range;

use dxil_core::limits::MAX_MACRO_GROWTH;
use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

use super::condition::{self, Evaluator};
use super::lines::{Lines, Token};
use crate::text::quoted;
use crate::{Error, Result, Rule};

/// The names by which headers that C++ shares with HLSL tell the two apart, and whether DXC defines each.
const PREDEFINED: [(&str, bool); 3] =
    [("__cplusplus", false), ("__HLSL_VERSION", true), ("__hlsl_dx_compiler", true)];

/// The state of a macro at the end of the file.
pub(super) enum Macro<'a> {
    Plain(Vec<Token<'a>>),
    WithArguments,
    /// By the `#undef` at this span.
    Removed(Range<usize>),
    /// The compiler's own: absent, or with a value that the file does not show.
    Predefined {
        is_defined: bool,
    },
    /// Defined or removed under the condition at this span, which the file alone does not decide.
    Conditional(Range<usize>),
}

/// In the file's order, which keeps macros that use each other near in memory.
pub(super) type Macros<'a> = IndexMap<&'a str, Macro<'a>, DefaultHashBuilder>;

/// Whether a conditional block is active, in three-valued logic.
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
    /// The directive that opened it.
    span: Range<usize>,
    /// Whether its current branch is active.
    active: Truth,
    /// Whether the group is reached and no branch so far was taken.
    pending: Truth,
}

impl Group {
    fn enter_branch(&mut self, condition: &Truth) {
        self.active = self.pending.and(condition);
        self.pending = self.pending.and(&condition.not());
    }
}

struct Collector<'a> {
    macros: Macros<'a>,
    groups: Vec<Group>,
    has_included: bool,
    /// The name that the directive before this one tested for being undefined.
    guard: Option<&'a str>,
    /// How many more bytes of operands the conditions of the file may look at.
    steps_left: usize,
}

pub(super) fn collect(text: &str) -> Result<Macros<'_>> {
    let mut collector = Collector {
        macros: PREDEFINED
            .map(|(name, is_defined)| (name, Macro::Predefined { is_defined }))
            .into_iter()
            .collect(),
        groups: Vec::new(),
        has_included: false,
        guard: None,
        steps_left: text.len().saturating_add(MAX_MACRO_GROWTH),
    };
    let (mut lines, mut tokens) = (Lines::new(text), Vec::new());
    while lines.next_into(&mut tokens)? {
        if let [hash, directive, operands @ ..] = &tokens[..]
            && hash.text == "#"
            && directive.text != "pragma"
        {
            let end = operands.last().unwrap_or(directive).span().end;
            collector.directive(directive.text, operands, hash.start..end)?;
        }
    }
    match collector.groups.pop() {
        Some(group) => Err(Error::spanning(Rule::Syntax, group.span, "this has no `#endif`")),
        None => Ok(collector.macros),
    }
}

impl<'a> Collector<'a> {
    fn active(&self) -> Truth {
        self.groups.last().map_or(Truth::Yes, |group| group.active.clone())
    }

    fn directive(
        &mut self,
        directive: &str,
        operands: &[Token<'a>],
        span: Range<usize>,
    ) -> Result<()> {
        let guard = self.guard.take();
        let stray = || {
            Error::spanning(Rule::Syntax, span.clone(), format!("this `#{directive}` has no `#if`"))
        };
        match (directive, operands) {
            ("if" | "ifdef" | "ifndef", _) => {
                let condition = self.evaluate(directive, operands, span.clone());
                self.guard = condition::undefined_name(directive, operands)
                    .filter(|name| !self.macros.contains_key(name));
                self.open(span, &condition);
            }
            ("elif" | "else", _) => {
                let condition = self.evaluate(directive, operands, span.clone());
                self.groups.last_mut().ok_or_else(stray)?.enter_branch(&condition);
            }
            ("endif", _) => _ = self.groups.pop().ok_or_else(stray)?,
            ("error", _) if self.active() == Truth::Yes => {
                let words = Vec::from_iter(operands.iter().map(|token| token.text)).join(" ");
                let message = format!("the file stops at an `#error`: {}", quoted(words));
                return Err(Error::spanning(Rule::Syntax, span, message));
            }
            ("include", _) => self.has_included |= self.active() != Truth::No,
            ("undef", [name, ..]) => self.set(name.text, Macro::Removed(span)),
            ("define", [name, body @ ..]) => {
                // An include guard, or a default that no included file can have come before.
                if guard == Some(name.text)
                    && (body.is_empty() || !self.has_included)
                    && let Some(group) = self.groups.pop()
                {
                    self.open(group.span, &Truth::Yes);
                }
                let takes_arguments =
                    body.first().is_some_and(|it| it.text == "(" && !it.after_blank);
                let value =
                    if takes_arguments { Macro::WithArguments } else { Macro::Plain(body.into()) };
                self.set(name.text, value);
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, span: Range<usize>, condition: &Truth) {
        let mut group = Group { span, active: Truth::No, pending: self.active() };
        group.enter_branch(condition);
        self.groups.push(group);
    }

    fn set(&mut self, name: &'a str, value: Macro<'a>) {
        match self.active() {
            Truth::Yes => self.macros.insert(name, value),
            Truth::Unknown(span) => self.macros.insert(name, Macro::Conditional(span)),
            Truth::No => None,
        };
    }

    fn evaluate(&mut self, directive: &str, operands: &[Token<'a>], span: Range<usize>) -> Truth {
        let mut evaluator = Evaluator { macros: &self.macros, steps_left: &mut self.steps_left };
        match evaluator.holds(directive, operands) {
            Some(true) => Truth::Yes,
            Some(false) => Truth::No,
            None => Truth::Unknown(span),
        }
    }
}
