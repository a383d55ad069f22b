//! A table by result id.

use hashbrown::HashMap;

use super::Id;

/// An array for the ids that a module of its size can have without gaps, and a hash table for the rest. So its
/// size follows the module's, and not the bound that the header claims.
#[derive(Clone, Debug)]
pub(crate) struct IdMap<T> {
    dense: Vec<Option<T>>,
    sparse: HashMap<Id, T>,
}

impl<T> IdMap<T> {
    pub(crate) fn new(dense_ids: usize) -> Self {
        Self {
            dense: std::iter::repeat_with(|| None).take(dense_ids).collect(),
            sparse: HashMap::new(),
        }
    }

    pub(crate) fn get(&self, id: Id) -> Option<&T> {
        match self.dense.get(id as usize) {
            Some(entry) => entry.as_ref(),
            None => self.sparse.get(&id),
        }
    }

    /// Gives what was there.
    pub(crate) fn insert(&mut self, id: Id, value: T) -> Option<T> {
        match self.dense.get_mut(id as usize) {
            Some(entry) => entry.replace(value),
            None => self.sparse.insert(id, value),
        }
    }
}
