//! A file as a list of directives, in which each branch of a conditional knows where the next one starts.
//!
//! A file is scanned once. Including it again costs only the directives that are run, so an include guard costs one.

use std::ops::Range;

use super::lines::{Lines, Token};
use super::mapped::MappedText;
use crate::{Error, Result, Rule};

pub(super) struct Directive<'a> {
    /// The word after the `#`.
    pub(super) name: Token<'a>,
    pub(super) operands: Vec<Token<'a>>,
    pub(super) span: Range<usize>,
    /// The number of the line that it ends on, before any `#line`.
    pub(super) line: usize,
    /// The code between the directive before and this one.
    pub(super) code_before: Code<'a>,
    /// For a branch of a conditional, the position of the next branch, or of the `#endif`.
    pub(super) next_branch: usize,
}

/// Spliced text, and its place among the spliced files.
pub(super) type Code<'a> = (&'a str, usize);

pub(super) struct File<'a> {
    pub(super) directives: Vec<Directive<'a>>,
    /// The code after the last directive.
    pub(super) last_code: Code<'a>,
}

impl<'a> File<'a> {
    /// `start` is the place of the text among the spliced files.
    pub(super) fn scan(source: &str, spliced: &'a MappedText, start: usize) -> Result<Self> {
        let text = spliced.text.as_str();
        let (mut lines, mut tokens) = (Lines::new(text, start), Vec::new());
        let mut directives = Vec::new();
        let (mut code_start, mut line, mut counted) = (start, 1, 0);
        while lines.next_into(&mut tokens)? {
            if let [hash, name, operands @ ..] = &tokens[..]
                && hash.text == "#"
            {
                let span = hash.start..operands.last().unwrap_or(name).end;
                let [_, end] = spliced.ends(span.start - start..span.end - start);
                line += source[counted..end.end].matches('\n').count();
                counted = end.end;
                let code_before = (&text[code_start - start..span.start - start], code_start);
                code_start = span.end;
                let (name, operands) = (*name, operands.to_vec());
                directives.push(Directive {
                    name,
                    operands,
                    span,
                    line,
                    code_before,
                    next_branch: 0,
                });
            }
            tokens.clear();
        }
        link_branches(&mut directives)?;
        Ok(Self { directives, last_code: (&text[code_start - start..], code_start) })
    }
}

fn link_branches(directives: &mut [Directive<'_>]) -> Result<()> {
    // For each open conditional, its first branch and its latest.
    let mut open = Vec::new();
    for position in 0..directives.len() {
        let name = directives[position].name.text;
        if matches!(name, "if" | "ifdef" | "ifndef") {
            open.push((position, position));
        } else if matches!(name, "elif" | "else" | "endif") {
            let span = directives[position].span.clone();
            let Some((first, latest)) = open.pop() else {
                return Err(Error::spanning(
                    Rule::Syntax,
                    span,
                    format!("this `#{name}` has no `#if`"),
                ));
            };
            directives[latest].next_branch = position;
            if name == "endif" {
                continue;
            }
            if directives[latest].name.text == "else" {
                let message = format!("this `#{name}` comes after `#else`");
                return Err(Error::spanning(Rule::Syntax, span, message));
            }
            open.push((first, position));
        }
    }
    match open.pop() {
        Some((first, _)) => Err(Error::spanning(
            Rule::Syntax,
            directives[first].span.clone(),
            "this has no `#endif`",
        )),
        None => Ok(()),
    }
}
