//! Loops.

use dxil_ir::{Block, IntPredicate, IntoValue, Value};
use dxil_ops::BuilderExt;

use super::{Construct, Flow, Hint, Label};
use crate::Sign;
use crate::math::scalar::int_like;

#[derive(Debug)]
pub(super) struct Loop {
    header: Label,
    /// The phi of a counted loop's index.
    index: Option<Value>,
    hint: Option<Hint>,
}

/// Loops.
impl Flow<'_, '_> {
    /// Begins a loop, which repeats until a break or a return.
    #[track_caller]
    pub fn begin_loop(mut self) {
        self.open_loop();
    }

    /// Begins a loop that counts from `start` up to just below `end`, and gives its index.
    #[track_caller]
    pub fn begin_for(mut self, sign: Sign, start: impl IntoValue, end: impl IntoValue) -> Value {
        let (cx, start, ty) = (self.b.context(), self.b.value(start), self.b.type_of(start));
        let before = self.open_loop();
        if !matches!(cx.int_bits(ty), Some(8..=64)) {
            return self
                .b
                .fail(ty, format_args!("a loop counts in integers, not in `{}`", ty.display(cx)));
        }
        let Some(before) = before else { return start };
        let index = self.b.phi(ty, &[(start, before)]);
        if let Some(Construct::Loop(open)) = self.state.open.last_mut() {
            open.index = index.as_inst().map(Value::from);
        }
        let has_more = self.b.icmp(sign.pick(IntPredicate::Slt, IntPredicate::Ult), index, end);
        self.break_on(has_more, false);
        index
    }

    /// Begins the last part of the innermost loop's iterations, where a continue goes: the step of a `for`.
    #[track_caller]
    pub fn begin_continuing(mut self) {
        if !matches!(self.state.open.last(), Some(Construct::Loop(_))) || !self.enter_continuing() {
            self.misplaced("begin_continuing", "a loop with no continuing part");
        }
    }

    /// Ends the innermost loop.
    #[track_caller]
    pub fn end_loop(mut self) {
        self.close_loop("end_loop", self.b.value(false));
    }

    /// Ends the innermost loop with a test that leaves it, as a `do` loop does. If the loop has a continue, compute
    /// `is_done` in its continuing part.
    #[track_caller]
    pub fn end_loop_if(mut self, is_done: impl IntoValue) {
        self.close_loop("end_loop_if", self.b.value(is_done));
    }

    /// Gives the block that leads into the loop, if that is reached.
    #[track_caller]
    fn open_loop(&mut self) -> Option<Block> {
        let (hint, mut header, continuing) = (self.take_hint(true), self.label(), self.label());
        let before = self.open_target(Some(continuing));
        self.jump(&mut header);
        self.enter(header);
        self.state.open.push(Construct::Loop(Loop { header, index: None, hint }));
        before
    }

    /// Returns whether the continuing part was yet to begin.
    #[track_caller]
    fn enter_continuing(&mut self) -> bool {
        let label = self.state.targets.last_mut().and_then(|target| target.continuing.take());
        label.map(|label| self.merge(label)).is_some()
    }

    #[track_caller]
    fn close_loop(&mut self, call: &str, is_done: Value) {
        let Some(Construct::Loop(Loop { mut header, index, hint })) = self.state.open.pop() else {
            return self.misplaced(call, "a loop");
        };
        self.enter_continuing();
        let Some(mut target) = self.state.targets.pop() else { return };
        if self.b.is_reachable() {
            let known = self.b.context().as_uint(is_done);
            let repeats = known.is_none_or(|it| it == 0);
            if let Some(index) = index.filter(|_| repeats) {
                let next = self.b.add(index, int_like(self.b, index, 1));
                self.b.add_phi_input(index, next, self.b.current_block());
            }
            if known == Some(0) && !target.is_left() {
                // The validator refuses a loop with no exit. This one is never taken.
                let always = self.b.dx().break_condition();
                self.branch(always, &mut header, &mut target.after);
            } else {
                self.branch(is_done, &mut target.after, &mut header);
            }
            self.attach(hint.filter(|_| repeats));
        }
        self.leave(target);
    }
}
