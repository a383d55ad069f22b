//! Atomics and barriers.

use dxil::ir::{AtomicOp, Value};
use dxil::lower::{Atomic, LowerExt};
use dxil::ops::{BarrierMode, BuilderExt};
use dxil::{ShaderKind, ShaderModel};
use spirv::{MemorySemantics as Semantics, Op, Scope};

use super::Lowering;
use super::operands::Operand;
use super::pointers::Root;
use crate::error::{Error, Result, malformed};
use crate::module::{Id, Instruction};
use crate::resources::Part;

const RELEASES: Semantics =
    Semantics::RELEASE.union(Semantics::ACQUIRE_RELEASE).union(Semantics::SEQUENTIALLY_CONSISTENT);
const ACQUIRES: Semantics =
    Semantics::ACQUIRE.union(Semantics::ACQUIRE_RELEASE).union(Semantics::SEQUENTIALLY_CONSISTENT);

fn update(op: Op) -> Option<AtomicOp> {
    Some(match op {
        Op::AtomicExchange => AtomicOp::Xchg,
        Op::AtomicIAdd | Op::AtomicIIncrement | Op::AtomicFAddEXT => AtomicOp::Add,
        Op::AtomicISub | Op::AtomicIDecrement => AtomicOp::Sub,
        Op::AtomicSMin | Op::AtomicFMinEXT => AtomicOp::Min,
        Op::AtomicSMax | Op::AtomicFMaxEXT => AtomicOp::Max,
        Op::AtomicUMin => AtomicOp::UMin,
        Op::AtomicUMax => AtomicOp::UMax,
        Op::AtomicAnd => AtomicOp::And,
        Op::AtomicOr => AtomicOp::Or,
        Op::AtomicXor => AtomicOp::Xor,
        _ => return None,
    })
}

/// Whether it is an atomic with a result.
pub(super) fn is_atomic(op: Op) -> bool {
    update(op).is_some()
        || matches!(op, Op::AtomicLoad | Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak)
}

impl Lowering<'_, '_> {
    fn atomic_at(&mut self, target: Operand) -> Result<Atomic> {
        let (atomic, ty) = match target {
            Operand::Texel(image, coordinates) => {
                let (handle, image) = self.open_image(&image)?;
                let (address, ty) =
                    (self.b.math().members(coordinates), self.globals.value_type(image.component)?);
                let address = self.texel_address(handle, address)?;
                if image.is_multisample {
                    return Err(Error::lacking("atomics on multisample images"));
                }
                (Atomic::resource(&mut self.b, handle, &address[..], ty), ty)
            }
            Operand::Pointer(pointer) => {
                let ty = self.globals.value_type(pointer.ty)?;
                if self.cx.number_bits(ty) < Some(32) {
                    return Err(Error::lacking("atomics on anything but numbers of 32 or 64 bits"));
                }
                match pointer.root {
                    Root::Memory(base) => {
                        let address = self.address(base, &pointer.path);
                        (Atomic::shared(&mut self.b, address), ty)
                    }
                    _ => (self.with_place(&pointer, |b, place| place.atomic(b))?, ty),
                }
            }
            _ => return Err(malformed!("an atomic takes a pointer")),
        };
        if self.cx.number_bits(ty) == Some(64) {
            self.input.require(ShaderModel::V6_6, "a 64-bit atomic")?;
        }
        Ok(atomic)
    }

    pub(super) fn atomic_load(&mut self, source: Operand) -> Result<Value> {
        // Nothing writes to what is no UAV.
        if let Operand::Pointer(pointer) = &source
            && pointer.root == Root::Resource
            && !self.open_resource(pointer, Part::View)?.0.info().is_uav()
        {
            return self.with_place(pointer, |b, place| place.load(b));
        }
        Ok(self.atomic_at(source)?.load(&mut self.b))
    }

    pub(super) fn atomic_store(&mut self, inst: Instruction<'_>) -> Result<()> {
        let [target, scope, semantics, value] = inst.words()?;
        let (target, value) = (self.operand(target)?, self.value(value)?);
        self.order(scope, semantics, RELEASES)?;
        self.atomic_at(target)?.store(&mut self.b, value);
        Ok(())
    }

    pub(super) fn atomic(&mut self, inst: Instruction<'_>) -> Result<Value> {
        let [ty, _, target, scope, semantics] = inst.words()?;
        let (target, ty) = (self.operand(target)?, self.globals.value_type(ty)?);
        self.order(scope, semantics, RELEASES)?;
        let old = match (inst.op, update(inst.op)) {
            (Op::AtomicLoad, _) => self.atomic_load(target)?,
            (Op::AtomicIIncrement | Op::AtomicIDecrement, Some(op)) => {
                let one = if ty == self.cx.i64() { self.b.value(1u64) } else { self.b.value(1u32) };
                self.atomic_at(target)?.update(&mut self.b, op, one)
            }
            (_, Some(op)) => {
                let value = self.value(inst.word(5)?)?;
                self.atomic_at(target)?.update(&mut self.b, op, value)
            }
            (_, None) => {
                let [new, expected] = self.values(inst.rest(6))?;
                self.atomic_at(target)?.compare_exchange(&mut self.b, expected, new)[0]
            }
        };
        self.order(scope, semantics, ACQUIRES)?;
        Ok(old)
    }

    /// DXIL's atomics are relaxed, so one that has any of `orderings` gets a fence.
    fn order(&mut self, scope: Id, semantics: Id, orderings: Semantics) -> Result<()> {
        let mode = self.fence(scope, semantics)?;
        if !mode.is_empty() && self.globals.integer(semantics)? & orderings.bits() != 0 {
            self.b.dx().barrier(mode);
        }
        Ok(())
    }

    fn has_groups(&self) -> bool {
        matches!(
            self.input.stage(),
            ShaderKind::COMPUTE | ShaderKind::AMPLIFICATION | ShaderKind::MESH
        )
    }

    fn fence(&self, scope: Id, semantics: Id) -> Result<BarrierMode> {
        let (scope, semantics) = (
            Scope::from_u32(self.globals.integer(scope)?),
            Semantics::from_bits_truncate(self.globals.integer(semantics)?),
        );
        let is_of_group =
            self.has_groups() && matches!(scope, Some(Scope::Workgroup | Scope::Subgroup));
        let uavs = if is_of_group {
            BarrierMode::UAV_FENCE_THREAD_GROUP
        } else {
            BarrierMode::UAV_FENCE_GLOBAL
        };
        let mut mode = BarrierMode::empty();
        mode.set(uavs, semantics.intersects(Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY));
        mode.set(
            BarrierMode::GROUP_SHARED_FENCE,
            self.has_groups() && semantics.contains(Semantics::WORKGROUP_MEMORY),
        );
        Ok(if scope == Some(Scope::Invocation) { BarrierMode::empty() } else { mode })
    }

    pub(super) fn barrier(&mut self, inst: Instruction<'_>) -> Result<()> {
        let first = usize::from(inst.op == Op::ControlBarrier);
        let mut mode = self.fence(inst.word(first)?, inst.word(first + 1)?)?;
        // A wave has no barrier of its own. Its lanes run in step, so a fence is all that they need.
        if inst.op == Op::ControlBarrier
            && self.has_groups()
            && self.globals.integer(inst.word(0)?)? == Scope::Workgroup as u32
        {
            // The validator wants a fence with every wait.
            mode |= BarrierMode::SYNC_THREAD_GROUP | BarrierMode::GROUP_SHARED_FENCE;
        }
        if !mode.is_empty() {
            self.b.dx().barrier(mode);
        }
        Ok(())
    }
}
