//! The arenas and tables that intern types, constants, metadata and attributes.

use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use typed_arena::Arena;

use crate::attribute::StoredAttribute;
use crate::constant::ConstantEntry;
use crate::handle::{Id, Owner};
use crate::metadata::MetadataEntry;
use crate::types::TypeEntry;
use crate::{Constant, HandleMap, Metadata, Type, Value};

/// Owns types, constants, metadata and attributes, and hands out handles to them.
///
/// Equal things get equal handles. Everything goes through `&self`, so calls nest:
/// `cx.pointer(cx.i32())`. Nothing is freed until the context is dropped, so give each shader, or each
/// batch, a context of its own. A context is `Send` and not `Sync`: use one a thread.
///
/// # Panics
///
/// A handle belongs to the context that made it. Most uses of one with another context panic.
pub struct Context {
    pub(crate) owner: Owner,
    storage: Storage,
}

pub(crate) struct Arenas {
    /// An arena copies item by item, so bytes go in eight at a time.
    words: Arena<[u8; 8]>,
    pub(crate) numbers: Arena<u64>,
    pub(crate) types: Arena<Type>,
    pub(crate) constants: Arena<Constant>,
    pub(crate) values: Arena<Value>,
    pub(crate) metadata: Arena<Option<Metadata>>,
    pub(crate) attributes: Arena<StoredAttribute>,
}

impl Arenas {
    pub(crate) fn copy_bytes(&self, bytes: &[u8]) -> &[u8] {
        let (whole, rest) = bytes.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let word = |position| whole.get(position).copied().unwrap_or(last.to_le_bytes());
        let words = self.words.alloc_extend((0..bytes.len().div_ceil(8)).map(word));
        &words.as_flattened()[..bytes.len()]
    }
}

impl Default for Arenas {
    fn default() -> Self {
        Self {
            words: Arena::with_capacity(128),
            numbers: Arena::with_capacity(4),
            types: Arena::with_capacity(128),
            constants: Arena::with_capacity(32),
            values: Arena::with_capacity(8),
            metadata: Arena::with_capacity(256),
            attributes: Arena::with_capacity(8),
        }
    }
}

pub(crate) struct Tables<'a> {
    pub(crate) types: Interner<TypeEntry<'a>>,
    pub(crate) constants: Interner<ConstantEntry<'a>>,
    pub(crate) metadata: Interner<MetadataEntry<'a>>,
    pub(crate) attributes: Interner<&'a [StoredAttribute]>,
}

/// How many of each thing a context holds.
#[derive(Clone, Copy)]
pub(crate) struct Counts {
    pub(crate) types: usize,
    pub(crate) constants: usize,
    pub(crate) metadata: usize,
}

type SharedTables<'a> = RefCell<Tables<'a>>;

self_cell::self_cell! {
    struct Storage {
        owner: Arenas,
        #[not_covariant]
        dependent: SharedTables,
    }
}

impl Context {
    /// An empty context.
    pub fn new() -> Self {
        // Little room, so that the smallest modules stay small. Readers and builders reserve more.
        let storage = Storage::new(Arenas::default(), |_| {
            let mut attributes = Interner::with_capacity(7);
            // The place of `AttributeList::EMPTY`, so that no other list has its index.
            attributes.push(&[][..]);
            RefCell::new(Tables {
                types: Interner::with_capacity(28),
                constants: Interner::with_capacity(0),
                metadata: Interner::with_capacity(56),
                attributes,
            })
        });
        let cx = Self { owner: Owner::fresh(), storage };
        cx.add_primitive_types();
        cx.add_fixed_attachment_kinds();
        cx
    }

    /// Makes room for what this much bitcode holds, up to a small shader's worth, which then seldom rehashes.
    pub(crate) fn reserve_for(&self, bitcode_bytes: usize) {
        self.write(|_, tables| {
            tables.types.grow_to((bitcode_bytes / 40).min(112));
            tables.constants.grow_to((bitcode_bytes / 24).min(224));
            tables.metadata.grow_to((bitcode_bytes / 16).min(224));
        });
    }

    /// A map that has room for every constant so far. For the `dxil` crates only.
    #[doc(hidden)]
    pub fn constant_map<V: Clone + Default>(&self) -> HandleMap<Constant, V> {
        HandleMap::new().sized(self.counts().constants)
    }

    pub(crate) fn counts(&self) -> Counts {
        self.read(|tables| Counts {
            types: tables.types.entries.len(),
            constants: tables.constants.entries.len(),
            metadata: tables.metadata.entries.len(),
        })
    }

    /// About how many entries, parts of those and bytes there are in all.
    pub(crate) fn size(&self) -> usize {
        let Arenas { words, numbers, types, constants, values, metadata, attributes } =
            self.storage.borrow_owner();
        let counts = self.counts();
        let parts =
            types.len() + constants.len() + values.len() + metadata.len() + attributes.len();
        counts.types + counts.constants + counts.metadata + parts + numbers.len() + 8 * words.len()
    }

    /// Runs `read` on the tables. What it returns may borrow the arenas. It must not call into the context.
    #[inline(always)]
    pub(crate) fn read<'cx, R>(&'cx self, read: impl FnOnce(&Tables<'cx>) -> R) -> R {
        self.storage.with_dependent(
            #[inline(always)]
            |_, tables| read(&tables.borrow()),
        )
    }

    /// A copy of the entry that `id` names.
    ///
    /// Its callers are inlined only when optimised: unoptimised, they would swell the frames of what recurses.
    #[inline(always)]
    pub(crate) fn entry<'cx, T: Copy>(
        &'cx self,
        table: impl for<'t> FnOnce(&'t Tables<'cx>) -> &'t Interner<T>,
        id: Id,
    ) -> T {
        let entry = self.read(
            #[inline(always)]
            |tables| table(tables).entries.get(self.owner.index(id)).copied(),
        );
        entry.expect("the handle is another context's")
    }

    /// Runs `write` on the arenas and the tables. It must not call into the context.
    #[inline]
    pub(crate) fn write<R>(
        &self,
        write: impl for<'a> FnOnce(&'a Arenas, &mut Tables<'a>) -> R,
    ) -> R {
        self.storage.with_dependent(|arenas, tables| write(arenas, &mut tables.borrow_mut()))
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { types, constants, metadata } = self.counts();
        f.debug_struct("Context")
            .field("types", &types)
            .field("constants", &constants)
            .field("metadata", &metadata)
            .finish()
    }
}

/// Copies a slice into an arena.
#[inline]
pub(crate) fn copy<'a, T: Copy>(arena: &'a Arena<T>, items: &[T]) -> &'a [T] {
    if items.is_empty() { &[] } else { arena.alloc_extend(items.iter().copied()) }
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
    fn with_capacity(capacity: usize) -> Self {
        Self {
            entries: Vec::with_capacity(capacity),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    fn grow_to(&mut self, capacity: usize) {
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
