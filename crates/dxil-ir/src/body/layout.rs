//! The order of blocks, and of the instructions in each: two doubly linked lists.

use std::iter::successors;

use super::{BlockData, Body, NewInst, Place};
use crate::{Block, Inst};

/// Walking. To edit on the way, step with [`next_inst`](Self::next_inst) or collect first.
impl Body {
    /// The block where the function starts.
    ///
    /// # Panics
    ///
    /// If every block has been removed.
    pub fn entry(&self) -> Block {
        self.first_block.expect("the function has no blocks")
    }

    /// All blocks, in order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block, |&block| self.next_block(block))
    }

    /// The instructions of a block, in order.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// The instructions of all blocks, in order.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + Clone {
        successors(self.first_inst_from(self.first_block), |&inst| {
            let in_later_block = || self.first_inst_from(self.next_block(self.block_of(inst)?));
            self.next_inst(inst).or_else(in_later_block)
        })
    }

    /// The instructions of all blocks, last to first.
    #[cfg(feature = "passes")]
    pub(crate) fn all_insts_backwards(&self) -> impl Iterator<Item = Inst> {
        successors(self.last_block, |&block| self.block_data(block).prev)
            .flat_map(|block| successors(self.last_inst(block), |&inst| self.prev_inst(inst)))
    }

    /// The first instruction of `block`, or else of a later one.
    fn first_inst_from(&self, block: Option<Block>) -> Option<Inst> {
        successors(block, |&block| self.next_block(block)).find_map(|block| self.first_inst(block))
    }

    /// The block after `block`.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_data(block).next
    }

    /// The first instruction of a block.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.block_data(block).first
    }

    /// The last instruction of a block.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.block_data(block).last
    }

    /// The instruction after `inst` in its block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.data(inst).next
    }

    /// The instruction before `inst` in its block.
    #[inline]
    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.place_of(inst).prev
    }

    /// The block that holds an instruction, unless the instruction has been removed.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.place_of(inst).block
    }

    /// Whether a block is in the function's order: it has been placed and not removed.
    #[inline]
    pub fn contains_block(&self, block: Block) -> bool {
        self.owns_block(block) && self.block_data(block).placed
    }
}

/// Moving and removing.
impl Body {
    /// Makes a block that is not in the order yet.
    pub(crate) fn make_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        self.block_at(self.blocks.len() - 1)
    }

    /// Puts a block last, from wherever it is.
    pub(crate) fn append_block(&mut self, block: Block) {
        self.unlink_block(block);
        self.link_block(block, self.last_block, None);
    }

    /// Puts a block right after `anchor`, from wherever it is.
    ///
    /// # Panics
    ///
    /// If `anchor` is `block`, or is not in the function.
    pub fn move_block_after(&mut self, block: Block, anchor: Block) {
        self.unlink_block(block);
        assert!(self.contains_block(anchor), "the anchor is not in the function");
        self.link_block(block, Some(anchor), self.next_block(anchor));
    }

    /// Puts a block right before `anchor`, which is in the function, from wherever it is.
    #[cfg(feature = "passes")]
    pub(crate) fn move_block_before(&mut self, block: Block, anchor: Block) {
        self.unlink_block(block);
        self.link_block(block, self.block_data(anchor).prev, Some(anchor));
    }

    /// Takes a block and its instructions out of the function.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.first_inst(block) {
            self.remove(inst);
        }
        self.unlink_block(block);
    }

    fn link_block(&mut self, block: Block, prev: Option<Block>, next: Option<Block>) {
        let data = self.block_data_mut(block);
        (data.prev, data.next, data.placed) = (prev, next, true);
        self.join_blocks(prev, Some(block));
        self.join_blocks(Some(block), next);
    }

    fn unlink_block(&mut self, block: Block) {
        let data = self.block_data_mut(block);
        if std::mem::take(&mut data.placed) {
            let (prev, next) = (data.prev.take(), data.next.take());
            self.join_blocks(prev, next);
        }
    }

    fn join_blocks(&mut self, prev: Option<Block>, next: Option<Block>) {
        match prev {
            Some(prev) => self.block_data_mut(prev).next = next,
            None => self.first_block = next,
        }
        match next {
            Some(next) => self.block_data_mut(next).prev = prev,
            None => self.last_block = prev,
        }
    }

    /// Takes an instruction out of its block. Its handle can still be looked at, and put back.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        if let Place { block: Some(block), prev } = std::mem::take(self.place_of_mut(inst)) {
            let next = self.data_mut(inst).next.take();
            self.join_insts(block, prev, next);
            if self.records.is_some() {
                self.leave_records(inst, block, prev);
            }
        }
    }

    /// Puts an instruction right before `anchor`, from wherever it is.
    ///
    /// # Panics
    ///
    /// If `anchor` is `inst`, or has been removed.
    pub fn move_before(&mut self, inst: Inst, anchor: Inst) {
        self.remove(inst);
        let block = self.block_of(anchor).expect("the anchor is not in the function");
        self.place(inst, block, Some(anchor));
    }

    /// Puts an instruction last in a block, from wherever it is.
    pub fn move_to_end(&mut self, inst: Inst, block: Block) {
        self.remove(inst);
        self.place(inst, block, None);
    }

    /// Makes an instruction of `block`, linked to those that are made just before and after it.
    ///
    /// The bitcode reader makes a block's instructions in order, and then calls [`close_block`](Self::close_block).
    #[inline(always)]
    pub(crate) fn push_in_order(&mut self, block: Block, new: NewInst<'_>) -> Inst {
        let index = self.insts.len();
        let (next, prev) = (self.inst_at(index + 1), self.inst_at(index.saturating_sub(1)));
        self.push_inst(new, Place { block: Some(block), prev: Some(prev) }, Some(next))
    }

    /// Ends a block whose instructions are those that were made from the index `start` on.
    pub(crate) fn close_block(&mut self, block: Block, start: usize) {
        if start < self.insts.len() {
            let (first, last) = (self.inst_at(start), self.inst_at(self.insts.len() - 1));
            self.join_insts(block, None, Some(first));
            self.join_insts(block, Some(last), None);
        }
    }

    /// Puts an instruction that is in no block before `next`, or last.
    #[inline]
    pub(crate) fn place(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let prev = next.map_or(self.last_inst(block), |next| self.prev_inst(next));
        self.place_of_mut(inst).block = Some(block);
        self.join_insts(block, prev, Some(inst));
        self.join_insts(block, Some(inst), next);
    }

    #[inline]
    fn join_insts(&mut self, block: Block, prev: Option<Inst>, next: Option<Inst>) {
        match prev {
            Some(prev) => self.data_mut(prev).next = next,
            None => self.block_data_mut(block).first = next,
        }
        match next {
            Some(next) => self.place_of_mut(next).prev = prev,
            None => self.block_data_mut(block).last = prev,
        }
    }
}
