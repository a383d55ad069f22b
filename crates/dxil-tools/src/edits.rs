//! Replacing instructions with new code, in one batch for each function.

use dxil_interface::{Result, invalid};
use dxil_ir::{Builder, Context, Function, Inst, Module, Value};

/// A builder on a function that has code, and the instructions that are to go from it.
pub(crate) struct Edits<'a> {
    pub(crate) b: Builder<'a>,
    replacements: Vec<(Value, Value)>,
    removed: Vec<Inst>,
}

impl<'a> Edits<'a> {
    pub(crate) fn new(cx: &'a Context, module: &'a mut Module, function: Function) -> Self {
        let b = Builder::new(cx, module, function);
        Self { b, replacements: Vec::new(), removed: Vec::new() }
    }

    /// The builder, before an instruction and with its source location.
    pub(crate) fn before(&mut self, inst: Inst) -> &mut Builder<'a> {
        self.b.position_before(inst);
        self.b.set_location(self.b.body().location(inst));
        &mut self.b
    }

    /// Removes an instruction, whose uses become `value`.
    pub(crate) fn replace(&mut self, inst: Inst, value: Value) {
        self.replacements.push((inst.into(), value));
        self.removed.push(inst);
    }

    /// Removes an instruction that at most debug info uses.
    #[cfg(feature = "link")]
    pub(crate) fn remove(&mut self, inst: Inst) {
        let (cx, ty) = (self.b.context(), self.b.body().inst_type(inst));
        if ty == cx.void() {
            self.removed.push(inst);
        } else {
            self.replace(inst, cx.undef(ty).into());
        }
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        let cx = self.b.context();
        let body = self.b.body_mut();
        for inst in self.removed {
            body.remove(inst);
        }
        body.replace_uses(cx, self.replacements);
        // The builder's own message would name a line of this crate.
        self.b.finish().map_err(|error| invalid!("{}", error.message()).with_source(error))
    }
}
