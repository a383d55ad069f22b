//! Reads one instruction.

use super::function::FunctionReader;
use super::{
    Fields, Typed, check_count, look_up, never_in_dxil, not_in_llvm_3_7, too_short, unknown,
};
use crate::bitcode::codes::{self, alloca_bits, call_bits, inst, old_inst};
use crate::body::NewInst;
use crate::error::{Result, bail, ensure, error};
use crate::inst::Operation;
use crate::typing::Rules;
use crate::{
    Align, AtomicOp, AtomicOrdering, BinaryOp, CallingConvention, CastOp, Context, FloatPredicate,
    Inst, IntPredicate, MathFlags, MemoryAccess, TailCall, Type, TypeKind,
};

#[inline(always)]
pub(super) fn decode_binary(
    cx: &Context,
    code: u64,
    flags: u64,
    ty: Type,
) -> Result<(BinaryOp, MathFlags)> {
    codes::decode_binary(code, flags, cx.is_float_or_vector(ty))
        .ok_or_else(|| error!(Type, "there is no operation {code} on `{}`", ty.display(cx)))
}

#[inline]
pub(super) fn decode_comparison(code: u64, flags: u64) -> Result<Operation> {
    let float = || {
        FloatPredicate::from_code(code)
            .map(|p| Operation::FCmp(p, MathFlags::from_bits_retain(flags as u8) & MathFlags::FAST))
    };
    IntPredicate::from_code(code)
        .map(Operation::ICmp)
        .or_else(float)
        .ok_or_else(|| unknown("predicate", code))
}

/// The ordering and the scope of an atomic access.
fn atomic(fields: &mut Fields<'_>, access: MemoryAccess) -> Result<MemoryAccess> {
    let ordering = Some(fields.known("atomic ordering", AtomicOrdering::from_code)?);
    Ok(MemoryAccess { ordering, single_thread: !fields.flag()?, ..access })
}

fn load_or_store(fields: &mut Fields<'_>, is_atomic: bool) -> Result<MemoryAccess> {
    let access = MemoryAccess {
        align: fields.align()?,
        volatile: fields.flag()?,
        ..MemoryAccess::default()
    };
    if is_atomic { atomic(fields, access) } else { Ok(access) }
}

fn volatile_atomic(fields: &mut Fields<'_>) -> Result<MemoryAccess> {
    let access = MemoryAccess { volatile: fields.flag()?, ..MemoryAccess::default() };
    atomic(fields, access)
}

impl FunctionReader<'_, '_> {
    /// Reads a record whose layout is that of `WriteInstruction` in DXC's `BitcodeWriter.cpp`.
    #[inline]
    pub(super) fn read_instruction(&mut self, code: u64, mut fields: Fields<'_>) -> Result<()> {
        ensure!(
            self.current < self.body.block_bound(),
            Malformed,
            "an instruction comes after the last block"
        );
        check_count(self.body.inst_bound(), "instructions")?;
        self.lists.clear();
        let (cx, fields, block) = (self.reader.cx, &mut fields, self.body.block_at(self.current));
        // The most common instructions, after arithmetic, need no list of their operands' types.
        match code {
            inst::CALL => {
                let (op, ty) = self.read_call(fields)?;
                let inst = self.body.push_in_order(block, NewInst::new(op, ty, &self.lists.values));
                self.define(inst, ty)
            }
            inst::CAST => {
                let (value, to) = (self.operand(fields)?, self.reader.ty(fields)?);
                let cast = fields.known("cast", CastOp::from_code)?;
                let op = Operation::Cast(cast);
                check_end(fields, op)?;
                let ty = Rules::new(cx, op).cast(cast, value.ty, to)?;
                let inst = self.body.push_in_order(block, NewInst::new(op, ty, &[value.value]));
                self.define(inst, ty)
            }
            inst::EXTRACT_VALUE => {
                let (op, aggregate) = (Operation::ExtractValue, self.operand(fields)?);
                self.read_indices(fields)?;
                let (values, indices) = (&[aggregate.value], &self.lists.indices);
                let ty = Rules::new(cx, op).member(aggregate.ty, indices)?;
                let new = NewInst { indices, ..NewInst::new(op, ty, values) };
                let inst = self.body.push_in_order(block, new);
                self.define(inst, ty)
            }
            _ => {
                let mut stated = None;
                let op = self.read_operation(code, fields, &mut stated)?;
                check_end(fields, op)?;
                let new = self.lists.inst(cx, op, stated)?;
                let (inst, ty) = (self.body.push_in_order(block, new), new.ty);
                if op.is_terminator() {
                    self.finish_block();
                }
                self.define(inst, ty)
            }
        }
    }

    /// Numbers the result of an instruction, if it has one.
    #[inline(always)]
    fn define(&mut self, inst: Inst, ty: Type) -> Result<()> {
        if ty == self.reader.cx.void() { Ok(()) } else { self.reader.push_value(inst, ty) }
    }

    /// Reads the operands into `lists`, in the order of [`Operation`].
    #[inline]
    fn read_operation(
        &mut self,
        code: u64,
        fields: &mut Fields<'_>,
        stated: &mut Option<Type>,
    ) -> Result<Operation> {
        let cx = self.reader.cx;
        Ok(match code {
            inst::BINARY => {
                let ty = self.push_pair(fields)?;
                let (op, flags) = decode_binary(cx, fields.next()?, fields.or_zero(), ty)?;
                Operation::Binary(op, flags)
            }
            inst::COMPARE | old_inst::COMPARE => {
                self.push_pair(fields)?;
                decode_comparison(fields.next()?, fields.or_zero())?
            }
            inst::SELECT | old_inst::SELECT => {
                // The record has the condition last.
                self.push_pair(fields)?;
                let condition = match code {
                    inst::SELECT => self.operand(fields)?,
                    _ => self.operand_of(fields, cx.i1())?,
                };
                self.lists.values.insert(0, condition.value);
                self.lists.types.insert(0, condition.ty);
                Operation::Select
            }
            inst::INSERT_VALUE => {
                self.push_operand(fields)?;
                self.push_operand(fields)?;
                self.read_indices(fields)?;
                Operation::InsertValue
            }
            inst::EXTRACT_ELEMENT => {
                self.push_operand(fields)?;
                self.push_operand(fields)?;
                Operation::ExtractElement
            }
            inst::INSERT_ELEMENT => {
                let vector = self.push_operand(fields)?;
                self.push_operand_of(fields, cx.scalar_type(vector))?;
                self.push_operand(fields)?;
                Operation::InsertElement
            }
            inst::SHUFFLE => {
                self.push_pair(fields)?;
                self.push_operand(fields)?;
                Operation::ShuffleVector
            }
            inst::PHI => {
                *stated = Some(self.read_phi(fields)?);
                Operation::Phi
            }
            inst::RETURN => {
                if !fields.0.is_empty() {
                    self.push_operand(fields)?;
                }
                *stated = Some(self.body.result_type());
                Operation::Return
            }
            inst::BRANCH => {
                self.push_target(fields)?;
                if fields.0.is_empty() {
                    return Ok(Operation::Jump);
                }
                self.push_target(fields)?;
                self.push_operand_of(fields, cx.i1())?;
                Operation::Branch
            }
            inst::SWITCH => self.read_switch(fields)?,
            inst::UNREACHABLE => Operation::Unreachable,
            _ => self.read_memory_operation(code, fields)?,
        })
    }

    fn read_memory_operation(&mut self, code: u64, fields: &mut Fields<'_>) -> Result<Operation> {
        Ok(match code {
            inst::GEP | old_inst::GEP | old_inst::IN_BOUNDS_GEP => {
                let (in_bounds, stated) = match code {
                    inst::GEP => (fields.flag()?, Some(self.reader.ty(fields)?)),
                    _ => (code == old_inst::IN_BOUNDS_GEP, None),
                };
                let pointer = self.push_operand(fields)?;
                self.pointee(pointer, stated)?;
                while !fields.0.is_empty() {
                    self.push_operand(fields)?;
                }
                Operation::GetElementPtr { in_bounds }
            }
            inst::LOAD | inst::ATOMIC_LOAD => {
                let (pointer, is_atomic) = (self.push_operand(fields)?, code == inst::ATOMIC_LOAD);
                let states_type = fields.0.len() == if is_atomic { 5 } else { 3 };
                self.pointee(pointer, states_type.then(|| self.reader.ty(fields)).transpose()?)?;
                Operation::Load(load_or_store(fields, is_atomic)?)
            }
            inst::STORE | inst::ATOMIC_STORE | old_inst::STORE | old_inst::ATOMIC_STORE => {
                let is_atomic = matches!(code, inst::ATOMIC_STORE | old_inst::ATOMIC_STORE);
                let value_has_type = matches!(code, inst::STORE | inst::ATOMIC_STORE);
                self.push_pointer_and_value(fields, value_has_type)?;
                self.lists.values.swap(0, 1);
                self.lists.types.swap(0, 1);
                Operation::Store(load_or_store(fields, is_atomic)?)
            }
            inst::CMPXCHG | old_inst::CMPXCHG => {
                let ty = self.push_pointer_and_value(fields, code == inst::CMPXCHG)?;
                self.push_operand_of(fields, ty)?;
                let access = volatile_atomic(fields)?;
                let failure = fields.known("atomic ordering", AtomicOrdering::from_code)?;
                Operation::CmpXchg { access, failure, weak: fields.flag()? }
            }
            inst::ATOMIC_RMW => {
                self.push_pointer_and_value(fields, false)?;
                Operation::AtomicRmw(
                    fields.known("atomic operation", AtomicOp::from_code)?,
                    volatile_atomic(fields)?,
                )
            }
            inst::FENCE => Operation::Fence(atomic(fields, MemoryAccess::default())?),
            inst::ALLOCA => self.read_alloca(fields)?,
            inst::INVOKE | inst::RESUME | inst::LANDING_PAD | old_inst::LANDING_PAD => {
                return Err(never_in_dxil("exceptions (`invoke`, `landingpad`, `resume`)"));
            }
            inst::VA_ARG => return Err(never_in_dxil("`va_arg`")),
            inst::INDIRECT_BRANCH => return Err(never_in_dxil("`indirectbr`")),
            _ => return Err(not_in_llvm_3_7("instruction record", code)),
        })
    }

    #[inline]
    fn read_call(&mut self, fields: &mut Fields<'_>) -> Result<(Operation, Type)> {
        let cx = self.reader.cx;
        let (attributes, bits) = (self.reader.attribute_list(fields)?, fields.next()?);
        let tail = match bits & call_bits::MUST_TAIL {
            0 => (bits & call_bits::TAIL != 0).then_some(TailCall::Tail),
            _ => Some(TailCall::MustTail),
        };
        let convention = CallingConvention::from_raw(((bits & call_bits::CONVENTION) >> 1) as u16);
        let op = Operation::Call { attributes, convention, tail };
        let stated =
            (bits & call_bits::STATES_TYPE != 0).then(|| self.reader.ty(fields)).transpose()?;
        let callee = self.operand(fields)?;
        let TypeKind::Function { result, params, variadic } =
            cx.type_kind(self.pointee(callee.ty, stated)?)
        else {
            bail!(Type, "`call` needs a function, not `{}`", callee.ty.display(cx));
        };
        let rules = Rules::new(cx, op);
        let args = fields.0.split_off(..params.len()).ok_or_else(too_short)?;
        for (position, (&distance, &param)) in args.iter().zip(params).enumerate() {
            let arg = self.value_of_type(self.absolute(distance), param)?;
            rules.argument(position, param, arg.ty)?;
            self.lists.values.push(arg.value);
        }
        while variadic && !fields.0.is_empty() {
            let arg = self.operand(fields)?;
            rules.data(arg.ty)?;
            self.lists.values.push(arg.value);
        }
        self.lists.values.push(callee.value);
        check_end(fields, op)?;
        Ok((op, result))
    }

    fn read_phi(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let ty = self.reader.ty(fields)?;
        while let Some(distance) = fields.optional() {
            let number = self.absolute(codes::decode_signed(distance) as u64);
            let input = self.value_of_type(number, ty)?;
            self.push(input);
            self.push_target(fields)?;
        }
        Ok(ty)
    }

    fn read_switch(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.reader.ty(fields)?;
        self.push_operand_of(fields, ty)?;
        self.push_target(fields)?;
        while let Some(number) = fields.optional() {
            self.push(*look_up(&self.reader.values, "value", number)?);
            self.push_target(fields)?;
        }
        Ok(Operation::Switch)
    }

    fn read_alloca(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let (stated, count_type) = (self.reader.ty(fields)?, self.reader.ty(fields)?);
        let count = self.value_of_type(u64::from(fields.next()? as u32), count_type)?;
        self.push(count);
        let bits = fields.next()?;
        if bits & alloca_bits::IN_ALLOCA != 0 {
            return Err(never_in_dxil("`inalloca`"));
        }
        let ty = if bits & alloca_bits::STATES_VALUE_TYPE != 0 {
            stated
        } else {
            self.pointee(stated, None)?
        };
        let align = bits & alloca_bits::ALIGN;
        Ok(Operation::Alloca {
            ty,
            align: Align::from_code(align).ok_or_else(|| unknown("alignment", align))?,
        })
    }

    /// What `pointer` points at, which the record may have `stated` too.
    #[inline]
    fn pointee(&self, pointer: Type, stated: Option<Type>) -> Result<Type> {
        let cx = self.reader.cx;
        let pointee =
            cx.pointee(pointer).filter(|&pointee| stated.is_none_or(|stated| stated == pointee));
        pointee.ok_or_else(|| match stated {
            Some(ty) => {
                error!(Type, "`{}` does not point at a `{}`", pointer.display(cx), ty.display(cx))
            }
            None => error!(Type, "`{}` is not a pointer", pointer.display(cx)),
        })
    }

    /// Operands count back from the next value, in 32 bits, so one that is defined later wraps around.
    #[inline]
    fn absolute(&self, distance: u64) -> u64 {
        (self.reader.values.len() as u32).wrapping_sub(distance as u32).into()
    }

    /// An operand, which is followed by its type if it is defined later.
    #[inline]
    fn operand(&mut self, fields: &mut Fields<'_>) -> Result<Typed> {
        let number = self.absolute(fields.next()?);
        match self.reader.values.get(number as usize) {
            Some(&typed) => Ok(typed),
            None => self.value_of_type(number, self.reader.ty(fields)?),
        }
    }

    /// An operand whose type is known, and so is never stored.
    #[inline]
    fn operand_of(&mut self, fields: &mut Fields<'_>, ty: Type) -> Result<Typed> {
        self.value_of_type(self.absolute(fields.next()?), ty)
    }

    #[inline(always)]
    fn push_operand(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let operand = self.operand(fields)?;
        self.push(operand);
        Ok(operand.ty)
    }

    #[inline]
    fn push(&mut self, operand: Typed) {
        self.lists.push(operand.value, operand.ty);
    }

    #[inline]
    fn push_operand_of(&mut self, fields: &mut Fields<'_>, ty: Type) -> Result<Type> {
        let operand = self.operand_of(fields, ty)?;
        self.push(operand);
        Ok(ty)
    }

    /// Two operands of one type.
    #[inline]
    fn push_pair(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let ty = self.push_operand(fields)?;
        self.push_operand_of(fields, ty)
    }

    fn push_pointer_and_value(
        &mut self,
        fields: &mut Fields<'_>,
        value_has_type: bool,
    ) -> Result<Type> {
        let pointer = self.push_operand(fields)?;
        if value_has_type {
            return self.push_operand(fields);
        }
        self.push_operand_of(fields, self.pointee(pointer, None)?)
    }

    #[inline]
    fn push_target(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let block = self.block(fields.next()?)?;
        self.lists.blocks.push(block);
        Ok(())
    }

    /// The indices that end the record of an `extractvalue` or an `insertvalue`.
    #[inline]
    fn read_indices(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        while !fields.0.is_empty() {
            self.lists.indices.push(fields.known("index", |index| u32::try_from(index).ok())?);
        }
        Ok(())
    }
}

#[inline]
fn check_end(rest: &Fields<'_>, op: Operation) -> Result<()> {
    ensure!(rest.0.is_empty(), Malformed, "the record of a `{}` has too many fields", op.keyword());
    Ok(())
}
