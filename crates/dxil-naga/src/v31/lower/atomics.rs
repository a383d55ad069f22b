//! Atomics in storage buffers and workgroup memory, and barriers.

use dxil::ShaderModel;
use dxil::ir::{AtomicOp, IntPredicate, Value};
use dxil::ops::{AtomicOpKind, BarrierMode, BuilderExt};
use naga::{AtomicFunction, Barrier, Scalar, ScalarKind, ShaderStage};

use super::operand::{Operand, Pointer, Root, Scalars};
use super::{Expr, Lowering, sign};
use crate::builtins::{convert, integer};
use crate::error::Result;

/// An operation as DXIL spells it for a resource, and for workgroup memory.
type Update = (AtomicOpKind, AtomicOp);

const EXCHANGE: Update = (AtomicOpKind::EXCHANGE, AtomicOp::Xchg);
const OR: Update = (AtomicOpKind::OR, AtomicOp::Or);

impl Lowering<'_> {
    /// The operation for an integer function other than a comparison, and its operand.
    pub(super) fn atomic_update(
        &mut self,
        fun: AtomicFunction,
        value: Expr,
    ) -> Result<(Update, Value)> {
        let (scalar, mut value) = (self.component(value)?, self.scalar(value)?);
        self.require_atomics(scalar)?;
        if fun == AtomicFunction::Subtract {
            value = integer::negate(&mut self.b, value);
        }
        let update = match fun {
            AtomicFunction::Add | AtomicFunction::Subtract => (AtomicOpKind::ADD, AtomicOp::Add),
            AtomicFunction::And => (AtomicOpKind::AND, AtomicOp::And),
            AtomicFunction::InclusiveOr => OR,
            AtomicFunction::ExclusiveOr => (AtomicOpKind::XOR, AtomicOp::Xor),
            AtomicFunction::Min => sign(scalar)
                .pick((AtomicOpKind::IMIN, AtomicOp::Min), (AtomicOpKind::UMIN, AtomicOp::UMin)),
            AtomicFunction::Max => sign(scalar)
                .pick((AtomicOpKind::IMAX, AtomicOp::Max), (AtomicOpKind::UMAX, AtomicOp::UMax)),
            AtomicFunction::Exchange { .. } => EXCHANGE,
        };
        Ok((update, value))
    }

    fn require_atomics(&self, scalar: Scalar) -> Result<()> {
        if scalar.width == 8 {
            self.require_model(ShaderModel::V6_6, "a 64-bit atomic")
        } else {
            Ok(())
        }
    }

    fn update(&mut self, pointer: Pointer, (kind, op): Update, value: Value) -> Result<Value> {
        Ok(match pointer.root {
            Root::Cell(cell) => {
                let address = self.cell_address(cell, pointer.position)?;
                self.b.atomic_rmw(op, address, value)
            }
            Root::Buffer(buffer) => {
                let address = self.byte_address(buffer, pointer.position);
                self.open[buffer].handle.atomic(&mut self.b, kind, address, value)
            }
        })
    }

    /// Gives the old value, and whether it was replaced.
    fn compare_exchange(
        &mut self,
        pointer: Pointer,
        expected: Value,
        new: Value,
    ) -> Result<[Value; 2]> {
        let old = match pointer.root {
            Root::Cell(cell) => {
                let address = self.cell_address(cell, pointer.position)?;
                let outcome = self.b.cmpxchg(address, expected, new);
                self.b.extract_value(outcome, 0)
            }
            Root::Buffer(buffer) => {
                let address = self.byte_address(buffer, pointer.position);
                self.open[buffer].handle.compare_exchange(&mut self.b, address, expected, new)
            }
        };
        Ok([old, self.b.icmp(IntPredicate::Eq, old, expected)])
    }

    /// DXIL's atomics are on integers, so a float goes as its bits.
    fn atomic_bits(&mut self, value: Value, scalar: Scalar) -> Result<Value> {
        self.require_atomics(scalar)?;
        let ty = self.scalar_type(Scalar { kind: ScalarKind::Uint, ..scalar })?;
        Ok(convert::bitcast(&mut self.b, &[value], ty)[0])
    }

    fn atomic_value(&mut self, bits: Value, scalar: Scalar) -> Result<Value> {
        let ty = self.scalar_type(scalar)?;
        Ok(convert::bitcast(&mut self.b, &[bits], ty)[0])
    }

    /// A plain load could be hoisted out of a loop or served from a cache.
    pub(super) fn atomic_load(&mut self, pointer: Pointer, scalar: Scalar) -> Result<Scalars> {
        self.require_atomics(scalar)?;
        let zero =
            self.b.context().zero(self.scalar_type(Scalar { kind: ScalarKind::Uint, ..scalar })?);
        let bits = self.update(pointer, OR, zero.into())?;
        let value = self.atomic_value(bits, scalar)?;
        Ok(self.keep(&[value]))
    }

    pub(super) fn atomic_store(
        &mut self,
        pointer: Pointer,
        scalar: Scalar,
        value: Value,
    ) -> Result<()> {
        let bits = self.atomic_bits(value, scalar)?;
        self.update(pointer, EXCHANGE, bits).map(drop)
    }

    pub(super) fn atomic(
        &mut self,
        pointer: Expr,
        fun: AtomicFunction,
        value: Expr,
        result: Option<Expr>,
    ) -> Result<()> {
        let (pointer, scalar) = (self.pointer(pointer)?, self.component(value)?);
        let (old, is_replaced) = match fun {
            AtomicFunction::Exchange { compare } => {
                let new = self.scalar(value)?;
                let new = self.atomic_bits(new, scalar)?;
                match compare {
                    Some(expected) => {
                        let expected = self.scalar(expected)?;
                        let expected = self.atomic_bits(expected, scalar)?;
                        let [old, is_replaced] = self.compare_exchange(pointer, expected, new)?;
                        (old, Some(is_replaced))
                    }
                    None => (self.update(pointer, EXCHANGE, new)?, None),
                }
            }
            _ if scalar.kind == ScalarKind::Float => {
                let value = self.scalar(value)?;
                let amount =
                    if fun == AtomicFunction::Subtract { self.b.fneg(value) } else { value };
                (self.add_float(pointer, amount)?, None)
            }
            _ => {
                let (update, value) = self.atomic_update(fun, value)?;
                (self.update(pointer, update, value)?, None)
            }
        };
        if let Some(result) = result {
            let old = self.atomic_value(old, scalar)?;
            match is_replaced {
                Some(is_replaced) => self.define(result, &[old, is_replaced]),
                None => self.define(result, &[old]),
            }
        }
        Ok(())
    }

    /// Adds to an `f32`, trying until no other thread comes between, and gives its old bits.
    fn add_float(&mut self, pointer: Pointer, amount: Value) -> Result<Value> {
        let cx = self.b.context();
        let (before, attempt, done) =
            (self.b.current_block(), self.b.create_block(), self.b.create_block());
        self.b.br(attempt);
        self.b.switch_to(attempt);
        let guess = self.b.phi(cx.i32(), &[(self.b.value(0u32), before)]);
        let value = self.b.bitcast(guess, cx.f32());
        let sum = self.b.fadd(value, amount);
        let new = self.b.bitcast(sum, cx.i32());
        let [old, is_replaced] = self.compare_exchange(pointer, guess, new)?;
        self.b.add_phi_input(guess, old, attempt);
        self.b.cond_br(is_replaced, done, attempt);
        self.b.switch_to(done);
        Ok(old)
    }

    pub(super) fn barrier(&mut self, barrier: Barrier, waits: bool) {
        let is_compute = self.stage() == ShaderStage::Compute;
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
        let pointer = self.pointer(source)?;
        self.barrier(Barrier::WORK_GROUP, true);
        let value = self.load(pointer, self.shape(source))?;
        self.barrier(Barrier::WORK_GROUP, true);
        self.bind(result, Operand::Value(value));
        Ok(())
    }
}
