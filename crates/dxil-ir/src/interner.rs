//! A list with no two entries alike, and the hashes that keep it and its like in the cache.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Names that differ only in a last digit get neighbouring buckets, so a run of them misses the cache once.
#[inline]
pub(crate) fn hash_name(hasher: &DefaultHashBuilder, name: &[u8]) -> u32 {
    let (stem, offset) = match name.split_last() {
        Some((&last, stem)) if last.is_ascii_digit() => (stem, last),
        _ => (name, 0),
    };
    (hasher.hash_one(stem) as u32).wrapping_add(offset.into())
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

/// The hash table takes its bucket from the low bits and its tag from the high ones.
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash.wrapping_mul(0x9E37_79B9)) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            entries: Vec::with_capacity(capacity),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub(crate) fn grow_to(&mut self, capacity: usize) {
        let more = capacity.saturating_sub(self.entries.len());
        self.entries.reserve_exact(more);
        self.index.reserve(more, |&(hash, _)| spread(hash));
    }

    /// The position of the entry that `matches` the key. On a miss, `make` copies the key into one.
    #[inline]
    pub(crate) fn intern(
        &mut self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce(&[T]) -> T,
    ) -> usize {
        self.intern_near(key, 0, matches, make)
    }

    /// Like [`intern`](Self::intern), for one of a few entries with one key. They get neighbouring buckets, so
    /// that a run of numbers misses the cache once.
    #[inline]
    pub(crate) fn intern_near(
        &mut self,
        key: impl Hash,
        offset: u32,
        matches: impl Fn(&T) -> bool,
        make: impl FnOnce(&[T]) -> T,
    ) -> usize {
        let hash = (self.hasher.hash_one(key) as u32).wrapping_add(offset);
        self.find_hashed(hash, matches, self.entries.len()).unwrap_or_else(|| {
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
        self.find_hashed(self.hasher.hash_one(key) as u32, matches, position)
    }

    #[inline]
    fn find_hashed(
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
