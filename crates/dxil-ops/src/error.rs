//! The crate's error type.

use crate::Op;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The opcode is reserved, or this release does not know it.
    UnknownOp,
    /// The op has no such overload.
    Overload,
    /// The operands are too few or too many, or one is of the wrong type.
    Operand,
    /// An operand is not a constant although it must be, or its value is not legal.
    Constant,
    /// The module has something else under the declaration's name.
    NameTaken,
}

/// An op that cannot be declared or called as asked.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{op}` {message}")]
pub struct Error {
    kind: ErrorKind,
    op: Op,
    message: Box<str>,
}

dxil_core::debug_as_message!(Error);

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// `message` continues a sentence whose subject is the op.
    #[cold]
    pub(crate) fn new(kind: ErrorKind, op: Op, message: String) -> Self {
        Self { kind, op, message: message.into() }
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The op at fault.
    pub fn op(&self) -> Op {
        self.op
    }
}
