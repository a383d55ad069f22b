//! Switches.

use naga::{SwitchCase, SwitchValue};

use super::control::{Targets, Task};
use super::escapes::Escapes;
use super::{Expr, Lowering};
use crate::error::Result;

impl<'a> Lowering<'a> {
    pub(super) fn start_switch(&mut self, selector: Expr, cases: &'a [SwitchCase]) -> Result<()> {
        let (selector, after) = (self.word(selector)?, self.b.create_block());
        let (enclosing, escapes) =
            (self.frame.targets.last().and_then(|outer| outer.enclosing), Escapes::default());
        self.frame.targets.push(Targets { break_to: after, enclosing, is_loop: false, escapes });
        self.tasks.push(Task::Leave(self.b.current_block()));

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
        for &(_, target) in &table {
            self.reach(target);
        }
        self.reach(default);
        match table.is_empty() {
            true => self.b.br(default),
            false => self.b.switch(selector, default, table),
        }
        Ok(())
    }
}
