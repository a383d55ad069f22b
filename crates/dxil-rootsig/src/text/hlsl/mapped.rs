//! Text that is assembled from pieces of another, with a source map back to it.

use std::ops::Range;

#[derive(Default)]
pub(super) struct MappedText {
    pub(super) text: String,
    pieces: Vec<Piece>,
}

struct Piece {
    start: usize,
    origin: Range<usize>,
    /// Whether the origin has the same bytes. If not, the piece is only mapped as a whole.
    is_verbatim: bool,
}

impl MappedText {
    /// Appends a copy of what is at `origin`.
    pub(super) fn push(&mut self, piece: &str, origin: usize) {
        self.add(piece, origin..origin + piece.len(), true);
    }

    /// Appends text that was made from what is at `origin`.
    pub(super) fn push_made(&mut self, piece: &str, origin: Range<usize>) {
        self.add(piece, origin, false);
    }

    fn add(&mut self, piece: &str, origin: Range<usize>, is_verbatim: bool) {
        self.pieces.push(Piece { start: self.text.len(), origin, is_verbatim });
        self.text.push_str(piece);
    }

    /// The origins of the first and the last piece of `span`, each cut to the span.
    pub(super) fn ends(&self, span: Range<usize>) -> [Range<usize>; 2] {
        let first = self.pieces.partition_point(|it| it.start <= span.start);
        let last = self.pieces.partition_point(|it| it.start < span.end).max(first);
        [first, last].map(|after| match self.pieces[..after].last() {
            Some(piece) if piece.is_verbatim => {
                let through = |offset: usize| {
                    (piece.origin.start + offset.saturating_sub(piece.start)).min(piece.origin.end)
                };
                through(span.start)..through(span.end)
            }
            Some(piece) => piece.origin.clone(),
            None => 0..0,
        })
    }
}

impl From<String> for MappedText {
    /// Text that has no origin.
    fn from(text: String) -> Self {
        Self { text, pieces: Vec::new() }
    }
}
