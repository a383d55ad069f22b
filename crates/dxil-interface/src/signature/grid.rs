//! The rows of a signature, and the rules on which elements may share one.

use std::fmt;

use dxil_core::InterpolationMode;

use super::{COLUMNS, Element, Interpretation, Location, ROWS};

/// Why an element cannot be where it is asked to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "the validator must have a rule for each")]
pub enum Conflict {
    /// It runs past the last row or column.
    OutOfBounds,
    /// A system value and an array would share a row.
    Indexing,
    /// An array would reach beyond the tessellation factor that shares its rows.
    TessFactorIndexing,
    /// The row is interpolated otherwise.
    Interpolation,
    /// The row's components have another width.
    Width,
    /// The row has too few free columns that the element may take.
    NoRoom,
    /// Another element is there.
    Overlap,
    /// In a row, the author's values come first, then system values, then generated ones.
    Order,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "it runs past the last row or column",
            Self::Indexing => "a system value cannot share a row with an array",
            Self::TessFactorIndexing => {
                "an array cannot reach beyond a tessellation factor that shares its rows"
            }
            Self::Interpolation => "the row has another interpolation mode",
            Self::Width => "16-bit and 32-bit values cannot share a row",
            Self::NoRoom => "the row has no room for it",
            Self::Overlap => "another element is there",
            Self::Order => "system values come last in a row",
        })
    }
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
    /// That of `element`. A 16-bit type is as wide as any other unless it is native.
    pub fn new(element: &Element, class: Interpretation, native_16_bit: bool) -> Self {
        let bits = element.bits().map(|bits| if native_16_bit { bits } else { 32 });
        let Element { interpolation, rows, columns, .. } = *element;
        Self { class, interpolation, bits, rows, columns }
    }

    /// Ranks never fall from left to right.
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

/// Bits that say to which of its neighbours an array ties a row.
type Ties = u8;
const TIED_UP: Ties = 1;
const TIED_DOWN: Ties = 2;

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    /// The rank of the element in each column.
    cells: [Option<u8>; COLUMNS as usize],
    interpolation: InterpolationMode,
    bits: Option<u32>,
    ties: Ties,
    /// Whether it holds an element that allows no further ties.
    ties_fixed: bool,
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

    fn check_cells(&self, start: u8, it: Footprint) -> Result<(), Conflict> {
        match start.checked_add(it.columns) {
            Some(end @ ..=COLUMNS) => {
                (start..end).try_for_each(|column| self.check_cell(column, it.rank()))
            }
            _ => Err(Conflict::OutOfBounds),
        }
    }

    fn check(&self, it: Footprint, ties: Ties) -> Result<(), Conflict> {
        if (self.ties != 0 && it.refuses_arrays()) || (self.ties_fixed && ties & !self.ties != 0) {
            Err(Conflict::Indexing)
        } else if it.class == Interpretation::TessFactor && self.ties & !ties != 0 {
            Err(Conflict::TessFactorIndexing)
        } else if ![InterpolationMode::UNDEFINED, it.interpolation].contains(&self.interpolation) {
            Err(Conflict::Interpolation)
        } else if self.bits.is_some() && self.bits != it.bits {
            Err(Conflict::Width)
        } else if !(0..COLUMNS).any(|start| self.check_cells(start, it).is_ok()) {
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
    fn ties(it: Footprint, row: u32) -> Ties {
        let up = if row > 0 { TIED_UP } else { 0 };
        let down = if row + 1 < it.rows { TIED_DOWN } else { 0 };
        up | down
    }

    fn span(&self, it: Footprint, start: u32) -> Result<&[Row], Conflict> {
        let rows = self.rows.get(start as usize..).and_then(|rows| rows.get(..it.rows as usize));
        rows.ok_or(Conflict::OutOfBounds)
    }

    fn check_rows(&self, it: Footprint, start: u32) -> Result<(), Conflict> {
        (0..).zip(self.span(it, start)?).try_for_each(|(i, row)| row.check(it, Self::ties(it, i)))
    }

    fn check_columns(&self, it: Footprint, at: Location) -> Result<(), Conflict> {
        self.span(it, at.row)?.iter().try_for_each(|row| row.check_cells(at.column, it))
    }

    /// Puts an element at a location.
    ///
    /// # Errors
    ///
    /// If a rule forbids it. The grid is then as it was.
    pub fn place(&mut self, it: Footprint, at: Location) -> Result<(), Conflict> {
        match self.check_rows(it, at.row) {
            // The columns tell what is in the way.
            Ok(()) | Err(Conflict::NoRoom) => {}
            conflict => return conflict,
        }
        self.check_columns(it, at)?;
        self.occupy(it, at);
        Ok(())
    }

    /// Whether any location would take an element.
    pub fn has_room(&self, it: Footprint) -> bool {
        self.find(it, 0..ROWS, 0).is_some()
    }

    /// The first location that would take an element, within `rows` and from `first_column` on.
    pub(super) fn find(
        &self,
        it: Footprint,
        rows: std::ops::Range<u32>,
        first_column: u8,
    ) -> Option<Location> {
        let last = rows.end.min(ROWS).checked_sub(it.rows)?;
        (rows.start..=last)
            .filter(|&row| self.check_rows(it, row).is_ok())
            .flat_map(|row| (first_column..COLUMNS).map(move |column| Location { row, column }))
            .find(|&at| self.check_columns(it, at).is_ok())
    }

    /// Puts an element at a location that is known to take it.
    pub(super) fn occupy(&mut self, it: Footprint, at: Location) {
        for i in 0..it.rows {
            let ties = Self::ties(it, i);
            let row = &mut self.rows[(at.row + i) as usize];
            row.cells[at.column.into()..][..it.columns.into()].fill(Some(it.rank()));
            row.interpolation = it.interpolation;
            row.bits = it.bits;
            row.ties |= ties;
            row.ties_fixed |= it.refuses_arrays() || it.class == Interpretation::TessFactor;
        }
    }
}
