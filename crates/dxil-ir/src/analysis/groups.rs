//! Many short lists, keyed by small numbers, in compressed sparse row form.

#[derive(Clone, Debug)]
pub(crate) struct Groups<T> {
    /// Where each key's items start, and last where all end.
    starts: Box<[u32]>,
    items: Box<[T]>,
}

impl<T: Copy> Groups<T> {
    /// A counting sort of items by their keys, which are below `keys`, that keeps their order within a group.
    pub(crate) fn new(keys: usize, pairs: &[(u32, T)]) -> Self {
        if pairs.is_empty() {
            return Self { starts: Box::default(), items: Box::default() };
        }
        let mut starts = vec![0; keys + 1].into_boxed_slice();
        for &(key, _) in pairs {
            starts[key as usize] += 1;
        }
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut items: Box<[T]> = pairs.iter().map(|pair| pair.1).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Self { starts, items }
    }

    /// The items of a key, and none for one that is out of range.
    #[inline]
    pub(crate) fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
