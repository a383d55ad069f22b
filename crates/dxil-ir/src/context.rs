//! The arena and the tables that intern types, constants, metadata and attributes.

use std::cell::RefCell;
use std::fmt;

use bumpalo::Bump;

use crate::attribute::StoredAttribute;
use crate::constant::ConstantEntry;
use crate::handle::{Id, Owner};
use crate::interner::Interner;
use crate::metadata::MetadataEntry;
use crate::types::TypeEntry;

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
        owner: Bump,
        #[not_covariant]
        dependent: SharedTables,
    }
}

impl Context {
    /// An empty context.
    pub fn new() -> Self {
        let storage = Storage::new(Bump::with_capacity(1500), |_| {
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

    /// Runs `read` on the tables. What it returns may borrow the arena. It must not call into the context.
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

    /// Runs `write` on the arena and the tables. It must not call into the context.
    #[inline]
    pub(crate) fn write<R>(&self, write: impl for<'a> FnOnce(&'a Bump, &mut Tables<'a>) -> R) -> R {
        self.storage.with_dependent(|arena, tables| write(arena, &mut tables.borrow_mut()))
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (types, constants, metadata) = self.read(|tables| {
            (
                tables.types.entries.len(),
                tables.constants.entries.len(),
                tables.metadata.entries.len(),
            )
        });
        f.debug_struct("Context")
            .field("types", &types)
            .field("constants", &constants)
            .field("metadata", &metadata)
            .finish()
    }
}
