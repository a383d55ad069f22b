//! Bounds the work that takes no input, such as literal fields or a shared list that is copied.

use dxil_core::limits;

use crate::error::{Result, ensure};

/// The fields that an input may still describe, so that a small one cannot ask for much.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn for_input(bytes: &[u8]) -> Self {
        Self(bytes.len().saturating_mul(8).saturating_add(limits::FIELD_EXPANSION_ALLOWANCE))
    }

    #[inline]
    pub(crate) fn spend(&mut self, fields: usize) -> Result<()> {
        ensure!(fields <= self.0, Limit, "the input describes far more than its size accounts for");
        self.0 -= fields;
        Ok(())
    }
}
