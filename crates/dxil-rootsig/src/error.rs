//! The crate's error type.

use std::ops::Range;

use crate::{Diagnostic, Rule};

/// One or more broken rules, none of them a warning. `Display` gives one a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", Vec::from_iter(.0.iter().map(Diagnostic::to_string)).join("\n"))]
pub struct Error(Box<[Diagnostic]>);

impl Error {
    /// Fails with those of `diagnostics` that are not warnings, if there are any.
    pub(crate) fn unless_clean(mut diagnostics: Vec<Diagnostic>) -> Result<(), Self> {
        diagnostics.retain(|diagnostic| !diagnostic.is_warning());
        if diagnostics.is_empty() { Ok(()) } else { Err(Self(diagnostics.into())) }
    }

    pub(crate) fn one(diagnostic: Diagnostic) -> Self {
        Self(Box::new([diagnostic]))
    }

    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self::one(Diagnostic::new(rule, message))
    }

    pub(crate) fn spanning(rule: Rule, span: Range<usize>, message: impl Into<String>) -> Self {
        Self::one(Diagnostic::new(rule, message).spanning(span))
    }

    /// The first rule that is broken.
    pub fn kind(&self) -> Rule {
        self.0[0].rule()
    }

    /// The [span](Diagnostic::span) of the first diagnostic.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0[0].span()
    }

    /// Everything that is wrong: at least one diagnostic.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<dxil_container::Error> for Error {
    fn from(error: dxil_container::Error) -> Self {
        let rule = match error.kind() {
            dxil_container::ErrorKind::Limit => Rule::Limit,
            dxil_container::ErrorKind::NoDxil => Rule::Missing,
            _ => Rule::Malformed,
        };
        Self::new(rule, error.to_string())
    }
}
