//! The crate's error type.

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
    /// An element does not belong in its signature, or finds no room there.
    Signature,
    /// A stage reads what the one before does not write, or writes otherwise.
    Linkage,
    /// `!dx.shaderModel` names a profile that does not exist.
    UnknownProfile,
    /// The shader cannot be emitted as it is described, as when an entry point has no body.
    Invalid,
    /// Bitcode, text or code at fault. The [cause](Error::cause) is a [`dxil_ir::Error`].
    Ir,
    /// A container or a part at fault. The [cause](Error::cause) is a [`dxil_container::Error`].
    Container,
    /// A resource at fault. The [cause](Error::cause) is a [`dxil_resources::Error`].
    Resource,
    /// A root signature at fault. The [cause](Error::cause) is a [`dxil_rootsig::Error`].
    RootSignature,
    /// Microsoft's validator would refuse the shader. The [cause](Error::cause) is a `dxil_validate::Report`.
    Validation,
}

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// Why a shader cannot be read or emitted. The message names the record and the field.
#[derive(Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

dxil_core::debug_as_message!(Error);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, cause: None }))
    }

    /// An error that says what `cause` says. For the `dxil` crates only.
    #[cold]
    #[doc(hidden)]
    pub fn caused_by(
        kind: ErrorKind,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(Details { kind, message: cause.to_string(), cause: Some(Arc::new(cause)) }))
    }

    /// Puts what was being looked at before the message.
    #[cold]
    pub(crate) fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The lower crate's error behind this one, which has the offset or the span, if it is an `E`.
    pub fn cause<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.cause.as_ref()?.downcast_ref()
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
}

/// An [`ErrorKind::Malformed`] error with a formatted message.
macro_rules! malformed {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Malformed, format!($($message)*))
    };
}

/// An [`ErrorKind::Invalid`] error with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::Error::new($crate::ErrorKind::Invalid, format!($($message)*))
    };
}

pub(crate) use {invalid, malformed};
