//! Blocks, the builder's position, terminators and phis.

use std::panic::Location;

use hashbrown::HashSet;

use super::Builder;
use crate::body::NewInst;
use crate::error::error;
use crate::inst::Operation;
use crate::{Block, Inst, IntoConstant, IntoValue, Type, Value};

/// Blocks and control flow.
impl Builder<'_> {
    /// A new block. It joins the function, at its end, when it is first switched to.
    #[track_caller]
    pub fn create_block(&mut self) -> Block {
        let block = self.body.make_block();
        self.creators[block] = Some(Location::caller());
        block
    }

    /// Adds instructions at the end of `block` from now on.
    #[track_caller]
    pub fn switch_to(&mut self, block: Block) {
        if !self.body.owns_block(block) {
            return self.record_error(error!(Invalid, "the block is another function's"));
        }
        if !self.body.contains_block(block) {
            self.body.append_block(block);
        }
        self.set_position(block, None);
    }

    /// Goes on in a new block that nothing may branch to, for code that follows a jump. It needs no terminator:
    /// [`finish`](Self::finish) removes it if it is empty, and else ends it with `unreachable`.
    #[track_caller]
    pub fn start_unreachable_block(&mut self) {
        let block = self.create_block();
        self.unreachable_blocks.push(block);
        self.switch_to(block);
    }

    /// Whether code that is added here may run: the builder stands neither after a terminator nor in the latest
    /// [unreachable block](Self::start_unreachable_block).
    #[inline]
    pub fn is_reachable(&self) -> bool {
        !self.is_terminated() && self.unreachable_blocks.last() != Some(&self.block)
    }

    pub(super) fn close_unreachable_blocks(&mut self) {
        for block in std::mem::take(&mut self.unreachable_blocks) {
            if !self.body.contains_block(block) || self.body.terminator(block).is_some() {
                continue;
            }
            if self.body.first_inst(block).is_none() {
                self.body.remove_block(block);
            } else {
                self.set_position(block, None);
                self.unreachable();
            }
        }
    }

    /// Adds instructions before `inst` from now on.
    #[track_caller]
    pub fn position_before(&mut self, inst: Inst) {
        if let Some(block) = self.block_holding(inst) {
            self.set_position(block, Some(inst));
        }
    }

    /// Adds instructions after `inst` from now on, or after the last phi of its block if it is a phi.
    #[track_caller]
    pub fn position_after(&mut self, inst: Inst) {
        if let Some(block) = self.block_holding(inst) {
            let mut rest =
                std::iter::successors(self.body.next_inst(inst), |&inst| self.body.next_inst(inst));
            let before = rest.find(|&inst| self.body.operation(inst) != Operation::Phi);
            self.set_position(block, before);
        }
    }

    #[track_caller]
    fn block_holding(&mut self, inst: Inst) -> Option<Block> {
        let block = self.body.owns(inst.into()).then(|| self.body.block_of(inst)).flatten();
        if block.is_none() {
            self.record_error(error!(Invalid, "the instruction is not in this function"));
        }
        block
    }

    fn set_position(&mut self, block: Block, before: Option<Inst>) {
        (self.block, self.before) = (block, before);
        self.variables.forget_values();
    }

    /// The block that instructions are added to.
    pub fn current_block(&self) -> Block {
        self.block
    }

    /// Whether the builder stands after a terminator, where nothing can be added.
    #[inline]
    pub fn is_terminated(&self) -> bool {
        self.before.is_none() && self.body.terminator(self.block).is_some()
    }

    #[track_caller]
    fn terminate(&mut self, op: Operation, values: &[Value], blocks: &[Block]) {
        self.add_inst(NewInst { blocks, ..NewInst::new(op, self.body.result_type(), values) });
    }

    /// `br`, to one block.
    #[track_caller]
    pub fn br(&mut self, target: Block) {
        self.terminate(Operation::Jump, &[], &[target]);
    }

    /// `br`, on an `i1`.
    #[track_caller]
    pub fn cond_br(&mut self, condition: impl IntoValue, if_true: Block, if_false: Block) {
        self.terminate(Operation::Branch, &[self.value(condition)], &[if_true, if_false]);
    }

    /// `switch`.
    #[track_caller]
    pub fn switch(
        &mut self,
        value: impl IntoValue,
        default: Block,
        cases: impl IntoIterator<Item = (impl IntoConstant, Block)>,
    ) {
        let mut lists = (vec![self.value(value)], vec![default]);
        lists.extend(cases.into_iter().map(|(case, target)| (self.value(case), target)));
        let mut seen = HashSet::new();
        if let Some(&twice) = lists.0[1..].iter().find(|&&case| !seen.insert(case)) {
            self.record_error(error!(
                Invalid,
                "`switch` has the case {} twice",
                self.cx.as_int(twice).unwrap_or_default()
            ));
        }
        self.terminate(Operation::Switch, &lists.0, &lists.1);
    }

    /// `ret` with a value.
    #[track_caller]
    pub fn ret(&mut self, value: impl IntoValue) {
        self.terminate(Operation::Return, &[self.value(value)], &[]);
    }

    /// `ret void`.
    #[track_caller]
    pub fn ret_void(&mut self) {
        self.terminate(Operation::Return, &[], &[]);
    }

    /// `unreachable`, which is not valid DXIL until it has been legalized.
    #[track_caller]
    pub fn unreachable(&mut self) {
        self.terminate(Operation::Unreachable, &[], &[]);
    }

    /// A `phi` with the inputs known so far. It needs one for each edge into its block.
    /// [Variables](Self::declare) are easier.
    #[track_caller]
    pub fn phi(&mut self, ty: Type, inputs: &[(Value, Block)]) -> Value {
        let previous =
            self.before.map_or(self.body.last_inst(self.block), |next| self.body.prev_inst(next));
        if previous.is_some_and(|inst| self.body.operation(inst) != Operation::Phi) {
            self.record_error(error!(
                Invalid,
                "`phi` must come before the other instructions of its block"
            ));
        }
        let (values, blocks): (Vec<_>, Vec<_>) = inputs.iter().copied().unzip();
        self.add_inst(NewInst { blocks: &blocks, ..NewInst::new(Operation::Phi, ty, &values) })
    }

    /// Adds an input to a `phi`.
    #[track_caller]
    pub fn add_phi_input(&mut self, phi: Value, value: impl IntoValue, from: Block) {
        let is_phi =
            |&inst: &Inst| self.body.owns(phi) && self.body.operation(inst) == Operation::Phi;
        let Some(inst) = phi.as_inst().filter(is_phi).filter(|_| self.body.owns_block(from)) else {
            return self.record_error(error!(
                Invalid,
                "an input needs a `phi` and a block of this function"
            ));
        };
        let (value, wanted) = (self.value(value), self.body.inst_type(inst));
        match crate::typing::result_type(
            self.cx,
            Operation::Phi,
            &[value],
            &[self.type_of(value)],
            &[],
            Some(wanted),
        ) {
            Ok(_) => self.body.add_phi_input(inst, value, from),
            Err(error) => self.record_error(error),
        }
    }
}
