//! Why a module could not be compiled, and at which word.

use std::fmt::{self, Display};

use dxil::{ShaderModel, ir};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a module could not be compiled. It prints with the word's offset, if it has one.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    offset: Option<usize>,
    needed_shader_model: Option<ShaderModel>,
}

impl Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(offset) = self.offset {
            write!(f, "word {offset}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// What kind of fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The module breaks a rule of SPIR-V.
    Malformed,
    /// No entry point has the name, or there are several and none was named.
    EntryPoint,
    /// A value fits no specialization constant.
    Override,
    /// The shader uses what Direct3D lacks, such as buffer device addresses, or what this front end does.
    Unsupported,
    /// The shader needs a later shader model: see [`Error::needed_shader_model`].
    ShaderModel,
    /// The options give two resources one register.
    Binding,
    /// The shader goes past one of [`dxil::limits`].
    Limit,
    /// The result would not be valid DXIL, for example for too much workgroup memory.
    Emit,
    /// The shader needs a neighbouring stage that was not given, or cannot go with the one that was.
    Linkage,
}

/// An error for a module that breaks a rule of SPIR-V.
macro_rules! malformed {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Malformed, format_args!($($message)*))
    };
}
pub(crate) use malformed;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Details { kind, message, offset: None, needed_shader_model: None }))
    }

    /// For what no shader model has.
    pub(crate) fn lacking(feature: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, format_args!("Direct3D 12 has no {feature}"))
    }

    pub(crate) fn unsupported(feature: impl Display) -> Self {
        Self::new(
            ErrorKind::Unsupported,
            format_args!("the SPIR-V front end does not support {feature}"),
        )
    }

    pub(crate) fn limit(message: impl Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// For a failure of the `dxil` crate, which may be one of its limits.
    pub(crate) fn of_toolkit(cause: dxil::Error) -> Self {
        let is_limit = cause.kind() == dxil::ErrorKind::Limit
            || cause.cause().map(ir::Error::kind) == Some(ir::ErrorKind::Limit);
        Self::new(if is_limit { ErrorKind::Limit } else { ErrorKind::Emit }, cause)
    }

    /// For a type or an instruction that the IR refuses.
    pub(crate) fn of_ir(cause: ir::Error) -> Self {
        let is_limit = cause.kind() == ir::ErrorKind::Limit;
        Self::new(if is_limit { ErrorKind::Limit } else { ErrorKind::Malformed }, cause.message())
    }

    /// Fails if `model` is older than the one that `feature` needs.
    pub(crate) fn check_model(
        model: ShaderModel,
        needed: ShaderModel,
        feature: impl Display,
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
    pub(crate) fn or_at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub(crate) fn with_remark(mut self, remark: impl Display) -> Self {
        self.0.message = format!("{}; {remark}", self.0.message);
        self
    }

    /// What kind of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message, without the offset.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The 32-bit words before the instruction at fault, if it has a place. `spirv-dis --offsets` shows four times
    /// as much.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The shader model that the feature at fault needs. Another feature may need a later one still.
    pub fn needed_shader_model(&self) -> Option<ShaderModel> {
        self.0.needed_shader_model
    }
}
