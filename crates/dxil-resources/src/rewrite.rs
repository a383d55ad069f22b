//! Bringing a module's code and its table into step: registers that moved, counters and 64-bit atomics.

use dxil_ir::{Builder, Context, Function, Inst, Metadata, Module, Value};
use dxil_ops::{Op, OpCall};

use crate::error::{Error, ErrorKind, Result};
use crate::reference::{pending, shifted};
use crate::words::number;
use crate::{Binding, Resource, ResourceTable};

/// A call that makes a handle, and where its resource now is.
struct Move {
    call: Inst,
    /// The position among the instruction's operands of the range. The register follows it.
    range_position: usize,
    range: Value,
    registers: u32,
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
        self.settle_bindings()?;
        self.note_uses(cx, module);
        if self.has_pending {
            self.move_handles(cx, module, self)?;
        }
        Ok(self.write(cx, module))
    }

    /// Moves each resource to the space and register that `place` gives for it, and rewrites the handles of
    /// `module` to match. A resource keeps its count. Earlier [`ResourceRef`](crate::ResourceRef)s still
    /// name the old registers, and the module has the old records until [`write`](Self::write).
    ///
    /// # Errors
    ///
    /// As for [`finish`](Self::finish). The table and the module are then unchanged.
    pub fn rebind(
        &mut self,
        cx: &Context,
        module: &mut Module,
        mut place: impl FnMut(&Resource) -> Binding,
    ) -> Result<()> {
        let mut moved = self.clone();
        let with_count = |resource| place(resource).array(Resource::binding(resource).to_raw()[2]);
        moved.set_bindings(self.iter().map(with_count).collect());
        moved.settle_bindings()?;
        self.move_handles(cx, module, &moved)?;
        *self = moved;
        Ok(())
    }

    /// Drops the resources that `module` makes no handle to, as DXC does, and closes the gaps in the ids.
    /// Earlier [`ResourceRef`](crate::ResourceRef)s must not be used after that. A library keeps them all.
    pub fn remove_unused(&mut self, cx: &Context, module: &mut Module) {
        if self.target().is_library() {
            return;
        }
        let mut handles = Vec::new();
        for (function, body) in module.bodies() {
            for call in body.all_insts() {
                if let Some(op) = OpCall::of(cx, module, body.kind(call)).map(|call| call.op())
                    && matches!(op, Op::CREATE_HANDLE | Op::CREATE_HANDLE_FROM_BINDING)
                    && let origin = self.trace(cx, module, body, call.into())
                    && let Some(slot) = origin.slot
                {
                    handles.push((slot, function, call, op, origin.is_pending));
                }
            }
        }
        handles.sort_by_key(|&(slot, ..)| slot);
        let by_resource = || handles.chunk_by(|a, b| a.0 == b.0);
        if by_resource().count() == self.iter().count() {
            return;
        }
        let mut kept = Self::new(self.target());
        for handles in by_resource() {
            let resource = self.at(handles[0].0);
            let (class, id) = (resource.class(), kept.of_class(resource.class()).len() as u32);
            kept.add(cx, module, resource.clone());
            kept.has_pending |= self.has_pending;
            for &(_, function, call, op, is_pending) in handles {
                let (position, name) = match (op, is_pending) {
                    (Op::CREATE_HANDLE, false) => (2, number(cx, id)),
                    (Op::CREATE_HANDLE, true) => (2, number(cx, id | pending::ID_BIT)),
                    (_, true) => (1, pending::binding(cx, class, id).into()),
                    (_, false) => continue,
                };
                if let Some(body) = module.body_mut(function) {
                    body.operands_mut(call)[position] = name;
                }
            }
        }
        *self = kept;
    }

    fn settle_bindings(&mut self) -> Result<()> {
        self.check_bindings()?;
        if self.target().is_library() { Ok(()) } else { self.assign_registers(0) }
    }

    /// Makes the handles that name this table's registers name those of `moved`.
    fn move_handles(&self, cx: &Context, module: &mut Module, moved: &Self) -> Result<()> {
        let mut work: Vec<(Function, Vec<Move>)> = Vec::new();
        for (function, body) in module.bodies() {
            let plan = |call| {
                let op = OpCall::of(cx, module, body.kind(call))?.op();
                if !matches!(op, Op::CREATE_HANDLE | Op::CREATE_HANDLE_FROM_BINDING) {
                    return None;
                }
                let origin = self.trace(cx, module, body, call.into());
                let (old, new) = (origin.resource()?, moved.at(origin.slot?));
                if !origin.is_pending && old.binding == new.binding {
                    return None;
                }
                let base = if origin.is_pending { 0 } else { old.binding.register().unwrap_or(0) };
                let registers = new.binding.register()?.wrapping_sub(base);
                let (range_position, range) = match op {
                    Op::CREATE_HANDLE => (2, number(cx, new.id)),
                    _ => (1, new.binding.to_constant(cx, new.class()).into()),
                };
                Some(Move { call, range_position, range, registers })
            };
            work.push((function, body.all_insts().filter_map(plan).collect()));
        }
        for (function, moves) in work.into_iter().filter(|(_, moves)| !moves.is_empty()) {
            let mut b = Builder::new(cx, module, function);
            for Move { call, range_position, range, registers } in moves {
                b.position_before(call);
                b.set_location(b.body().location(call));
                let register = b.body().operands(call)[range_position + 1];
                let register = shifted(&mut b, register, registers);
                b.body_mut().operands_mut(call)[range_position..][..2]
                    .copy_from_slice(&[range, register]);
            }
            let unsound = |error: dxil_ir::Error| {
                format!("cannot move the handles of a function: {}", error.message())
            };
            b.finish().map_err(|error| Error::new(ErrorKind::Malformed, unsound(error)))?;
        }
        Ok(())
    }

    /// Marks the resources whose counter or whose 64-bit atomics the code uses.
    fn note_uses(&mut self, cx: &Context, module: &Module) {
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
                    let info = self.info_mut(slot);
                    *info = if counts { info.with_counter() } else { info.with_atomic64(true) };
                }
            }
        }
    }
}
