//! Parses attributes, their numbered groups, and calling conventions.

use hashbrown::HashMap;

use super::lexer::{Kind, Token};
use super::scope::Scope;
use super::{Parser, dialects};
use crate::error::{Error, Result};
use crate::text::words::FOREIGN_CONVENTIONS;
use crate::{Attribute, AttributeKind, AttributeList, AttributeTarget, CallingConvention};

pub(super) type Attributes<'a> = Vec<(AttributeTarget, Attribute<'a>)>;

#[derive(Default)]
pub(super) struct Groups<'a> {
    /// The position of each group in `all`.
    defined: Scope<'a, u32>,
    all: Vec<Attributes<'a>>,
    /// What a list becomes with a group added, so that many calls cost no more than one.
    merged: HashMap<(AttributeList, u32), AttributeList>,
}

impl<'a> Parser<'a> {
    /// `attributes #N = { ... }`.
    pub(super) fn group_definition(&mut self) -> Result<()> {
        self.advance();
        let name = self.expect_kind(Kind::Group, "a group's number, such as `#0`")?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attributes = Attributes::new();
        self.attributes(AttributeTarget::Function, &mut attributes)?;
        self.expect_kind(Kind::Mark(b'}'), "an attribute or `}`")?;
        let id = self.id(name)?;
        self.placeholder(&self.groups.defined, name, &id)?;
        self.groups.defined.define(id, self.groups.all.len() as u32);
        self.groups.all.push(attributes);
        Ok(())
    }

    /// Adds the attributes that stand here, if any, to `list`.
    #[inline]
    pub(super) fn attributes(
        &mut self,
        target: AttributeTarget,
        list: &mut Attributes<'a>,
    ) -> Result<()> {
        // The most common words here are no attributes, and skip the search of the table.
        while matches!(self.token.kind, Kind::Word | Kind::String)
            && !matches!(self.word(), "undef" | "float" | "i32" | "void")
            && let Some(attribute) = self.attribute()?
        {
            list.push((target, attribute));
        }
        Ok(())
    }

    /// Like [`attributes`](Self::attributes), for a function or a call as a whole, which may name `groups`.
    pub(super) fn function_attributes(
        &mut self,
        list: &mut Attributes<'a>,
        mut group: impl FnMut(Token),
    ) -> Result<()> {
        loop {
            self.attributes(AttributeTarget::Function, list)?;
            match self.eat_kind(Kind::Group) {
                Some(token) => group(token),
                None => return Ok(()),
            }
        }
    }

    fn attribute(&mut self) -> Result<Option<Attribute<'a>>> {
        if self.token.kind == Kind::String {
            self.check_counts()?;
            let key = self.kept_string()?;
            let value = if self.eat(b'=') { self.kept_string()? } else { &[] };
            return Ok(Some(Attribute::Text(key, value)));
        }
        let start = self.token.start;
        let lookup =
            |word: &str| AttributeKind::KNOWN.iter().find(|kind| kind.name() == Some(word));
        let Some(&kind) = self.eat_keyword(lookup) else { return Ok(None) };
        if !kind.takes_number() {
            return if self.at(b'(') {
                Err(self.since(start, dialects::later_extra(&format!("an argument of `{kind}`"))))
            } else {
                Ok(Some(Attribute::Flag(kind)))
            };
        }
        // A group has `key=N`. Elsewhere it is `align N`, and `key(N)` for the others.
        let is_enclosed = !self.eat(b'=') && self.eat(b'(');
        let number = match kind {
            AttributeKind::ALIGN | AttributeKind::ALIGN_STACK => {
                self.alignment()?.bytes().unwrap_or(0).into()
            }
            _ => self.number("a number of bytes")?,
        };
        if is_enclosed {
            self.expect(b')')?;
        }
        Ok(Some(Attribute::Number(kind, number)))
    }

    /// A string that lives as long as the context.
    fn kept_string(&mut self) -> Result<&'a [u8]> {
        let (cx, token, text) = (self.cx, self.token, self.string()?);
        // In bitcode, a zero ends the string.
        if text.contains(&0) {
            return Err(self.bad_name(token, "holds `\\00`, which an attribute cannot"));
        }
        Ok(cx.as_md_string(cx.md_string(text)).unwrap_or_default())
    }

    /// `list` with the attributes of the group that `name` refers to. All groups must have been parsed.
    pub(super) fn with_group(&mut self, list: AttributeList, name: Token) -> Result<AttributeList> {
        // As in LLVM, a group that is never defined is empty. Some of DXC's own tests count on that.
        let Some(group) = self.groups.defined.get(&self.id(name)?) else { return Ok(list) };
        let key = (list, group.item);
        if let Some(&merged) = self.groups.merged.get(&key) {
            return Ok(merged);
        }
        let group = &self.groups.all[group.item as usize];
        let all: Attributes<'_> = self.cx.attributes(list).chain(group.iter().copied()).collect();
        let size = all.iter().map(|entry| entry.1.size()).sum();
        self.budget.spend(size).map_err(|error| Error::from(error).at_span(name.span()))?;
        let merged = self.attribute_list(&all, name)?;
        Ok(*self.groups.merged.entry(key).or_insert(merged))
    }

    #[inline]
    pub(super) fn attribute_list(&self, all: &Attributes<'_>, at: Token) -> Result<AttributeList> {
        self.cx.attribute_list_as_read(all).map_err(|error| error.at_span(at.span()))
    }

    /// A calling convention, or the default if none stands here.
    #[inline]
    pub(super) fn convention(&mut self) -> Result<CallingConvention> {
        if matches!(self.word(), "" | "float" | "i32" | "void") {
            return Ok(CallingConvention::C);
        }
        if self.eat_word("cc") {
            return self.number("a calling convention's number").map(CallingConvention::from_raw);
        }
        let lookup = |word: &str| {
            let known = CallingConvention::KNOWN.iter().find(|it| it.name() == Some(word)).copied();
            let foreign = || FOREIGN_CONVENTIONS.number(word)?.try_into().ok();
            let numbered = || word.strip_prefix("cc")?.parse().ok();
            known.or_else(|| foreign().or_else(numbered).map(CallingConvention::from_raw))
        };
        Ok(self.eat_keyword(lookup).unwrap_or(CallingConvention::C))
    }
}
