//! Keeps a module's code and its resource table in sync: moved registers, counters and 64-bit atomics.

use dxil_ir::{
    BinaryOp, Body, Builder, Context, Function, Inst, InstKind, Metadata, Module, Uses, Value,
};
use dxil_ops::{Op, OpCall};

use crate::error::{Error, ErrorKind, Result};
use crate::reference::shifted;
use crate::table::Slot;
use crate::words::{as_u32, number};
use crate::{Binding, Origin, Resource, ResourceTable};

/// A call that makes a handle from a resource's id or from its registers.
pub(crate) struct BoundHandle {
    pub(crate) function: Function,
    pub(crate) call: Inst,
    /// Whether it is a `createHandle`, and not a `createHandleFromBinding`.
    pub(crate) is_by_id: bool,
    pub(crate) is_pending: bool,
    /// `None` if the operands do not show which resource it is.
    pub(crate) slot: Option<Slot>,
    /// That resource's binding when the call was found.
    binding: Option<Binding>,
}

impl BoundHandle {
    /// The position among the instruction's operands of the id or the range. The register follows it.
    pub(crate) fn range_position(&self) -> usize {
        if self.is_by_id { 2 } else { 1 }
    }
}

/// If `index` is a single-use `add` of a constant base register, returns the `add` and that register.
fn base_register_add(cx: &Context, body: &Body, uses: &Uses, index: Value) -> Option<(Inst, u32)> {
    match body.definition(index)? {
        InstKind::Binary { op: BinaryOp::Add, rhs, flags, .. }
            if flags.is_empty() && uses.users(index).len() == 1 =>
        {
            Some((index.as_inst()?, as_u32(cx, rhs)?))
        }
        _ => None,
    }
}

impl ResourceTable {
    /// Completes the table once the code is built, and [`write`](Self::write)s it.
    ///
    /// Outside a library, resources without a register get one, and their handles are rewritten: until then
    /// the module is not valid. A buffer whose counter is used gets a counter, and the target of a 64-bit
    /// atomic is marked. It may be called again after more code is added.
    ///
    /// # Errors
    ///
    /// If a range is empty, runs past the last register, overlaps another, or finds no room.
    pub fn finish(&mut self, cx: &Context, module: &mut Module) -> Result<Option<Metadata>> {
        self.resolve_bindings()?;
        self.adopt_restored_globals(cx, module);
        self.mark_counters_and_atomics(cx, module);
        if self.has_pending {
            self.move_handles(cx, module, self.bound_handles(cx, module))?;
        }
        Ok(self.write(cx, module))
    }

    /// Moves each resource to the space and register that `place` gives for it, and rewrites the handles of
    /// `module` to match. A resource keeps its count. Each [`ResourceRef`](crate::ResourceRef) follows its
    /// resource. The module has the old records until [`write`](Self::write).
    ///
    /// # Errors
    ///
    /// As for [`finish`](Self::finish). The table and the module are then unchanged. If a function is
    /// malformed, only the table is.
    pub fn rebind(
        &mut self,
        cx: &Context,
        module: &mut Module,
        mut place: impl FnMut(&Resource) -> Binding,
    ) -> Result<()> {
        let handles = self.bound_handles(cx, module);
        let before = self.iter().map(Resource::binding).collect();
        let with_count = |resource| place(resource).array(Resource::binding(resource).to_raw()[2]);
        self.set_bindings(self.iter().map(with_count).collect());
        let outcome = self.resolve_bindings().and_then(|()| self.move_handles(cx, module, handles));
        match outcome {
            Ok(()) => self.record_moves(module, []),
            Err(_) => self.set_bindings(before),
        }
        outcome
    }

    fn resolve_bindings(&mut self) -> Result<()> {
        self.check_bindings()?;
        if self.target().is_library() { Ok(()) } else { self.assign_registers(0) }
    }

    /// Every such call of `module`, function by function.
    pub(crate) fn bound_handles(&self, cx: &Context, module: &Module) -> Vec<BoundHandle> {
        let mut handles = Vec::new();
        for (function, body) in module.bodies() {
            for call in body.all_insts() {
                let is_by_id = match OpCall::of(cx, module, body.kind(call)).map(|it| it.op()) {
                    Some(Op::CREATE_HANDLE) => true,
                    Some(Op::CREATE_HANDLE_FROM_BINDING) => false,
                    _ => continue,
                };
                let Origin { slot, is_pending, .. } = self.trace(cx, module, body, call.into());
                let binding = slot.map(|slot| self.at(slot).binding);
                handles.push(BoundHandle { function, call, is_by_id, is_pending, slot, binding });
            }
        }
        handles
    }

    /// Makes handles name the registers that their resources have now.
    fn move_handles(
        &self,
        cx: &Context,
        module: &mut Module,
        handles: Vec<BoundHandle>,
    ) -> Result<()> {
        let plan = |handle: BoundHandle| {
            let (old, new) = (handle.binding?, self.at(handle.slot?));
            if !handle.is_pending && old == new.binding {
                return None;
            }
            let base = if handle.is_pending { 0 } else { old.register().unwrap_or(0) };
            let registers = new.binding.register()?.wrapping_sub(base);
            let range = match handle.is_by_id {
                true => number(cx, new.id),
                false => new.binding.to_constant(cx, new.class()).into(),
            };
            Some((handle, range, registers))
        };
        let moves = Vec::from_iter(handles.into_iter().filter_map(plan));
        for moves in moves.chunk_by(|a, b| a.0.function == b.0.function) {
            let mut b = Builder::new(cx, module, moves[0].0.function);
            // Pending handles have no `add` of a base register to update.
            let uses = (!self.has_pending).then(|| Uses::new(b.body()));
            for (handle, range, registers) in moves {
                let (call, position) = (handle.call, handle.range_position());
                b.position_before(call);
                b.set_location(b.body().location(call));
                let mut register = b.body().operands(call)[position + 1];
                match uses.as_ref().and_then(|uses| base_register_add(cx, b.body(), uses, register))
                {
                    Some((add, base)) => {
                        b.body_mut().operands_mut(add)[1] =
                            number(cx, base.wrapping_add(*registers))
                    }
                    None => register = shifted(&mut b, register, *registers),
                }
                b.body_mut().operands_mut(call)[position..][..2]
                    .copy_from_slice(&[*range, register]);
            }
            b.finish().map_err(|error| {
                let message = format!("cannot move the handles of a function: {}", error.message());
                Error::new(ErrorKind::Malformed, message).with_source(error)
            })?;
        }
        Ok(())
    }

    /// Marks the resources whose counter or whose 64-bit atomics the code uses.
    fn mark_counters_and_atomics(&mut self, cx: &Context, module: &Module) {
        let is_declared = |op: Op, overload: &[_]| {
            op.declaration_name(cx, overload)
                .is_ok_and(|name| module.function_named(name).is_some())
        };
        if !is_declared(Op::BUFFER_UPDATE_COUNTER, &[])
            && !is_declared(Op::ATOMIC_BIN_OP, &[cx.i64()])
            && !is_declared(Op::ATOMIC_COMPARE_EXCHANGE, &[cx.i64()])
        {
            return;
        }
        for (_, body) in module.bodies() {
            for call in body.all_insts().filter_map(|inst| OpCall::of(cx, module, body.kind(inst)))
            {
                let counts = call.op() == Op::BUFFER_UPDATE_COUNTER;
                if (counts || call.is_atomic64(cx))
                    && let Some(&handle) = call.operands().first()
                    && let Some(slot) = self.trace(cx, module, body, handle).slot
                {
                    let info = &mut self.at_mut(slot).info;
                    *info = if counts { info.with_counter() } else { info.with_atomic64(true) };
                }
            }
        }
    }
}
