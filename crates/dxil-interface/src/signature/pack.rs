//! Signature packing: assigns elements their rows and columns.
//!
//! The results are those of `PackPrefixStable` and `PackOptimized` in DXC's `DxilSignatureAllocator.inl`.

use std::cmp::Reverse;
use std::ops::Range;

use dxil_ops::LowPrecision;

use super::grid::{Footprint, Grid};
use super::{
    COLUMNS, Interpretation, Location, ROWS, STREAMS, Signature, SignaturePoint, Signatures,
};
use crate::Result;

/// How elements with no location are given one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Packing {
    /// In order, so that two signatures that start alike are packed alike. DXC's default.
    #[default]
    PrefixStable,
    /// In as few rows as DXC's `-pack-optimized`. Both stages must then declare the same elements.
    Optimized,
}

/// The rows that all clip and cull distances share.
const DISTANCE_ROWS: u32 = 2;

/// An element to be packed.
struct Item {
    id: usize,
    footprint: Footprint,
    location: Option<Location>,
}

impl Item {
    fn is_distance(&self) -> bool {
        self.footprint.class == Interpretation::ClipCull
    }

    fn is_factor_array(&self) -> bool {
        self.footprint.class == Interpretation::TessFactor && self.footprint.rows > 1
    }

    /// Takes the first free location. Arrays of tessellation factors keep to the last column.
    fn place_first_fit(&mut self, grid: &mut Grid, rows: Range<u32>) {
        let first_column = if self.is_factor_array() { COLUMNS - 1 } else { 0 };
        self.location = take(grid, self.footprint, rows, first_column);
    }
}

fn take(grid: &mut Grid, it: Footprint, rows: Range<u32>, first_column: u8) -> Option<Location> {
    grid.find(it, rows, first_column).inspect(|&at| grid.occupy(it, at))
}

impl Signatures {
    /// Packs all three: see [`Signature::pack`].
    ///
    /// # Errors
    ///
    /// If an element does not fit, or its explicit location is not allowed.
    pub fn pack(&mut self, packing: Packing, precision: LowPrecision) -> Result<()> {
        self.precision = precision;
        for signature in &mut self.signatures {
            signature.pack(packing, precision)?;
        }
        Ok(())
    }
}

impl Signature {
    /// Gives a location to each element that needs one and has none, around those that have one.
    ///
    /// With [`LowPrecision::Native`], 16-bit types get rows of their own.
    ///
    /// # Errors
    ///
    /// If an element does not fit, or its explicit location is not allowed.
    pub fn pack(&mut self, packing: Packing, precision: LowPrecision) -> Result<()> {
        let needs_location = |(id, it): (_, &super::Element)| {
            it.location.is_none() && self.interpretation(id).is_packed()
        };
        // A signature that is already packed is left for the validator to judge.
        if !self.elements.iter().enumerate().any(needs_location) {
            return Ok(());
        }
        if let Some(element) = self.elements.iter().find(|element| element.stream >= STREAMS) {
            let fault = format_args!("is in stream {}, and there are {STREAMS}", element.stream);
            return Err(element.error(fault));
        }
        for stream in 0..STREAMS {
            self.pack_stream(stream, packing, precision)?;
        }
        Ok(())
    }

    fn pack_stream(
        &mut self,
        stream: u32,
        packing: Packing,
        precision: LowPrecision,
    ) -> Result<()> {
        let (placed, mut unplaced): (Vec<_>, Vec<_>) = (self.elements.iter().enumerate())
            .filter(|&(id, it)| it.stream == stream && self.interpretation(id).is_packed())
            .map(|(id, it)| {
                let footprint =
                    Footprint::new(it, self.interpretation(id), precision == LowPrecision::Native);
                Item { id, footprint, location: it.location }
            })
            .partition(|item| item.location.is_some());
        if unplaced.is_empty() {
            return Ok(());
        }
        let mut grid = Grid::default();
        self.place_all(&mut grid, &placed)?;

        match (self.point, packing) {
            (Some(SignaturePoint::VERTEX_IN), _) => {
                let mut row = self.rows(stream);
                for item in &mut unplaced {
                    item.location = Some(Location { row, column: 0 });
                    row = row.saturating_add(item.footprint.rows);
                }
            }
            (Some(SignaturePoint::PIXEL_OUT), _) => {
                for item in &mut unplaced {
                    let row = self.elements[item.id].first_index();
                    item.location = Some(Location { row, column: 0 });
                }
            }
            (_, Packing::PrefixStable) => pack_prefix_stable(grid.clone(), &mut unplaced),
            (_, Packing::Optimized) => pack_optimized(grid.clone(), &mut unplaced),
        }

        self.place_all(&mut grid, &unplaced)?;
        for item in unplaced {
            self.elements[item.id].location = item.location;
        }
        Ok(())
    }

    fn place_all(&self, grid: &mut Grid, items: &[Item]) -> Result<()> {
        for item in items {
            let element = &self.elements[item.id];
            let fault = match item.location.map(|at| (at, grid.place(item.footprint, at))) {
                Some((_, Ok(()))) => continue,
                Some((Location { row, column }, Err(conflict)))
                    if element.location.is_some()
                        || item.footprint.class == Interpretation::Target =>
                {
                    format!("cannot start at row {row}, column {column}: {conflict}")
                }
                _ if item.is_distance() => {
                    format!("finds no room in the {DISTANCE_ROWS} rows of clip and cull distances")
                }
                _ => format!("finds no room in the {ROWS} rows of its signature"),
            };
            return Err(element.error(fault));
        }
        Ok(())
    }
}

fn pack_prefix_stable(mut grid: Grid, items: &mut [Item]) {
    let mut distances = DistanceRows::default();
    for item in items {
        if item.is_distance() {
            item.location = distances.take(&mut grid, item.footprint);
        } else {
            item.place_first_fit(&mut grid, 0..ROWS);
        }
    }
}

/// Whole rows that are reserved for clip and cull distances, since later ones are not yet known.
#[derive(Default)]
struct DistanceRows {
    /// The distances, packed among themselves.
    own: Grid,
    /// The row of the signature that each row of `own` stands for.
    reserved: Vec<u32>,
}

impl DistanceRows {
    fn take(&mut self, grid: &mut Grid, it: Footprint) -> Option<Location> {
        let at = self.own.find(it, 0..DISTANCE_ROWS, 0)?;
        let missing = (at.row + it.rows).saturating_sub(self.reserved.len() as u32);
        if missing > 0 {
            let mut whole = it;
            (whole.rows, whole.columns) = (missing, COLUMNS);
            // An array needs the row after the one that is reserved. If that is taken, DXC reserves a later
            // one, and the array then fits only if the next row happens to have room.
            let from = self.reserved.first().filter(|_| it.rows > 1).map_or(0, |row| row + 1);
            let start = take(grid, whole, from..ROWS, 0)?.row;
            self.reserved.extend(start..start + missing);
        } else if it.rows > 1 && self.reserved[0] + 1 != self.reserved[1] {
            return None;
        }
        self.own.occupy(it, at);
        Some(Location { row: *self.reserved.get(at.row as usize)?, column: at.column })
    }
}

/// The phases in which [`Packing::Optimized`] places elements.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    WholeRows,
    FactorArrays,
    Arbitrary,
    SystemValues,
    Distances,
    Generated,
}

fn phase(item: &Item) -> Phase {
    match item.footprint.class {
        Interpretation::Arbitrary | Interpretation::SystemValue
            if item.footprint.columns == COLUMNS =>
        {
            Phase::WholeRows
        }
        Interpretation::Arbitrary => Phase::Arbitrary,
        Interpretation::ClipCull => Phase::Distances,
        Interpretation::SystemGenerated => Phase::Generated,
        _ if item.is_factor_array() => Phase::FactorArrays,
        _ => Phase::SystemValues,
    }
}

fn pack_optimized(mut grid: Grid, items: &mut [Item]) {
    dxil_core::sort_by_key(items, |item| {
        let Footprint { interpolation, rows, columns, .. } = item.footprint;
        (phase(item), interpolation, Reverse(rows), Reverse(columns))
    });
    for group in items.chunk_by_mut(|a, b| phase(a) == phase(b)) {
        if !group[0].is_distance() {
            for item in group {
                item.place_first_fit(&mut grid, 0..ROWS);
            }
        } else if group.iter().any(|item| item.footprint.rows > 1) {
            pack_distances_together(&mut grid, group);
        } else {
            pack_distances_by_row(&mut grid, group);
        }
    }
}

/// Finds the first two neighbouring rows that take all the distances.
fn pack_distances_together(grid: &mut Grid, items: &mut [Item]) {
    for row in 0..=ROWS - DISTANCE_ROWS {
        let mut trial = grid.clone();
        let fits = items.iter_mut().all(|item| {
            item.place_first_fit(&mut trial, row..row + DISTANCE_ROWS);
            item.location.is_some()
        });
        if fits {
            *grid = trial;
            return;
        }
    }
    for item in items {
        item.location = None;
    }
}

/// Packs the distances into two rows among themselves, then moves each row's as one.
fn pack_distances_by_row(grid: &mut Grid, items: &mut [Item]) {
    let mut own = Grid::default();
    let own_locations: Vec<_> =
        items.iter().map(|item| take(&mut own, item.footprint, 0..DISTANCE_ROWS, 0)).collect();
    for row in 0..DISTANCE_ROWS {
        let members = items.iter_mut().zip(&own_locations);
        let members: Vec<_> = members
            .filter_map(|(item, at)| at.filter(|at| at.row == row).map(|at| (item, at.column)))
            .collect();
        let Some(mut joined) = members.first().map(|(item, _)| item.footprint) else { continue };
        joined.columns = members.iter().map(|(item, _)| item.footprint.columns).sum();
        let Some(start) = take(grid, joined, 0..ROWS, 0) else { continue };
        for (item, column) in members {
            item.location = Some(Location { row: start.row, column: start.column + column });
        }
    }
}
