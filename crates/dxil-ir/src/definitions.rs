//! A module's functions or its variables, in the order in which they were added.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::Handle;

/// Globals that were read stand in the order of their handles, so only the others are hashed.
#[derive(Clone, Debug)]
pub(crate) struct Definitions<K, V> {
    list: Vec<(K, V)>,
    /// The position of each global that is not at its [`guess`](Self::guess).
    strays: HashMap<K, usize>,
}

impl<K: Handle + Eq + Hash, V> Definitions<K, V> {
    pub(crate) fn new() -> Self {
        Self { list: Vec::new(), strays: HashMap::new() }
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.list.reserve(more);
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    #[inline(always)]
    fn guess(&self, global: K) -> usize {
        self.list.first().map_or(0, |first| global.index().wrapping_sub(first.0.index()))
    }

    #[inline(always)]
    fn position(&self, global: K) -> Option<usize> {
        let guess = self.guess(global);
        match self.list.get(guess) {
            Some(found) if found.0 == global => Some(guess),
            _ => self.strays.get(&global).copied(),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, global: K) -> Option<&V> {
        Some(&self.list[self.position(global)?].1)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, global: K) -> Option<&mut V> {
        self.position(global).map(|position| &mut self.list[position].1)
    }

    /// Adds a global that is not here yet.
    pub(crate) fn push(&mut self, global: K, def: V) {
        debug_assert!(self.position(global).is_none(), "a global is defined once");
        self.list.push((global, def));
        self.index(self.list.len() - 1);
    }

    fn index(&mut self, position: usize) {
        let global = self.list[position].0;
        if self.guess(global) != position {
            self.strays.insert(global, position);
        }
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(K) -> bool) {
        let before = self.list.len();
        self.list.retain(|entry| keep(entry.0));
        if self.list.len() < before {
            self.strays.clear();
            (0..self.list.len()).for_each(|position| self.index(position));
        }
    }

    pub(crate) fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = (K, &V)> + ExactSizeIterator + Clone {
        self.list.iter().map(|(global, def)| (*global, def))
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (K, &mut V)> {
        self.list.iter_mut().map(|(global, def)| (*global, def))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Function;
    use crate::handle::Owner;

    #[test]
    fn each_global_is_found_in_any_order_and_after_others_are_removed() {
        let (owner, mut random) = (Owner::fresh(), fastrand::Rng::with_seed(1));
        let function = |index| Function(owner.id(index));
        for shuffled in 0..=12 {
            let mut indices = Vec::from_iter(2..14);
            random.shuffle(&mut indices[12 - shuffled..]);
            let mut all = Definitions::new();
            indices.iter().for_each(|&index| all.push(function(index), index));
            while !indices.is_empty() {
                assert!(all.iter().map(|entry| entry.1).eq(&indices));
                for index in 0..16 {
                    assert_eq!(all.get(function(index)), indices.iter().find(|&&it| it == index));
                }
                let gone = indices.remove(random.usize(..indices.len()));
                all.retain(|global| global != function(gone));
            }
        }
    }
}
