//! Text that is assembled from pieces of another, with a source map back to it.

use std::ops::Range;

#[derive(Default)]
pub(super) struct MappedText {
    pub(super) text: String,
    /// Where each piece starts, here and in the origin. A piece has the same length in both.
    pieces: Vec<(usize, usize)>,
}

impl MappedText {
    pub(super) fn push(&mut self, piece: &str, origin: usize) {
        self.pieces.push((self.text.len(), origin));
        self.text.push_str(piece);
    }

    /// The part of the origin that `span` came from. If it ends before it starts there, as it may when
    /// macros are nested, the part in between.
    pub(super) fn origin(&self, span: Range<usize>) -> Range<usize> {
        let through = |after: usize, offset: usize| {
            let piece = self.pieces[..after].last();
            piece.map_or(0, |(here, there)| there + (offset - here))
        };
        let start = through(self.pieces.partition_point(|it| it.0 <= span.start), span.start);
        if span.is_empty() {
            return start..start;
        }
        let end = through(self.pieces.partition_point(|it| it.0 < span.end), span.end);
        start.min(end)..start.max(end)
    }
}
