//! The error type of this crate and of those above it.

use std::fmt;
use std::sync::Arc;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Metadata does not have the form that DXIL gives it.
    Malformed,
    /// The input goes past one of [`dxil_core::limits`].
    Limit,
    /// An element does not belong in its signature, or does not fit in it.
    Signature,
    /// A stage reads what the one before does not write, or writes with another type or location. Or libraries
    /// cannot be linked.
    Linkage,
    /// `!dx.shaderModel` names a profile that does not exist.
    UnknownProfile,
    /// The shader cannot be emitted as it is described, as when an entry point has no body.
    Invalid,
    /// The bitcode, the text or the code is wrong. The [cause](Error::cause) is a [`dxil_ir::Error`].
    Ir,
    /// A container or one of its parts is wrong. The [cause](Error::cause) is a [`dxil_container::Error`].
    Container,
    /// A resource is wrong. The [cause](Error::cause) is a [`dxil_resources::Error`].
    Resource,
    /// A root signature is wrong. The [cause](Error::cause) is a [`dxil_rootsig::Error`].
    RootSignature,
    /// Microsoft's validator would refuse the shader. The [cause](Error::cause) is a `dxil_validate::Report`.
    Validation,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
struct Details {
    kind: ErrorKind,
    message: String,
    /// Boxed so that `source()` gives the error itself: an `Arc` of an error is an error too.
    source: Option<Arc<Box<dyn std::error::Error + Send + Sync>>>,
}

/// Why a shader cannot be read or emitted. The message names the record and the field.
///
/// The message stands alone. Where another error is behind it, the message repeats or sums up that error, and
/// [`source`](std::error::Error::source) returns it.
#[derive(Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

dxil_core::debug_as_message!(Error);

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with no cause.
    #[cold]
    pub fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, source: None }))
    }

    /// An error that says what `cause` says.
    #[cold]
    pub fn caused_by(
        kind: ErrorKind,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::new(kind, cause.to_string()).with_source(cause)
    }

    /// Sets the source, and leaves the message as it is.
    #[must_use]
    pub fn with_source(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(Box::new(cause)));
        self
    }

    /// Prefixes the message with `subject`: where the fault is.
    #[cold]
    #[must_use]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The [source](std::error::Error::source), if it is an `E`. It has the offset, the span or the findings.
    pub fn cause<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.source.as_ref()?.downcast_ref()
    }
}

macro_rules! caused_by {
    ($($cause:ty => $kind:ident,)*) => {$(
        impl From<$cause> for Error {
            #[cold]
            fn from(cause: $cause) -> Self {
                Self::caused_by(ErrorKind::$kind, cause)
            }
        }
    )*};
}

caused_by! {
    dxil_ir::Error => Ir,
    dxil_container::Error => Container,
    dxil_resources::Error => Resource,
    dxil_rootsig::Error => RootSignature,
    dxil_ir::record::RecordError => Malformed,
    dxil_core::BudgetExceeded => Limit,
}

/// An [`ErrorKind::Malformed`] error with a formatted message.
#[macro_export]
macro_rules! malformed {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Malformed, format!($($message)*))
    };
}

/// An [`ErrorKind::Invalid`] error with a formatted message.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Invalid, format!($($message)*))
    };
}
