//! Reads one instruction.

use super::function::FunctionReader;
use super::{Fields, Typed, check_count, look_up, never_in_dxil, not_in_llvm_3_7, unknown};
use crate::bitcode::codes::{self, alloca_bits, call_bits, inst, old_inst};
use crate::body::NewInst;
use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::{
    Align, AtomicOp, AtomicOrdering, CallingConvention, CastOp, Context, FloatPredicate, Inst,
    IntPredicate, MathFlags, MemoryAccess, TailCall, Type, TypeKind, typing,
};

#[inline(always)]
pub(super) fn decode_binary(cx: &Context, code: u64, flags: u64, ty: Type) -> Result<Operation> {
    let is_float =
        ty != cx.i32() && (ty == cx.f32() || cx.float_bits(cx.scalar_type(ty)).is_some());
    let (op, flags) = codes::decode_binary(code, flags, is_float)
        .ok_or_else(|| error!(Type, "there is no operation {code} on `{}`", ty.display(cx)))?;
    Ok(Operation::Binary(op, flags))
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
    #[inline(always)]
    pub(super) fn read_instruction(&mut self, code: u64, fields: Fields<'_>) -> Result<()> {
        ensure!(
            self.current < self.body.block_bound(),
            Malformed,
            "an instruction comes after the last block"
        );
        check_count(self.body.inst_bound(), "instructions")?;
        let plain = match code {
            inst::CALL => self.plain_call(fields.0),
            inst::EXTRACT_VALUE => self.plain_extract(fields.0),
            inst::LOAD => self.plain_load(fields.0),
            inst::STORE => self.plain_store(fields.0),
            inst::CAST => self.plain_conversion(fields.0),
            inst::COMPARE => self.plain_comparison(fields.0),
            inst::GEP => self.plain_address(fields.0),
            inst::BRANCH => self.plain_branch(fields.0),
            _ => None,
        };
        let (inst, ty) = match plain {
            Some(made) => made,
            None => self.any_instruction(code, fields)?,
        };
        if ty == self.reader.cx.void() { Ok(()) } else { self.reader.push_value(inst, ty) }
    }

    #[inline(never)]
    fn any_instruction(&mut self, code: u64, mut fields: Fields<'_>) -> Result<(Inst, Type)> {
        let cx = self.reader.cx;
        self.values.clear();
        self.types.clear();
        self.blocks.clear();
        self.indices.clear();
        let mut stated = None;
        let op = self.read_operation(code, &mut fields, &mut stated)?;
        ensure!(
            fields.0.is_empty(),
            Malformed,
            "the record of a `{}` has too many fields",
            op.keyword()
        );

        let ty = typing::result_type(cx, op, &self.values, &self.types, &self.indices, stated)?;
        let new =
            NewInst { op, ty, values: &self.values, blocks: &self.blocks, indices: &self.indices };
        let inst = self.body.make_inst(new);
        if op.is_terminator() {
            self.finish_block();
        }
        Ok((inst, ty))
    }

    /// Reads the operands into `self`, in the order of [`Operation`].
    #[inline(always)]
    fn read_operation(
        &mut self,
        code: u64,
        fields: &mut Fields<'_>,
        stated: &mut Option<Type>,
    ) -> Result<Operation> {
        let cx = self.reader.cx;
        Ok(match code {
            inst::CALL => self.read_call(fields)?,
            inst::BINARY => {
                let ty = self.operand_pair(fields)?;
                decode_binary(cx, fields.next()?, fields.or_zero(), ty)?
            }
            inst::COMPARE | old_inst::COMPARE => {
                self.operand_pair(fields)?;
                decode_comparison(fields.next()?, fields.or_zero())?
            }
            inst::CAST => {
                self.operand(fields)?;
                *stated = Some(self.reader.ty(fields)?);
                Operation::Cast(fields.known("cast", CastOp::from_code)?)
            }
            inst::SELECT | old_inst::SELECT => {
                self.operand_pair(fields)?;
                if code == inst::SELECT {
                    self.operand(fields).map(drop)
                } else {
                    self.operand_of(fields, cx.i1())
                }?;
                self.values.rotate_right(1);
                self.types.rotate_right(1);
                Operation::Select
            }
            inst::EXTRACT_VALUE | inst::INSERT_VALUE => {
                self.operand(fields)?;
                if code == inst::INSERT_VALUE {
                    self.operand(fields)?;
                }
                while !fields.0.is_empty() {
                    self.indices.push(fields.known("index", |index| u32::try_from(index).ok())?);
                }
                if code == inst::INSERT_VALUE {
                    Operation::InsertValue
                } else {
                    Operation::ExtractValue
                }
            }
            inst::EXTRACT_ELEMENT => {
                self.operand(fields)?;
                self.operand(fields)?;
                Operation::ExtractElement
            }
            inst::INSERT_ELEMENT => {
                let vector = self.operand(fields)?;
                self.operand_of(fields, cx.scalar_type(vector))?;
                self.operand(fields)?;
                Operation::InsertElement
            }
            inst::SHUFFLE => {
                self.operand_pair(fields)?;
                self.operand(fields)?;
                Operation::ShuffleVector
            }
            inst::PHI => {
                *stated = Some(self.read_phi(fields)?);
                Operation::Phi
            }
            inst::RETURN => {
                if !fields.0.is_empty() {
                    self.operand(fields)?;
                }
                *stated = Some(self.body.result_type());
                Operation::Return
            }
            inst::BRANCH => {
                self.target(fields)?;
                if fields.0.is_empty() {
                    return Ok(Operation::Jump);
                }
                self.target(fields)?;
                self.operand_of(fields, cx.i1())?;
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
                let pointer = self.operand(fields)?;
                self.pointee(pointer, stated)?;
                while !fields.0.is_empty() {
                    self.operand(fields)?;
                }
                Operation::GetElementPtr { in_bounds }
            }
            inst::LOAD | inst::ATOMIC_LOAD => {
                let (pointer, is_atomic) = (self.operand(fields)?, code == inst::ATOMIC_LOAD);
                let states_type = fields.0.len() == if is_atomic { 5 } else { 3 };
                self.pointee(pointer, states_type.then(|| self.reader.ty(fields)).transpose()?)?;
                Operation::Load(load_or_store(fields, is_atomic)?)
            }
            inst::STORE | inst::ATOMIC_STORE | old_inst::STORE | old_inst::ATOMIC_STORE => {
                self.pointer_and_value(fields, matches!(code, inst::STORE | inst::ATOMIC_STORE))?;
                self.values.swap(0, 1);
                self.types.swap(0, 1);
                Operation::Store(load_or_store(
                    fields,
                    matches!(code, inst::ATOMIC_STORE | old_inst::ATOMIC_STORE),
                )?)
            }
            inst::CMPXCHG | old_inst::CMPXCHG => {
                let ty = self.pointer_and_value(fields, code == inst::CMPXCHG)?;
                self.operand_of(fields, ty)?;
                let access = volatile_atomic(fields)?;
                let failure = fields.known("atomic ordering", AtomicOrdering::from_code)?;
                Operation::CmpXchg { access, failure, weak: fields.flag()? }
            }
            inst::ATOMIC_RMW => {
                self.pointer_and_value(fields, false)?;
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

    #[inline(always)]
    fn read_call(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let cx = self.reader.cx;
        let (attributes, bits) = (self.reader.attribute_list(fields)?, fields.next()?);
        let stated =
            (bits & call_bits::STATES_TYPE != 0).then(|| self.reader.ty(fields)).transpose()?;
        let callee = self.typed_value(fields)?;
        let TypeKind::Function { params, variadic, .. } =
            cx.type_kind(self.pointee(callee.ty, stated)?)
        else {
            return Err(error!(Type, "`call` needs a function, not `{}`", callee.ty.display(cx)));
        };
        for &param in params {
            self.operand_of(fields, param)?;
        }
        while variadic && !fields.0.is_empty() {
            self.operand(fields)?;
        }
        self.push(callee);
        let tail = match bits & call_bits::MUST_TAIL {
            0 => (bits & call_bits::TAIL != 0).then_some(TailCall::Tail),
            _ => Some(TailCall::MustTail),
        };
        let convention = CallingConvention::from_raw(((bits & call_bits::CONVENTION) >> 1) as u16);
        Ok(Operation::Call { attributes, convention, tail })
    }

    fn read_phi(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let ty = self.reader.ty(fields)?;
        while let Some(distance) = fields.optional() {
            let typed =
                self.value_of_type(self.absolute(codes::decode_signed(distance) as u64), ty)?;
            self.push(typed);
            self.target(fields)?;
        }
        Ok(ty)
    }

    fn read_switch(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.reader.ty(fields)?;
        self.operand_of(fields, ty)?;
        self.target(fields)?;
        while let Some(number) = fields.optional() {
            self.push(*look_up(&self.reader.values, "value", number)?);
            self.target(fields)?;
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
    #[inline(always)]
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
    #[inline(always)]
    pub(super) fn absolute(&self, distance: u64) -> u64 {
        (self.reader.values.len() as u32).wrapping_sub(distance as u32).into()
    }

    #[inline(always)]
    fn push(&mut self, typed: Typed) {
        self.values.push(typed.value);
        self.types.push(typed.ty);
    }

    /// A value, which is followed by its type if it is defined later.
    #[inline(always)]
    fn typed_value(&mut self, fields: &mut Fields<'_>) -> Result<Typed> {
        let number = self.absolute(fields.next()?);
        match self.reader.values.get(number as usize) {
            Some(&typed) => Ok(typed),
            None => self.value_of_type(number, self.reader.ty(fields)?),
        }
    }

    #[inline(always)]
    fn operand(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let typed = self.typed_value(fields)?;
        self.push(typed);
        Ok(typed.ty)
    }

    /// An operand whose type is known, and so is never stored.
    #[inline(always)]
    fn operand_of(&mut self, fields: &mut Fields<'_>, ty: Type) -> Result<()> {
        let typed = self.value_of_type(self.absolute(fields.next()?), ty)?;
        self.push(typed);
        Ok(())
    }

    /// Two operands of one type.
    #[inline(always)]
    fn operand_pair(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let ty = self.operand(fields)?;
        self.operand_of(fields, ty).map(|()| ty)
    }

    fn pointer_and_value(&mut self, fields: &mut Fields<'_>, value_has_type: bool) -> Result<Type> {
        let pointer = self.operand(fields)?;
        if value_has_type {
            return self.operand(fields);
        }
        let ty = self.pointee(pointer, None)?;
        self.operand_of(fields, ty).map(|()| ty)
    }

    #[inline(always)]
    fn target(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.blocks.push(self.block(fields.next()?)?);
        Ok(())
    }
}
