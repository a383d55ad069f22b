//! Statements, and the blocks and branches of structured control flow.
//!
//! Code that nothing reaches is not lowered: the builder then stands after a terminator, and tasks pass
//! until one enters a block that was branched to.

use dxil::ir::{Block, Value};
use dxil::ops::BuilderExt;
use naga::Statement;

use super::escapes::Escapes;
use super::loops::{EnclosingLoop, Loop};
use super::{Expr, Frame, Lowering};
use crate::error::{Error, Result};

pub(super) enum Task<'a> {
    /// Lowers statements, from this position on.
    Run(&'a naga::Block, usize),
    /// Ends the current block with a branch.
    Jump(Block),
    /// Goes on in a block, if anything branches to it.
    Enter(Block),
    /// Goes on to a loop's `continuing` statements, in this block if a `continue` leads there.
    Continuing(Block),
    EndLoop(Loop),
    /// Goes on after the innermost loop or switch, which this block leads into.
    Leave(Block),
    /// Goes back to a caller, with the expression that takes the result.
    EndCall(Box<Frame<'a>>, Option<Expr>),
}

pub(super) struct Targets {
    pub(super) break_to: Block,
    /// The innermost loop, unless there is only a `switch`.
    pub(super) enclosing: Option<EnclosingLoop>,
    pub(super) is_loop: bool,
    pub(super) escapes: Escapes,
}

impl<'a> Lowering<'a> {
    /// Makes `tasks` the next to be done, in their order.
    pub(super) fn schedule<const N: usize>(&mut self, tasks: [Task<'a>; N]) {
        self.tasks.extend(tasks.into_iter().rev());
    }

    pub(super) fn run_tasks(&mut self) -> Result<()> {
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Run(statements, start) => self.run(statements, start)?,
                Task::Jump(target) => self.jump(target),
                Task::Enter(block) if self.is_reached(block) => self.b.switch_to(block),
                Task::Enter(_) => {}
                Task::Continuing(block) => self.start_continuing(block),
                Task::EndLoop(state) => self.end_loop(&state)?,
                Task::Leave(before) => self.leave_construct(before)?,
                Task::EndCall(caller, result) => self.end_call(*caller, result)?,
            }
        }
        Ok(())
    }

    pub(super) fn reach(&mut self, block: Block) {
        self.reached[block].get_or_insert(self.frame.bound.len());
    }

    pub(super) fn is_reached(&self, block: Block) -> bool {
        self.reached[block].is_some()
    }

    pub(super) fn jump(&mut self, target: Block) {
        if !self.b.is_terminated() {
            self.reach(target);
            self.b.br(target);
        }
    }

    /// Jumps to a block and goes on there, unless nothing else branches to it.
    pub(super) fn merge(&mut self, block: Block) {
        if self.is_reached(block) {
            self.jump(block);
            self.b.switch_to(block);
        }
    }

    pub(super) fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        if if_true == if_false {
            return self.jump(if_true);
        }
        self.reach(if_true);
        self.reach(if_false);
        self.b.cond_br(condition, if_true, if_false);
    }

    fn run(&mut self, statements: &'a naga::Block, start: usize) -> Result<()> {
        use Statement as S;
        for (position, statement) in statements.iter().enumerate().skip(start) {
            if self.b.is_terminated() {
                break;
            }
            let nests = matches!(
                statement,
                S::Block(_) | S::If { .. } | S::Switch { .. } | S::Loop { .. } | S::Call { .. }
            );
            if nests && position + 1 < statements.len() {
                self.tasks.push(Task::Run(statements, position + 1));
            }
            self.grow(1).and_then(|()| self.statement(statement)).map_err(|error| {
                error.or_at(
                    statements.span_iter().nth(position).and_then(|(_, span)| span.to_range()),
                )
            })?;
            if nests || matches!(statement, S::Return { .. } | S::Break) {
                break;
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<()> {
        use Statement as S;
        match *statement {
            S::Emit(ref range) => {
                for expr in range.clone() {
                    self.emit(expr)?;
                }
            }
            S::Block(ref statements) => self.tasks.push(Task::Run(statements, 0)),
            S::If { condition, ref accept, ref reject } => {
                self.start_if(condition, accept, reject)?
            }
            S::Switch { selector, ref cases } => self.start_switch(selector, cases)?,
            S::Loop { ref body, ref continuing, break_if } => {
                self.start_loop(body, continuing, break_if)
            }
            S::Break if !self.frame.targets.is_empty() => self.break_innermost(),
            S::Continue if self.frame.targets.last().is_some_and(|it| it.enclosing.is_some()) => {
                self.continue_loop()
            }
            S::Break | S::Continue => return Err(Error::invalid("a jump is in no loop")),
            S::Call { function, ref arguments, result } => {
                self.start_call(function, arguments, result)?
            }
            S::Return { value } => self.return_statement(value)?,
            // The pixel goes on as a helper, so that its neighbours' derivatives hold.
            S::Kill => self.b.dx().discard(true),
            S::Store { pointer, value } => self.store_statement(pointer, value)?,
            S::Atomic { pointer, fun, value, result } => {
                self.atomic(pointer, fun, value, result)?
            }
            S::ControlBarrier(barrier) => self.barrier(barrier, true),
            S::MemoryBarrier(barrier) => self.barrier(barrier, false),
            S::WorkGroupUniformLoad { pointer, result } => {
                self.workgroup_uniform_load(pointer, result)?
            }
            S::ImageStore { image, coordinate, array_index, value } => {
                self.image_store(image, coordinate, array_index, value)?;
            }
            S::ImageAtomic { image, coordinate, array_index, fun, value } => {
                self.image_atomic(image, coordinate, array_index, fun, value)?;
            }
            S::SubgroupBallot { result, predicate } => self.ballot(predicate, result)?,
            S::SubgroupBallotFindBit { order, argument, result } => {
                self.find_ballot_bit(order, argument, result)?
            }
            S::SubgroupGather { mode, argument, result } => {
                self.gather_lanes(mode, argument, result)?
            }
            S::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                self.combine_lanes(op, collective_op, argument, result)?;
            }
            S::RayQuery { .. } => return Err(Error::unsupported("ray queries")),
            S::RayPipelineFunction(_) | S::HitObject { .. } => {
                return Err(Error::unsupported("ray tracing pipelines"));
            }
            S::CooperativeStore { .. } => return Err(Error::unsupported("cooperative matrices")),
            S::DebugPrintf { .. } => return Err(Error::unsupported("`debugPrintf`")),
        }
        Ok(())
    }

    /// Where a `break` or a `continue` goes, if it is no more than a jump.
    fn target_of(&self, statement: &Statement) -> Option<Block> {
        let innermost = self.frame.targets.last()?;
        match statement {
            // The optimiser may find that the branch around it always goes this way.
            Statement::Break if !self.follows_subgroup_op() => Some(innermost.break_to),
            Statement::Continue if innermost.is_loop => Some(innermost.enclosing?.continuing),
            _ => None,
        }
    }

    /// Where to branch for some statements that go on to `next`. Most get a block, which is scheduled.
    pub(super) fn arm(&mut self, statements: &'a naga::Block, next: Block) -> Block {
        let Some(first) = statements.first() else { return next };
        self.target_of(first).unwrap_or_else(|| {
            let start = self.b.create_block();
            self.schedule([Task::Enter(start), Task::Run(statements, 0), Task::Jump(next)]);
            start
        })
    }

    fn start_if(
        &mut self,
        condition: Expr,
        accept: &'a naga::Block,
        reject: &'a naga::Block,
    ) -> Result<()> {
        let condition = self.scalar(condition)?;
        if let Some(known) = self.b.context().as_uint(condition) {
            self.tasks.push(Task::Run(if known == 0 { reject } else { accept }, 0));
            return Ok(());
        }
        let after = self.b.create_block();
        self.tasks.push(Task::Enter(after));
        let (if_false, if_true) = (self.arm(reject, after), self.arm(accept, after));
        self.branch(condition, if_true, if_false);
        Ok(())
    }
}
