//! Local variables.
//!
//! naga turns `var x = f();` into a variable that starts as zero, and a store. To spare the optimiser that zero, it
//! is stored only once a use is found that the first store may not come before.

use dxil::ir::Value;
use naga::{Expression, Handle, LocalVariable, TypeInner};

use super::{Expr, Lowering};
use crate::error::{Error, Result};

pub(super) struct Local {
    pub(super) address: Value,
    start: Start,
}

/// What gives a variable its first value.
#[derive(Clone, Copy)]
enum Start {
    NothingYet,
    /// A store in the block of statements that has this depth and number.
    StoreIn(usize, usize),
    /// A store at the start of the function.
    Entry,
}

impl Lowering<'_, '_> {
    pub(super) fn add_local(&mut self, local: &LocalVariable) -> Result<()> {
        let ty = self.value_type(local.ty)?;
        let address = self.b.alloca(ty);
        let first = match self.input.module.types[local.ty].inner {
            TypeInner::RayQuery { .. } => Some(self.new_ray_query(ty)?),
            _ => local.init.map(|init| self.value(init)).transpose()?,
        };
        if let Some(first) = first {
            self.b.store(address, first);
        }
        let start = if first.is_some() { Start::Entry } else { Start::NothingYet };
        self.locals.push(Local { address, start });
        Ok(())
    }

    /// Notes a store through `pointer`, before that is evaluated.
    pub(super) fn note_store(&mut self, pointer: Expr) {
        if let Expression::LocalVariable(local) = self.function.expressions[pointer]
            && let Some(Local { start: start @ Start::NothingYet, .. }) =
                self.locals.get_mut(local.index())
            && let Some(&number) = self.open_blocks.last()
        {
            *start = Start::StoreIn(self.open_blocks.len() - 1, number);
        }
    }

    /// The address of a variable, for a use here.
    pub(super) fn local(&mut self, handle: Handle<LocalVariable>) -> Result<Value> {
        let local = self.locals.get_mut(handle.index());
        let Local { address, start } =
            local.ok_or_else(|| Error::invalid("a variable is used before it is declared"))?;
        let has_value = match *start {
            Start::NothingYet => false,
            Start::StoreIn(depth, number) => self.open_blocks.get(depth) == Some(&number),
            Start::Entry => true,
        };
        if !has_value {
            *start = Start::Entry;
            let (b, ty) =
                (&mut self.b, self.input.types.get(self.function.local_variables[handle].ty)?);
            b.store(*address, b.context().zero(ty));
            let next = address.as_inst().and_then(|alloca| b.body().next_inst(alloca));
            if let Some((store, next)) =
                b.last_inst().zip(next).filter(|(store, next)| store != next)
            {
                b.body_mut().move_before(store, next);
            }
        }
        Ok(*address)
    }
}
