//! The error of every reader and writer in this crate.

use std::fmt;

use crate::{Part, PartKind};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a container or a part could not be read or written, and where.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error(Box<Details>);

dxil_core::debug_as_message!(Error);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    offset: Option<usize>,
    part: Option<PartKind>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input does not start with `DXBC`, or is not a shader's PDB.
    NotAContainer,
    /// The input ends before something that it announces.
    Truncated,
    /// A field has a value that the format does not allow.
    Malformed,
    /// The input is of a later version of the format than this release knows.
    Unsupported,
    /// The container has no `DXIL` part, as one of Shader Model 5 does not.
    NoDxil,
    /// The input goes past one of [`dxil_core::limits`].
    Limit,
    /// A value to be written does not fit the format.
    Unrepresentable,
    /// The digest is set, and does not fit the contents.
    Damaged,
    /// More bytes follow the container, as when two are in one file.
    TrailingBytes,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), offset: None, part: None }))
    }

    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    pub(crate) fn without_offset(mut self) -> Self {
        self.0.offset = None;
        self
    }

    /// Makes the offset relative to the container instead of `part`.
    pub(crate) fn within(mut self, part: Part<'_>) -> Self {
        self.0.offset = Some(part.offset().saturating_add(self.0.offset.unwrap_or(0)));
        self.0.part = Some(part.kind());
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The byte at fault, or `None` when no one byte is.
    ///
    /// It counts from the start of the container, or of the part if a part was parsed on its own.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The part at fault, if it was reached through a [`Container`](crate::Container).
    pub fn part(&self) -> Option<PartKind> {
        self.0.part
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(part) = self.0.part {
            write!(f, "part {part}: ")?;
        }
        f.write_str(&self.0.message)?;
        if let Some(offset) = self.0.offset {
            write!(f, " (at byte {offset})")?;
        }
        Ok(())
    }
}
