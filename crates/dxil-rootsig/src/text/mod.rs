//! The text form, as HLSL's `[RootSignature("...")]` attribute holds it.

mod hlsl;
mod lex;
mod parse;
mod print;

use std::ops::Range;
use std::str::FromStr;

pub use hlsl::{FileSpan, Hlsl};
pub(crate) use print::Value;

use crate::{
    Coverage, Error, Finding, Place, Result, RootSignature, Rule, ShaderBindings, Version,
};

/// A signature that remembers where in the text each element was, to put spans on findings.
///
/// ```
/// use dxil_rootsig::{Parsed, Rule, Version};
///
/// let text = "CBV(b0), RootConstants(num32BitConstants=4, b0)";
/// let found = Parsed::from_text(text, Version::V1_1)?.validate();
/// assert_eq!(found[0].rule(), Rule::Overlap);
/// assert_eq!(&text[found[0].other_span().unwrap()], "CBV(b0)");
/// # Ok::<(), dxil_rootsig::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Parsed {
    signature: RootSignature,
    /// Sorted by place.
    spans: Vec<(Place, Range<usize>)>,
}

impl Parsed {
    /// Parses bare text. The grammar is the same in every version.
    ///
    /// # Errors
    ///
    /// At the first syntax error. The rules are left to [`validate`](Self::validate).
    pub fn from_text(text: &str, version: Version) -> Result<Self> {
        parse::parse(text, version).map_err(|error| match text.find(['#', '"']) {
            Some(start) if error.kind() == Rule::Syntax => {
                let message = "this looks like HLSL, which needs the name of the macro to read";
                Error::spanning(Rule::Syntax, start..start + 1, message)
            }
            _ => error,
        })
    }

    /// Parses the macro `name` of an HLSL file, as `dxc -rootsig-define` does. Spans are in `source`.
    ///
    /// This is [`Hlsl::parse`] for a file that stands alone: each `#include` is skipped.
    ///
    /// # Errors
    ///
    /// As for that, or if the macro needs a name that a skipped include might define.
    pub fn from_hlsl(source: &str, name: &str, version: Version) -> Result<Self> {
        Hlsl::new("", source).parse_with(name, version, None)
    }

    /// The signature.
    pub fn signature(&self) -> &RootSignature {
        &self.signature
    }

    /// The signature, without the spans.
    pub fn into_signature(self) -> RootSignature {
        self.signature
    }

    /// [`RootSignature::validate`], with spans.
    pub fn validate(&self) -> Vec<Finding> {
        let mut found = self.signature.validate();
        self.add_spans(&mut found);
        found
    }

    /// [`RootSignature::check`], with spans.
    pub fn check(&self, shader: &ShaderBindings) -> Coverage {
        let mut coverage = self.signature.check(shader);
        self.add_spans(&mut coverage.findings);
        coverage
    }

    fn add_spans(&self, findings: &mut [Finding]) {
        let span = |place| {
            let index = self.spans.binary_search_by_key(&place, |entry| entry.0).ok()?;
            Some(self.spans[index].1.clone())
        };
        for finding in findings {
            finding.span = finding.place().and_then(span);
            finding.other_span = finding.other_place().and_then(span);
        }
    }
}

impl From<RootSignature> for Parsed {
    /// Wraps a signature that came from no text, and so has no spans.
    fn from(signature: RootSignature) -> Self {
        Self { signature, spans: Vec::new() }
    }
}

impl FromStr for RootSignature {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut signature = Parsed::from_text(text, Version::V1_1)?.signature;
        if signature.static_samplers().any(|sampler| !sampler.flags.is_empty()) {
            signature.version = Version::V1_2;
        }
        Ok(signature)
    }
}

/// A piece of the input for a message: quoted, escaped, and cut if it is long.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const MAX_BYTES: usize = 64;
    match text.as_ref().split_at_checked(MAX_BYTES) {
        Some((start, [_, ..])) => format!("`{}...`", dxil_core::Escaped(start)),
        _ => format!("`{}`", dxil_core::Escaped(text)),
    }
}
