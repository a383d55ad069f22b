//! Atomics in storage buffers and workgroup memory, and barriers.

use dxil::ShaderModel;
use dxil::ir::AtomicOp;
use dxil::lower::Atomic;
use dxil::ops::{BarrierMode, BuilderExt};
use naga::{AtomicFunction, Barrier, ScalarKind};

use super::{Expr, Lowering, Operand};
use crate::error::{Error, Result};

impl Lowering<'_, '_> {
    pub(super) fn require_atomics(&self, ty: dxil::ir::Type) -> Result<()> {
        if ty == self.b.context().i64() {
            self.require_model(ShaderModel::V6_6, "a 64-bit atomic")?;
        }
        Ok(())
    }

    pub(super) fn atomic_at(&mut self, pointer: Expr) -> Result<Atomic> {
        let (atomic, ty) = match self.operand(pointer)? {
            Operand::Pointer(pointer) => (
                Atomic::shared(&mut self.b, pointer),
                self.b.context().pointee(self.b.type_of(pointer)),
            ),
            Operand::Buffer(place, _) => (place.atomic(&mut self.b), Some(place.layout().ty())),
            _ => return Err(Error::invalid("an operand is not a pointer")),
        };
        ty.map_or(Ok(()), |ty| self.require_atomics(ty))?;
        Ok(atomic)
    }

    pub(super) fn atomic(
        &mut self,
        atomic: &Atomic,
        fun: AtomicFunction,
        value: Expr,
        result: Option<Expr>,
    ) -> Result<()> {
        let (is_unsigned, value) =
            (self.component(value)?.kind == ScalarKind::Uint, self.value(value)?);
        let op = match fun {
            AtomicFunction::Add => AtomicOp::Add,
            AtomicFunction::Subtract => AtomicOp::Sub,
            AtomicFunction::And => AtomicOp::And,
            AtomicFunction::InclusiveOr => AtomicOp::Or,
            AtomicFunction::ExclusiveOr => AtomicOp::Xor,
            AtomicFunction::Min if is_unsigned => AtomicOp::UMin,
            AtomicFunction::Min => AtomicOp::Min,
            AtomicFunction::Max if is_unsigned => AtomicOp::UMax,
            AtomicFunction::Max => AtomicOp::Max,
            AtomicFunction::Exchange { compare: None } => AtomicOp::Xchg,
            AtomicFunction::Exchange { compare: Some(expected) } => {
                let expected = self.value(expected)?;
                let outcome = atomic.compare_exchange(&mut self.b, expected, value);
                if let Some(result) = result {
                    let outcome = self.b.aggregate(self.type_of(result)?, &outcome);
                    self.define(result, outcome);
                }
                return Ok(());
            }
        };
        let old = atomic.update(&mut self.b, op, value);
        if let Some(result) = result {
            self.define(result, old);
        }
        Ok(())
    }

    pub(super) fn barrier(&mut self, barrier: Barrier, waits: bool) {
        let is_compute = self.stage().compute_like();
        let mut mode = BarrierMode::empty();
        mode.set(
            BarrierMode::UAV_FENCE_GLOBAL,
            barrier.intersects(Barrier::STORAGE | Barrier::TEXTURE),
        );
        // A wave has no barrier of its own. Its lanes run in step, so a fence is all that they need.
        let is_shared = barrier.intersects(Barrier::WORK_GROUP | Barrier::SUB_GROUP);
        mode.set(BarrierMode::GROUP_SHARED_FENCE, is_compute && is_shared);
        if !mode.is_empty() {
            mode.set(BarrierMode::SYNC_THREAD_GROUP, waits && barrier != Barrier::SUB_GROUP);
            self.b.dx().barrier(mode);
        }
    }

    pub(super) fn workgroup_uniform_load(&mut self, source: Expr, result: Expr) -> Result<()> {
        let Operand::Pointer(pointer) = self.operand(source)? else {
            return Err(Error::invalid("an operand is not a workgroup pointer"));
        };
        self.barrier(Barrier::WORK_GROUP, true);
        let value = self.b.load(pointer);
        self.barrier(Barrier::WORK_GROUP, true);
        self.define(result, value);
        Ok(())
    }
}
