//! The crate's one error type.

use std::fmt;
use std::ops::Range;
use std::panic::Location;

use dxil_core::BudgetExceeded;

use crate::{Function, Inst};

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Bitcode or text that does not follow the format.
    Malformed,
    /// LLVM that DXIL never holds, such as exceptions or the bitcode of a later LLVM.
    Unsupported,
    /// Input past one of the limits in `dxil_core::limits`.
    Limit,
    /// An operand of the wrong type, or the wrong number of them.
    Type,
    /// A module that breaks a structural rule, such as dominance.
    Invalid,
}

#[derive(Clone, Debug)]
enum Place {
    Nowhere,
    Bit(u64),
    Span(Range<usize>),
    Caller(&'static Location<'static>),
    Function(Function, Option<Inst>),
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Place,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.place {
            Place::Bit(bit) => write!(f, " (at bit offset {bit} of the bitcode)"),
            Place::Span(span) => write!(f, " (at byte {} of the text)", span.start),
            Place::Caller(caller) => write!(f, " (at {caller})"),
            Place::Nowhere | Place::Function(..) => Ok(()),
        }
    }
}

/// What went wrong, and where.
#[derive(Clone, thiserror::Error)]
pub struct Error(Box<Details>);

dxil_core::debug_as_message!(Error);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with no place, for code that extends this crate, such as the passes on ops.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), place: Place::Nowhere }))
    }

    /// Out of line, so that a check costs its caller little code.
    #[cold]
    #[inline(never)]
    pub(crate) fn formatted(kind: ErrorKind, message: std::fmt::Arguments<'_>) -> Self {
        Self::new(kind, std::fmt::format(message))
    }

    /// Gives the error a place, unless it has one.
    fn at(mut self, place: Place) -> Self {
        if matches!(self.0.place, Place::Nowhere) {
            self.0.place = place;
        }
        self
    }

    pub(crate) fn at_bit(self, bit: u64) -> Self {
        self.at(Place::Bit(bit))
    }

    #[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only the parser has spans"))]
    pub(crate) fn at_span(self, span: Range<usize>) -> Self {
        self.at(Place::Span(span))
    }

    pub(crate) fn at_caller(self, caller: &'static Location<'static>) -> Self {
        self.at(Place::Caller(caller))
    }

    pub(crate) fn in_function(self, function: Function, inst: Option<Inst>) -> Self {
        self.at(Place::Function(function, inst))
    }

    /// Puts what was being looked at before the message.
    pub(crate) fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For an error in bitcode, the offset in bits from the bitcode's start.
    pub fn bit_offset(&self) -> Option<u64> {
        if let Place::Bit(bit) = self.0.place { Some(bit) } else { None }
    }

    /// For an error in text, its range of bytes.
    pub fn span(&self) -> Option<Range<usize>> {
        if let Place::Span(span) = &self.0.place { Some(span.clone()) } else { None }
    }

    /// For an error of a [`Builder`](crate::Builder), the call that caused it.
    pub fn caller(&self) -> Option<&'static Location<'static>> {
        if let Place::Caller(caller) = self.0.place { Some(caller) } else { None }
    }

    /// For an error of the verifier, the function that holds it.
    pub fn function(&self) -> Option<Function> {
        if let Place::Function(function, _) = self.0.place { Some(function) } else { None }
    }

    /// For an error of the verifier, the instruction at fault.
    pub fn inst(&self) -> Option<Inst> {
        if let Place::Function(_, inst) = self.0.place { inst } else { None }
    }
}

impl From<BudgetExceeded> for Error {
    #[cold]
    fn from(error: BudgetExceeded) -> Self {
        Self::new(ErrorKind::Limit, error.to_string())
    }
}

/// Makes an [`Error`] of a kind from a format string.
macro_rules! error {
    ($kind:ident, $($format:tt)*) => {
        $crate::Error::formatted($crate::ErrorKind::$kind, format_args!($($format)*))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::error!($($error)*));
        }
    };
}
pub(crate) use {ensure, error};
