//! The things that names and numbers stand for, which may be used before they are defined.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::lexer::Token;
use crate::interner::{hash_name, spread};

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
    sparse: Vec<(Id<'a>, Entry<T>)>,
    /// The hash and the position of each of those.
    index: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    len: usize,
    early_uses: Vec<(Id<'a>, Token)>,
}

impl<T> Default for Scope<'_, T> {
    fn default() -> Self {
        let (dense, sparse, index, hasher, len, early_uses) = Default::default();
        Self { dense, sparse, index, hasher, len, early_uses }
    }
}

impl<'a, T: Copy> Scope<'a, T> {
    #[inline]
    pub(super) fn get(&self, id: &Id<'a>) -> Option<Entry<T>> {
        match *id {
            Id::Number(number) if let Some(&Some(entry)) = self.dense.get(number as usize) => {
                Some(entry)
            }
            _ => self.find(id).ok().map(|position| self.sparse[position].1),
        }
    }

    /// The position of `id` in the sparse table, or else its hash.
    #[inline]
    fn find(&self, id: &Id<'a>) -> Result<usize, u32> {
        let hash = match id {
            Id::Number(number) => self.hasher.hash_one(number) as u32,
            Id::Name(name) => hash_name(&self.hasher, name),
        };
        let is_same = |it: &(u32, u32)| it.0 == hash && self.sparse[it.1 as usize].0 == *id;
        self.index.find(spread(hash), is_same).map(|it| it.1 as usize).ok_or(hash)
    }

    /// Records what stands for `id` from its first use, at `token`, until it is defined.
    pub(super) fn use_early(&mut self, id: Id<'a>, token: Token, item: T) -> T {
        self.early_uses.push((id.clone(), token));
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
            _ => match self.find(&id) {
                Ok(position) => self.sparse[position].1 = entry,
                Err(hash) => {
                    let slot = (hash, self.sparse.len() as u32);
                    self.index.insert_unique(spread(hash), slot, |it| spread(it.0));
                    self.sparse.push((id, entry));
                }
            },
        }
    }

    /// The first use of something that was never defined.
    pub(super) fn first_undefined(&self) -> Option<Token> {
        let is_undefined = |id| self.get(id).is_some_and(|entry| !entry.is_defined);
        self.early_uses.iter().find(|(id, _)| is_undefined(id)).map(|early| early.1)
    }
}
