//! Buffers.

use super::number::to_bytes;
use super::{Format, Number};

/// A constant, raw, structured or typed buffer. The shader's declaration says which, and gives the stride.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    pub(crate) bytes: Vec<u8>,
    pub(crate) format: Option<Format>,
    pub(crate) counter: u32,
}

impl Buffer {
    /// A buffer that holds these numbers, with no padding.
    pub fn new<T: Number>(contents: &[T]) -> Self {
        Self { bytes: to_bytes(contents), ..Self::default() }
    }

    /// A buffer of this many zero bytes.
    pub fn zeroed(bytes: usize) -> Self {
        Self { bytes: vec![0; bytes], ..Self::default() }
    }

    /// With the format of a typed buffer. By default it has the components that the shader declares, of 32 bits.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// With a first value for the counter of a structured buffer. The default is 0.
    #[must_use]
    pub fn with_counter(self, counter: u32) -> Self {
        Self { counter, ..self }
    }
}
