//! The crate's error type.

use std::ops::Range;
use std::sync::Arc;

use dxil_core::Severity;

use crate::{Finding, Rule};

/// One or more broken rules, none of them a warning. `Display` gives one a line.
#[derive(Clone, thiserror::Error)]
#[error("{}", Vec::from_iter(.findings.iter().map(Finding::to_string)).join("\n"))]
pub struct Error {
    findings: Box<[Finding]>,
    /// Boxed so that `source()` gives the error itself: an `Arc` of an error is an error too.
    source: Option<Arc<Box<dyn std::error::Error + Send + Sync>>>,
}

dxil_core::debug_as_message!(Error);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Fails with those of `findings` that are not warnings, if there are any.
    pub(crate) fn unless_clean(mut findings: Vec<Finding>) -> Result<(), Self> {
        findings.retain(|finding| finding.severity() == Severity::Error);
        if findings.is_empty() {
            Ok(())
        } else {
            Err(Self { findings: findings.into(), source: None })
        }
    }

    pub(crate) fn one(finding: Finding) -> Self {
        Self { findings: Box::new([finding]), source: None }
    }

    /// An error from another crate. The message is `context` followed by that of `source`.
    pub(crate) fn wrap(
        rule: Rule,
        context: &str,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        let error = Self::new(rule, format!("{context}{source}"));
        Self { source: Some(Arc::new(Box::new(source))), ..error }
    }

    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self::one(Finding::new(rule, message))
    }

    pub(crate) fn spanning(rule: Rule, span: Range<usize>, message: impl Into<String>) -> Self {
        Self::one(Finding::new(rule, message).spanning(span))
    }

    pub(crate) fn at(mut self, span: Range<usize>) -> Self {
        self.findings[0].span = Some(span);
        self
    }

    pub(crate) fn map_spans(mut self, moved: impl Fn(Range<usize>) -> Range<usize>) -> Self {
        for finding in &mut self.findings {
            finding.span = finding.span.take().map(&moved);
        }
        self
    }

    /// The first rule that is broken.
    pub fn kind(&self) -> Rule {
        self.findings[0].rule()
    }

    /// The [span](Finding::span) of the first finding.
    pub fn span(&self) -> Option<Range<usize>> {
        self.findings[0].span()
    }

    /// Everything that is wrong: at least one finding.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.findings == other.findings
    }
}

impl Eq for Error {}

impl From<dxil_container::Error> for Error {
    fn from(error: dxil_container::Error) -> Self {
        let rule = match error.kind() {
            dxil_container::ErrorKind::Limit => Rule::Limit,
            dxil_container::ErrorKind::NoDxil => Rule::Missing,
            _ => Rule::Malformed,
        };
        Self::wrap(rule, "", error)
    }
}
