//! The crate's error type.

use std::fmt;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Metadata does not have the form that DXIL gives it.
    Malformed,
    /// The input goes past one of [`dxil_core::limits`].
    Limit,
    /// An element does not belong in its signature, or finds no room there.
    Signature,
    /// A stage reads what the one before does not write, or writes otherwise.
    Linkage,
}

/// Why a shader could not be read or written. The message names the place.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Box<str>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message: message.into() }
    }

    /// Puts the name of a place before the message.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// An [`ErrorKind::Malformed`] error with a formatted message.
macro_rules! malformed {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Malformed, format!($($message)*))
    };
}

pub(crate) use malformed;
