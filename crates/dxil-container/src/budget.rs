//! Bounding the work that a part's offsets can cause, however much they overlap.

use dxil_core::limits::{MAX_PART_EXPANSION, PART_EXPANSION_ALLOWANCE};

use crate::bytes::Reader;
use crate::error::{ErrorKind, Result};

/// The bytes that the model of a part may still take up.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn for_part(data: &[u8]) -> Self {
        Self(data.len().saturating_mul(MAX_PART_EXPANSION).saturating_add(PART_EXPANSION_ALLOWANCE))
    }

    pub(crate) fn spend(&mut self, bytes: usize, place: &Reader<'_>) -> Result<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            let message = format!("shared offsets expand the part past the limit of {MAX_PART_EXPANSION} times its size");
            place.error(ErrorKind::Limit, message)
        })?;
        Ok(())
    }

    /// The string at `offset` in a table of strings.
    pub(crate) fn string(&mut self, table: Reader<'_>, offset: u32) -> Result<String> {
        let mut place = table.ahead(offset as usize)?;
        let string = place.string()?;
        self.spend(size_of::<String>() + string.len(), &place)?;
        Ok(string.to_owned())
    }
}
