//! Jumps past the end of a loop or a switch: a `return` in either, and a `continue` in a switch.
//!
//! Drivers rebuild structured control flow, and dxil-spirv, which runs Direct3D 12 on Vulkan, fails on many
//! such jumps. So each sets a flag and breaks, and is made again where the loop or the switch ends.

use dxil::ir::{Block, Variable};

use super::Lowering;
use super::operand::Scalars;
use crate::error::Result;

/// The jumps that wait at the end of one loop or switch.
#[derive(Default)]
pub(super) struct Escapes {
    is_continuing: Option<Variable>,
    is_returning: Option<Variable>,
    result: Option<Vec<Variable>>,
}

impl Escapes {
    pub(super) fn has_return(&self) -> bool {
        self.is_returning.is_some()
    }
}

impl Lowering<'_> {
    pub(super) fn continue_loop(&mut self) {
        let Some(innermost) = self.frame.targets.last_mut() else { return };
        match innermost.enclosing {
            Some(enclosing) if innermost.is_loop => self.jump(enclosing.continuing),
            _ => {
                let bit = self.b.context().i1();
                let flag = &mut innermost.escapes.is_continuing;
                let flag = *flag.get_or_insert_with(|| self.b.declare(bit));
                self.escape(flag);
            }
        }
    }

    /// Leaves the function from anywhere but its very end.
    pub(super) fn return_early(&mut self, value: Option<Scalars>) -> Result<()> {
        let Some(innermost) = self.frame.targets.last_mut() else {
            self.jump_to_exit(value);
            return Ok(());
        };
        let (b, escapes) = (&mut self.b, &mut innermost.escapes);
        let flag = *escapes.is_returning.get_or_insert_with(|| b.declare(b.context().i1()));
        if let Some(value) = value {
            let scalars = &self.pool[value.range()];
            let declare = || scalars.iter().map(|&scalar| b.declare(b.type_of(scalar))).collect();
            for (&variable, &scalar) in
                escapes.result.get_or_insert_with(declare).iter().zip(scalars)
            {
                b.set(variable, scalar);
            }
        }
        self.escape(flag);
        self.grow(value.map_or(0, |value| value.len as usize))
    }

    /// Sets a flag and breaks. That does not count as reaching the statements that follow.
    fn escape(&mut self, flag: Variable) {
        let Some(after) = self.frame.targets.last().map(|it| it.break_to) else { return };
        let reached = self.reached[after];
        self.b.set(flag, true);
        self.break_innermost();
        self.reached[after] = reached;
    }

    /// Goes on after the innermost loop or switch, which the block `before` leads into.
    pub(super) fn leave_construct(&mut self, before: Block) -> Result<()> {
        let Some(targets) = self.frame.targets.pop() else { return Ok(()) };
        let (after, Escapes { is_continuing, is_returning, result }) =
            (targets.break_to, targets.escapes);
        let (flags, goes_on) = ([is_continuing, is_returning], self.is_reached(after));
        if !goes_on && flags == [None; 2] {
            return Ok(());
        }
        // Else each variable would keep its value around every outer loop.
        if let Some(jump) = self.b.body().terminator(before) {
            self.b.position_before(jump);
        }
        for &variable in flags.iter().flatten().chain(result.iter().flatten()) {
            self.b.set(variable, self.b.context().zero(variable.ty()));
        }
        self.b.switch_to(after);
        if let Some(flag) = is_returning {
            let rest = (goes_on || is_continuing.is_some()).then(|| self.start_guard(flag));
            let value = result.map(|variables| {
                let scalars = Vec::from_iter(variables.into_iter().map(|it| self.b.get(it)));
                self.keep(&scalars)
            });
            self.return_early(value)?;
            self.end_guard(rest);
        }
        if let Some(flag) = is_continuing {
            let rest = goes_on.then(|| self.start_guard(flag));
            self.continue_loop();
            self.end_guard(rest);
        }
        Ok(())
    }

    /// Goes on in a block that runs if `flag` is set, and gives the block that runs if it is not.
    fn start_guard(&mut self, flag: Variable) -> Block {
        let (is_set, [taken, rest]) = (self.b.get(flag), [(); 2].map(|()| self.b.create_block()));
        self.branch(is_set, taken, rest);
        self.b.switch_to(taken);
        rest
    }

    fn end_guard(&mut self, rest: Option<Block>) {
        if let Some(rest) = rest {
            self.jump(rest);
            self.b.switch_to(rest);
        }
    }
}
