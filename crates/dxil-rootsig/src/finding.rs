//! One broken rule, and where it is broken.

use std::fmt;
use std::ops::Range;

use dxil_core::Severity;

use crate::Rule;

/// An element of a signature, or a range of one of its tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The index in [`RootSignature::elements`](crate::RootSignature::elements).
    pub element: usize,
    /// The index in the table's ranges.
    pub range: Option<usize>,
}

impl Place {
    pub(crate) fn of(element: usize) -> Self {
        Self { element, range: None }
    }

    pub(crate) fn with_range(self, range: usize) -> Self {
        Self { range: Some(range), ..self }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "element {}", self.element)?;
        if let Some(range) = self.range {
            write!(f, ", range {range}")?;
        }
        Ok(())
    }
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    rule: Rule,
    severity: Severity,
    message: String,
    place: Option<Place>,
    other_place: Option<Place>,
    binding: Option<usize>,
    pub(crate) span: Option<Range<usize>>,
    pub(crate) other_span: Option<Range<usize>>,
    /// Whether Microsoft's validator accepts this although it is an error here.
    pub(crate) passes_dxc: bool,
}

impl Finding {
    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            message: message.into(),
            place: None,
            other_place: None,
            binding: None,
            span: None,
            other_span: None,
            passes_dxc: false,
        }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(crate) fn against(self, other: Place) -> Self {
        Self { other_place: Some(other), ..self }
    }

    pub(crate) fn for_binding(self, position: usize) -> Self {
        Self { binding: Some(position), ..self }
    }

    pub(crate) fn spanning(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn passing_dxc(self, passes_dxc: bool) -> Self {
        Self { passes_dxc, ..self }
    }

    /// Makes an error of a warning that LLVM's metadata reader does not let pass.
    #[cfg(feature = "ir")]
    pub(crate) fn in_metadata(self) -> Self {
        match self.rule {
            Rule::ReservedRegister => Self { severity: Severity::Error, ..self },
            _ => self,
        }
    }

    /// Says which of several signatures is meant.
    #[cfg(feature = "ir")]
    pub(crate) fn within(self, context: &str) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Gives each element the position that it had before others were dropped.
    #[cfg(feature = "ir")]
    pub(crate) fn renumbered(self, positions: &[usize]) -> Self {
        let moved = |place: Place| Place { element: positions[place.element], ..place };
        Self { place: self.place.map(moved), other_place: self.other_place.map(moved), ..self }
    }

    /// The rule that is broken.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// That of [its rule](Rule::severity), unless the form that is read or written is stricter.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The element or range at fault.
    pub fn place(&self) -> Option<Place> {
        self.place
    }

    /// The earlier element or range that this one conflicts with.
    pub fn other_place(&self) -> Option<Place> {
        self.other_place
    }

    /// The position of the resource at fault, among the [bindings](crate::ShaderBindings::bindings) that were checked.
    pub fn binding(&self) -> Option<usize> {
        self.binding
    }

    /// The bytes at fault, in the text or the `RTS0` part that was read.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The text of [`other_place`](Self::other_place).
    pub fn other_span(&self) -> Option<Range<usize>> {
        self.other_span.clone()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match (self.place, self.other_place, &self.span) {
            (Some(place), Some(other), _) => write!(f, " (at {place} and {other})"),
            (Some(place), None, _) => write!(f, " (at {place})"),
            (None, _, Some(span)) => write!(f, " (at byte {})", span.start),
            (None, _, None) => Ok(()),
        }
    }
}
