//! The lines, functions, scopes and `let`s of WGSL text. Debug info needs them, and naga's IR does not keep them.
//!
//! Any text has an outline. That of another language has only lines.

use std::collections::HashMap;
use std::ops::Range;

use crate::tokens::{Token, tokens};

/// A function's body, a block, or all of a `for` from its parenthesis on.
pub(crate) struct Scope {
    pub(crate) parent: Option<usize>,
    /// It ends at its closing brace.
    pub(crate) range: Range<usize>,
    /// Its own, as positions in [`Outline::lets`].
    pub(crate) lets: Vec<usize>,
}

pub(crate) struct Let<'a> {
    pub(crate) name: &'a str,
    pub(crate) range: Range<usize>,
    /// The earlier `let` that is all of its initializer.
    pub(crate) same_as: Option<usize>,
    /// The name that is all of its initializer.
    pub(crate) initializer: Option<&'a str>,
}

#[derive(Clone)]
pub(crate) struct Function {
    /// From its `fn` to its closing brace.
    pub(crate) range: Range<usize>,
    /// Its body comes first.
    pub(crate) scopes: Range<usize>,
    pub(crate) lets: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Outline<'a> {
    line_starts: Vec<usize>,
    pub(crate) functions: HashMap<&'a str, Function>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) lets: Vec<Let<'a>>,
    /// From each offset on, the innermost scope.
    innermost: Vec<(usize, Option<usize>)>,
}

impl<'a> Outline<'a> {
    pub(crate) fn new(source: &'a str) -> Self {
        let text = source.trim_start_matches('\u{feff}');
        let mark = source.len() - text.len();
        let mut outline = Self { line_starts: vec![mark], ..Self::default() };
        outline.line_starts.extend(source.match_indices('\n').map(|(at, _)| at + 1));
        let mut tokens = tokens(text).map(|it| Token { start: it.start + mark, ..it });
        while let Some(keyword) = tokens.find(|it| it.text == "fn") {
            let Some(name) = tokens.next() else { break };
            let (first_scope, first_let) = (outline.scopes.len(), outline.lets.len());
            let Some(end) = outline.read_body(&mut tokens) else { break };
            let (scopes, lets) = (first_scope..outline.scopes.len(), first_let..outline.lets.len());
            outline
                .functions
                .insert(name.text, Function { range: keyword.start..end, scopes, lets });
        }
        outline
    }

    /// Gives the offset of the closing brace.
    fn read_body(&mut self, tokens: &mut impl Iterator<Item = Token<'a>>) -> Option<usize> {
        // Each open scope, and whether it is a `for`, which ends with its body.
        let mut open = Vec::<(usize, bool)>::new();
        // For each name, the `let`s in the open scopes.
        let mut visible = HashMap::<&str, Vec<usize>>::new();
        loop {
            let token = tokens.next()?;
            match token.text {
                "{" | "for" => {
                    let (scope, parent) = (self.scopes.len(), open.last().map(|it| it.0));
                    self.scopes.push(Scope {
                        parent,
                        range: token.start..token.start,
                        lets: Vec::new(),
                    });
                    self.innermost.push((token.start + 1, Some(scope)));
                    open.push((scope, token.text == "for"));
                }
                "}" => loop {
                    let scope = &mut self.scopes[open.pop()?.0];
                    scope.range.end = token.start;
                    self.innermost.push((token.start + 1, scope.parent));
                    for &closed in &scope.lets {
                        visible.get_mut(self.lets[closed].name)?.pop();
                    }
                    match open.last() {
                        None => return Some(token.start),
                        Some((_, true)) => {}
                        Some(_) => break,
                    }
                },
                "let" => {
                    let mut new = read_let(token.start, tokens)?;
                    new.same_as = new.initializer.and_then(|it| visible.get(it)?.last().copied());
                    visible.entry(new.name).or_default().push(self.lets.len());
                    self.scopes[open.last()?.0].lets.push(self.lets.len());
                    self.lets.push(new);
                }
                _ => {}
            }
        }
    }

    /// The line and the column, in bytes, both from 1.
    pub(crate) fn place(&self, offset: usize) -> (u32, u32) {
        let line = self.line_starts.partition_point(|&start| start <= offset).max(1);
        (line as u32, offset.saturating_sub(self.line_starts[line - 1]) as u32 + 1)
    }

    pub(crate) fn scope_at(&self, offset: usize) -> Option<usize> {
        let after = self.innermost.partition_point(|&(start, _)| start <= offset);
        self.innermost[after.checked_sub(1)?].1
    }

    pub(crate) fn let_at(&self, offset: usize) -> Option<usize> {
        let position = self.lets.partition_point(|it| it.range.end <= offset);
        self.lets.get(position)?.range.contains(&offset).then_some(position)
    }
}

fn read_let<'a>(start: usize, tokens: &mut impl Iterator<Item = Token<'a>>) -> Option<Let<'a>> {
    let name = tokens.next()?.text;
    tokens.find(|it| it.text == "=")?;
    let (mut count, mut last) = (0, None);
    loop {
        let token = tokens.next()?;
        match token.text {
            ";" => {
                let initializer = last.filter(|_| count == 1);
                return Some(Let { name, range: start..token.start, same_as: None, initializer });
            }
            "(" | ")" => {}
            text => (count, last) = (count + 1, Some(text)),
        }
    }
}
