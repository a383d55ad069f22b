//! Keeps a [`ResourceRef`] valid while its resource is renumbered, moved or removed.
//!
//! A reference holds the id and the registers that its resource had, and has access only to a builder when it makes
//! a handle. So each edit of a table records every resource's new location in a side table of the module.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use dxil_ir::{Constant, Module};
use hashbrown::HashMap;

use crate::reference::Source;
use crate::{Binding, Resource, ResourceRef, ResourceTable};

/// A stable identifier of one resource. Within a class, keys ascend in the order of the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    /// A module may outlive its table and get another. The clones of a table share this number.
    table: usize,
    serial: u32,
}

impl Key {
    /// The first key of a new table.
    pub(crate) fn first() -> Self {
        static TABLES: AtomicUsize = AtomicUsize::new(1);
        Self { table: TABLES.fetch_add(1, Ordering::Relaxed), serial: 0 }
    }

    /// Gives this key, and moves on to the next.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self { serial: self.serial.wrapping_add(1), ..*self })
    }
}

/// What a table knows of a resource beyond its record. It has no part in comparing resources.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Identity {
    pub(crate) key: Key,
    /// The symbol that it had until its global was dropped as unused. A new handle brings that back.
    pub(crate) dropped_symbol: Option<Constant>,
}

impl PartialEq for Identity {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Identity {}

impl Hash for Identity {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The id and the binding of each resource after the last edit of its table, or `None` if it was removed.
#[derive(Clone, Default)]
pub(crate) struct Relocations(HashMap<Key, Option<(u32, Binding)>>);

impl Relocations {
    /// `None` if no edit has touched the resource's table since it was added.
    pub(crate) fn of(module: &Module, key: Key) -> Option<Option<(u32, Binding)>> {
        module.side_table::<Self>()?.0.get(&key).copied()
    }
}

impl ResourceTable {
    /// The resource that a reference names, with the id and the registers that it has now. It is `None` for
    /// a heap, for a resource that was removed, and for one of another table.
    pub fn resolve(&self, reference: ResourceRef) -> Option<&Resource> {
        let Source::Table { key, .. } = reference.source else { return None };
        let resources = self.of_class(reference.info.class());
        Some(&resources[resources.binary_search_by_key(&key, |it| it.identity.key).ok()?])
    }

    /// Records each resource's current id and binding, and the `removed` ones, for existing references to find.
    pub(crate) fn record_moves(&self, module: &mut Module, removed: impl IntoIterator<Item = Key>) {
        let mut all = module.side_table::<Relocations>().cloned().unwrap_or_default();
        all.0.extend(removed.into_iter().map(|key| (key, None)));
        all.0.extend(self.iter().map(|it| (it.identity.key, Some((it.id, it.binding)))));
        module.set_side_table(all);
    }
}
