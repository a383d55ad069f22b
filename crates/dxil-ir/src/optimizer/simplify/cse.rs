//! The table of available expressions for CSE, filled along a preorder walk of the dominator tree.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;
use hashbrown::hash_table::{Entry, HashTable};

use super::algebra::is_commutative;
use crate::inst::Operation;
use crate::optimizer::cursor::{hoist, terminator};
use crate::{Block, Body, Cfg, DominatorTree, Inst};

/// An instruction to look up.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) inst: Inst,
    pub(super) block: Block,
    /// The version of memory that it reads, or 0.
    pub(super) version: u32,
    /// Whether only a match in its own block will do.
    pub(super) same_block: bool,
}

/// An instruction, and the version of memory that it read.
type Available = (Inst, u32);

pub(super) struct AvailableExprs {
    /// Each entry has its hash beside it, since its operands may be replaced later.
    table: HashTable<(u64, Available)>,
    hasher: DefaultHashBuilder,
}

impl Candidate {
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

    /// The block to hoist a match in `arm` to: one whose other arm, or whose join after `arm`, is the candidate's
    /// block. Every path from there computes the value already.
    fn shared_branch(
        self,
        body: &Body,
        cfg: &Cfg,
        dominators: &DominatorTree,
        arm: Block,
    ) -> Option<Block> {
        let &[branch] = cfg.predecessors(arm) else { return None };
        let &[first, second] = cfg.successors(branch) else { return None };
        let other = if first == arm { second } else { first };
        let is_pure = self.version == 0 && !self.same_block;
        let is_reached = other == self.block || cfg.successors(other) == [self.block];
        // Once the other arm has been found dead, a phi of the join may have given way to a value from this one.
        let is_in_arm = |operand: &crate::Value| {
            operand.as_inst().and_then(|it| body.block_of(it)) == Some(arm)
        };
        let is_movable = is_pure && !body.operands(self.inst).iter().any(is_in_arm);
        (is_movable && is_reached && dominators.parent(self.block) == Some(branch))
            .then_some(branch)
    }

    fn hash(self, body: &Body, hasher: &DefaultHashBuilder) -> u64 {
        let (inst, op) = (self.inst, body.operation(self.inst));
        let mut state = hasher.build_hasher();
        // An operation's other details have too few values to make long chains.
        if let Operation::Call { attributes, .. } = op {
            attributes.hash(&mut state);
        }
        (std::mem::discriminant(&op), body.inst_type(inst), self.version).hash(&mut state);
        self.same_block.then_some(self.block).hash(&mut state);
        match body.operands(inst) {
            &[a, b] if is_commutative(op) => (a.max(b), a.min(b)).hash(&mut state),
            operands => Hash::hash_slice(operands, &mut state),
        }
        Hash::hash_slice(body.indices(inst), &mut state);
        Hash::hash_slice(body.block_operands(inst), &mut state);
        Hash::hash_slice(body.attachments(inst), &mut state);
        state.finish()
    }
}

impl AvailableExprs {
    pub(super) fn new(body: &Body) -> Self {
        Self { table: HashTable::with_capacity(body.inst_bound()), hasher: Default::default() }
    }

    /// An equivalent instruction that dominates the candidate. If there is none, the candidate is recorded.
    pub(super) fn find_or_add(
        &mut self,
        body: &mut Body,
        cfg: &Cfg,
        dominators: &DominatorTree,
        candidate: Candidate,
    ) -> Option<Inst> {
        let new = (candidate.inst, candidate.version);
        let hash = candidate.hash(body, &self.hasher);
        let is_same =
            |&(other, old): &(u64, Available)| other == hash && candidate.matches(body, old);
        match self.table.entry(hash, is_same, |old| old.0) {
            Entry::Occupied(entry) => {
                let old = &mut entry.into_mut().1;
                let block = body.block_of(old.0);
                if *old != new && block.is_some_and(|it| dominators.dominates(it, candidate.block))
                {
                    return Some(old.0);
                }
                if let Some(branch) =
                    block.and_then(|it| candidate.shared_branch(body, cfg, dominators, it))
                {
                    hoist(body, old.0, terminator(body, branch));
                    return Some(old.0);
                }
                // The walk has left the old one's subtree, and never comes back to it.
                *old = new;
            }
            Entry::Vacant(entry) => _ = entry.insert((hash, new)),
        }
        None
    }
}
