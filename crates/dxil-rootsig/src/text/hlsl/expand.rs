//! Expands macros as C does, with Clang's placing of blanks, which `#` and a root signature's text both show.
//!
//! As in Clang's `TokenLexer.cpp`, each macro that is being expanded is a frame on a stack, and is disabled until
//! that frame is popped.

use std::ops::Range;
use std::{mem, vec};

use dxil_core::Budget;
use dxil_core::limits::MAX_NESTING;
use hashbrown::HashSet;

use super::fault;
use super::includes::Files;
use super::lines::{Token, spell, token_length};
use super::macros::{Definition, Macro, Macros, predefined};
use super::mapped::MappedText;
use crate::text::quoted;
use crate::{Error, Result, Rule};

type Tokens<'a> = Vec<Token<'a>>;

/// What a token is charged beside its text, since even a short one takes time and memory.
const TOKEN_COST: usize = 8;

/// Charges the budget for work that the text at `span` asks for.
pub(super) fn spend(budget: &mut Budget, bytes: usize, span: &Range<usize>) -> Result<()> {
    budget
        .spend(bytes)
        .map_err(|error| Error::spanning(Rule::Limit, span.clone(), error.to_string()))
}

pub(super) fn too_deep(what: &str, span: Range<usize>) -> Error {
    Error::spanning(Rule::Limit, span, format!("{what} nest more than {MAX_NESTING} deep"))
}

struct Frame<'a> {
    /// The macro that the tokens come from, if any.
    name: Option<&'a str>,
    tokens: vec::IntoIter<Token<'a>>,
    /// Whether a blank was left over at the end, before an empty argument.
    ends_in_blank: bool,
}

pub(super) struct Expander<'e, 'a> {
    pub(super) macros: &'e Macros<'a>,
    pub(super) files: &'e mut Files<'a>,
    counter: &'e mut usize,
    line: usize,
    /// The first frame of the input, or of the argument that is being expanded, and those above it.
    stack: Vec<Frame<'a>>,
    disabled: HashSet<&'a str>,
    /// How many arguments are being expanded, one within another.
    depth: u32,
    /// A blank that stood before something that expanded to nothing, and goes to the next token.
    has_spare_blank: bool,
}

impl<'e, 'a> Expander<'e, 'a> {
    pub(super) fn new(
        macros: &'e Macros<'a>,
        files: &'e mut Files<'a>,
        counter: &'e mut usize,
        line: usize,
        input: Tokens<'a>,
    ) -> Self {
        let (stack, disabled) = (vec![Frame::of(input)], HashSet::new());
        Self { macros, files, counter, line, stack, disabled, depth: 0, has_spare_blank: false }
    }

    /// The next token that is no macro.
    pub(super) fn next(&mut self) -> Result<Option<Token<'a>>> {
        while let Some(mut token) = self.next_unexpanded() {
            if token.is_painted || !token.is_name() {
                return Ok(Some(token));
            }
            let macros = self.macros;
            let definition = match macros.0.get(token.text) {
                Some(Macro::Defined(definition)) => definition,
                Some(_) => return Ok(Some(token)),
                None => return Ok(Some(self.built_in(token))),
            };
            token.is_painted = self.disabled.contains(token.text);
            let is_call = |this: &mut Self| this.peek().is_some_and(|next| next.text == "(");
            let arguments = match definition.parameters {
                _ if token.is_painted => return Ok(Some(token)),
                None => Vec::new(),
                Some(count) if is_call(self) => {
                    self.arguments(token, count, definition.is_variadic)?
                }
                Some(_) => return Ok(Some(token)),
            };
            self.enter(token, definition, &arguments)?;
        }
        Ok(None)
    }

    /// All that is left, expanded.
    pub(super) fn rest(&mut self) -> Result<Tokens<'a>> {
        let mut tokens = Vec::new();
        while let Some(token) = self.next()? {
            tokens.push(token);
        }
        Ok(tokens)
    }

    pub(super) fn next_unexpanded(&mut self) -> Option<Token<'a>> {
        self.peek()?;
        let mut token = self.stack.last_mut()?.tokens.next()?;
        token.after_blank |= mem::take(&mut self.has_spare_blank);
        Some(token)
    }

    /// Leaves the macros that have no more tokens.
    fn peek(&mut self) -> Option<Token<'a>> {
        loop {
            let frame = self.stack.last()?;
            if let Some(&token) = frame.tokens.as_slice().first() {
                return Some(token);
            }
            self.disabled.remove(frame.name?);
            self.has_spare_blank |= frame.ends_in_blank;
            self.stack.pop();
        }
    }

    fn built_in(&mut self, name: Token<'a>) -> Token<'a> {
        let number = match name.text {
            "__LINE__" => self.line,
            "__COUNTER__" => mem::replace(self.counter, *self.counter + 1),
            other => return predefined(other).map_or(name, |value| name.replaced(value)),
        };
        name.replaced(self.keep(number.to_string()))
    }

    fn keep(&self, text: String) -> &'a str {
        &self.files.arena.alloc(MappedText::from(text)).text
    }

    fn spend(&mut self, tokens: &[Token<'a>], name: Token<'a>) -> Result<()> {
        let bytes: usize = tokens.iter().map(|token| TOKEN_COST + token.text.len()).sum();
        spend(&mut self.files.budget, bytes, &name.span())
    }

    /// Reads a call's arguments, from its `(` on.
    fn arguments(
        &mut self,
        name: Token<'a>,
        count: usize,
        is_variadic: bool,
    ) -> Result<Vec<Tokens<'a>>> {
        self.next_unexpanded();
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let Some(token) = self.next_unexpanded() else {
                return Err(fault(
                    name.span(),
                    format!("this call of {} has no `)`", quoted(name.text)),
                ));
            };
            self.spend(&[token], name)?;
            let is_last = is_variadic && arguments.len() + 1 == count;
            match token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 && !is_last => {
                    arguments.push(mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if count > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if is_variadic && arguments.len() + 1 == count {
            arguments.push(Vec::new());
        }
        if arguments.len() != count {
            let (name_text, given) = (quoted(name.text), arguments.len());
            let needed = count - usize::from(is_variadic);
            let message =
                format!("the number of arguments is {given}, but {name_text} takes {needed}");
            return Err(fault(name.span(), message));
        }
        Ok(arguments)
    }

    /// Makes a macro's replacement the next tokens to be read.
    pub(super) fn enter(
        &mut self,
        name: Token<'a>,
        definition: &Definition<'a>,
        arguments: &[Tokens<'a>],
    ) -> Result<()> {
        let (mut tokens, mut ends_in_blank) = self.substitute(name, definition, arguments)?;
        match tokens.first_mut() {
            Some(first) => first.after_blank = name.after_blank,
            None => ends_in_blank |= name.after_blank,
        }
        self.disabled.insert(name.text);
        self.stack.push(Frame { name: Some(name.text), tokens: tokens.into_iter(), ends_in_blank });
        Ok(())
    }

    /// The body with its parameters replaced and `#` and `##` applied, and whether a blank is left over after it.
    fn substitute(
        &mut self,
        name: Token<'a>,
        definition: &Definition<'a>,
        arguments: &[Tokens<'a>],
    ) -> Result<(Tokens<'a>, bool)> {
        let mut expanded = vec![None; arguments.len()];
        let mut out = Tokens::with_capacity(definition.body.len());
        let mut body = definition.body.iter().peekable();
        let (mut after_paste, mut left_is_empty, mut has_blank) = (false, false, false);
        while let Some(&(token, parameter)) = body.next() {
            self.spend(&[token], name)?;
            if token.text == "##" {
                after_paste = true;
                continue;
            }
            let is_pasted = mem::take(&mut after_paste);
            let before_paste = body.peek().is_some_and(|(next, _)| next.text == "##");
            let is_stringizing = token.text == "#" && definition.parameters.is_some();
            let start = out.len();
            match parameter {
                Some(index) if is_pasted || before_paste => out.extend(&arguments[index]),
                Some(index) => out.extend(match &mut expanded[index] {
                    Some(tokens) => &*tokens,
                    slot => &*slot.insert(self.expand_argument(name, &arguments[index])?),
                }),
                None => match body.next_if(|_| is_stringizing) {
                    Some(&(_, Some(index))) => out.push(self.stringize(token, &arguments[index])),
                    _ => out.push(token),
                },
            }
            if parameter.is_some() || is_stringizing {
                self.spend(&out[start..], name)?;
            }

            let is_empty = out.len() == start;
            let has_left = is_pasted && !left_is_empty;
            let is_variadic = definition.is_variadic && parameter == Some(arguments.len() - 1);
            if has_left && is_variadic && start > 0 && out[start - 1].text == "," {
                // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no arguments.
                out.truncate(if is_empty { start - 1 } else { out.len() });
            } else if has_left && !is_empty && start > 0 {
                let right = out.remove(start);
                out[start - 1] = self.paste(name, out[start - 1], right)?;
            } else if !has_left {
                has_blank |= token.after_blank && !is_pasted;
                if let Some(first) = out.get_mut(start) {
                    // An argument that is not expanded keeps the blank that it had in the call.
                    let is_raw = parameter.is_some() && (is_pasted || before_paste);
                    first.after_blank = mem::take(&mut has_blank) || (is_raw && first.after_blank);
                }
            }
            left_is_empty = is_empty && !has_left;
        }
        Ok((out, has_blank))
    }

    /// Expands an argument as if it were all of the input.
    fn expand_argument(&mut self, name: Token<'a>, argument: &[Token<'a>]) -> Result<Tokens<'a>> {
        if self.depth >= MAX_NESTING {
            return Err(too_deep("calls of macros", name.span()));
        }
        self.depth += 1;
        self.stack.push(Frame::of(argument.to_vec()));
        let tokens = self.rest()?;
        self.stack.pop();
        self.depth -= 1;
        self.has_spare_blank = false;
        Ok(tokens)
    }

    fn stringize(&self, hash: Token<'a>, argument: &[Token<'a>]) -> Token<'a> {
        let text = spell(argument).replace('\\', r"\\").replace('"', "\\\"");
        argument.first().unwrap_or(&hash).replaced(self.keep(format!("\"{text}\"")))
    }

    fn paste(&mut self, name: Token<'a>, left: Token<'a>, right: Token<'a>) -> Result<Token<'a>> {
        self.spend(&[left, right], name)?;
        let text = [left.text, right.text].concat();
        if token_length(&text) != text.len() {
            let message = format!(
                "`##` in {} makes {}, which is not one token",
                quoted(name.text),
                quoted(text)
            );
            return Err(fault(name.span(), message));
        }
        Ok(left.replaced(self.keep(text)))
    }
}

impl<'a> Frame<'a> {
    /// Tokens that come from no macro. Reading stops at their end.
    fn of(tokens: Tokens<'a>) -> Self {
        Self { name: None, tokens: tokens.into_iter(), ends_in_blank: false }
    }
}
