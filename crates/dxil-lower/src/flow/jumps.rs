//! Break, continue and return.
//!
//! Drivers rebuild structured control flow, and dxil-spirv, which runs Direct3D 12 on Vulkan, fails on many
//! jumps past the end of a loop or a switch. So a return in either, or a jump from a switch to its loop, sets a flag
//! and breaks, and is made again where the loop or the switch ends.

use dxil_ir::{Block, IntoValue, Value, Variable};
use dxil_ops::BuilderExt;

use super::{Flow, Label};

/// An open loop or switch.
#[derive(Debug)]
pub(super) struct Target {
    /// The block that leads into it, if that is reached.
    before: Option<Block>,
    /// Where a break goes. A flagged jump does not count as reaching the code that follows.
    pub(super) after: Label,
    /// Where a continue goes, until a loop's continuing part has begun.
    pub(super) continuing: Option<Label>,
    /// For a loop, how many calls came before it.
    calls_before: Option<usize>,
    may_continue: bool,
    /// Whether it is a loop, or a switch in one.
    is_in_loop: bool,
    is_breaking: Option<Variable>,
    is_continuing: Option<Variable>,
    is_returning: Option<Variable>,
    result: Option<Variable>,
}

impl Target {
    pub(super) fn is_left(&self) -> bool {
        self.after.is_reached
            || self.is_returning.or(self.is_continuing).or(self.is_breaking).is_some()
    }

    fn allows_continue(&self) -> bool {
        self.continuing.is_some() || self.may_continue
    }
}

/// Jumps.
impl Flow<'_, '_> {
    /// Leaves the innermost loop or switch.
    #[track_caller]
    pub fn break_(mut self) {
        self.break_on(self.b.value(true), true);
    }

    /// Leaves the innermost loop or switch if an `i1` is true.
    #[track_caller]
    pub fn break_if(mut self, condition: impl IntoValue) {
        self.break_on(self.b.value(condition), true);
    }

    /// Leaves the innermost loop or switch if an `i1` is false: the test of a `while`.
    #[track_caller]
    pub fn break_unless(mut self, condition: impl IntoValue) {
        self.break_on(self.b.value(condition), false);
    }

    /// Leaves the innermost loop, and any switches within it.
    #[track_caller]
    pub fn break_loop(mut self) {
        if !self.state.targets.last().is_some_and(|target| target.is_in_loop) {
            return self.fail("`break_loop` must be in a loop");
        }
        self.leave_loop();
    }

    /// Goes to the innermost loop's continuing part, or to its next iteration.
    #[track_caller]
    pub fn continue_(mut self) {
        if !self.state.targets.last().is_some_and(Target::allows_continue) {
            return self.fail("a continue must be in a loop, and not in its continuing part");
        }
        self.continue_loop();
    }

    /// Returns a value from the function, or from the [body](Self::begin_body).
    #[track_caller]
    pub fn ret(mut self, value: impl IntoValue) {
        self.checked_return(Some(self.b.value(value)));
    }

    /// Returns from the function, or from the [body](Self::begin_body).
    #[track_caller]
    pub fn ret_void(mut self) {
        self.checked_return(None);
    }

    /// Opens a loop, which has a `continuing` label, or a switch. Gives the current block if that is reached.
    #[track_caller]
    pub(super) fn open_target(&mut self, continuing: Option<Label>) -> Option<Block> {
        let (before, after) = (self.b.is_reachable().then(|| self.b.current_block()), self.label());
        let in_loop = self.state.targets.last().is_some_and(Target::allows_continue);
        let is_in_loop =
            continuing.is_some() || self.state.targets.last().is_some_and(|outer| outer.is_in_loop);
        self.state.targets.push(Target {
            before,
            after,
            continuing,
            calls_before: continuing.map(|_| self.b.calls().len()),
            may_continue: in_loop && continuing.is_none(),
            is_in_loop,
            is_breaking: None,
            is_continuing: None,
            is_returning: None,
            result: None,
        });
        before
    }

    /// Breaks if `condition` is `wanted`.
    #[track_caller]
    pub(super) fn break_on(&mut self, condition: Value, wanted: bool) {
        let Some(&Target { mut after, calls_before, .. }) = self.state.targets.last() else {
            return self.fail("a break must be in a loop or a switch");
        };
        let follows_wave_op =
            calls_before.is_some_and(|first| self.state.waves.any_since(self.b, first));
        let (mut rest, mut guard) = (self.label(), self.label());
        let taken = if follows_wave_op { &mut guard } else { &mut after };
        if wanted {
            self.branch(condition, taken, &mut rest)
        } else {
            self.branch(condition, &mut rest, taken)
        };
        if guard.is_reached {
            // As in DXC, `if (dx.break.cond) break;` keeps the way here on the loop's cycle, whatever an
            // optimiser finds out about the conditions around it.
            self.enter(guard);
            let always = self.b.dx().break_condition();
            self.branch(always, &mut after, &mut rest);
        }
        self.enter(rest);
        self.innermost().after = after;
    }

    fn innermost(&mut self) -> &mut Target {
        self.state.targets.last_mut().expect("the caller found a loop or a switch open")
    }

    #[track_caller]
    fn leave_loop(&mut self) {
        if self.innermost().calls_before.is_some() {
            self.break_on(self.b.value(true), true);
        } else if self.b.is_reachable() {
            self.escape(|target| &mut target.is_breaking);
        }
        self.go_on_unreachable();
    }

    #[track_caller]
    fn continue_loop(&mut self) {
        if let Some(mut label) = self.innermost().continuing {
            self.jump(&mut label);
            self.innermost().continuing = Some(label);
        } else if self.b.is_reachable() {
            self.escape(|target| &mut target.is_continuing);
        }
        self.go_on_unreachable();
    }

    #[track_caller]
    fn checked_return(&mut self, value: Option<Value>) {
        let cx = self.b.context();
        let wanted = self.state.exit.as_ref().map_or(self.b.body().result_type(), |exit| exit.ty);
        let found = value.map_or(cx.void(), |value| self.b.type_of(value));
        if found != wanted {
            let (wanted, found) = (wanted.display(cx), found.display(cx));
            return self.fail(format_args!("the result is of type `{wanted}`, not `{found}`"));
        }
        if self.b.is_reachable() {
            self.return_from_here(value);
        }
        self.go_on_unreachable();
    }

    #[track_caller]
    fn return_from_here(&mut self, value: Option<Value>) {
        match (self.state.targets.last_mut(), &mut self.state.exit, value) {
            (Some(target), ..) => {
                if let Some(value) = value {
                    let result =
                        *target.result.get_or_insert_with(|| self.b.declare(self.b.type_of(value)));
                    self.b.set(result, value);
                }
                self.escape(|target| &mut target.is_returning);
            }
            (None, Some(exit), _) => {
                exit.results.extend(value.map(|value| (value, self.b.current_block())));
                exit.label.is_reached = true;
                self.b.br(exit.label.block);
            }
            (None, None, Some(value)) => self.b.ret(value),
            (None, None, None) => self.b.ret_void(),
        }
    }

    /// Sets a flag of the innermost loop or switch, and breaks.
    #[track_caller]
    fn escape(&mut self, flag: fn(&mut Target) -> &mut Option<Variable>) {
        let variable =
            flag(self.innermost()).unwrap_or_else(|| self.b.declare(self.b.context().i1()));
        *flag(self.innermost()) = Some(variable);
        self.b.set(variable, true);
        let after = self.innermost().after;
        self.break_on(self.b.value(true), true);
        self.innermost().after = after;
    }

    /// Goes on after a loop or a switch whose last block has ended, and makes the jumps that wait there.
    #[track_caller]
    pub(super) fn leave(&mut self, target: Target) {
        let Target { before, after, is_breaking, is_continuing, is_returning, result, .. } = target;
        if !target.is_left() {
            return self.go_on_unreachable();
        }
        // Else each variable would keep its value around every outer loop.
        if let Some(jump) = before.and_then(|before| self.b.body().terminator(before)) {
            self.b.position_before(jump);
            for variable in [is_breaking, is_continuing, is_returning, result].into_iter().flatten()
            {
                self.b.set(variable, self.b.context().zero(variable.ty()));
            }
        }
        self.b.switch_to(after.block);
        if let Some(flag) = is_returning {
            let rest =
                self.begin_guard(flag, after.is_reached || is_continuing.or(is_breaking).is_some());
            let value = result.map(|result| self.b.get(result));
            self.return_from_here(value);
            self.merge(rest);
        }
        if let Some(flag) = is_continuing {
            let rest = self.begin_guard(flag, after.is_reached || is_breaking.is_some());
            self.continue_loop();
            self.merge(rest);
        }
        if let Some(flag) = is_breaking {
            let rest = self.begin_guard(flag, after.is_reached);
            self.leave_loop();
            self.merge(rest);
        }
    }

    /// Goes on where `flag` is set, and gives the label for where it is not.
    #[track_caller]
    fn begin_guard(&mut self, flag: Variable, may_be_clear: bool) -> Label {
        let (mut taken, mut rest) = (self.label(), self.label());
        if may_be_clear {
            let is_set = self.b.get(flag);
            self.branch(is_set, &mut taken, &mut rest);
            self.enter(taken);
        }
        rest
    }
}
