//! What an entry point reads and writes: its signatures, their packing, and access to them from code.
//!
//! ```
//! use dxil_core::{ComponentType, ShaderKind};
//! use dxil_ops::LowPrecision;
//! use dxil_interface::signature::{Element, Location, Packing, Signatures};
//!
//! let mut vertex = Signatures::new(ShaderKind::VERTEX);
//! vertex.add_output(Element::new("SV_Position", ComponentType::F32, 4))?;
//! vertex.add_output(Element::new("TEXCOORD0", ComponentType::F32, 2))?;
//! vertex.add_output(Element::new("TEXCOORD1", ComponentType::F32, 2))?;
//! vertex.pack(Packing::PrefixStable, LowPrecision::Minimum)?;
//! assert_eq!(vertex.output().elements()[2].location, Some(Location { row: 1, column: 2 }));
//! # Ok::<(), dxil_interface::Error>(())
//! ```

mod access;
mod declare;
mod element;
mod grid;
mod link;
mod metadata;
mod pack;
mod semantics;
mod shapes;

use std::fmt;
use std::ops::{Index, IndexMut};

pub use access::{Evaluation, Input, Output, Subscript};
use dxil_core::ShaderKind;
use dxil_ops::LowPrecision;
pub use element::{Element, Location};
pub use grid::{Conflict, Footprint, Grid};
pub use pack::Packing;
use semantics::SignaturePoint;
pub use semantics::{Interpretation, SignatureKind, semantic_name};

/// The rows of a signature.
pub const ROWS: u32 = 32;
/// The components of a row.
pub const COLUMNS: u8 = 4;
/// The streams of a geometry shader's output.
pub const STREAMS: u32 = 4;

/// The elements at one point of the pipeline. Code refers to an element by its position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    point: Option<SignaturePoint>,
    elements: Vec<Element>,
}

impl Signature {
    /// Whether its values flow into the stage, or `None` if its stage has no such signature.
    pub fn is_input(&self) -> Option<bool> {
        self.point.map(SignaturePoint::is_input)
    }

    /// The elements.
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// The elements, to edit. Clear a location to have the element packed again.
    pub fn elements_mut(&mut self) -> &mut [Element] {
        &mut self.elements
    }

    /// How the element at position `id` is treated here.
    pub fn interpretation(&self, id: usize) -> Interpretation {
        match (self.point, self.elements.get(id)) {
            (Some(point), Some(it)) => point.resolved_for(it.kind).interpretation(it.kind),
            _ => Interpretation::Unavailable,
        }
    }

    /// The number of rows of a stream, up to the last that an element takes.
    pub fn rows(&self, stream: u32) -> u32 {
        let in_stream = self.elements.iter().filter(|it| it.stream == stream);
        in_stream.filter_map(|it| Some(it.location?.row.saturating_add(it.rows))).max().unwrap_or(0)
    }

    /// The rows that a validator counts for a mesh shader: also a start row with no start column.
    pub fn stated_rows(&self) -> u32 {
        let unpacked =
            self.elements.iter().filter_map(|it| Some(it.unpacked_row?.saturating_add(it.rows)));
        unpacked.fold(self.rows(0), u32::max)
    }
}

/// The three signatures of an entry point. Index it with a [`SignatureKind`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signatures {
    stage: ShaderKind,
    signatures: [Signature; 3],
    /// What their 16-bit types meant when they were read or last packed.
    pub(crate) precision: LowPrecision,
}

impl Signatures {
    /// Three empty signatures.
    pub fn new(stage: ShaderKind) -> Self {
        let empty =
            |kind| Signature { point: SignaturePoint::of(stage, kind), elements: Vec::new() };
        Self {
            stage,
            signatures: SignatureKind::ALL.map(empty),
            precision: LowPrecision::default(),
        }
    }

    /// The stage that they are for.
    pub fn stage(&self) -> ShaderKind {
        self.stage
    }

    /// What the stage reads for each vertex, control point or pixel.
    pub fn input(&self) -> &Signature {
        &self[SignatureKind::Input]
    }

    /// What it writes for each.
    pub fn output(&self) -> &Signature {
        &self[SignatureKind::Output]
    }

    /// The patch constants of a hull or domain shader, or what a mesh shader writes for each primitive.
    pub fn patch_or_primitive(&self) -> &Signature {
        &self[SignatureKind::PatchOrPrimitive]
    }

    /// The elements of all three.
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.signatures.iter().flat_map(|signature| &signature.elements)
    }

    /// The elements of all three, to edit.
    pub fn elements_mut(&mut self) -> impl Iterator<Item = &mut Element> {
        self.signatures.iter_mut().flat_map(|signature| &mut signature.elements)
    }
}

impl Index<SignatureKind> for Signatures {
    type Output = Signature;

    fn index(&self, kind: SignatureKind) -> &Signature {
        &self.signatures[kind as usize]
    }
}

impl IndexMut<SignatureKind> for Signatures {
    fn index_mut(&mut self, kind: SignatureKind) -> &mut Signature {
        &mut self.signatures[kind as usize]
    }
}

impl fmt::Display for SignatureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Input => "input",
            Self::Output => "output",
            Self::PatchOrPrimitive => "patch constant or primitive",
        })
    }
}
