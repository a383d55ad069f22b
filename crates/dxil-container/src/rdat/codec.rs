//! The structure of `RDAT`: its tables, and the kinds of reference from a record into them.
//!
//! The part is a list of tables. Three are pools of strings, index arrays and bytes; the rest hold
//! records of one size each. [`layout`](super::layout) states each record once, against [`Codec`], which
//! the reader and the writer both implement.

use dxil_core::ShaderKind;

use super::{DispatchGridField, NodeId, RdatVersion};
use crate::error::{Error, Result};
use crate::fields::{Fields, Slot, Word, word};

/// The first word of the part, in every [`RdatVersion`].
pub(super) const FORMAT: u32 = 0x10;
/// A reference to no record or array.
pub(super) const NULL: u32 = u32::MAX;

pub(super) const ATTRIBUTE_KIND: Slot = word(0);
/// The size of a function's record before [`RdatVersion::V2`].
const SHORT_FUNCTION_SIZE: usize = 44;

macro_rules! tables {
    ($($table:ident = $id:literal, $size:literal, $name:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Table {
            $($table,)*
        }

        impl Table {
            pub(super) const ALL: &[Self] = &[$(Self::$table),*];
            const ROWS: &[(u32, usize, &str)] = &[$(($id, $size, $name)),*];
        }
    };
}

// In the order that DXC writes them: the number, the size of a record (0 for a pool), and the name.
tables! {
    Strings = 1, 0, "the string table";
    Resources = 3, 32, "the resource table";
    Functions = 4, 52, "the function table";
    Arrays = 2, 0, "the table of index arrays";
    Bytes = 5, 0, "the table of raw bytes";
    Subobjects = 6, 24, "the subobject table";
    NodeIds = 7, 8, "the node ID table";
    NodeAttributes = 9, 8, "the node attribute table";
    NodeIoAttributes = 8, 8, "the table of node input and output attributes";
    NodeIos = 10, 8, "the table of node inputs and outputs";
    Nodes = 11, 20, "the node table";
    Elements = 13, 16, "the signature element table";
    Vertex = 14, 16, "the vertex shader table";
    Pixel = 15, 8, "the pixel shader table";
    Hull = 16, 48, "the hull shader table";
    Domain = 17, 40, "the domain shader table";
    Geometry = 18, 28, "the geometry shader table";
    Compute = 19, 8, "the compute shader table";
    Mesh = 20, 48, "the mesh shader table";
    Amplification = 21, 12, "the amplification shader table";
}

impl Table {
    pub(super) fn id(self, version: RdatVersion) -> u32 {
        // The number 12 was reserved after DXC 1.8, which shifted the later tables up by one.
        Self::ROWS[self as usize].0
            - u32::from(version == RdatVersion::V3 && self >= Self::Elements)
    }

    /// `None` for a pool.
    pub(super) fn record_size(self, version: RdatVersion) -> Option<usize> {
        match Self::ROWS[self as usize].1 {
            0 => None,
            _ if self == Self::Functions && version < RdatVersion::V2 => Some(SHORT_FUNCTION_SIZE),
            size => Some(size),
        }
    }

    pub(super) fn name(self) -> &'static str {
        Self::ROWS[self as usize].2
    }

    /// The table that holds the [`Stage`](super::Stage) of an entry point.
    pub(super) fn of_stage(kind: ShaderKind) -> Option<Self> {
        Some(match kind {
            ShaderKind::VERTEX => Self::Vertex,
            ShaderKind::PIXEL => Self::Pixel,
            ShaderKind::HULL => Self::Hull,
            ShaderKind::DOMAIN => Self::Domain,
            ShaderKind::GEOMETRY => Self::Geometry,
            ShaderKind::COMPUTE => Self::Compute,
            ShaderKind::MESH => Self::Mesh,
            ShaderKind::AMPLIFICATION => Self::Amplification,
            _ => return None,
        })
    }
}

/// How an array with no items is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Empty {
    Null,
    Stored,
}

/// The field of a model that one kind of attribute record stands for.
pub(super) enum Attribute<'a> {
    Flag(&'a mut bool),
    Number(&'a mut Option<u32>),
    Dimensions(&'a mut Option<[u32; 3]>),
    Id(&'a mut Option<NodeId>),
    Grid(&'a mut Option<DispatchGridField>),
}

/// Each attribute that a record may have, with the number of its kind.
pub(super) type Attributes<'a> = [(u32, Attribute<'a>)];

/// A model that other records refer to, and that is stored as one record of `table`.
pub(super) trait Record: Default {
    fn layout(&mut self, c: &mut impl Codec, table: Table) -> Result<()>;
}

impl Attribute<'_> {
    pub(super) fn is_present(&self) -> bool {
        match self {
            Self::Flag(flag) => **flag,
            Self::Number(number) => number.is_some(),
            Self::Dimensions(dimensions) => dimensions.is_some(),
            Self::Id(id) => id.is_some(),
            Self::Grid(grid) => grid.is_some(),
        }
    }
}

/// Reads or writes the current record. Each method fills its argument in when reading, and stores it
/// when writing.
pub(super) trait Codec: Sized {
    fn version(&self) -> RdatVersion;

    fn fields(&mut self) -> &mut Fields;

    /// The error for a value that `slot` may not have.
    fn invalid(&self, slot: Slot, message: String) -> Error;

    fn string(&mut self, slot: Slot, string: &mut String) -> Result<()>;

    fn strings(&mut self, slot: Slot, empty: Empty, strings: &mut Vec<String>) -> Result<()>;

    fn words(&mut self, slot: Slot, empty: Empty, words: &mut Vec<u32>) -> Result<()>;

    fn bytes(&mut self, offset: Slot, size: Slot, bytes: &mut Vec<u8>) -> Result<()>;

    fn record(&mut self, slot: Slot, table: Table, model: &mut Option<impl Record>) -> Result<()>;

    fn records(&mut self, slot: Slot, table: Table, models: &mut Vec<impl Record>) -> Result<()>;

    /// An array of records that each hold a kind and a value. Unknown kinds are skipped.
    fn attributes(&mut self, slot: Slot, table: Table, list: &mut Attributes<'_>) -> Result<()>;

    fn field<T: Word>(&mut self, slot: Slot, value: &mut T) {
        self.fields().field(slot, value);
    }

    /// Stores `value` if writing, and returns what the slot holds.
    fn exchange<T: Word>(&mut self, slot: Slot, value: T) -> T {
        self.fields().exchange(slot, value)
    }

    /// An array of up to three sizes. Those that it lacks are 1.
    fn dimensions(&mut self, slot: Slot, dimensions: &mut [u32; 3]) -> Result<()> {
        let mut words = dimensions.to_vec();
        self.words(slot, Empty::Stored, &mut words)?;
        *dimensions = std::array::from_fn(|axis| words.get(axis).copied().unwrap_or(1));
        Ok(())
    }
}
