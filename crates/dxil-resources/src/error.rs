//! The crate's error type.

use std::sync::Arc;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Metadata that is not a resource record, or not a table of them.
    Malformed,
    /// Two resources share a register.
    Overlap,
    /// A range of registers is empty or runs past the last, or there is no room for one.
    Range,
    /// A resource that is to be removed may be used by the code.
    InUse,
    /// The input goes past one of [`dxil_core::limits`].
    Limit,
    /// A handle gives its resource other registers or properties than the record does.
    Mismatch,
}

/// A fault in a resource's record, in its binding or in an edit of it. The message names the resource.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
    /// Boxed so that `source()` gives the error itself: an `Arc` of an error is an error too.
    source: Option<Arc<Box<dyn std::error::Error + Send + Sync>>>,
}

dxil_core::debug_as_message!(Error);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    pub(crate) fn with_source(
        self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self { source: Some(Arc::new(Box::new(source))), ..self }
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
