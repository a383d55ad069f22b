//! The crate's error type.

use std::ops::Range;

use dxil_core::Severity;

use crate::{Finding, Rule};

/// One or more broken rules, none of them a warning. `Display` gives one a line.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", Vec::from_iter(.0.iter().map(Finding::to_string)).join("\n"))]
pub struct Error(Box<[Finding]>);

dxil_core::debug_as_message!(Error);

impl Error {
    /// Fails with those of `findings` that are not warnings, if there are any.
    pub(crate) fn unless_clean(mut findings: Vec<Finding>) -> Result<(), Self> {
        findings.retain(|finding| finding.severity() == Severity::Error);
        if findings.is_empty() { Ok(()) } else { Err(Self(findings.into())) }
    }

    pub(crate) fn one(finding: Finding) -> Self {
        Self(Box::new([finding]))
    }

    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self::one(Finding::new(rule, message))
    }

    pub(crate) fn spanning(rule: Rule, span: Range<usize>, message: impl Into<String>) -> Self {
        Self::one(Finding::new(rule, message).spanning(span))
    }

    /// The first rule that is broken.
    pub fn kind(&self) -> Rule {
        self.0[0].rule()
    }

    /// The [span](Finding::span) of the first finding.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0[0].span()
    }

    /// Everything that is wrong: at least one finding.
    pub fn findings(&self) -> &[Finding] {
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
