//! LLVM's instructions, a scalar at a time.

use dxil::Escaped;
use dxil::ir::passes::is_debug_call;
use dxil::ir::{Attribute, AttributeKind, AttributeTarget, BinaryOp, CastOp, Function, InstKind};
use dxil::ir::{IntPredicate, Type, Value};
use dxil::ops::OpCall;
use smallvec::smallvec;

use super::Decoder;
use super::values::Slots;
use crate::code::{Barrier, Binary, Cast, Pointer, Slot, Step, UNDEF, Update, ZERO};
use crate::error::{Result, error};

impl Decoder<'_> {
    /// Adds the steps of an instruction or a constant expression of type `ty`, and gives its slots.
    pub(super) fn instruction(&mut self, kind: InstKind<'_>, ty: Type) -> Result<Slots> {
        Ok(match kind {
            InstKind::Binary { op, lhs, rhs, .. } => self.pairwise(Step::Binary, op, [lhs, rhs])?,
            InstKind::ICmp { predicate, lhs, rhs, .. } => {
                self.pairwise(Step::IntCompare, predicate, [lhs, rhs])?
            }
            InstKind::FCmp { predicate, lhs, rhs, .. } => {
                self.pairwise(Step::FloatCompare, predicate, [lhs, rhs])?
            }
            InstKind::Cast { op, value, .. } => self.conversion(op, value, ty)?,
            InstKind::Select { condition, if_true, if_false, .. } => {
                let conditions = self.value(condition)?;
                let arms = self.value(if_true)?.into_iter().zip(self.value(if_false)?);
                let operands = conditions.iter().cycle().zip(arms);
                operands.map(|(&condition, (a, b))| self.select(condition, a, b)).collect()
            }
            InstKind::ExtractElement { vector, index, .. } => {
                let components = self.value(vector)?;
                if let Some(index) = self.cx.as_uint(index) {
                    return Ok(smallvec![pick(&components, index)]);
                }
                let mut result = UNDEF;
                for (position, component) in components.into_iter().enumerate() {
                    let is_it = self.equals(index, position)?;
                    result = self.select(is_it, component, result);
                }
                smallvec![result]
            }
            InstKind::InsertElement { vector, element, index, .. } => {
                let (mut components, element) = (self.value(vector)?, self.slot(element)?);
                for (position, component) in components.iter_mut().enumerate() {
                    match self.cx.as_uint(index) {
                        Some(index) if index == position as u64 => *component = element,
                        Some(_) => {}
                        None => {
                            let is_it = self.equals(index, position)?;
                            *component = self.select(is_it, element, *component);
                        }
                    }
                }
                components
            }
            InstKind::ShuffleVector { first, second, mask, .. } => {
                let mut both = self.value(first)?;
                both.extend(self.value(second)?);
                let mask = self.value(mask)?.into_iter();
                mask.map(|slot| self.known.get(&slot).map_or(UNDEF, |&it| pick(&both, it)))
                    .collect()
            }
            InstKind::ExtractValue { aggregate, indices, .. } => {
                let range = self.member_range(self.type_of(aggregate), indices)?;
                match self.values.get(&aggregate) {
                    Some(slots) => slots[range].into(),
                    None => self.value(aggregate)?[range].into(),
                }
            }
            InstKind::InsertValue { aggregate, member, indices, .. } => {
                let (mut slots, range) = (self.value(aggregate)?, self.member_range(ty, indices)?);
                slots[range].copy_from_slice(&self.value(member)?);
                slots
            }
            InstKind::GetElementPtr { pointer, indices, .. } => {
                smallvec![self.element_address(pointer, indices)?]
            }
            InstKind::Alloca { ty, count, .. } => {
                let count = self.cx.as_uint(count);
                let count =
                    count.ok_or_else(|| error!(Unsupported, "the `alloca` varies in size"))?;
                smallvec![self.alloca(ty, count)?]
            }
            InstKind::Load { pointer, .. } => self.load(pointer, ty)?,
            InstKind::Store { pointer, value, .. } => {
                self.store(pointer, value)?;
                Slots::new()
            }
            InstKind::AtomicRmw { op, pointer, value, .. } => {
                let (pointer, bits) = (self.slot(pointer)?, self.scalar(ty)?.bits);
                let update =
                    Update { op: Some(op), bits, value: self.slot(value)?, expected: ZERO };
                smallvec![self.compute(|to| Step::Atomic { update, to, pointer })]
            }
            InstKind::CmpXchg { pointer, expected, replacement, .. } => {
                let (pointer, bits) =
                    (self.slot(pointer)?, self.scalar(self.type_of(expected))?.bits);
                let (value, expected) = (self.slot(replacement)?, self.slot(expected)?);
                let update = Update { op: None, bits, value, expected };
                let old = self.compute(|to| Step::Atomic { update, to, pointer });
                smallvec![old, self.same(bits, [old, expected])]
            }
            InstKind::Fence { .. } => {
                self.push(Step::Barrier(Barrier { waits: false, fences: [true; 2] }));
                Slots::new()
            }
            InstKind::Call { callee, args, .. } => {
                let module = &self.shader.module;
                if let Some(call) = OpCall::of(self.cx, module, kind) {
                    let slots = self.op(call, ty)?;
                    // A declaration is known by the names of its structs, which may have other members.
                    if slots.len() != self.shape(ty)?.scalars.len() {
                        return Err(error!(Invalid, "the op {} gives another struct", call.op()));
                    }
                    return Ok(slots);
                } else if is_debug_call(self.cx, module, kind) {
                    return self.constant(self.cx.undef(ty));
                }
                match self.cx.as_function(callee) {
                    Some(function) if module.body(function).is_some() => {
                        self.call(function, args)?
                    }
                    Some(function) => self.intrinsic(module[function].name(), args, ty)?,
                    None => return Err(error!(Unsupported, "an indirect call is not run")),
                }
            }
            _ => return Err(error!(Unsupported, "the instruction is not run")),
        })
    }

    fn pairwise<O: Copy>(
        &mut self,
        step: fn(Binary<O>) -> Step,
        op: O,
        [lhs, rhs]: [Value; 2],
    ) -> Result<Slots> {
        let ty = self.cx.scalar_type(self.type_of(lhs));
        let bits = self.scalar(ty)?.bits;
        let mut results = Slots::new();
        for (lhs, rhs) in self.value(lhs)?.into_iter().zip(self.value(rhs)?) {
            let mut args = [lhs, rhs];
            if self.cx.pointee(ty).is_some() {
                args = args.map(|it| self.with_literal(BinaryOp::And, 64, it, !Pointer::STRAYED));
            }
            results.push(self.compute(|to| step(Binary { op, bits, to, args })));
        }
        Ok(results)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, bits: u32, args: [Slot; 2]) -> Slot {
        self.compute(|to| Step::Binary(Binary { op, bits, to, args }))
    }

    fn with_literal(&mut self, op: BinaryOp, bits: u32, lhs: Slot, rhs: u64) -> Slot {
        let rhs = self.literal(rhs);
        self.binary(op, bits, [lhs, rhs])
    }

    pub(super) fn cast(&mut self, op: CastOp, bits: [u32; 2], from: Slot) -> Slot {
        self.compute(|to| Step::Cast(Cast { op, bits, to, from }))
    }

    fn select(&mut self, condition: Slot, if_true: Slot, if_false: Slot) -> Slot {
        self.compute(|to| Step::Select { to, args: [condition, if_true, if_false] })
    }

    fn same(&mut self, bits: u32, args: [Slot; 2]) -> Slot {
        self.compute(|to| Step::IntCompare(Binary { op: IntPredicate::Eq, bits, to, args }))
    }

    fn equals(&mut self, index: Value, position: usize) -> Result<Slot> {
        let args = [self.slot(index)?, self.literal(position as u64)];
        Ok(self.same(64, args))
    }

    fn conversion(&mut self, op: CastOp, value: Value, ty: Type) -> Result<Slots> {
        let bits @ [from, to] = [self.scalar(self.type_of(value))?.bits, self.scalar(ty)?.bits];
        let slots = self.value(value)?;
        Ok(match op {
            CastOp::IntToPtr => return Err(error!(Unsupported, "`inttoptr` is not run")),
            CastOp::Bitcast if from != to => self.regroup(&slots, from, to)?,
            // A slot's unused bits are zeros.
            CastOp::Bitcast | CastOp::AddrSpaceCast | CastOp::ZExt => slots,
            _ => slots.into_iter().map(|slot| self.cast(op, bits, slot)).collect(),
        })
    }

    /// The bits of some scalars as those of others, the first lowest.
    fn regroup(&mut self, slots: &[Slot], from: u32, to: u32) -> Result<Slots> {
        let (from, width) = (from as usize, to as usize);
        self.charge(slots.len() * from / width)?;
        let mut results = Slots::new();
        for start in (0..slots.len() * from).step_by(width) {
            let mut result = ZERO;
            let overlapping = &slots[start / from..(start + width).div_ceil(from)];
            for (index, &slot) in (start / from..).zip(overlapping) {
                let shift = if index * from < start { BinaryOp::LShr } else { BinaryOp::Shl };
                let distance = start.abs_diff(index * from) as u64;
                let part = self.with_literal(shift, 64, slot, distance);
                result = self.binary(BinaryOp::Or, to, [result, part]);
            }
            results.push(result);
        }
        Ok(results)
    }

    fn call(&mut self, function: Function, args: &[Value]) -> Result<Slots> {
        let position = self.callee(function)?;
        self.functions[self.position].calls.push(position);
        let params = self.functions[position].params.clone();
        for (param, &arg) in params.iter().zip(args) {
            self.copy(param, arg)?;
        }
        for attribute in self.cx.attributes(self.shader.module[function].attributes) {
            if let (AttributeTarget::Param(at), Attribute::Flag(AttributeKind::BY_VAL)) = attribute
                && let Some(&arg) = args.get(at as usize)
                && let Some(ty) = self.cx.pointee(self.type_of(arg))
                && let Some(&[param]) = params.get(at as usize).map(|slots| &slots[..])
            {
                let (target, len) = (self.alloca(ty, 1)?, self.literal(self.size_of(ty)?.into()));
                self.push(Step::CopyBytes { target, source: param, len });
                self.push(Step::Copy { to: param, from: target });
            }
        }
        self.push(Step::Call(position as u32));
        // The next call of the function writes over its result.
        let result = self.functions[position].result.clone();
        Ok(result.into_iter().map(|from| self.compute(|to| Step::Copy { to, from })).collect())
    }

    fn intrinsic(&mut self, name: &[u8], args: &[Value], ty: Type) -> Result<Slots> {
        let is = |prefix: &str| name.starts_with(prefix.as_bytes());
        match *args {
            _ if is("llvm.lifetime.") => {}
            [target, source, len, ..] if is("llvm.memcpy.") || is("llvm.memmove.") => {
                let [target, source, len] =
                    [self.slot(target)?, self.slot(source)?, self.slot(len)?];
                self.push(Step::CopyBytes { target, source, len });
            }
            [target, byte, len, ..] if is("llvm.memset.") => {
                let [target, byte, len] = [self.slot(target)?, self.slot(byte)?, self.slot(len)?];
                self.push(Step::FillBytes { target, byte, len });
            }
            _ => return Err(error!(Unsupported, "@{} has no code to run", Escaped(name))),
        }
        self.constant(self.cx.undef(ty))
    }
}

fn pick(slots: &[Slot], index: u64) -> Slot {
    usize::try_from(index).ok().and_then(|index| slots.get(index).copied()).unwrap_or(UNDEF)
}
