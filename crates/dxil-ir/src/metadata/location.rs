//! The place in the source that a `DILocation` names.

use std::fmt;

use dxil_core::Escaped;

use crate::{Context, Excerpt, Metadata};

/// A place in a shader's source. It prints as `file:line:column`, and with `{:#}` its excerpt follows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The file, as the debug info names it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1, if it is known.
    pub column: Option<u32>,
    /// The line's text, if the place is from [`SourceLines`](crate::SourceLines) and the shader has its source.
    pub excerpt: Option<Excerpt>,
}

impl Context {
    /// The place that a `DILocation` names, if it has a file and a line.
    pub fn source_location(&self, location: Metadata) -> Option<SourceLocation> {
        let file = self.source_file_name(location)?;
        let location = self.as_md_debug(location)?;
        let number = |field| u32::try_from(location.number(field)?).ok().filter(|&it| it != 0);
        Some(SourceLocation {
            file: Escaped(file).to_string(),
            line: number("line")?,
            column: number("column"),
            excerpt: None,
        })
    }

    pub(super) fn source_file_name(&self, location: Metadata) -> Option<&[u8]> {
        let scope = self.as_md_debug(self.as_md_debug(location)?.operand("scope"))?;
        let file = self.as_md_debug(scope.operand("file")).unwrap_or(scope);
        self.as_md_string(file.operand("filename"))
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if let Some(column) = self.column {
            write!(f, ":{column}")?;
        }
        if let Some(excerpt) = self.excerpt.as_ref().filter(|_| f.alternate()) {
            write!(f, "\n{excerpt}")?;
        }
        Ok(())
    }
}
