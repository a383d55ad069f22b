//! The arenas and tables that intern types, constants, metadata and attributes.

use std::cell::RefCell;
use std::fmt;

use typed_arena::Arena;

use crate::attribute::StoredAttribute;
use crate::constant::{ConstantEntry, LowNumbers};
use crate::handle::{Id, Owner};
use crate::interner::Interner;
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
    pub(crate) low_numbers: LowNumbers,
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

impl Counts {
    /// About what this much bitcode holds, up to a small shader's worth.
    fn for_bitcode(bytes: usize) -> Self {
        Self {
            types: (bytes / 40).min(112),
            constants: (bytes / 24).min(224),
            metadata: (bytes / 16).min(448),
        }
    }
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
        Self::for_bitcode(0)
    }

    /// An empty context that need not grow to read a small shader of this size. For the `dxil` crates only.
    #[doc(hidden)]
    pub fn for_bitcode(bytes: usize) -> Self {
        // Else little room, so that the smallest modules stay small. Readers and builders reserve more.
        let room = Counts::for_bitcode(bytes);
        let storage = Storage::new(Arenas::default(), |_| {
            let mut attributes = Interner::with_capacity(7);
            // The place of `AttributeList::EMPTY`, so that no other list has its index.
            attributes.push(&[][..]);
            RefCell::new(Tables {
                types: Interner::with_capacity(room.types.max(28)),
                constants: Interner::with_capacity(room.constants),
                low_numbers: LowNumbers::new(),
                metadata: Interner::with_capacity(room.metadata.max(56)),
                attributes,
            })
        });
        let cx = Self { owner: Owner::fresh(), storage };
        cx.add_primitive_types();
        cx.add_fixed_attachment_kinds();
        cx
    }

    /// Makes room for what this much bitcode holds, so that a small shader seldom rehashes.
    pub(crate) fn reserve_for(&self, bitcode_bytes: usize) {
        let room = Counts::for_bitcode(bitcode_bytes);
        self.write(|_, tables| {
            tables.types.grow_to(room.types);
            tables.constants.grow_to(room.constants);
            tables.metadata.grow_to(room.metadata);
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
