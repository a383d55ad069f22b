//! What can be wrong with a root signature, and where.

use std::fmt;
use std::ops::Range;

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident $name:literal $severity:ident,)*) => {
        /// A rule of one of the forms, of Direct3D 12, or of the match with a shader.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        impl Rule {
            /// A short name that stays the same, such as `reserved-space`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }

            /// Whether only Direct3D 12's documents state the rule, so that compilers let it pass.
            pub fn is_warning(self) -> bool {
                match self {
                    $(Self::$rule => Severity::$severity == Severity::Warning,)*
                }
            }
        }
    };
}

#[derive(PartialEq)]
enum Severity {
    Error,
    Warning,
}

rules! {
    /// The text has a token that does not belong.
    Syntax "syntax" Error,
    /// A number in the text is out of range.
    Number "number" Error,
    /// A parameter, or `RootFlags`, is given twice.
    Repeated "repeated" Error,
    /// A required parameter, a macro or a container part is absent.
    Missing "missing" Error,
    /// A register has another class's letter.
    RegisterLetter "register-letter" Error,
    /// Finding the text in an HLSL file would take a full preprocessor.
    Preprocessor "preprocessor" Error,
    /// A part or a metadata node does not have the shape of a root signature.
    Malformed "malformed" Error,
    /// A version, an enum value or a flag is unknown, or a float is NaN.
    UnknownValue "unknown-value" Error,
    /// The input is past a stated limit.
    Limit "limit" Error,
    /// The version or the form asked for cannot say what the signature says.
    Inexpressible "inexpressible" Error,
    /// Register spaces from 0xFFFFFFF0 belong to the system.
    ReservedSpace "reserved-space" Error,
    /// One stage sees two bindings of the same register.
    Overlap "overlap" Error,
    /// A range is empty.
    ZeroDescriptors "zero-descriptors" Error,
    /// A table holds both samplers and other ranges.
    SamplerMix "sampler-mix" Error,
    /// A range is appended to an unbounded one.
    AppendAfterUnbounded "append-after-unbounded" Error,
    /// A range's slots go past 0xFFFFFFFF.
    OffsetOverflow "offset-overflow" Error,
    /// A range's registers go past 0xFFFFFFFF.
    RegisterOverflow "register-overflow" Error,
    /// A root descriptor's flags conflict with each other or with the version.
    DescriptorFlags "descriptor-flags" Error,
    /// A range's flags conflict with each other, with its class or with the version.
    RangeFlags "range-flags" Error,
    /// A LOD bias is outside -16 to 15.99.
    LodBias "lod-bias" Error,
    /// An anisotropy is above 16.
    Anisotropy "anisotropy" Error,
    /// A comparison filter has no comparison.
    Comparison "comparison" Error,
    /// A static sampler has flags before version 1.2.
    SamplerFlags "sampler-flags" Error,
    /// `UINT_BORDER_COLOR` is set with an opaque float colour.
    UintBorder "uint-border" Warning,
    /// `NON_NORMALIZED_COORDINATES` is set on a sampler that cannot have it.
    NonNormalized "non-normalized" Warning,
    /// The root arguments take more than 64 DWORDs, or more than 4064 bytes if local.
    RootCost "root-cost" Warning,
    /// A local signature has other root flags.
    LocalFlags "local-flags" Warning,
    /// A local signature limits a visibility.
    LocalVisibility "local-visibility" Warning,
    /// No one binding that the stage sees holds a shader's resource.
    Unbound "unbound" Error,
    /// A typed resource, or a UAV with a counter, is bound to a root descriptor.
    NeedsTable "needs-table" Error,
    /// A stage that has resources is shut out by a root flag.
    StageDenied "stage-denied" Error,
    /// A local signature is given to a stage that has no shader record.
    LocalSignature "local-signature" Error,
    /// A shader indexes a descriptor heap, and the root flag for that is not set.
    HeapFlag "heap-flag" Warning,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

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
        self.range.map_or(Ok(()), |range| write!(f, ", range {range}"))
    }
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    rule: Rule,
    message: String,
    place: Option<Place>,
    other_place: Option<Place>,
    pub(crate) span: Option<Range<usize>>,
    pub(crate) other_span: Option<Range<usize>>,
    /// An error here that Microsoft's validator lets pass.
    pub(crate) passes_dxc: bool,
}

impl Diagnostic {
    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self {
            rule,
            message: message.into(),
            place: None,
            other_place: None,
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

    pub(crate) fn spanning(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn passing_dxc(self, passes_dxc: bool) -> Self {
        Self { passes_dxc, ..self }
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

    /// Whether the rule [is a warning](Rule::is_warning).
    pub fn is_warning(&self) -> bool {
        self.rule.is_warning()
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

    /// The bytes at fault, in the text or the `RTS0` part that was read.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The text of [`other_place`](Self::other_place).
    pub fn other_span(&self) -> Option<Range<usize>> {
        self.other_span.clone()
    }
}

impl fmt::Display for Diagnostic {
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

/// One or more broken rules, none of them a warning. `Display` gives one a line.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        self.0[0].rule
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0[0])?;
        self.0[1..].iter().try_for_each(|diagnostic| write!(f, "\n{diagnostic}"))
    }
}

impl std::error::Error for Error {}

impl From<dxil_container::Error> for Error {
    fn from(error: dxil_container::Error) -> Self {
        let rule = match error.kind() {
            dxil_container::ErrorKind::LimitExceeded => Rule::Limit,
            dxil_container::ErrorKind::NoDxil => Rule::Missing,
            _ => Rule::Malformed,
        };
        Self::new(rule, error.to_string())
    }
}
