//! One value of a signature.

use std::fmt;

use dxil_core::{ComponentType, Escaped, InterpolationMode, SemanticKind};
use dxil_ir::Metadata;

use super::semantics::{semantic_kind, semantic_name};
use super::{COLUMNS, ROWS};
use crate::{Error, ErrorKind};

/// Where an element starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a grid has two axes")]
pub struct Location {
    /// The row, also called the register.
    pub row: u32,
    /// The column, from 0 for `x` to 3 for `w`.
    pub column: u8,
}

/// One value of a signature: a scalar, a vector, or an array of either. It prints as its semantic.
///
/// ```
/// use dxil_core::{ComponentType, InterpolationMode};
/// use dxil_interface::signature::Element;
///
/// // `centroid float2 uv[2] : TEXCOORD3`
/// let uv = Element::new("TEXCOORD3", ComponentType::F32, 2)
///     .with_rows(2)
///     .with_interpolation(InterpolationMode::LINEAR_CENTROID);
/// assert_eq!((uv.name.as_str(), &uv.indices[..]), ("TEXCOORD", &[3, 4][..]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// The semantic, without its index.
    pub name: String,
    /// The semantic index of each row.
    pub indices: Vec<u32>,
    /// The system value that it carries here.
    pub kind: SemanticKind,
    /// The type of each component.
    pub component: ComponentType,
    /// How it is interpolated. In a new element, `UNDEFINED` asks for HLSL's default.
    pub interpolation: InterpolationMode,
    /// The length of the array, or 1.
    pub rows: u32,
    /// The components of a row, from 1 to 4.
    pub columns: u8,
    /// Where it starts: `None` until it is packed, and for a system value that has no row.
    pub location: Option<Location>,
    /// The stream that a geometry shader writes it to.
    pub stream: u32,
    /// Derived: a bit for each of its own columns that the code reads or writes.
    pub usage_mask: u8,
    /// Derived: a bit for each of its own columns that the code accesses with a dynamic row index.
    pub dynamic_index_mask: u8,
    /// The tagged properties that this release does not know.
    pub unknown_tags: Vec<(u32, Option<Metadata>)>,
    /// A start row that was read with no start column. The element has no location, but DXC copies this row
    /// to the signature part.
    pub unpacked_row: Option<u32>,
}

impl Element {
    /// A scalar or a vector. `semantic` is spelled as in HLSL: `TEXCOORD3`, `SV_Position`.
    pub fn new(semantic: &str, component: ComponentType, columns: u8) -> Self {
        let name = semantic.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &semantic[name.len()..];
        let index = if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u32::MAX) };
        Self {
            name: name.to_owned(),
            indices: vec![index],
            kind: semantic_kind(name),
            component,
            interpolation: InterpolationMode::UNDEFINED,
            rows: 1,
            columns,
            location: None,
            unpacked_row: None,
            stream: 0,
            usage_mask: 0,
            dynamic_index_mask: 0,
            unknown_tags: Vec::new(),
        }
    }

    /// Makes it an array, whose rows take the semantic indices that follow its own.
    #[must_use]
    pub fn with_rows(mut self, rows: u32) -> Self {
        let first = self.first_index();
        self.indices = (0..rows.min(ROWS)).map(|row| first.saturating_add(row)).collect();
        self.rows = rows;
        self
    }

    /// Sets how it is interpolated.
    #[must_use]
    pub fn with_interpolation(mut self, interpolation: InterpolationMode) -> Self {
        self.interpolation = interpolation;
        self
    }

    /// Sets the stream that a geometry shader writes it to, from 0 to 3.
    #[must_use]
    pub fn with_stream(mut self, stream: u32) -> Self {
        self.stream = stream;
        self
    }

    /// Sets its location. Packing leaves it there, and places the others around it.
    #[must_use]
    pub fn with_location(mut self, row: u32, column: u8) -> Self {
        self.location = Some(Location { row, column });
        self
    }

    /// The semantic index of its first row.
    pub fn first_index(&self) -> u32 {
        self.indices.first().copied().unwrap_or(0)
    }

    /// Whether reading it makes a pixel shader run once for each sample.
    pub fn is_per_sample(&self) -> bool {
        use InterpolationMode as M;
        self.kind == SemanticKind::SAMPLE_INDEX
            || matches!(self.interpolation, M::LINEAR_SAMPLE | M::LINEAR_NOPERSPECTIVE_SAMPLE)
    }

    /// A bit for each column of the row that it takes up, counted from `x` if it has no location.
    pub fn column_mask(&self) -> u8 {
        self.in_row(u8::MAX)
    }

    /// A bit for each column of the row that the code uses: [`usage_mask`](Self::usage_mask), moved to its location.
    pub fn used_column_mask(&self) -> u8 {
        self.in_row(self.usage_mask)
    }

    /// Moves a mask of its own columns to the columns of the row.
    fn in_row(&self, mask: u8) -> u8 {
        let all = |columns: u8| (1 << columns.min(COLUMNS)) - 1;
        let start = self.location.map_or(0, |location| location.column.min(COLUMNS));
        ((mask & all(self.columns)) << start) & all(COLUMNS)
    }

    /// Gives it one semantic index for each row.
    ///
    /// For a mesh shader's `out vertices float4 p[3] : SV_Position`, DXC lists one for each vertex too.
    pub fn fit_indices_to_rows(&mut self) {
        if (1..=ROWS).contains(&self.rows) {
            let mut last = self.indices.last().copied();
            let next = || *last.insert(last.map_or(0, |index| index.saturating_add(1)));
            self.indices.resize_with(self.rows as usize, next);
        }
    }

    /// The name that containers give it: that of its system value, or else its own.
    pub fn canonical_name(&self) -> &str {
        semantic_name(self.kind).unwrap_or(&self.name)
    }

    /// The bits of a component, or `None` for a type that no signature holds.
    pub(super) fn bits(&self) -> Option<u32> {
        use ComponentType as C;
        match self.component {
            C::I16 | C::U16 | C::F16 | C::SNORM_F16 | C::UNORM_F16 => Some(16),
            C::I1 | C::I32 | C::U32 | C::F32 | C::SNORM_F32 | C::UNORM_F32 => Some(32),
            _ => None,
        }
    }

    /// An error that starts with its semantic.
    pub(super) fn error(&self, fault: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Signature, format!("`{self}` {fault}"))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first_index() {
            0 => write!(f, "{}", Escaped(&self.name)),
            index => write!(f, "{}{index}", Escaped(&self.name)),
        }
    }
}
