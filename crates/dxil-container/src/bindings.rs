//! Patches the resource bindings of `PSV0` and `RDAT` in place.
//!
//! Rewriting a part from its model would lose what the model does not hold: the fields of a later layout, and the
//! quirks of an older compiler, which its validator compares byte for byte.

use crate::error::Result;
use crate::fields::Slot;
use crate::psv::{self, PipelineState};
use crate::rdat::{self, RuntimeData};

/// Where the records of a table are in their part.
#[derive(Clone, Copy)]
pub(crate) struct Records {
    pub(crate) offset: usize,
    pub(crate) size: usize,
    pub(crate) count: usize,
}

impl Records {
    fn store(self, part: &[u8], slots: [Slot; 3], rows: impl Iterator<Item = [u32; 3]>) -> Vec<u8> {
        let mut part = part.to_vec();
        for (index, row) in rows.take(self.count).enumerate() {
            for (slot, word) in slots.into_iter().zip(row) {
                let offset = self.offset + index * self.size + slot.offset;
                part[offset..][..size_of::<u32>()].copy_from_slice(&word.to_le_bytes());
            }
        }
        part
    }
}

impl PipelineState {
    /// Copies `part`, which this was parsed from, with the current spaces and bounds of its resources.
    /// Unlike [`to_bytes`](Self::to_bytes), this keeps every other byte.
    ///
    /// # Errors
    ///
    /// If `part` is malformed.
    pub fn store_bindings(&self, part: &[u8]) -> Result<Vec<u8>> {
        let rows = self.resources.iter().map(|it| [it.space, it.lower_bound, it.upper_bound]);
        Ok(psv::resource_records(part)?.store(part, psv::BINDING, rows))
    }
}

impl RuntimeData {
    /// Like [`PipelineState::store_bindings`], for `RDAT`.
    ///
    /// # Errors
    ///
    /// If `part` is malformed.
    pub fn store_bindings(&self, part: &[u8]) -> Result<Vec<u8>> {
        let rows = self.resources.iter().map(|it| [it.space, it.lower_bound, it.upper_bound]);
        Ok(rdat::resource_records(part)?.store(part, rdat::BINDING, rows))
    }
}
