//! Loops, and the counter that makes each of them end.
//!
//! A driver may assume that a loop ends, and drop the bounds checks of one that does not. So a loop that is
//! not plainly finite also stops after about 2^64 turns.

use dxil::ir::{Block, IntPredicate, Value};
use dxil::ops::BuilderExt;
use naga::{BinaryOperator, Expression, ScalarKind, Statement};

use super::control::{Targets, Task};
use super::operand::{Operand, Root};
use super::{Expr, Lowering};
use crate::error::Result;

pub(super) struct Loop {
    before: Block,
    header: Block,
    repeat: Block,
    after: Block,
    break_if: Option<Expr>,
    counting: Option<Counting>,
    /// How many `return`s the function had before the loop.
    returns: usize,
}

/// What the statements within a loop need to know of it.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) continuing: Block,
    /// The very end of a turn, after the `continuing` statements.
    repeat: Block,
    /// How many subgroup operations came before the loop.
    subgroup_ops: usize,
}

/// A loop of the form `for (; i < limit; i += step)`, or the same downwards.
struct Counting {
    cell: u32,
    /// How many stores to `i` came before the loop.
    writes: u32,
    comparison: BinaryOperator,
    limit: Expr,
    direction: BinaryOperator,
    step: Expr,
}

/// Whether `statements` evaluate an expression themselves, and so in each turn.
fn emits(statements: &[Statement], expr: Expr) -> bool {
    statements.iter().any(|statement| matches!(statement, Statement::Emit(range) if range.index_range().contains(&(expr.index() as u32))))
}

impl<'a> Lowering<'a> {
    pub(super) fn start_loop(
        &mut self,
        body: &'a naga::Block,
        continuing: &'a naga::Block,
        break_if: Option<Expr>,
    ) {
        let before = self.b.current_block();
        let [header, latch, repeat, after] = [(); 4].map(|()| self.b.create_block());
        self.b.br(header);
        self.b.switch_to(header);
        let turn = Turn { continuing: latch, repeat, subgroup_ops: self.subgroup_ops };
        self.frame.targets.push(Targets { break_to: after, turn: Some(turn), is_loop: true });
        let (counting, returns) = (self.counting(body, continuing), self.frame.returns.len());
        self.schedule([
            Task::Run(body, 0),
            Task::Continuing(latch),
            Task::Run(continuing, 0),
            Task::EndLoop(Loop { before, header, repeat, after, break_if, counting, returns }),
            Task::Enter(after),
        ]);
    }

    /// WGSL forbids the use here of a value that a `continue` skips, and naga does not check that.
    pub(super) fn start_continuing(&mut self, block: Block) {
        let first_skipped = self.reached[block].unwrap_or(self.frame.bound.len());
        for skipped in self.frame.bound.drain(first_skipped..) {
            self.frame.expressions[skipped.index()] = None;
            self.frame.skipped.insert(skipped);
        }
        self.merge(block);
    }

    /// Branches out of the innermost loop, if there is one. Subgroup operations on the way here must stay
    /// within it, so that only the lanes of one turn take part.
    pub(super) fn leave_loop(&mut self, target: Block) {
        match self.frame.targets.last().and_then(|targets| targets.turn) {
            Some(turn) if self.subgroup_ops > turn.subgroup_ops => {
                let always = self.b.dx().break_condition();
                self.branch(always, target, turn.repeat);
            }
            _ => self.jump(target),
        }
    }

    pub(super) fn end_loop(&mut self, state: &Loop) -> Result<()> {
        self.frame.targets.pop();
        let (mut is_done, mut is_finite) = (None, false);
        if !self.b.is_terminated() {
            is_done = state.break_if.map(|condition| self.scalar(condition)).transpose()?;
            is_finite = self.is_finite(state)?;
        }
        if let Some(is_done) = is_done.take_if(|_| self.is_reached(state.repeat)) {
            self.branch(is_done, state.after, state.repeat);
        }
        self.merge(state.repeat);
        if self.b.is_terminated() {
            return Ok(());
        }
        // The validator refuses a loop with no way out, whatever the options.
        let has_exit = is_done.is_some()
            || self.is_reached(state.after)
            || self.frame.returns.len() > state.returns;
        if !has_exit || (self.input.safety.bound_loops && !is_finite) {
            let is_spent = self.count_down(state);
            is_done = Some(is_done.map_or(is_spent, |is_done| self.b.or(is_done, is_spent)));
        }
        match is_done {
            Some(is_done) => self.branch(is_done, state.after, state.header),
            None => self.b.br(state.header),
        }
        Ok(())
    }

    /// Takes a turn off a counter of two words, and tells whether it has run out. It counts down because
    /// some of Intel's drivers hang on one that counts up.
    fn count_down(&mut self, state: &Loop) -> Value {
        let (word, latch) = (self.b.context().i32(), self.b.current_block());
        if let Some(first) = self.b.body().first_inst(state.header) {
            self.b.position_before(first);
        }
        let [low, high] =
            [(); 2].map(|()| self.b.phi(word, &[(self.b.value(u32::MAX), state.before)]));
        self.b.switch_to(latch);
        let new_low = self.b.add(low, -1);
        let wraps = self.b.icmp(IntPredicate::Eq, low, 0);
        let borrow = self.b.zext(wraps, word);
        let new_high = self.b.sub(high, borrow);
        self.b.add_phi_input(low, new_low, latch);
        self.b.add_phi_input(high, new_high, latch);
        self.b.icmp(IntPredicate::Eq, new_high, 0)
    }

    fn counting(&self, body: &[Statement], continuing: &[Statement]) -> Option<Counting> {
        let expressions = &self.frame.function.expressions;
        let test = body.iter().position(|statement| !matches!(statement, Statement::Emit(_)))?;
        let (Statement::If { condition, reject, .. }, &Statement::Store { pointer, value }) =
            (&body[test], continuing.last()?)
        else {
            return None;
        };
        let Expression::LocalVariable(local) = expressions[pointer] else { return None };
        // Splits `i OP other`, where `statements` read `i` afresh.
        let operation = |expr, statements| {
            let Expression::Binary { op, left, right } = expressions[expr] else { return None };
            let Expression::Load { pointer } = expressions[left] else { return None };
            let is_counter = expressions[pointer] == Expression::LocalVariable(local);
            (is_counter && emits(statements, left)).then_some((op, right))
        };
        let (comparison, limit) = operation(*condition, &body[..test])?;
        let (direction, step) = operation(value, continuing)?;
        match (&reject[..], self.frame.locals[local.index()]) {
            ([Statement::Break], Operand::Pointer(counter))
                if let Root::Cell(cell) = counter.root =>
            {
                Some(Counting {
                    cell,
                    writes: self.memory.writes(cell),
                    comparison,
                    limit,
                    direction,
                    step,
                })
            }
            _ => None,
        }
    }

    /// Whether each turn moves the counter on, and it cannot wrap around while it passes its test. The
    /// limit may then even change.
    fn is_finite(&mut self, state: &Loop) -> Result<bool> {
        use BinaryOperator::{Add, Greater, GreaterEqual, Less, LessEqual, Subtract};
        let is_only_stepped = |it: &&Counting| self.memory.writes(it.cell) == it.writes + 1;
        let Some(counting) = state.counting.as_ref().filter(is_only_stepped) else {
            return Ok(false);
        };
        let (cx, scalar) = (self.b.context(), self.component(counting.step)?);
        let span = 1i128 << (8 * scalar.width);
        let (least, greatest) = match scalar.kind {
            ScalarKind::Sint => (-span / 2, span / 2 - 1),
            ScalarKind::Uint => (0, span - 1),
            _ => return Ok(false),
        };
        let known = |value| {
            if least < 0 {
                cx.as_int(value).map(i128::from)
            } else {
                cx.as_uint(value).map(i128::from)
            }
        };
        let limit = known(self.scalar(counting.limit)?);
        let Some(step) = known(self.scalar(counting.step)?).filter(|&step| step > 0) else {
            return Ok(false);
        };
        Ok(match (counting.comparison, counting.direction) {
            (Less, Add) => limit.unwrap_or(greatest) - 1 + step <= greatest,
            (LessEqual, Add) => limit.unwrap_or(greatest) + step <= greatest,
            (Greater, Subtract) => limit.unwrap_or(least) + 1 - step >= least,
            (GreaterEqual, Subtract) => limit.unwrap_or(least) - step >= least,
            _ => false,
        })
    }
}
