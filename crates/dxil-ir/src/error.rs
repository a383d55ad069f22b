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
    Caller(&'static Location<'static>),
    Function(Function, Option<Inst>),
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Place,
    span: Option<Span>,
}

/// A place in text.
#[cfg_attr(not(feature = "text"), allow(dead_code, reason = "only the parser makes one"))]
#[derive(Clone, Debug)]
struct Span {
    bytes: Range<usize>,
    /// The line where it starts, counted from 1. It is filled in as the error leaves the parser.
    line: usize,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let Some(span) = &self.0.span {
            write!(f, " (at line {} of the text)", span.line)?;
        }
        match &self.0.place {
            Place::Bit(bit) => write!(f, " (at bit offset {bit} of the bitcode)"),
            Place::Caller(caller) => write!(f, " (at {caller})"),
            Place::Nowhere | Place::Function(..) => Ok(()),
        }
    }
}

/// What went wrong, and where. This crate wraps no other errors, so there is never a `source`.
#[derive(Clone, thiserror::Error)]
pub struct Error(Box<Details>);

dxil_core::debug_as_message!(Error);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with no place, for code that extends this crate, such as the passes on ops.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), place: Place::Nowhere, span: None }))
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

    /// Gives the error a span, unless it has one.
    #[cfg(feature = "text")]
    pub(crate) fn at_span(mut self, bytes: Range<usize>) -> Self {
        self.0.span.get_or_insert(Span { bytes, line: 0 });
        self
    }

    /// Finds the line of the error's span in the text that it is about.
    #[cfg(feature = "text")]
    pub(crate) fn in_text(mut self, text: &str) -> Self {
        if let Some(span) = &mut self.0.span {
            let before = &text[..text.floor_char_boundary(span.bytes.start)];
            // A line ends in LF, CR LF or CR.
            span.line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        }
        self
    }

    pub(crate) fn at_caller(self, caller: &'static Location<'static>) -> Self {
        self.at(Place::Caller(caller))
    }

    /// Places the error in a function, unless it has a place.
    #[must_use]
    pub fn in_function(self, function: Function, inst: Option<Inst>) -> Self {
        self.at(Place::Function(function, inst))
    }

    /// Prefixes the message with what it is about.
    pub(crate) fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// The kind of error.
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
        self.0.span.as_ref().map(|span| span.bytes.clone())
    }

    /// For an error in text, its line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.span.as_ref().map(|span| span.line)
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

/// Returns an [`Error`].
macro_rules! bail {
    ($($error:tt)*) => {
        return Err($crate::error::error!($($error)*))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::error::bail!($($error)*);
        }
    };
}
pub(crate) use {bail, ensure, error};
