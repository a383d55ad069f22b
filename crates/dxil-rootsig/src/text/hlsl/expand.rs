//! Expanding a macro into root signature text.

use std::ops::Range;

use dxil_core::limits::MAX_MACRO_GROWTH;
use hashbrown::HashSet;

use super::lines::Token;
use super::macros::{Macro, Macros};
use super::mapped::MappedText;
use crate::text::quoted;
use crate::{Error, Finding, Result, Rule};

const ADVICE: &str =
    "needs a full preprocessor: write the root signature out, or compile it with DXC";

pub(super) struct Expansion {
    pub(super) text: MappedText,
    /// The words of `text` that were outside quotes and are not macros of the file.
    bare_words: Vec<Range<usize>>,
    has_literals: bool,
}

pub(super) fn expand(file: &str, macros: &Macros<'_>, name: &str) -> Result<Expansion> {
    let Some(body) = body_of(macros, name, None)? else {
        return Err(missing(macros, name));
    };
    let mut out =
        Expansion { text: MappedText::default(), bare_words: Vec::new(), has_literals: false };
    let mut stack = vec![(name, body.iter())];
    let mut open = HashSet::<_>::from_iter([name]);
    let mut budget = file.len().saturating_add(MAX_MACRO_GROWTH);
    let mut after_literal = true;
    // The blank before a macro's name stands for the one before its first token.
    let mut inherited_blank = None;
    while let Some((current, tokens)) = stack.last_mut() {
        let Some(&token) = tokens.next() else {
            open.remove(current);
            stack.pop();
            continue;
        };
        budget = budget.checked_sub(token.text.len()).ok_or_else(|| {
            let message =
                format!("{} expands to more than {} MiB", quoted(name), MAX_MACRO_GROWTH >> 20);
            Error::spanning(Rule::Limit, token.span(), message)
        })?;
        let after_blank = inherited_blank.take().unwrap_or(token.after_blank);
        if let Some(body) = body_of(macros, token.text, Some(token.span()))? {
            if !open.insert(token.text) {
                let message = format!("{} is defined in terms of itself", quoted(token.text));
                return Err(Error::spanning(Rule::Syntax, token.span(), message));
            }
            stack.push((token.text, body.iter()));
            inherited_blank = Some(after_blank);
            continue;
        }
        // As in DXC, whatever follows a literal is joined to it, so `"CBV(b" SLOT ")"` works.
        if after_blank && !after_literal {
            out.text.push(" ", token.start);
        }
        after_literal = token.text.starts_with('"');
        if after_literal {
            out.push_literal(token)?;
        } else {
            out.push_bare(token)?;
        }
    }
    Ok(out)
}

fn missing(macros: &Macros<'_>, name: &str) -> Error {
    let shown = quoted(name);
    if let Some(Macro::Removed(span)) = macros.get(name) {
        let message = format!("{shown} is removed here, and only the end of the file counts");
        return Error::spanning(Rule::Missing, span.clone(), message);
    }
    let message =
        format!("the file has no `#define` of {shown} in force (includes are not followed)");
    Error::new(Rule::Missing, message)
}

fn body_of<'m, 'a>(
    macros: &'m Macros<'a>,
    name: &str,
    used_at: Option<Range<usize>>,
) -> Result<Option<&'m [Token<'a>]>> {
    let (reason, span) = match macros.get(name) {
        None | Some(Macro::Removed(_) | Macro::Predefined { .. }) => return Ok(None),
        Some(Macro::Plain(body)) => return Ok(Some(body)),
        Some(Macro::WithArguments) => ("takes arguments", used_at),
        Some(Macro::Conditional(span)) => ("depends on this condition", Some(span.clone())),
    };
    let message = format!("{} {reason}, which {ADVICE}", quoted(name));
    let mut finding = Finding::new(Rule::Preprocessor, message);
    finding.span = span;
    Err(Error::one(finding))
}

impl Expansion {
    fn push_literal(&mut self, token: Token<'_>) -> Result<()> {
        let Some(mut rest) = token.text[1..].strip_suffix('"') else {
            return Err(Error::spanning(Rule::Syntax, token.span(), "this string is never closed"));
        };
        self.has_literals = true;
        let mut start = token.start + 1;
        // The only escapes that could be valid in a root signature are blanks.
        while let Some((before, after)) = rest.split_once('\\')
            && let Some(after) = after.strip_prefix(['n', 'r', 't'])
        {
            self.text.push(before, start);
            self.text.push("  ", start + before.len());
            start += rest.len() - after.len();
            rest = after;
        }
        self.text.push(rest, start);
        Ok(())
    }

    fn push_bare(&mut self, token: Token<'_>) -> Result<()> {
        if token.text == "\\" {
            let message =
                "a backslash continues a line only if nothing, not even a comment, follows it";
            return Err(Error::spanning(Rule::Syntax, token.span(), message));
        }
        if token.text == "##" {
            let message = format!("pasting tokens {ADVICE}");
            return Err(Error::spanning(Rule::Preprocessor, token.span(), message));
        }
        let start = self.text.text.len();
        self.text.push(token.text, token.start);
        if token.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            self.bare_words.push(start..start + token.text.len());
        }
        Ok(())
    }

    /// Moves a parse error into the file. Among literals, a bare word at the error is taken for a macro
    /// from elsewhere.
    pub(super) fn explain(&self, error: &Error) -> Error {
        let span = error.span().unwrap_or_default();
        let word =
            self.bare_words.iter().find(|word| word.start < span.end && span.start < word.end);
        match word.filter(|_| self.has_literals && error.kind() == Rule::Syntax) {
            Some(word) => {
                let name = quoted(&self.text.text[word.clone()]);
                let message = format!("{name} is not a macro of this file, so it {ADVICE}");
                Error::spanning(Rule::Preprocessor, self.text.origin(word.clone()), message)
            }
            None => {
                Error::spanning(error.kind(), self.text.origin(span), error.findings()[0].message())
            }
        }
    }
}
