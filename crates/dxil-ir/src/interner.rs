//! A list with no two entries alike.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Widens a hash that is stored in 32 bits. A table takes its bucket from the low bits and its tag from the high ones.
#[inline]
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash.wrapping_mul(0x9E37_79B9)) << 32 | u64::from(hash)
}

/// Hashes the bits of handles, two to a word.
#[inline(always)]
pub(crate) fn hash_ids<T: Copy>(items: &[T], bits: impl Fn(T) -> u32, state: &mut impl Hasher) {
    let (pairs, rest) = items.as_chunks();
    for &[first, second] in pairs {
        state.write_u64(u64::from(bits(first)) << 32 | u64::from(bits(second)));
    }
    let last = rest.first().map_or(0, |&last| bits(last));
    state.write_u64((items.len() as u64) << 32 | u64::from(last));
}

/// A list of entries, with an index of those that are uniqued.
pub(crate) struct Interner<T> {
    pub(crate) entries: Vec<T>,
    /// Each entry's hash, kept so that growth need not walk its slices again, and its position.
    index: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl<T> Interner<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            entries: Vec::with_capacity(capacity),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Makes room for this many entries, of which half are hashed.
    pub(crate) fn grow_to(&mut self, capacity: usize) {
        self.entries.reserve_exact(capacity.saturating_sub(self.entries.len()));
        self.grow_index_to(capacity / 2);
    }

    pub(crate) fn grow_index_to(&mut self, capacity: usize) {
        let more = capacity.saturating_sub(self.index.len());
        self.index.reserve(more, |&(hash, _)| spread(hash));
    }

    #[inline]
    pub(crate) fn hash(&self, key: impl Hash) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    /// The position of the entry with this hash that `matches`.
    #[cfg(feature = "text")]
    #[inline]
    pub(crate) fn find(&self, hash: u32, matches: impl Fn(&T) -> bool) -> Option<usize> {
        let same = |&(other, at): &(u32, u32)| other == hash && matches(&self.entries[at as usize]);
        self.index.find(spread(hash), same).map(|&(_, at)| at as usize)
    }

    /// The position of the entry that `matches` the key. On a miss, `make` copies the key into one.
    #[inline]
    pub(crate) fn intern(
        &mut self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce(&[T]) -> T,
    ) -> usize {
        let hash = self.hash(key);
        self.find_or_index(hash, matches, self.entries.len()).unwrap_or_else(|| {
            let entry = make(&self.entries);
            self.push(entry)
        })
    }

    /// The position of the entry with this hash that `matches`. On a miss, the hash leads to `position` from now on.
    #[inline]
    pub(crate) fn find_or_index(
        &mut self,
        hash: u32,
        matches: impl Fn(&T) -> bool,
        position: usize,
    ) -> Option<usize> {
        let same = |&(other, at): &(u32, u32)| other == hash && matches(&self.entries[at as usize]);
        match self.index.entry(spread(hash), same, |&(hash, _)| spread(hash)) {
            Entry::Occupied(found) => return Some(found.get().1 as usize),
            Entry::Vacant(free) => free.insert((hash, position as u32)),
        };
        None
    }

    /// Adds an entry that equals no other.
    #[inline]
    pub(crate) fn push(&mut self, entry: T) -> usize {
        self.entries.push(entry);
        self.entries.len() - 1
    }
}
