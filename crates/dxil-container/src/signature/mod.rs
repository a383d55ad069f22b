//! The signature parts `ISG1`, `OSG1` and `PSG1`, and those of Shader Model 5.
//!
//! ```
//! use dxil_container::PartKind;
//! use dxil_container::signature::{SemanticRows, RegisterType, Row, Signature};
//! use dxil_core::{SemanticKind, ValidatorVersion};
//!
//! let mut row = Row::default();
//! row.register_type = RegisterType::FLOAT32;
//! row.mask = 0b0011;
//! let uv = SemanticRows::new("TEXCOORD", SemanticKind::ARBITRARY, vec![row]);
//! let part = Signature::new(&[uv], ValidatorVersion::V1_8)?.to_bytes();
//!
//! let signature = Signature::parse(&part, PartKind::ISG1)?;
//! assert!(signature.rows().eq([("TEXCOORD", row)]));
//! # Ok::<(), dxil_container::Error>(())
//! ```

mod order;
mod values;

use std::ops::Range;

use dxil_core::{Budget, SemanticKind, ValidatorVersion};
use hashbrown::HashMap;

pub use self::values::{MinPrecision, RegisterType, SystemValue};
use crate::PartKind;
use crate::bytes::{Put, Reader, fit};
use crate::error::{Error, ErrorKind, Result};

const HEADER_SIZE: usize = 8;
const ROW_WORDS: usize = 8;

/// Which fields a row has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Layout {
    /// Shader Model 4: no stream and no precision.
    Plain,
    /// Shader Model 5's geometry shaders: no precision.
    Streams,
    #[default]
    Full,
}

impl Layout {
    fn of(kind: PartKind) -> Result<Self> {
        match kind {
            PartKind::ISG1 | PartKind::OSG1 | PartKind::PSG1 => Ok(Self::Full),
            PartKind::OSG5 => Ok(Self::Streams),
            PartKind::ISGN | PartKind::OSGN | PartKind::PCSG => Ok(Self::Plain),
            _ => Err(Error::new(ErrorKind::Unsupported, format!("{kind} is not a signature part"))),
        }
    }

    /// The words of a full row that this layout has.
    fn words(self) -> Range<usize> {
        match self {
            Self::Plain => 1..ROW_WORDS - 1,
            Self::Streams => 0..ROW_WORDS - 1,
            Self::Full => 0..ROW_WORDS,
        }
    }

    fn row_size(self) -> usize {
        4 * self.words().len()
    }
}

/// One register's worth of a signature element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The output stream.
    pub stream: u32,
    /// The semantic index.
    pub index: u32,
    /// The system value.
    pub system_value: SystemValue,
    /// The type of a component.
    pub register_type: RegisterType,
    /// The register, or `u32::MAX` if it is not packed into one.
    pub register: u32,
    /// The components that it takes up.
    pub mask: u8,
    /// Of an input, the components that are always read; of an output, those that are never written.
    pub access_mask: u8,
    /// The precision that a component may be lowered to.
    pub min_precision: MinPrecision,
}

impl Row {
    /// `name` is the offset of the semantic's name in the part.
    fn to_words(self, name: u32) -> [u32; ROW_WORDS] {
        [
            self.stream,
            name,
            self.index,
            self.system_value.raw(),
            self.register_type.raw(),
            self.register,
            u32::from_le_bytes([self.mask, self.access_mask, 0, 0]),
            self.min_precision.raw(),
        ]
    }

    fn from_words(words: [u32; ROW_WORDS]) -> (Self, u32) {
        let [stream, name, index, system_value, register_type, register, masks, precision] = words;
        let [mask, access_mask, ..] = masks.to_le_bytes();
        let row = Self {
            stream,
            index,
            system_value: SystemValue::from_raw(system_value),
            register_type: RegisterType::from_raw(register_type),
            register,
            mask,
            access_mask,
            min_precision: MinPrecision::from_raw(precision),
        };
        (row, name)
    }
}

/// What [`Signature::new`] takes: a semantic and its rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SemanticRows<'a> {
    name: &'a str,
    kind: SemanticKind,
    rows: Vec<Row>,
}

impl<'a> SemanticRows<'a> {
    /// Give no rows for an element that is not part of the signature, such as a pixel shader's input
    /// `SV_Coverage`: DXC still stores its name.
    pub fn new(name: &'a str, kind: SemanticKind, rows: Vec<Row>) -> Self {
        Self { name, kind, rows }
    }
}

/// A signature part. Two are equal if they give the same bytes; compare [`rows`](Self::rows) for less.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    layout: Layout,
    rows: Vec<NamedRow>,
    /// The string table, with any padding and any names that no row uses.
    names: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct NamedRow {
    /// Where the name is in [`Signature::names`].
    name_offset: u32,
    name_len: usize,
    row: Row,
}

impl NamedRow {
    fn sort_key(&self) -> (u32, u32, u32) {
        (self.row.stream, self.row.register, self.name_offset)
    }
}

impl Signature {
    /// Lays out `elements`, given in the module's order, as DXC does for a validator version.
    ///
    /// # Errors
    ///
    /// If a name holds a NUL, or the part would pass 4 GiB.
    pub fn new(elements: &[SemanticRows<'_>], validator: ValidatorVersion) -> Result<Self> {
        let compact = validator.at_least(ValidatorVersion::V1_7);
        let mut signature = Self::default();
        signature.names.reserve(elements.iter().map(|it| it.name.len() + 4).sum());
        signature.rows.reserve(elements.iter().map(|it| it.rows.len()).sum());
        let mut offsets = HashMap::with_capacity(elements.len());
        for element in elements {
            // Before 1.7, only system values share their names.
            let shares =
                compact || !matches!(element.kind, SemanticKind::ARBITRARY | SemanticKind::INVALID);
            let name_offset = match offsets.get(element.name) {
                Some(&offset) if shares => offset,
                _ => signature.names.put_string(element.name)?,
            };
            offsets.insert(element.name, name_offset);
            for &row in &element.rows {
                signature.rows.push(NamedRow { name_offset, name_len: element.name.len(), row });
            }
        }
        if compact {
            signature.names.align();
        }
        fit::<u32, _>(signature.names_start() + signature.names.len(), "the size of a signature")?;
        order::sort_like_dxc(&mut signature.rows, NamedRow::sort_key);
        Ok(signature)
    }

    /// Reads a part of the given kind: `ISG1`, `OSG1`, `PSG1`, `ISGN`, `OSGN`, `OSG5` or `PCSG`.
    ///
    /// # Errors
    ///
    /// If `kind` is another, the part is cut short, or a name is outside the string table.
    pub fn parse(data: &[u8], kind: PartKind) -> Result<Self> {
        let layout = Layout::of(kind)?;
        let part = Reader::new(data, "the part");
        let mut header = part;
        let count = header.size()?;
        let mut names = part.ahead(header.size()?)?;
        let mut table = names.take(count.saturating_mul(layout.row_size()), "the table of rows")?;
        let mut budget = Budget::for_part(data.len());
        let mut rows = Vec::with_capacity(count);
        for _ in 0..count {
            let (place, mut words) = (table, [0; ROW_WORDS]);
            for word in &mut words[layout.words()] {
                *word = table.u32()?;
            }
            let (row, name) = Row::from_words(words);
            let Some(name_offset) = name.checked_sub(names.offset() as u32) else {
                let message = "a semantic's name is outside the string table";
                return Err(place.malformed(message));
            };
            let name_len = names.string_at(name_offset, &mut budget)?.len();
            rows.push(NamedRow { name_offset, name_len, row });
        }
        Ok(Self { layout, rows, names: names.rest().to_vec() })
    }

    /// Writes the part in the layout that it was read in, or else in that of `ISG1`, `OSG1` and `PSG1`.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.names_start() + self.names.len());
        out.put_words(&[self.rows.len() as u32, HEADER_SIZE as u32]);
        for NamedRow { name_offset, row, .. } in &self.rows {
            let name = self.names_start() as u32 + name_offset;
            out.put_words(&row.to_words(name)[self.layout.words()]);
        }
        out.extend(&self.names);
        out
    }

    /// Each row with its semantic's name, in the part's order: by stream, then by register.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&str, Row)> + Clone {
        self.rows.iter().map(|named| {
            let name = &self.names[named.name_offset as usize..][..named.name_len];
            (str::from_utf8(name).unwrap_or_default(), named.row)
        })
    }

    /// Whether the part has so many rows that DXC's Linux and Windows builds may order them differently.
    /// If not, [`with_order_of`](Self::with_order_of) changes nothing.
    pub fn may_be_reordered(part: &[u8]) -> bool {
        part.len() > HEADER_SIZE + order::SHORT_RUN * Layout::Full.row_size()
    }

    /// Adopts the row order of `part`, if that differs only in the order of rows that share a register and a
    /// name, as a part from a Windows build of DXC may.
    #[must_use]
    pub fn with_order_of(self, part: &[u8]) -> Self {
        if self.rows.len() <= order::SHORT_RUN {
            return self;
        }
        let counts = |signature: &Self| {
            let mut counts = HashMap::<_, usize>::new();
            for it in &signature.rows {
                *counts.entry(it.row.to_words(it.name_offset)).or_default() += 1;
            }
            counts
        };
        let is_reordered = |other: &Self| {
            other.rows.is_sorted_by_key(NamedRow::sort_key)
                && other.names == self.names
                && counts(other) == counts(&self)
        };
        Self::parse(part, PartKind::ISG1).ok().filter(is_reordered).unwrap_or(self)
    }

    fn names_start(&self) -> usize {
        HEADER_SIZE + self.rows.len() * self.layout.row_size()
    }
}
