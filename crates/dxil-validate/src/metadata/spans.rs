//! A set of disjoint ranges, for overlap checks on a buffer's bytes and on registers.

use std::collections::BTreeMap;

/// Maps the start of each range to its inclusive end and its owner.
pub(super) struct Spans<T>(BTreeMap<u64, (u64, T)>);

impl<T: Copy> Spans<T> {
    pub(super) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Inserts `first..=last`, or returns the owner of a range that it overlaps.
    pub(super) fn take(&mut self, first: u64, last: u64, owner: T) -> Result<(), T> {
        match self.0.range(..=last).next_back() {
            Some((_, &(end, other))) if end >= first => return Err(other),
            _ if first <= last => _ = self.0.insert(first, (last, owner)),
            _ => {}
        }
        Ok(())
    }
}
