//! A symbol table for names and numbers, with placeholders for forward references.

use std::borrow::Cow;

use super::Parser;
use super::lexer::Token;
use crate::error::Result;
use crate::interner::Interner;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Id<'a> {
    Number(u32),
    Name(Cow<'a, [u8]>),
}

impl Id<'_> {
    /// The name, which is empty for a number.
    pub(super) fn name(&self) -> &[u8] {
        if let Self::Name(name) = self { name } else { &[] }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub(super) item: T,
    pub(super) is_defined: bool,
}

/// How far past twice the number of entries a number may be and still get a place in the dense table.
const DENSE_SLACK: usize = 64;

pub(super) struct Scope<'a, T> {
    dense: Vec<Option<Entry<T>>>,
    /// Names, and numbers so high that the dense table would outgrow the text. Its entries are in
    /// order, so those that are used together stay in the cache.
    sparse: Interner<(Id<'a>, Entry<T>)>,
    len: usize,
    forward_uses: Vec<(Id<'a>, Token)>,
}

impl<T> Default for Scope<'_, T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: Interner::default(), len: 0, forward_uses: Vec::new() }
    }
}

impl<'a> Parser<'a> {
    /// The placeholder of a name that is being defined, if it has been used. A second definition is an error.
    #[inline]
    pub(super) fn placeholder<T: Copy>(
        &self,
        scope: &Scope<'a, T>,
        name: Token,
        id: &Id<'a>,
    ) -> Result<Option<T>> {
        match scope.get(id) {
            Some(Entry { is_defined: true, .. }) => Err(self.bad_name(name, "is defined twice")),
            early => Ok(early.map(|entry| entry.item)),
        }
    }
}

impl<'a, T: Copy> Scope<'a, T> {
    #[inline]
    pub(super) fn get(&self, id: &Id<'a>) -> Option<Entry<T>> {
        match *id {
            Id::Number(number) if let Some(&Some(entry)) = self.dense.get(number as usize) => {
                Some(entry)
            }
            _ => Some(self.sparse.entries[self.sparse.find(id, |it| it.0 == *id)?].1),
        }
    }

    /// Records the placeholder for `id`, whose first use is at `token`.
    pub(super) fn use_forward(&mut self, id: Id<'a>, token: Token, item: T) -> T {
        self.forward_uses.push((id.clone(), token));
        self.set(id, Entry { item, is_defined: false });
        item
    }

    #[inline]
    pub(super) fn define(&mut self, id: Id<'a>, item: T) {
        self.set(id, Entry { item, is_defined: true });
    }

    #[inline]
    fn set(&mut self, id: Id<'a>, entry: Entry<T>) {
        self.len += 1;
        match id {
            Id::Number(number) if (number as usize) < 2 * self.len + DENSE_SLACK => {
                self.dense.resize(self.dense.len().max(number as usize + 1), None);
                self.dense[number as usize] = Some(entry);
            }
            _ => {
                let next = self.sparse.entries.len();
                match self.sparse.find_or_index(&id, |it| it.0 == id, next) {
                    Some(position) => self.sparse.entries[position].1 = entry,
                    None => _ = self.sparse.push((id, entry)),
                }
            }
        }
    }

    /// The first use of something that was never defined.
    pub(super) fn first_undefined(&self) -> Option<Token> {
        let is_undefined = |id| self.get(id).is_some_and(|entry| !entry.is_defined);
        self.forward_uses.iter().find(|(id, _)| is_undefined(id)).map(|early| early.1)
    }
}
