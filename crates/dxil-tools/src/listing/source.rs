//! The comments that put source lines among the instructions.

use dxil_ir::{Context, InstRef, Metadata, SourceLines};

use super::out::put;

/// Follows the instructions of a listing, and says where they move on to another line.
pub(super) struct SourceComments<'a> {
    cx: &'a Context,
    lines: SourceLines<'a>,
    /// The scope's file and the line of the last comment.
    last: Option<(Option<Metadata>, u64)>,
}

impl<'a> SourceComments<'a> {
    pub(super) fn new(cx: &'a Context, lines: SourceLines<'a>) -> Self {
        Self { cx, lines, last: None }
    }

    /// Appends a comment with the instruction's line, unless the last comment has that line.
    pub(super) fn write(&mut self, it: InstRef<'_>, out: &mut String) -> Option<()> {
        let node = it.location()?;
        let location = self.cx.as_md_debug(node)?;
        let file = self.cx.as_md_debug(location.operand("scope"))?.operand("file");
        let line = (file, location.number("line").filter(|&line| line != 0)?);
        if self.last.replace(line) != Some(line) {
            let place = self.lines.locate(self.cx, node)?;
            put(out, format_args!("; {}:{}", place.file, place.line));
            if let Some(excerpt) = &place.excerpt {
                put(out, format_args!(": {}", excerpt.text().trim_start()));
            }
        }
        Some(())
    }

    /// Makes the next instruction state its line, as at the start of a block.
    pub(super) fn restart(&mut self) {
        self.last = None;
    }
}
