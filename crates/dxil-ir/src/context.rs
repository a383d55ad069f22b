//! The arenas and tables that intern types, constants, metadata and attributes.

use std::cell::RefCell;
use std::fmt;

use typed_arena::Arena;

use crate::attribute::StoredAttribute;
use crate::constant::ConstantEntry;
use crate::handle::{Id, Owner};
use crate::interner::Interner;
use crate::metadata::MetadataEntry;
use crate::types::TypeEntry;
use crate::{Constant, Metadata, Type, Value};

/// Owns types, constants, metadata and attributes, and hands out handles to them.
///
/// Equal things get equal handles. Everything goes through `&self`, so calls nest:
/// `cx.pointer(cx.i32())`. Any number of modules can share a context, and work on one costs no more for the others.
/// Nothing is freed until the context is dropped, though, so give each shader, or each batch, its own.
/// A context is `Send` and not `Sync`: use one per thread.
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
    fn new() -> Self {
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

    pub(crate) fn copy_bytes(&self, bytes: &[u8]) -> &[u8] {
        let (whole, rest) = bytes.as_chunks();
        let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let word = |position| whole.get(position).copied().unwrap_or(last.to_le_bytes());
        let words = self.words.alloc_extend((0..bytes.len().div_ceil(8)).map(word));
        &words.as_flattened()[..bytes.len()]
    }
}

/// Copies a slice into an arena.
#[inline]
pub(crate) fn copy<'a, T: Copy>(arena: &'a Arena<T>, items: &[T]) -> &'a [T] {
    if items.is_empty() { &[] } else { arena.alloc_extend(items.iter().copied()) }
}

#[derive(Default)]
pub(crate) struct Tables<'a> {
    pub(crate) types: Interner<TypeEntry<'a>>,
    pub(crate) constants: Interner<ConstantEntry<'a>>,
    pub(crate) metadata: Interner<MetadataEntry<'a>>,
    pub(crate) attributes: Interner<&'a [StoredAttribute]>,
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
        let storage = Storage::new(Arenas::new(), |_| {
            let mut tables = Tables::default();
            tables.types.entries = Vec::with_capacity(64);
            tables.metadata.entries = Vec::with_capacity(128);
            tables.attributes.reserve_total(7);
            // The place of `AttributeList::EMPTY`, so that no other list has its index.
            tables.attributes.push(&[]);
            RefCell::new(tables)
        });
        let cx = Self { owner: Owner::fresh(), storage };
        cx.add_primitive_types();
        cx.add_fixed_attachment_kinds();
        cx
    }

    /// Makes room for what this much bitcode usually holds, so that a small shader seldom rehashes.
    pub(crate) fn reserve_for(&self, bitcode_bytes: usize) {
        self.write(|_, tables| {
            tables.types.reserve_total((bitcode_bytes / 48).min(56));
            tables.constants.reserve_total((bitcode_bytes / 24).min(224));
            tables.metadata.reserve_total((bitcode_bytes / 32).min(448));
        });
    }

    /// The length of the longest table, which readers keep within the limit so that handles cannot run out.
    pub(crate) fn most_entries(&self) -> usize {
        self.read(|Tables { types, constants, metadata, .. }| {
            types.entries.len().max(constants.entries.len()).max(metadata.entries.len())
        })
    }

    /// Runs `read` on the tables. What it returns may borrow the arenas. It must not call into the context.
    #[inline]
    pub(crate) fn read<'cx, R>(&'cx self, read: impl FnOnce(&Tables<'cx>) -> R) -> R {
        self.storage.with_dependent(|_, tables| read(&tables.borrow()))
    }

    /// A copy of the entry that `id` names.
    #[inline]
    pub(crate) fn entry<'cx, T: Copy>(
        &'cx self,
        table: impl for<'t> FnOnce(&'t Tables<'cx>) -> &'t Interner<T>,
        id: Id,
    ) -> T {
        let entry = self.read(|tables| table(tables).entries.get(self.owner.index(id)).copied());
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
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
