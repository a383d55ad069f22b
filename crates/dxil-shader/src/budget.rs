//! Bounding what reflection data may take up, as shared nodes and nested structs can describe far more
//! than their own size.

use dxil_core::limits::MAX_REFLECTION_BYTES;

use crate::error::{Error, ErrorKind, Result};

/// The bytes that may still be made.
#[derive(Debug)]
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn new() -> Self {
        Self(MAX_REFLECTION_BYTES)
    }

    pub(crate) fn spend(&mut self, bytes: usize) -> Result<()> {
        let left = self.0.checked_sub(bytes);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or_else(|| {
            let limit = MAX_REFLECTION_BYTES >> 20;
            Error::new(ErrorKind::Limit, format!("the types expand past the limit of {limit} MiB"))
        })
    }
}
