//! The inputs and outputs of a vertex or a pixel.

use std::collections::BTreeMap;
use std::fmt;

use super::Number;
use super::number::{from_bytes, to_bytes};

/// A semantic, in upper case since Direct3D ignores case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Semantic {
    pub(crate) name: String,
    index: u32,
    /// For `GetAttributeAtVertex`.
    pub(crate) vertex: Option<u8>,
}

impl Semantic {
    pub(crate) fn new(name: &str, index: u32) -> Self {
        Self { name: name.to_ascii_uppercase(), index, vertex: None }
    }

    fn parse(text: &str) -> Self {
        let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
        Self::new(name, text[name.len()..].parse().unwrap_or(0))
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", dxil::Escaped(self.name.as_bytes()), self.index)?;
        if let Some(vertex) = self.vertex {
            write!(f, " at vertex {vertex}")?;
        }
        Ok(())
    }
}

/// The inputs or the outputs of one vertex or pixel, by semantic: `TEXCOORD1`, `SV_Target`.
///
/// Each component has 32 bits, as in a signature: a `half` is given as an `f32`, and a `bool` as a `u32`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Varyings(BTreeMap<Semantic, Vec<u8>>);

impl Varyings {
    /// No values.
    pub fn new() -> Self {
        Self::default()
    }

    /// With the components of one more semantic.
    #[must_use]
    pub fn with<T: Number>(mut self, semantic: &str, components: &[T]) -> Self {
        self.0.insert(Semantic::parse(semantic), to_bytes(components));
        self
    }

    /// With what `GetAttributeAtVertex` reads for one vertex of the pixel's triangle.
    #[must_use]
    pub fn with_at_vertex<T: Number>(
        mut self,
        semantic: &str,
        vertex: u8,
        components: &[T],
    ) -> Self {
        let semantic = Semantic { vertex: Some(vertex), ..Semantic::parse(semantic) };
        self.0.insert(semantic, to_bytes(components));
        self
    }

    /// The components of a semantic, up to the last that was written.
    pub fn get<T: Number>(&self, semantic: &str) -> Option<Vec<T>> {
        self.0.get(&Semantic::parse(semantic)).map(|bytes| from_bytes(bytes))
    }

    pub(crate) fn words(&self, semantic: &Semantic) -> Option<&[[u8; 4]]> {
        self.0.get(semantic).map(|bytes| bytes.as_chunks().0)
    }

    pub(crate) fn set_word(&mut self, semantic: &Semantic, column: usize, word: u32) {
        let bytes = self.0.entry(semantic.clone()).or_default();
        bytes.resize(bytes.len().max(4 * column + 4), 0);
        bytes[4 * column..][..4].copy_from_slice(&word.to_le_bytes());
    }
}
