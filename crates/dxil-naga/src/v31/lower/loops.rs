//! Loops, and the counter that makes each of them end.
//!
//! A driver may assume that a loop ends, and drop the bounds checks of one that does not. So a loop that is
//! not plainly finite also stops after about 2^64 iterations.

use dxil::ir::{Block, IntPredicate, Value};
use dxil::ops::BuilderExt;
use naga::{BinaryOperator, Expression, ScalarKind, Statement};

use super::control::{Targets, Task};
use super::escapes::Escapes;
use super::operand::{Operand, Root};
use super::{Expr, Lowering};
use crate::error::Result;

pub(super) struct Loop {
    before: Block,
    header: Block,
    after: Block,
    break_if: Option<Expr>,
    counting: Option<Counting>,
}

/// What the statements within a loop need to know of it.
#[derive(Clone, Copy)]
pub(super) struct EnclosingLoop {
    pub(super) continuing: Block,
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

/// Whether `statements` evaluate an expression themselves, and so in each iteration.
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
        let [header, latch, after] = [(); 3].map(|()| self.b.create_block());
        self.b.br(header);
        self.b.switch_to(header);
        let enclosing = EnclosingLoop { continuing: latch, subgroup_ops: self.subgroup_ops };
        let escapes = Escapes::default();
        self.frame.targets.push(Targets {
            break_to: after,
            enclosing: Some(enclosing),
            is_loop: true,
            escapes,
        });
        let counting = self.counting(body, continuing);
        self.schedule([
            Task::Run(body, 0),
            Task::Continuing(latch),
            Task::Run(continuing, 0),
            Task::EndLoop(Loop { before, header, after, break_if, counting }),
            Task::Leave(before),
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

    /// Branches out of the innermost loop or switch. The builder may then stand in a block that never runs.
    pub(super) fn break_innermost(&mut self) {
        let Some(after) = self.frame.targets.last().map(|it| it.break_to) else { return };
        if !self.follows_subgroup_op() {
            return self.jump(after);
        }
        // As in DXC, `if (dx.break.cond) break;` keeps the way here on the loop's cycle.
        let (always, rest) = (self.b.dx().break_condition(), self.b.create_block());
        self.branch(always, after, rest);
        self.b.switch_to(rest);
    }

    /// Whether a `break` here would leave a loop that has had a subgroup operation. That must stay within the
    /// loop, so that only the lanes of one iteration take part.
    pub(super) fn follows_subgroup_op(&self) -> bool {
        let enclosing =
            self.frame.targets.last().filter(|it| it.is_loop).and_then(|it| it.enclosing);
        enclosing.is_some_and(|enclosing| self.subgroup_ops > enclosing.subgroup_ops)
    }

    pub(super) fn end_loop(&mut self, state: &Loop) -> Result<()> {
        if self.b.is_terminated() {
            return Ok(());
        }
        let mut is_done = state.break_if.map(|condition| self.scalar(condition)).transpose()?;
        let is_finite = self.is_finite(state)?;
        // The validator refuses a loop with no way out, whatever the options.
        let has_exit = is_done.is_some()
            || self.is_reached(state.after)
            || self.frame.targets.last().is_some_and(|it| it.escapes.has_return());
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

    /// Takes an iteration off a counter of two words, and tells whether it has run out. It counts down because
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

    /// Whether each iteration moves the counter on, and it cannot wrap around while it passes its test. The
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
