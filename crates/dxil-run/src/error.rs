//! The crate's error type.

use std::fmt;

use dxil::ir::SourceLocation;

use crate::Check;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader did something that Direct3D leaves undefined.
    UndefinedBehavior(Check),
    /// The shader has a stage or an op that the executor does not run.
    Unsupported,
    /// The shader cannot be read, or is malformed.
    Invalid,
    /// The bindings, the options or the size of the dispatch do not suit the shader.
    Job,
    /// The shader or the job goes past one of [`dxil::limits`].
    Limit,
}

/// One invocation of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Thread {
    /// A thread of a compute shader.
    Compute {
        /// `SV_GroupID`.
        group: [u32; 3],
        /// `SV_GroupThreadID`.
        id: [u32; 3],
    },
    /// The vertex at this position among those that were given.
    Vertex(usize),
    /// The pixel at this position in its quad.
    Pixel(usize),
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compute { group: [a, b, c], id: [x, y, z] } => {
                write!(f, "thread ({x}, {y}, {z}) of group ({a}, {b}, {c})")
            }
            Self::Vertex(index) => write!(f, "vertex {index}"),
            Self::Pixel(index) => write!(f, "pixel {index} of the quad"),
        }
    }
}

/// An instruction, in words.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) function: String,
    pub(crate) instruction: String,
    pub(crate) source: Option<SourceLocation>,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n  in @{}: {}", self.function, self.instruction)?;
        if let Some(source) = &self.source {
            write!(f, "\n  at {source:#}")?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    thread: Option<Thread>,
    site: Option<Site>,
    /// The other instruction of a race, or the one that gave an undefined value.
    note: Option<(String, Site)>,
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let ErrorKind::UndefinedBehavior(check) = self.kind {
            write!(f, "undefined behaviour [{check}]: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(thread) = self.thread {
            write!(f, "\n  by {thread}")?;
        }
        if let Some(site) = &self.site {
            write!(f, "{site}")?;
        }
        if let Some((note, site)) = &self.note {
            write!(f, "\nnote: {note}{site}")?;
        }
        Ok(())
    }
}

/// Why a shader cannot be run, or why its run ended early.
#[derive(Clone, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

dxil::debug_as_message!(Error);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, thread: None, site: None, note: None }))
    }

    pub(crate) fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, cause.to_string())
    }

    pub(crate) fn at(mut self, site: Site) -> Self {
        self.0.site = Some(site);
        self
    }

    pub(crate) fn by(mut self, thread: Thread) -> Self {
        self.0.thread = Some(thread);
        self
    }

    pub(crate) fn with_note(mut self, note: String, site: Site) -> Self {
        self.0.note = Some((note, site));
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The check that failed, if this is undefined behaviour.
    pub fn check(&self) -> Option<Check> {
        if let ErrorKind::UndefinedBehavior(check) = self.0.kind { Some(check) } else { None }
    }

    /// The thread at fault.
    pub fn thread(&self) -> Option<Thread> {
        self.0.thread
    }

    /// The instruction at fault, as a listing shows it.
    pub fn instruction(&self) -> Option<&str> {
        self.0.site.as_ref().map(|site| site.instruction.as_str())
    }

    /// That instruction's place in the source, if the shader has debug info.
    pub fn source_location(&self) -> Option<&SourceLocation> {
        self.0.site.as_ref()?.source.as_ref()
    }
}

/// An error of the kind `ErrorKind::$kind`, with a formatted message.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)*))
    };
}

pub(crate) use error;
