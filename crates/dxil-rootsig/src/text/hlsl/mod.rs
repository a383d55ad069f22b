//! Reading a root signature out of a macro of an HLSL file.

mod condition;
mod expand;
mod lines;
mod macros;
mod mapped;

use super::{Parsed, parse};
use crate::{Error, Result, Version};

pub(super) fn parse(source: &str, name: &str, version: Version) -> Result<Parsed> {
    let spliced = lines::splice_lines(source);
    let in_source = |error: Error| {
        let mut finding = error.findings()[0].clone();
        finding.span = finding.span.map(|span| spliced.origin(span));
        Error::one(finding)
    };
    let macros = macros::collect(&spliced.text).map_err(in_source)?;
    let expansion = expand::expand(&spliced.text, &macros, name).map_err(in_source)?;
    let mut parsed = parse::parse(&expansion.text.text, version)
        .map_err(|error| in_source(expansion.explain(&error)))?;
    for (_, span) in &mut parsed.spans {
        *span = spliced.origin(expansion.text.origin(span.clone()));
    }
    Ok(parsed)
}
