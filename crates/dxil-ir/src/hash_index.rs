//! A hash table whose keys are stored elsewhere.

use std::hash::{BuildHasher, Hash};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// A key's hash, cut to 32 bits so that a slot stays small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ShortHash(u32);

impl ShortHash {
    /// hashbrown takes the bucket from the low bits and its tag from the high ones.
    #[inline]
    fn widen(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

/// Finds small values, such as positions in a list, by a key that the caller can look up from each.
///
/// A slot keeps its hash, so the table can grow without looking at the keys.
#[derive(Clone, Debug)]
pub(crate) struct HashIndex<V> {
    table: HashTable<(ShortHash, V)>,
    hasher: DefaultHashBuilder,
}

impl<V> Default for HashIndex<V> {
    fn default() -> Self {
        Self { table: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<V: Copy> HashIndex<V> {
    #[inline]
    pub(crate) fn hash(&self, key: impl Hash) -> ShortHash {
        ShortHash(self.hasher.hash_one(key) as u32)
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    /// Makes room for `count` values in all.
    pub(crate) fn reserve_total(&mut self, count: usize) {
        self.table.reserve(count.saturating_sub(self.len()), slot_hash);
    }

    /// The value with this hash that `matches`.
    #[inline]
    pub(crate) fn find(&self, hash: ShortHash, matches: impl Fn(V) -> bool) -> Option<V> {
        Some(self.table.find(hash.widen(), |slot| slot.0 == hash && matches(slot.1))?.1)
    }

    /// Like [`find`](Self::find), but inserts `new` if there is no such value.
    #[inline]
    pub(crate) fn find_or_insert(
        &mut self,
        hash: ShortHash,
        matches: impl Fn(V) -> bool,
        new: V,
    ) -> Option<V> {
        match self.table.entry(hash.widen(), |slot| slot.0 == hash && matches(slot.1), slot_hash) {
            Entry::Occupied(found) => return Some(found.get().1),
            Entry::Vacant(free) => free.insert((hash, new)),
        };
        None
    }

    pub(crate) fn remove(&mut self, hash: ShortHash, matches: impl Fn(V) -> bool) {
        if let Ok(entry) = self.table.find_entry(hash.widen(), |slot| matches(slot.1)) {
            entry.remove();
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(V) -> bool) {
        self.table.retain(|slot| keep(slot.1));
    }
}

#[inline]
fn slot_hash<V>(slot: &(ShortHash, V)) -> u64 {
    slot.0.widen()
}
