//! Side tables keyed by handles.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use hashbrown::HashMap;

use crate::Handle;

/// The bytes of the array's first allocation, which is enough for most maps of most shaders.
const FIRST_BYTES: usize = 256;

/// The bytes that the array may take up however few keys are set.
const FREE_BYTES: usize = 8 << 10;

/// How many more slots the array may have for each key that did not fit.
const SLOTS_PER_KEY: usize = 32;

/// A table with a value for every handle of one context or body: the default, until it is set.
///
/// Like Cranelift's `SecondaryMap`, it is an array indexed by handle. A module that shares its context with
/// many others uses few of that context's handles, though, so high ones are hashed until there are enough of
/// them to pay for a longer array. Time and memory therefore follow the keys that are set, and not the
/// context. For instructions and blocks they follow the body.
#[derive(Clone, Debug)]
pub struct HandleMap<K, V> {
    dense: Vec<V>,
    /// Only for keys beyond `dense`.
    sparse: Option<Box<Sparse<V>>>,
    default: V,
    key: PhantomData<fn(K)>,
}

#[derive(Clone, Debug)]
struct Sparse<V> {
    /// The position in `values` for each key's index. It is not generic, so that all maps share its code.
    positions: HashMap<usize, usize>,
    values: Vec<V>,
    highest: usize,
    /// How many keys have been hashed, those that have since moved to the array included.
    misses: usize,
}

impl<K: Handle, V: Clone + Default> HandleMap<K, V> {
    /// A map in which every key has the default value.
    pub fn new() -> Self {
        Self::with_default(V::default())
    }
}

impl<K: Handle, V: Clone> HandleMap<K, V> {
    /// A map in which every key has `default`.
    pub fn with_default(default: V) -> Self {
        Self { dense: Vec::new(), sparse: None, default, key: PhantomData }
    }

    /// Gives every key the default value again.
    pub fn clear(&mut self) {
        self.dense.clear();
        self.sparse = None;
    }

    /// Makes room in a new map for the first `count` handles.
    pub(crate) fn sized(mut self, count: usize) -> Self {
        self.dense = vec![self.default.clone(); count];
        self
    }

    /// The values of a body's first handles. All later ones have the default.
    pub(crate) fn as_slice(&self) -> &[V] {
        const { assert!(K::IS_LOCAL) };
        &self.dense
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [V] {
        const { assert!(K::IS_LOCAL) };
        &mut self.dense
    }
}

impl<V> Sparse<V> {
    #[inline(never)]
    fn get(&self, index: usize) -> Option<&V> {
        Some(&self.values[*self.positions.get(&index)?])
    }
}

/// Lengthens `dense` to hold `index`, with room to spare.
#[cold]
#[inline(never)]
fn grow<'a, V: Clone>(dense: &'a mut Vec<V>, index: usize, default: &V) -> &'a mut V {
    let len = (dense.len() * 3 / 2).max(FIRST_BYTES / size_of::<V>().max(1)).max(index + 1);
    if dense.capacity() == 0 {
        *dense = Vec::with_capacity(len);
    }
    dense.resize(len, default.clone());
    &mut dense[index]
}

/// The slot of a context's handle that is beyond `dense`.
#[cold]
#[inline(never)]
fn slot_beyond<'a, V: Clone>(
    dense: &'a mut Vec<V>,
    sparse: &'a mut Option<Box<Sparse<V>>>,
    index: usize,
    default: &V,
) -> &'a mut V {
    let free_slots = FREE_BYTES / size_of::<V>().max(1);
    let (highest, misses) = sparse.as_ref().map_or((0, 0), |it| (it.highest, it.misses));
    let highest = highest.max(index);
    if highest < free_slots + SLOTS_PER_KEY * misses {
        // The array can afford every key so far, so those that were hashed move into it.
        grow(dense, highest, default);
        if let Some(sparse) = sparse {
            for (index, position) in sparse.positions.drain() {
                std::mem::swap(&mut dense[index], &mut sparse.values[position]);
            }
            sparse.values.clear();
        }
        return &mut dense[index];
    }
    let sparse = sparse.get_or_insert_with(|| {
        let (positions, values) = (HashMap::with_capacity(28), Vec::with_capacity(28));
        Box::new(Sparse { positions, values, highest, misses })
    });
    let position = position_or(&mut sparse.positions, index, sparse.values.len());
    if position == sparse.values.len() {
        sparse.values.push(default.clone());
        (sparse.highest, sparse.misses) = (highest, misses + 1);
    }
    &mut sparse.values[position]
}

#[inline(never)]
fn position_or(positions: &mut HashMap<usize, usize>, index: usize, next: usize) -> usize {
    *positions.entry(index).or_insert(next)
}

impl<K: Handle, V: Clone + Default> Default for HandleMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Handle, V> Index<K> for HandleMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        match (self.dense.get(key.index()), &self.sparse) {
            (Some(value), _) => value,
            (None, Some(sparse)) if !K::IS_LOCAL => {
                sparse.get(key.index()).unwrap_or(&self.default)
            }
            (None, _) => &self.default,
        }
    }
}

impl<K: Handle, V: Clone> IndexMut<K> for HandleMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        let index = key.index();
        if index < self.dense.len() {
            &mut self.dense[index]
        } else if K::IS_LOCAL {
            grow(&mut self.dense, index, &self.default)
        } else {
            slot_beyond(&mut self.dense, &mut self.sparse, index, &self.default)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Constant;
    use crate::handle::Owner;

    #[test]
    fn it_agrees_with_a_tree_and_its_size_follows_the_keys_that_are_set() {
        let (owner, mut random) = (Owner::fresh(), fastrand::Rng::with_seed(1));
        let key = |index| Constant(owner.id(index));
        for range in [0..100, 0..5_000, 0..60_000, 40_000..43_000, 0..1 << 24] {
            let (mut map, mut tree) = (HandleMap::with_default(7u64), BTreeMap::new());
            for _ in 0..4000 {
                let (set, read) = (random.usize(range.clone()), random.usize(range.clone()));
                map[key(set)] += set as u64;
                *tree.entry(set).or_insert(7) += set as u64;
                assert_eq!(map[key(read)], *tree.get(&read).unwrap_or(&7));
                assert!(map.dense.len() <= 2 * (FREE_BYTES / 8 + SLOTS_PER_KEY * tree.len()));
            }
            assert!(tree.iter().all(|(&index, &value)| map[key(index)] == value));
            // Keys that are close enough together all end up in the array.
            let hashed = map.sparse.as_ref().map_or(0, |it| it.values.len());
            assert_eq!(hashed > 0, range.end == 1 << 24, "{range:?}");
        }
    }
}
