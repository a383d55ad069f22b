//! The names and the severities of the rules.

use std::fmt;

use dxil_core::Severity;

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

            /// A warning if DXC lets it pass, and only Direct3D 12's documents or other tools state it.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$rule => Severity::$severity,)*
                }
            }
        }
    };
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
    /// A directive or a macro of an HLSL file is wrong, or an included file cannot be read.
    Preprocessor "preprocessor" Error,
    /// A part or a metadata node does not have the shape of a root signature.
    Malformed "malformed" Error,
    /// A version, an enum value or a flag is unknown, or a float is NaN.
    UnknownValue "unknown-value" Error,
    /// The input is past a stated limit.
    Limit "limit" Error,
    /// The requested version or format cannot represent the root signature.
    Inexpressible "inexpressible" Error,
    /// Register spaces from 0xFFFFFFF0 belong to the system.
    ReservedSpace "reserved-space" Error,
    /// A root descriptor or a static sampler has register 0xFFFFFFFF. In metadata, that is an error.
    ReservedRegister "reserved-register" Warning,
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
    /// The code asks for the size of a buffer that is bound to a root descriptor.
    SizeQuery "size-query" Error,
    /// The code relies on bounds checks for a buffer that is bound to a root descriptor.
    BoundsChecks "bounds-checks" Error,
    /// The code reads root constants at an index that is not constant.
    ConstantsIndexed "constants-indexed" Error,
    /// The code reads past the last root constant.
    ConstantsOverrun "constants-overrun" Error,
    /// A stage that has resources is denied root access by a flag.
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
