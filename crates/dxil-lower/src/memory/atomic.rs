//! Atomics, alike for buffers, textures and groupshared memory.

use dxil_ir::{AddressSpace, AtomicOp, Builder, IntPredicate, IntoValue, Type, Value};
use dxil_ops::{AtomicOpKind, BuilderExt};
use dxil_resources::{Operands, ResourceHandle, Values};

use super::Place;
use crate::LowerExt;

/// A scalar of 32 or 64 bits to access atomically. DXIL's atomics are on integers, so a float goes as its bits.
#[derive(Clone, Debug)]
pub struct Atomic {
    ty: Type,
    /// The integer type of the same width.
    bits: Type,
    location: Location,
}

#[derive(Clone, Debug)]
enum Location {
    Resource(ResourceHandle, Values),
    Shared(Value),
}

impl Place<'_> {
    /// The scalar here, for atomic access.
    #[track_caller]
    pub fn atomic(self, b: &mut Builder<'_>) -> Atomic {
        let (offset, ty) = (self.byte_address(b), self.layout().ty());
        match self.element {
            Some(element) => Atomic::resource(b, self.handle, (element, offset), ty),
            None => Atomic::resource(b, self.handle, offset, ty),
        }
    }
}

#[track_caller]
fn integer_type(b: &mut Builder<'_>, ty: Type) -> Type {
    let cx = b.context();
    let bits = cx.number_bits(ty);
    if !matches!(bits, Some(32 | 64)) {
        b.fail(
            ty,
            format_args!("an atomic is a number of 32 or 64 bits, not `{}`", ty.display(cx)),
        );
    }
    if bits == Some(64) { cx.i64() } else { cx.i32() }
}

impl Atomic {
    /// The scalar of type `ty` at an address of any UAV, such as a texel's coordinates.
    #[track_caller]
    pub fn resource(
        b: &mut Builder<'_>,
        handle: ResourceHandle,
        address: impl Operands,
        ty: Type,
    ) -> Self {
        Self {
            ty,
            bits: integer_type(b, ty),
            location: Location::Resource(handle, Values::of(b, address)),
        }
    }

    /// The scalar that a pointer into groupshared memory points at.
    #[track_caller]
    pub fn shared(b: &mut Builder<'_>, pointer: impl IntoValue) -> Self {
        let (cx, mut pointer) = (b.context(), b.value(pointer));
        let found = b.type_of(pointer);
        if cx.address_space(found) != Some(AddressSpace::GROUP_SHARED) {
            b.fail(
                found,
                format_args!("an atomic needs a groupshared pointer, not `{}`", found.display(cx)),
            );
        }
        let ty = cx.pointee(found).unwrap_or(cx.i32());
        let bits = integer_type(b, ty);
        if bits != ty {
            pointer = b.bitcast(pointer, cx.pointer_in(bits, AddressSpace::GROUP_SHARED));
        }
        Self { ty, bits, location: Location::Shared(pointer) }
    }

    /// Reads it. A plain load could be hoisted out of a loop or served from a cache.
    #[track_caller]
    pub fn load(&self, b: &mut Builder<'_>) -> Value {
        let bits = self.update_bits(b, AtomicOp::Or, b.context().zero(self.bits).into());
        b.math().bitcast(bits, self.ty)
    }

    /// Writes it.
    #[track_caller]
    pub fn store(&self, b: &mut Builder<'_>, value: impl IntoValue) {
        let bits = self.bits_of(b, b.value(value));
        self.update_bits(b, AtomicOp::Xchg, bits);
    }

    /// Combines `value` into it, and gives what was there.
    ///
    /// A float takes `Xchg`, `Add`, `Sub`, `Min` and `Max`. What DXIL lacks is a loop of compare-and-swap.
    #[track_caller]
    pub fn update(&self, b: &mut Builder<'_>, op: AtomicOp, value: impl IntoValue) -> Value {
        let value = b.value(value);
        let (bits, is_float) = (self.bits_of(b, value), self.ty != self.bits);
        let old = match op {
            AtomicOp::Xchg => self.update_bits(b, op, bits),
            AtomicOp::Nand if !is_float => self.retry(b, |b, old| {
                let both = b.and(old, value);
                b.not(both)
            }),
            AtomicOp::Sub if !is_float => {
                let negated = b.math().neg(value);
                self.update_bits(b, AtomicOp::Add, negated)
            }
            _ if !is_float => self.update_bits(b, op, value),
            AtomicOp::Add => self.retry(b, |b, old| b.fadd(old, value)),
            AtomicOp::Sub => self.retry(b, |b, old| b.fsub(old, value)),
            AtomicOp::Min => self.retry(b, |b, old| b.dx().fmin(old, value)),
            AtomicOp::Max => self.retry(b, |b, old| b.dx().fmax(old, value)),
            _ => b.fail(self.bits, format_args!("a float has no atomic `{op:?}`")),
        };
        b.math().bitcast(old, self.ty)
    }

    /// Writes `new` if the bits of `expected` are there. Gives what was there, and whether it was replaced.
    #[track_caller]
    pub fn compare_exchange(
        &self,
        b: &mut Builder<'_>,
        expected: impl IntoValue,
        new: impl IntoValue,
    ) -> [Value; 2] {
        let (expected, new) = (self.bits_of(b, b.value(expected)), self.bits_of(b, b.value(new)));
        let [old, is_replaced] = self.swap_bits(b, expected, new);
        [b.math().bitcast(old, self.ty), is_replaced]
    }

    #[track_caller]
    fn bits_of(&self, b: &mut Builder<'_>, value: Value) -> Value {
        let (cx, found) = (b.context(), b.type_of(value));
        if found != self.ty {
            let (wanted, found) = (self.ty.display(cx), found.display(cx));
            return b.fail(self.bits, format_args!("an atomic `{wanted}` cannot take a `{found}`"));
        }
        b.math().bitcast(value, self.bits)
    }

    #[track_caller]
    fn update_bits(&self, b: &mut Builder<'_>, op: AtomicOp, value: Value) -> Value {
        let kind = match op {
            AtomicOp::Add => AtomicOpKind::ADD,
            AtomicOp::And => AtomicOpKind::AND,
            AtomicOp::Or => AtomicOpKind::OR,
            AtomicOp::Xor => AtomicOpKind::XOR,
            AtomicOp::Min => AtomicOpKind::IMIN,
            AtomicOp::Max => AtomicOpKind::IMAX,
            AtomicOp::UMin => AtomicOpKind::UMIN,
            AtomicOp::UMax => AtomicOpKind::UMAX,
            _ => AtomicOpKind::EXCHANGE,
        };
        match &self.location {
            Location::Resource(handle, address) => handle.atomic(b, kind, address, value),
            Location::Shared(pointer) => b.atomic_rmw(op, *pointer, value),
        }
    }

    #[track_caller]
    fn swap_bits(&self, b: &mut Builder<'_>, expected: Value, new: Value) -> [Value; 2] {
        let old = match &self.location {
            Location::Resource(handle, address) => {
                handle.compare_exchange(b, address, expected, new)
            }
            Location::Shared(pointer) => {
                let outcome = b.cmpxchg(*pointer, expected, new);
                b.extract_value(outcome, 0)
            }
        };
        [old, b.icmp(IntPredicate::Eq, old, expected)]
    }

    /// Replaces the value with what `combine` makes of it, trying until no other thread comes between. Gives the
    /// old bits.
    #[track_caller]
    fn retry(
        &self,
        b: &mut Builder<'_>,
        combine: impl FnOnce(&mut Builder<'_>, Value) -> Value,
    ) -> Value {
        let seen = b.declare(self.bits);
        b.set(seen, b.context().zero(self.bits));
        b.flow().begin_loop();
        let guess = b.get(seen);
        let value = b.math().bitcast(guess, self.ty);
        let new = combine(b, value);
        let new = b.math().bitcast(new, self.bits);
        let [old, is_replaced] = self.swap_bits(b, guess, new);
        b.set(seen, old);
        b.flow().end_loop_if(is_replaced);
        old
    }
}
