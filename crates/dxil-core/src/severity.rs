//! Errors and warnings.

use std::fmt;

/// Whether a finding makes a shader or a root signature invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Microsoft's tools let it pass, but Direct3D or a driver may not.
    Warning,
    /// Microsoft's tools refuse it.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}
