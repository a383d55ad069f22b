//! What a debugger is told of variables, kept beside the instructions and not among them.
//!
//! A module states it in `llvm.dbg` calls. While a builder or the passes work on a body it is in these records, like
//! LLVM's debug records, so that no pass can see it and make other code because of it.
//!
//! Each record comes after an instruction, or at the start of a block. When an instruction is removed or moved, its
//! records stay where they were.

#![cfg_attr(not(feature = "passes"), expect(dead_code, reason = "only the passes edit records"))]

use dxil_core::limits::MAX_DEBUG_RECORDS;

use super::Body;
use crate::debug::{Dimensions, Piece};
use crate::{Block, HandleMap, Inst, Metadata, Value};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Record {
    /// From here on, the piece has this value.
    Value(Piece, Value),
    /// A statement runs here, which may have left no instruction to stop at.
    Statement(Metadata),
    /// The records from here to the matching `EndUnsure` apply on only some of the paths that lead here.
    BeginUnsure,
    EndUnsure,
}

/// Says that memory holds a piece of a variable, for as long as that exists.
#[derive(Clone, Debug)]
pub(crate) struct Declare {
    pub(crate) address: Value,
    pub(crate) piece: Piece,
    /// Where the elements of a flat array are in the variable. With none, they follow each other.
    pub(crate) dimensions: Dimensions,
}

/// The first and the last entry of a linked list, so that passing records on takes constant time. `last` may lag.
#[derive(Clone, Copy, Debug, Default)]
struct List(Option<(u32, u32)>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Records {
    entries: Vec<(Record, Option<u32>)>,
    after: HandleMap<Inst, List>,
    at_start: HandleMap<Block, List>,
    pub(crate) declares: Vec<Declare>,
}

impl Records {
    /// Whether records have been dropped because there are too many.
    pub(crate) fn is_full(&self) -> bool {
        self.entries.len() + self.declares.len() >= MAX_DEBUG_RECORDS
    }

    /// The position that the next record gets.
    pub(crate) fn next_position(&self) -> usize {
        self.entries.len()
    }

    fn single(&mut self, record: Record) -> List {
        if self.is_full() {
            return List(None);
        }
        let at = self.entries.len() as u32;
        self.entries.push((record, None));
        List(Some((at, at)))
    }

    fn concat(&mut self, front: List, back: List) -> List {
        let (Some((first, mut last)), Some((next, end))) = (front.0, back.0) else {
            return List(front.0.or(back.0));
        };
        while let Some(later) = self.entries[last as usize].1 {
            last = later;
        }
        self.entries[last as usize].1 = Some(next);
        List(Some((first, end)))
    }

    /// The list that comes after `previous`, or else first in `block`.
    fn list_mut(&mut self, block: Block, previous: Option<Inst>) -> &mut List {
        match previous {
            Some(inst) => &mut self.after[inst],
            None => &mut self.at_start[block],
        }
    }

    fn append(&mut self, block: Block, previous: Option<Inst>, list: List) {
        let front = *self.list_mut(block, previous);
        *self.list_mut(block, previous) = self.concat(front, list);
    }

    /// The positions of the records after `previous`, or else first in `block`.
    pub(crate) fn positions(
        &self,
        block: Block,
        previous: Option<Inst>,
    ) -> impl Iterator<Item = usize> {
        let list = previous.map_or(self.at_start[block], |inst| self.after[inst]);
        let first = list.0.map(|(first, _)| first as usize);
        std::iter::successors(first, |&at| self.entries[at].1.map(|next| next as usize))
    }

    pub(crate) fn get(&self, position: usize) -> Record {
        self.entries[position].0
    }

    pub(crate) fn set(&mut self, position: usize, record: Record) {
        self.entries[position].0 = record;
    }

    /// Puts a record right after another, and gives its position.
    pub(crate) fn insert_after(&mut self, position: usize, record: Record) -> usize {
        let Some((new, _)) = self.single(record).0 else { return position };
        self.entries[new as usize].1 = self.entries[position].1.replace(new);
        new as usize
    }

    /// Each value with its position, also those of blocks that are gone.
    pub(crate) fn values(&self) -> impl Iterator<Item = (usize, Piece, Value)> {
        self.entries.iter().enumerate().filter_map(|(position, entry)| match entry.0 {
            Record::Value(piece, value) => Some((position, piece, value)),
            _ => None,
        })
    }

    pub(super) fn map_values(&mut self, mut map: impl FnMut(Value) -> Value) {
        for (record, _) in &mut self.entries {
            if let Record::Value(_, value) = record {
                *value = map(*value);
            }
        }
        for declare in &mut self.declares {
            declare.address = map(declare.address);
        }
    }

    pub(crate) fn metadata(&self) -> impl Iterator<Item = Metadata> {
        let of_entries = self.entries.iter().filter_map(|entry| match entry.0 {
            Record::Value(piece, _) => Some([piece.variable, piece.location]),
            Record::Statement(location) => Some([location; 2]),
            _ => None,
        });
        let of_declares = self.declares.iter().map(|it| [it.piece.variable, it.piece.location]);
        of_entries.chain(of_declares).flatten()
    }

    pub(super) fn map_metadata(&mut self, mut map: impl FnMut(Metadata) -> Metadata) {
        let mut pieces = Vec::from_iter(self.declares.iter_mut().map(|it| &mut it.piece));
        for (record, _) in &mut self.entries {
            match record {
                Record::Value(piece, _) => pieces.push(piece),
                Record::Statement(location) => *location = map(*location),
                _ => {}
            }
        }
        for piece in pieces {
            (piece.variable, piece.location) = (map(piece.variable), map(piece.location));
        }
    }
}

impl Body {
    #[inline]
    pub(crate) fn records(&self) -> Option<&Records> {
        self.records.as_deref()
    }

    pub(crate) fn records_mut(&mut self) -> &mut Records {
        self.records.get_or_insert_default()
    }

    pub(crate) fn take_records(&mut self) -> Option<Box<Records>> {
        self.records.take()
    }

    /// Adds a record right before `next`, or else last in `block`.
    pub(crate) fn add_record(&mut self, block: Block, next: Option<Inst>, record: Record) {
        let previous = next.map_or(self.last_inst(block), |next| self.prev_inst(next));
        let records = self.records_mut();
        let list = records.single(record);
        records.append(block, previous, list);
    }

    /// Adds a record that comes before all others of a block.
    pub(crate) fn add_first_record(&mut self, block: Block, record: Record) {
        let records = self.records_mut();
        let own = records.single(record);
        records.at_start[block] = records.concat(own, records.at_start[block]);
    }

    /// Adds the record of a phi that is first in its block. It comes before those of the block's statements.
    pub(crate) fn add_phi_record(&mut self, block: Block, phi: Inst, piece: Piece) {
        let records = self.records_mut();
        let own = records.single(Record::Value(piece, phi.into()));
        let others = std::mem::take(&mut records.at_start[block]);
        records.after[phi] = records.concat(own, others);
    }

    /// Leaves the records of an instruction behind, as it is taken from after `previous`.
    #[cold]
    pub(super) fn leave_records(&mut self, inst: Inst, block: Block, previous: Option<Inst>) {
        let records = self.records_mut();
        if records.after[inst].0.is_some() {
            let list = std::mem::take(&mut records.after[inst]);
            records.append(block, previous, list);
        }
    }

    /// Like [`move_to_end`](Self::move_to_end), for code that runs as it did. Its records go with it.
    #[inline]
    pub(crate) fn move_with_records(&mut self, inst: Inst, block: Block) {
        let list = self.records.as_mut().map(|it| std::mem::take(&mut it.after[inst]));
        self.move_to_end(inst, block);
        if let Some(list) = list {
            self.records_mut().after[inst] = list;
        }
    }

    /// Moves the records that open `from` to the end of `to`, which takes its code.
    pub(crate) fn move_first_records(&mut self, from: Block, to: Block) {
        let last = self.last_inst(to);
        if let Some(records) = &mut self.records {
            let list = std::mem::take(&mut records.at_start[from]);
            records.append(to, last, list);
        }
    }

    /// Moves the records of a block that is now skipped to one that it led to, where they make their variables unknown.
    pub(crate) fn skip_records(&mut self, skipped: Block, successor: Block) {
        let Some(mut records) = self.records.take() else { return };
        let mut list = std::mem::take(&mut records.at_start[skipped]);
        for inst in self.insts(skipped) {
            let next = std::mem::take(&mut records.after[inst]);
            list = records.concat(list, next);
        }
        if list.0.is_some() {
            let parts = [list, records.single(Record::EndUnsure), records.at_start[successor]];
            list = records.single(Record::BeginUnsure);
            for part in parts {
                list = records.concat(list, part);
            }
            records.at_start[successor] = list;
        }
        self.records = Some(records);
    }

    /// The positions of a block's records, each with the instruction before it.
    pub(crate) fn records_in(&self, block: Block) -> Vec<(Option<Inst>, usize)> {
        let Some(records) = self.records() else { return Vec::new() };
        let places = [None].into_iter().chain(self.insts(block).map(Some));
        places.flat_map(|it| records.positions(block, it).map(move |at| (it, at))).collect()
    }
}
