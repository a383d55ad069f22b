//! Why a shader could not be compiled, and where in its source.

use std::fmt::{self, Display};
use std::ops::Range;

use dxil::{ShaderModel, ir};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a shader could not be compiled.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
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
    labels: Vec<(Range<usize>, String)>,
    notes: Vec<String>,
    needed_shader_model: Option<ShaderModel>,
}

/// What kind of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// naga's WGSL front end refuses the text.
    Parse,
    /// The module is not valid.
    Invalid,
    /// No entry point has the name, or there are several and none was named.
    EntryPoint,
    /// An override has no value or a wrong one, or a value has no override.
    Override,
    /// The shader uses a feature that this back end lacks, such as ray tracing pipelines.
    Unsupported,
    /// The shader needs a later shader model: see [`Error::needed_shader_model`].
    ShaderModel,
    /// The options give a resource no register.
    Binding,
    /// The shader goes past one of [`dxil::limits`].
    Limit,
    /// The result would not be valid DXIL, for example for too much workgroup memory.
    Emit,
    /// The fragment shader that was named reads what the vertex or mesh shader does not give it.
    Linkage,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let (message, labels, notes) = (message.to_string(), Vec::new(), Vec::new());
        Self(Box::new(Details { kind, message, labels, notes, needed_shader_model: None }))
    }

    /// `features` is a plural.
    pub(crate) fn unsupported(features: impl Display) -> Self {
        Self::new(
            ErrorKind::Unsupported,
            format_args!("the DXIL back end does not support {features}"),
        )
    }

    /// For a module that breaks a rule of naga's, which its validator would have found.
    pub(crate) fn invalid(fault: &str) -> Self {
        Self::new(ErrorKind::Invalid, format_args!("the module is not valid: {fault}"))
    }

    pub(crate) fn emit(cause: impl Display) -> Self {
        Self::new(ErrorKind::Emit, cause)
    }

    /// For a failure of the `dxil` crate, which may be one of its limits.
    pub(crate) fn of_toolkit(cause: &dxil::Error) -> Self {
        let is_limit = cause.kind() == dxil::ErrorKind::Limit
            || cause.cause().map(ir::Error::kind) == Some(ir::ErrorKind::Limit);
        Self::new(if is_limit { ErrorKind::Limit } else { ErrorKind::Emit }, cause)
    }

    /// Fails if `model` is older than the one that `feature` needs.
    pub(crate) fn check_model(
        model: ShaderModel,
        needed: ShaderModel,
        feature: &str,
    ) -> Result<()> {
        if model >= needed {
            return Ok(());
        }
        let message = format_args!("{feature} needs shader model {needed}, and this is {model}");
        let mut error = Self::new(ErrorKind::ShaderModel, message);
        error.0.needed_shader_model = Some(needed);
        Err(error)
    }

    /// Gives the error a place, unless it has a closer one already.
    pub(crate) fn or_at(self, span: Option<Range<usize>>) -> Self {
        if self.0.labels.is_empty() { self.with_labels([(span, "")]) } else { self }
    }

    pub(crate) fn with_labels<'a>(
        mut self,
        labels: impl IntoIterator<Item = (Option<Range<usize>>, &'a str)>,
    ) -> Self {
        let placed = labels.into_iter().filter_map(|(span, text)| Some((span?, text.to_owned())));
        self.0.labels.extend(placed);
        self
    }

    /// For an error in a rewritten text: moves its places, and mends what the message quotes of them.
    pub(crate) fn moved(
        mut self,
        (from, to): (&str, &str),
        place: impl Fn(Range<usize>) -> Range<usize>,
    ) -> Self {
        let Details { labels, message, .. } = &mut *self.0;
        for (span, _) in labels {
            let old = std::mem::replace(span, place(span.clone()));
            if let (Some(old), Some(new)) = (from.get(old), to.get(span.clone())) {
                *message = message.replace(&format!("`{old}`"), &format!("`{new}`"));
            }
        }
        self
    }

    pub(crate) fn with_notes<'a>(mut self, notes: impl IntoIterator<Item = &'a str>) -> Self {
        self.0.notes.extend(notes.into_iter().map(str::to_owned));
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The bytes of the source that are at fault, if it has a place.
    pub fn span(&self) -> Option<Range<usize>> {
        self.labels().next().map(|(span, _)| span)
    }

    /// The places that it concerns, [`span`](Self::span) first, each with a remark that may be empty.
    pub fn labels(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        self.0.labels.iter().map(|(span, text)| (span.clone(), text.as_str()))
    }

    /// Advice that goes with the message.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().map(String::as_str)
    }

    /// The shader model that the feature at fault needs. Another feature may need a later one still.
    pub fn needed_shader_model(&self) -> Option<ShaderModel> {
        self.0.needed_shader_model
    }
}
