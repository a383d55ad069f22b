//! Turns the expansion of a macro into root signature text, as `HLSLMacroExpander.cpp` in DXC does.

use std::ops::Range;

use super::directives::Preprocessor;
use super::expand::Expander;
use super::fault;
use super::includes::Files;
use super::lines::Token;
use super::macros::Macro;
use super::mapped::MappedText;
use crate::text::quoted;
use crate::{Error, Result, Rule};

#[derive(Default)]
pub(super) struct SignatureText<'a> {
    mapped: MappedText,
    /// The names that were outside quotes and are left after expansion, each with its place in the text.
    bare_names: Vec<(usize, Token<'a>)>,
    has_literals: bool,
    has_skipped_include: bool,
}

impl<'a> Preprocessor<'a> {
    /// The text that the macro `name` stands for at the end of the file.
    pub(super) fn signature_text(&mut self, name: &str) -> Result<SignatureText<'a>> {
        let definition = match self.macros.0.get(name) {
            Some(Macro::Defined(definition)) => definition,
            Some(Macro::Unknown(span)) => return Err(depends_on_include(name, span)),
            Some(Macro::Removed(span)) => {
                let message = format!(
                    "{} is removed here, and only the end of the file counts",
                    quoted(name)
                );
                return Err(Error::spanning(Rule::Missing, span.clone(), message));
            }
            None => {
                let skipped = if self.has_skipped { " (includes were not followed)" } else { "" };
                let message =
                    format!("the file has no `#define` of {} in force{skipped}", quoted(name));
                return Err(Error::new(Rule::Missing, message));
            }
        };
        let mut text =
            SignatureText { has_skipped_include: self.has_skipped, ..SignatureText::default() };
        let mut tokens = Expander::new(
            &self.macros,
            &mut self.files,
            &mut self.counter,
            definition.line,
            Vec::new(),
        );
        // DXC takes a macro with parameters too.
        tokens.enter(
            definition.name,
            definition,
            &vec![Vec::new(); definition.parameters.unwrap_or(0)],
        )?;
        let mut after_string = true;
        while let Some(token) = tokens.next()? {
            if let Some(Macro::Unknown(span)) =
                self.macros.0.get(token.text).filter(|_| self.has_skipped)
            {
                return Err(depends_on_include(token.text, span));
            }
            // Whatever follows a string is joined to it, so `"CBV(b" SLOT ")"` works.
            if token.after_blank && !after_string {
                text.mapped.push_made(" ", token.start..token.start);
            }
            after_string = matches!(token.quote(), Some(('"', _)));
            match token.quote() {
                Some(('"', start)) => text.push_string(token, start)?,
                _ => text.push_bare(token)?,
            }
        }
        Ok(text)
    }
}

fn depends_on_include(name: &str, condition: &Range<usize>) -> Error {
    let message =
        format!("{} depends on this condition, and includes were not followed", quoted(name));
    fault(condition.clone(), message)
}

impl<'a> SignatureText<'a> {
    pub(super) fn as_str(&self) -> &str {
        &self.mapped.text
    }

    /// Appends what is `offset` bytes into a token.
    fn push(&mut self, piece: &str, token: Token<'a>, offset: usize) {
        if token.is_verbatim {
            self.mapped.push(piece, token.start + offset);
        } else {
            self.mapped.push_made(piece, token.span());
        }
    }

    fn push_string(&mut self, token: Token<'a>, mut offset: usize) -> Result<()> {
        let Some(mut rest) = token.text[offset..].strip_suffix('"') else {
            return Err(Error::spanning(Rule::Syntax, token.span(), "this string is never closed"));
        };
        self.has_literals = true;
        // The only escapes that could be valid in a root signature are blanks.
        while let Some((before, after)) = rest.split_once('\\')
            && let Some(after) = after.strip_prefix(['n', 'r', 't'])
        {
            self.push(before, token, offset);
            self.push("  ", token, offset + before.len());
            offset += rest.len() - after.len();
            rest = after;
        }
        self.push(rest, token, offset);
        Ok(())
    }

    fn push_bare(&mut self, token: Token<'a>) -> Result<()> {
        if token.text == "\\" {
            let message =
                "a backslash continues a line only if nothing, not even a comment, follows it";
            return Err(Error::spanning(Rule::Syntax, token.span(), message));
        }
        if token.is_name() {
            self.bare_names.push((self.mapped.text.len(), token));
        }
        self.push(token.text, token, 0);
        Ok(())
    }

    /// Where a span of the text came from: all between its two ends, or its start if those are in two files.
    pub(super) fn origin(&self, span: Range<usize>, files: &Files<'a>) -> Range<usize> {
        let [first, last] = self.mapped.ends(span);
        if files.at(first.start) != files.at(last.start) {
            return first;
        }
        first.start.min(last.start)..first.end.max(last.end)
    }

    /// Moves a parse error into the files. Among strings, a bare name at the error was meant to be expanded.
    pub(super) fn explain(&self, error: &Error, files: &Files<'a>) -> Error {
        let span = error.span().unwrap_or_default();
        let is_at_error = |&&(start, name): &&(usize, Token<'_>)| {
            start < span.end && span.start < start + name.text.len()
        };
        let name =
            self.bare_names.iter().find(is_at_error).filter(|_| error.kind() == Rule::Syntax);
        match name {
            Some(&(_, name)) if name.is_painted => {
                let message = format!("{} is defined in terms of itself", quoted(name.text));
                Error::spanning(Rule::Syntax, name.span(), message)
            }
            Some(&(_, name)) if self.has_literals => {
                let advice = match self.has_skipped_include {
                    true => "and includes were not followed",
                    false => "or is one that needs arguments",
                };
                fault(name.span(), format!("{} is not a macro here, {advice}", quoted(name.text)))
            }
            _ => Error::spanning(
                error.kind(),
                self.origin(span, files),
                error.findings()[0].message(),
            ),
        }
    }
}
