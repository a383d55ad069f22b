//! Ranges of numbers that must not overlap: bytes of a buffer, or registers.

use std::collections::BTreeMap;

/// The ranges that are taken so far, by where they start, each with its last number and its owner.
pub(super) struct Spans<T>(BTreeMap<u32, (u32, T)>);

impl<T: Copy> Spans<T> {
    pub(super) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Takes the numbers from `first` to `last`, or gives the owner of one that is taken.
    pub(super) fn take(&mut self, first: u32, last: u32, owner: T) -> Result<(), T> {
        match self.0.range(..=last).next_back() {
            Some((_, &(end, other))) if end >= first => return Err(other),
            _ if first <= last => _ = self.0.insert(first, (last, owner)),
            _ => {}
        }
        Ok(())
    }
}
