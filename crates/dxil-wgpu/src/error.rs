//! Why a device, a shader or a pipeline could not be made.

use std::fmt::{self, Display};
use std::ops::Range;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a device, a shader or a pipeline could not be made.
///
/// If the fault has a place in a shader, the text starts with its name, line and column.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.place, .0.message)]
pub struct Error(Box<Details>);

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    shader_name: Option<String>,
    span: Option<Range<usize>>,
    /// `span` as a prefix for the message.
    place: String,
}

/// What kind of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader is not valid, lacks the entry point or an override, or cannot be compiled to DXIL.
    Shader,
    /// The layout is not valid, cannot be derived, or does not suit a shader.
    Layout,
    /// A stage does not fit the one before it, the vertex buffers or the targets.
    Interface,
    /// The adapter lacks a feature, or the shader needs more than the device was asked for.
    Feature,
    /// The bytes are not a shader that this crate compiled, or not one for this pipeline or device.
    Precompiled,
    /// wgpu or the driver refused.
    Wgpu,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details {
            kind,
            message,
            shader_name: None,
            span: None,
            place: String::new(),
        }))
    }

    /// Places the error in the shader called `name`. `text` is empty if it is not known.
    #[cfg(feature = "compile")]
    pub(crate) fn at(mut self, name: &str, text: &str, span: Option<Range<usize>>) -> Self {
        let before = span.as_ref().and_then(|span| text.get(..span.start));
        self.0.shader_name = Some(name.to_owned());
        let name = dxil_core::Escaped(name);
        self.0.place = match before.filter(|_| !text.is_empty()) {
            Some(before) => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                let column = line.trim_start_matches('\u{feff}').chars().count() + 1;
                format!("{name}:{}:{column}: ", before.matches('\n').count() + 1)
            }
            None => format!("{name}: "),
        };
        self.0.span = span;
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The text, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name or the label of the shader that is at fault, if one is.
    pub fn shader_name(&self) -> Option<&str> {
        self.0.shader_name.as_deref()
    }

    /// The bytes of that shader's source that are at fault, if it has a place.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }
}
