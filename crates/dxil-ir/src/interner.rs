//! A list of entries that can be found by their contents.

use std::hash::Hash;

use crate::hash_index::HashIndex;

/// A list of entries, with an index of those that are uniqued.
pub(crate) struct Interner<T> {
    pub(crate) entries: Vec<T>,
    index: HashIndex<u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), index: HashIndex::default() }
    }
}

impl<T> Interner<T> {
    /// Makes room for `count` entries in all.
    pub(crate) fn reserve_total(&mut self, count: usize) {
        self.entries.reserve(count.saturating_sub(self.entries.len()));
        self.index.reserve_total(count);
    }

    /// The position of the entry that `matches` the key.
    #[cfg(feature = "text")]
    #[inline]
    pub(crate) fn find(&self, key: impl Hash, matches: impl Fn(&T) -> bool) -> Option<usize> {
        let found = self.index.find(self.index.hash(key), |at| matches(&self.entries[at as usize]));
        found.map(|at| at as usize)
    }

    /// The position of the entry that `matches` the key. On a miss, `make` copies the key into one.
    #[inline]
    pub(crate) fn intern(
        &mut self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce(&[T]) -> T,
    ) -> usize {
        self.find_or_index(key, matches, self.entries.len()).unwrap_or_else(|| {
            let entry = make(&self.entries);
            self.push(entry)
        })
    }

    /// The position of the entry that `matches` the key. On a miss, the key leads to `position` from now on.
    #[inline]
    pub(crate) fn find_or_index(
        &mut self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        position: usize,
    ) -> Option<usize> {
        let Self { entries, index } = self;
        let matches = |at| matches(&entries[at as usize]);
        index.find_or_insert(index.hash(key), matches, position as u32).map(|at| at as usize)
    }

    /// Adds an entry without indexing it.
    #[inline]
    pub(crate) fn push(&mut self, entry: T) -> usize {
        self.entries.push(entry);
        self.entries.len() - 1
    }
}
