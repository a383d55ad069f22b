//! The rows of a signature, and the rules on which elements may share one.
//!
//! The rules are those of `DetectRowConflict` and its neighbours in DXC's `DxilSignatureAllocator.inl`.

use dxil_core::InterpolationMode;

use super::{COLUMNS, Element, Interpretation, Location, ROWS};

/// Why an element cannot be placed at a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(clippy::exhaustive_enums, reason = "the validator must have a rule for each")]
pub enum Conflict {
    /// It runs past the last row or column.
    #[error("it runs past the last row or column")]
    OutOfBounds,
    /// A system value and an array would share a row.
    #[error("a system value cannot share a row with an array")]
    Indexing,
    /// An array would reach beyond the tessellation factor that shares its rows.
    #[error("an array cannot reach beyond a tessellation factor that shares its rows")]
    TessFactorIndexing,
    /// The row has another interpolation mode.
    #[error("the row has another interpolation mode")]
    Interpolation,
    /// The row's components have another width.
    #[error("16-bit and 32-bit values cannot share a row")]
    Width,
    /// The row has too few free columns that the element may take.
    #[error("the row has no room for it")]
    NoRoom,
    /// Another element is there.
    #[error("another element is there")]
    Overlap,
    /// In a row, arbitrary semantics come first, then system values, then generated ones.
    #[error("system values come last in a row")]
    Order,
}

/// What the rules need to know of an element.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub(super) class: Interpretation,
    pub(super) interpolation: InterpolationMode,
    bits: Option<u32>,
    pub(super) rows: u32,
    pub(super) columns: u8,
}

impl Footprint {
    /// The footprint of `element`. A 16-bit type is as wide as any other unless it is native.
    pub fn new(element: &Element, class: Interpretation, native_16_bit: bool) -> Self {
        let bits = element.bits().map(|bits| if native_16_bit { bits } else { 32 });
        let Element { interpolation, rows, columns, .. } = *element;
        Self { class, interpolation, bits, rows, columns }
    }

    /// The order of classes within a row, from left to right.
    fn rank(self) -> u8 {
        match self.class {
            Interpretation::Arbitrary => 0,
            Interpretation::SystemGenerated => 2,
            _ => 1,
        }
    }

    fn refuses_arrays(self) -> bool {
        matches!(self.class, Interpretation::SystemValue | Interpretation::SystemGenerated)
    }
}

/// Whether a row is part of an indexable range together with the row above it, and with the row below it.
type IndexFlags = u8;
const INDEXED_UP: IndexFlags = 1;
const INDEXED_DOWN: IndexFlags = 2;

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    /// The rank of the element in each column.
    cells: [Option<u8>; COLUMNS as usize],
    interpolation: InterpolationMode,
    bits: Option<u32>,
    index_flags: IndexFlags,
    /// Whether it holds an element that allows no further indexing.
    is_indexing_fixed: bool,
}

impl Row {
    fn check_cell(&self, column: u8, rank: u8) -> Result<(), Conflict> {
        let (left, right) = self.cells.split_at(column.into());
        if right[0].is_some() {
            return Err(Conflict::Overlap);
        }
        let in_order = left.iter().flatten().all(|&other| other <= rank)
            && right.iter().flatten().all(|&other| other >= rank);
        if in_order { Ok(()) } else { Err(Conflict::Order) }
    }

    fn check_cells(&self, start: u8, item: Footprint) -> Result<(), Conflict> {
        let end = start.checked_add(item.columns).filter(|&end| end <= COLUMNS);
        for column in start..end.ok_or(Conflict::OutOfBounds)? {
            self.check_cell(column, item.rank())?;
        }
        Ok(())
    }

    fn check(&self, item: Footprint, index_flags: IndexFlags) -> Result<(), Conflict> {
        if (self.index_flags != 0 && item.refuses_arrays())
            || (self.is_indexing_fixed && index_flags & !self.index_flags != 0)
        {
            Err(Conflict::Indexing)
        } else if item.class == Interpretation::TessFactor && self.index_flags & !index_flags != 0 {
            Err(Conflict::TessFactorIndexing)
        } else if ![InterpolationMode::UNDEFINED, item.interpolation].contains(&self.interpolation)
        {
            Err(Conflict::Interpolation)
        } else if self.bits.is_some() && self.bits != item.bits {
            Err(Conflict::Width)
        } else if !(0..COLUMNS).any(|start| self.check_cells(start, item).is_ok()) {
            Err(Conflict::NoRoom)
        } else {
            Ok(())
        }
    }
}

/// The rows of one stream of a signature, as they fill up.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    rows: [Row; ROWS as usize],
}

impl Grid {
    fn index_flags(item: Footprint, row: u32) -> IndexFlags {
        let up = if row > 0 { INDEXED_UP } else { 0 };
        let down = if row + 1 < item.rows { INDEXED_DOWN } else { 0 };
        up | down
    }

    fn span(&self, item: Footprint, start: u32) -> Result<&[Row], Conflict> {
        let rows = self.rows.get(start as usize..).and_then(|rows| rows.get(..item.rows as usize));
        rows.ok_or(Conflict::OutOfBounds)
    }

    fn check_rows(&self, item: Footprint, start: u32) -> Result<(), Conflict> {
        for (i, row) in (0..).zip(self.span(item, start)?) {
            row.check(item, Self::index_flags(item, i))?;
        }
        Ok(())
    }

    fn check_columns(&self, item: Footprint, at: Location) -> Result<(), Conflict> {
        for row in self.span(item, at.row)? {
            row.check_cells(at.column, item)?;
        }
        Ok(())
    }

    /// Puts an element at a location.
    ///
    /// # Errors
    ///
    /// If a rule forbids it. The grid is then as it was.
    pub fn place(&mut self, item: Footprint, at: Location) -> Result<(), Conflict> {
        match self.check_rows(item, at.row) {
            // The check of the columns gives a more exact conflict.
            Ok(()) | Err(Conflict::NoRoom) => {}
            conflict => return conflict,
        }
        self.check_columns(item, at)?;
        self.occupy(item, at);
        Ok(())
    }

    /// Whether any location would take an element.
    pub fn has_room(&self, item: Footprint) -> bool {
        self.find(item, 0..ROWS, 0).is_some()
    }

    /// The first location that would take an element, within `rows` and from `first_column` on.
    pub(super) fn find(
        &self,
        item: Footprint,
        rows: std::ops::Range<u32>,
        first_column: u8,
    ) -> Option<Location> {
        let last = rows.end.min(ROWS).checked_sub(item.rows)?;
        (rows.start..=last)
            .filter(|&row| self.check_rows(item, row).is_ok())
            .flat_map(|row| (first_column..COLUMNS).map(move |column| Location { row, column }))
            .find(|&at| self.check_columns(item, at).is_ok())
    }

    /// Puts an element at a location that is known to take it.
    pub(super) fn occupy(&mut self, item: Footprint, at: Location) {
        for i in 0..item.rows {
            let index_flags = Self::index_flags(item, i);
            let row = &mut self.rows[(at.row + i) as usize];
            row.cells[at.column.into()..][..item.columns.into()].fill(Some(item.rank()));
            row.interpolation = item.interpolation;
            row.bits = item.bits;
            row.index_flags |= index_flags;
            row.is_indexing_fixed |=
                item.refuses_arrays() || item.class == Interpretation::TessFactor;
        }
    }
}
