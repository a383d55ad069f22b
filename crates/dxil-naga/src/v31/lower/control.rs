//! Statements. Those that nothing reaches are not lowered.

use dxil::lower::LowerExt;
use dxil::ops::BuilderExt;
use naga::{Block, Statement, SwitchCase, SwitchValue};

use super::{Expr, Lowering};
use crate::error::{Error, Result};

pub(super) enum Task<'a> {
    Block(&'a Block),
    /// Lowers the rest of a block, from this position on.
    Resume(&'a Block, usize),
    EndBlock,
    Else,
    EndIf,
    Continuing,
    /// With the condition of a `break if`.
    EndLoop(Option<Expr>),
    /// Lowers these cases of a switch, and ends it.
    Cases(&'a [SwitchCase]),
    Break,
}

impl<'a> Lowering<'a, '_> {
    /// Makes `tasks` the next to be done, in their order.
    fn schedule<const N: usize>(&mut self, tasks: [Task<'a>; N]) {
        self.tasks.extend(tasks.into_iter().rev());
    }

    pub(super) fn run_statements(&mut self, statements: &'a Block) -> Result<()> {
        self.tasks.push(Task::Block(statements));
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Block(statements) => {
                    self.block_count += 1;
                    self.open_blocks.push(self.block_count);
                    self.tasks.push(Task::EndBlock);
                    self.debug_begin_block();
                    self.run(statements, 0)?;
                }
                Task::Resume(statements, start) => self.run(statements, start)?,
                Task::EndBlock => {
                    self.debug_end_block();
                    self.open_blocks.pop();
                }
                Task::Else => self.b.flow().begin_else(),
                Task::EndIf => self.b.flow().end_if(),
                Task::Continuing => self.begin_continuing(),
                Task::EndLoop(Some(condition)) if self.b.is_reachable() => {
                    let is_done = self.value(condition)?;
                    self.b.flow().end_loop_if(is_done);
                }
                Task::EndLoop(_) => self.b.flow().end_loop(),
                Task::Cases([]) => self.b.flow().end_switch(),
                Task::Cases([case, rest @ ..]) => self.begin_case(case, rest),
                Task::Break => self.b.flow().break_(),
            }
        }
        Ok(())
    }

    fn run(&mut self, statements: &'a Block, start: usize) -> Result<()> {
        use Statement as S;
        for (position, statement) in statements.iter().enumerate().skip(start) {
            if !self.b.is_reachable() {
                break;
            }
            let nests =
                matches!(statement, S::Block(_) | S::If { .. } | S::Switch { .. } | S::Loop { .. });
            if nests && position + 1 < statements.len() {
                self.tasks.push(Task::Resume(statements, position + 1));
            }
            let span = || statements.span_iter().nth(position).map(|(_, &span)| span);
            self.debug_statement(statement, span);
            let outcome = self.grow(1).and_then(|()| self.statement(statement));
            outcome.map_err(|error| error.or_at(span().and_then(|it| it.to_range())))?;
            self.debug_after_statement(statement);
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
            S::Block(ref statements) => self.tasks.push(Task::Block(statements)),
            S::If { condition, ref accept, ref reject } => {
                self.begin_if(condition, accept, reject)?
            }
            S::Switch { selector, ref cases } => {
                let selector = self.word(selector)?;
                self.b.flow().begin_switch(selector);
                self.tasks.push(Task::Cases(cases));
            }
            S::Loop { ref body, ref continuing, break_if } => {
                self.b.flow().begin_loop();
                self.first_continues.push(None);
                self.schedule([
                    Task::Block(body),
                    Task::Continuing,
                    Task::Block(continuing),
                    Task::EndLoop(break_if),
                ]);
            }
            S::Break => self.b.flow().break_(),
            S::Continue => {
                if let Some(first) = self.first_continues.last_mut() {
                    first.get_or_insert(self.bound.len());
                }
                self.b.flow().continue_();
            }
            S::Call { function, ref arguments, result } => {
                self.call(function, arguments, result)?
            }
            S::Return { value: None } => self.b.flow().ret_void(),
            S::Return { value: Some(value) } => {
                let value = self.value(value)?;
                self.b.flow().ret(value);
            }
            // The pixel goes on as a helper, so that its neighbours' derivatives hold.
            S::Kill => self.b.dx().discard(true),
            S::Store { pointer, value } => self.store(pointer, value)?,
            S::Atomic { pointer, fun, value, result } => {
                let atomic = self.atomic_at(pointer)?;
                self.atomic(&atomic, fun, value, result)?;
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
            S::RayQuery { query, ref fun } => self.ray_query(query, fun)?,
            S::RayPipelineFunction(_) | S::HitObject { .. } => {
                return Err(Error::unsupported("ray tracing pipelines"));
            }
            S::CooperativeStore { .. } => return Err(Error::unsupported("cooperative matrices")),
            S::DebugPrintf { .. } => return Err(Error::unsupported("`debugPrintf`")),
        }
        Ok(())
    }

    fn begin_if(&mut self, condition: Expr, accept: &'a Block, reject: &'a Block) -> Result<()> {
        let condition = self.value(condition)?;
        match (&accept[..], &reject[..]) {
            // This is how naga tests a `for` or a `while`.
            ([], [Statement::Break]) => self.b.flow().break_unless(condition),
            ([Statement::Break], []) => self.b.flow().break_if(condition),
            (_, []) => {
                self.b.flow().begin_if(condition);
                self.schedule([Task::Block(accept), Task::EndIf]);
            }
            _ => {
                self.b.flow().begin_if(condition);
                self.schedule([Task::Block(accept), Task::Else, Task::Block(reject), Task::EndIf]);
            }
        }
        Ok(())
    }

    fn begin_case(&mut self, case: &'a SwitchCase, rest: &'a [SwitchCase]) {
        match case.value {
            SwitchValue::I32(value) => self.b.flow().begin_case(value),
            SwitchValue::U32(value) => self.b.flow().begin_case(value),
            SwitchValue::Default => self.b.flow().begin_default(),
        }
        self.tasks.push(Task::Cases(rest));
        self.tasks.extend((!case.fall_through).then_some(Task::Break));
        self.tasks.push(Task::Block(&case.body));
    }

    /// WGSL forbids the use here of a value that a `continue` skips, and naga does not check that.
    fn begin_continuing(&mut self) {
        let first_skipped = self.first_continues.pop().flatten().unwrap_or(self.bound.len());
        for skipped in self.bound.drain(first_skipped..) {
            self.expressions[skipped.index()] = None;
            self.skipped.insert(skipped);
        }
        self.b.flow().begin_continuing();
    }
}
