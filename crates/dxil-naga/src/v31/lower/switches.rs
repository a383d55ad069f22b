//! Switches. The choice of a case is emitted last, once it is known how the cases end.

use dxil::ir::{Block, IntPredicate, Value};
use naga::{SwitchCase, SwitchValue};

use super::control::{Targets, Task};
use super::{Expr, Lowering};
use crate::error::Result;

pub(super) struct Switch {
    /// The block that is to hold the choice.
    head: Block,
    selector: Value,
    /// The values that do not lead to `default`, in the order of their cases.
    table: Vec<(u32, Block)>,
    default: Block,
    after: Block,
    /// How many `return`s the function had before the switch.
    returns: usize,
}

impl<'a> Lowering<'a> {
    pub(super) fn start_switch(&mut self, selector: Expr, cases: &'a [SwitchCase]) -> Result<()> {
        let (selector, after) = (self.word(selector)?, self.b.create_block());
        let turn = self.frame.targets.last().and_then(|outer| outer.turn);
        self.frame.targets.push(Targets { break_to: after, turn, is_loop: false });
        self.tasks.push(Task::Enter(after));
        let end = self.tasks.len();

        let (mut following, mut default, mut table) = (after, after, Vec::new());
        for case in cases.iter().rev() {
            following = self.arm(&case.body, if case.fall_through { following } else { after });
            match case.value {
                SwitchValue::I32(value) => table.push((value.cast_unsigned(), following)),
                SwitchValue::U32(value) => table.push((value, following)),
                SwitchValue::Default => default = following,
            }
        }
        table.retain(|&(_, target)| target != default);
        table.reverse();
        table.iter().for_each(|&(_, target)| self.reach(target));
        self.reach(default);
        let (head, returns) = (self.b.create_block(), self.frame.returns.len());
        // Code for earlier values may yet be put before this block's terminator, so it needs one now.
        self.b.br(head);
        let state = Switch { head, selector, table, default, after, returns };
        self.tasks.insert(end, Task::EndSwitch(state));
        Ok(())
    }

    pub(super) fn end_switch(&mut self, state: Switch) {
        let Switch { head, selector, table, default, after, returns } = state;
        self.frame.targets.pop();
        self.b.switch_to(head);
        // dxil-spirv, which runs Direct3D 12 on Vulkan, fails on many a `switch` that has both of these ends.
        let has_two_ends = self.frame.returns.len() > returns && self.is_reached(after);
        if !has_two_ends && !table.is_empty() {
            return self.b.switch(selector, default, table);
        }
        for case in table.chunk_by(|a, b| a.1 == b.1) {
            let is_chosen = case.iter().fold(self.b.value(false), |is_earlier, &(value, _)| {
                let is_equal = self.b.icmp(IntPredicate::Eq, selector, value);
                self.b.or(is_earlier, is_equal)
            });
            let otherwise = self.b.create_block();
            self.b.cond_br(is_chosen, case[0].1, otherwise);
            self.b.switch_to(otherwise);
        }
        self.b.br(default);
    }
}
