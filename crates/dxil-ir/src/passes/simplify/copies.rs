//! The instructions whose results can be used again, along the walk of the dominator tree.
//!
//! Each is kept with its newest operand, which the walk has just been at. Only an operand with many users
//! needs the hash table.

use std::hash::{BuildHasher, Hash, Hasher};

use dxil_core::hash::{HashMap, RunState, spread};
use hashbrown::hash_table::{Entry, HashTable};

use super::algebra::is_commutative;
use crate::{Block, Body, DominatorTree, HandleMap, Inst, Value};

/// An instruction to find a copy of.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) inst: Inst,
    pub(super) block: Block,
    /// The version of memory that it reads, or 0.
    pub(super) version: u32,
    /// Whether only a copy in its own block will do.
    pub(super) same_block: bool,
}

/// An instruction, and the version of memory that it read.
type Available = (Inst, u32);

/// Those with one newest operand.
#[derive(Clone, Copy, Default)]
struct Users {
    first: [Option<Available>; 2],
    has_more: bool,
}

pub(super) struct Copies {
    of_insts: HandleMap<Inst, Users>,
    of_other_values: HashMap<Option<Value>, Users>,
    /// Those that found no room, each after its hash.
    more: HashTable<(u32, Available)>,
    hasher: RunState,
}

impl Wanted {
    fn matches(self, body: &Body, (old, version): Available) -> bool {
        let (inst, op) = (self.inst, body.operation(self.inst));
        let (operands, others) = (body.operands(inst), body.operands(old));
        version == self.version
            && (body.operation(old), body.inst_type(old)) == (op, body.inst_type(inst))
            && (others == operands || (is_commutative(op) && others.iter().rev().eq(operands)))
            && body.indices(old) == body.indices(inst)
            && body.block_operands(old) == body.block_operands(inst)
            && body.attachments(old) == body.attachments(inst)
            && (!self.same_block || body.block_of(old) == Some(self.block))
    }

    fn hash(self, body: &Body, hasher: &RunState) -> u32 {
        let (op, mut hasher) = (body.operation(self.inst), hasher.build_hasher());
        let block = self.same_block.then_some(self.block);
        (op, self.version, block, body.indices(self.inst).last()).hash(&mut hasher);
        match body.operands(self.inst) {
            &[a, b] if is_commutative(op) => (a.max(b), a.min(b)).hash(&mut hasher),
            operands => operands.iter().for_each(|operand| operand.hash(&mut hasher)),
        }
        hasher.finish() as u32
    }
}

impl Copies {
    pub(super) fn new(body: &Body) -> Self {
        let (of_other_values, more, hasher) = Default::default();
        Self { of_insts: body.inst_map(), of_other_values, more, hasher }
    }

    /// An instruction that does the same and dominates the wanted one, which is else recorded.
    pub(super) fn find_or_add(
        &mut self,
        body: &Body,
        dominators: &DominatorTree,
        wanted: Wanted,
    ) -> Option<Inst> {
        let (operands, new) = (body.operands(wanted.inst), (wanted.inst, wanted.version));
        let users = match operands.iter().filter_map(|operand| operand.as_inst()).max() {
            Some(newest) => &mut self.of_insts[newest],
            None => self.of_other_values.entry(operands.iter().copied().max()).or_default(),
        };
        // The walk never comes back under one that it has left.
        let dominates = |(old, _): Available| {
            body.block_of(old).is_some_and(|home| dominators.dominates(home, wanted.block))
        };
        for slot in &mut users.first {
            *slot = slot.filter(|&old| dominates(old));
            if let Some((old, _)) = slot.filter(|&old| wanted.matches(body, old)) {
                return Some(old);
            }
        }
        if !users.has_more
            && let Some(free) = users.first.iter_mut().find(|slot| slot.is_none())
        {
            *free = Some(new);
            return None;
        }
        users.has_more = true;
        let hash = wanted.hash(body, &self.hasher);
        let is_same = |&(other, old): &(u32, Available)| other == hash && wanted.matches(body, old);
        // A new entry is not read back, which in a large table would wait for memory.
        match self.more.entry(spread(hash), is_same, |old| spread(old.0)) {
            Entry::Occupied(entry) => match &mut entry.into_mut().1 {
                &mut old if old != new && dominates(old) => return Some(old.0),
                stale => *stale = new,
            },
            Entry::Vacant(entry) => _ = entry.insert((hash, new)),
        }
        None
    }
}
