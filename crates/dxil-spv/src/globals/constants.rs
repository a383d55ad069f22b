//! Constants, and the folding of `OpSpecConstantOp`. An array's length may need it, so it cannot wait for the passes.

use dxil::ir::{self, BinaryOp, CastOp, Constant, eval, f16};
use dxil::limits::MAX_NESTING;
use spirv::Op;

use super::Globals;
use crate::error::{Error, Result, malformed};
use crate::module::Instruction;
use crate::{Options, operators};

impl Globals<'_> {
    pub(super) fn read_constant(
        &self,
        inst: Instruction<'_>,
        options: &Options<'_>,
    ) -> Result<Constant> {
        let [type_id, id] = inst.words()?;
        let ty = self.value_type(type_id)?;
        let stated = match inst.op {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::Constant | Op::SpecConstant => {
                let high = if self.cx.number_bits(ty) == Some(64) { inst.word(3)? } else { 0 };
                u64::from(high) << 32 | u64::from(inst.word(2)?)
            }
            Op::ConstantNull | Op::Undef => return Ok(self.cx.zero(ty)),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                return self.aggregate(ty, &self.constants(inst.rest(2))?);
            }
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                return self.aggregate(
                    ty,
                    &vec![self.constant(inst.word(2)?)?; self.spend_on_members(ty)?],
                );
            }
            Op::SpecConstantOp => {
                let folded = self.fold(inst.known(2, Op::from_u32)?, ty, inst.rest(3))?;
                let fits = self.cx.constant_type(folded) == ty;
                return if fits {
                    Ok(folded)
                } else {
                    Err(malformed!("the result is not of the type that is stated"))
                };
            }
            _ => return Err(inst.unsupported()),
        };
        self.scalar(ty, self.specialized(id, type_id, options)?.unwrap_or(stated))
    }

    fn constants(&self, ids: &[u32]) -> Result<Vec<Constant>> {
        ids.iter().map(|&id| self.constant(id)).collect()
    }

    fn aggregate(&self, ty: ir::Type, members: &[Constant]) -> Result<Constant> {
        self.cx.const_aggregate(ty, members).map_err(Error::of_ir)
    }

    fn scalar(&self, ty: ir::Type, bits: u64) -> Result<Constant> {
        let cx = self.cx;
        Ok(match (cx.float_bits(ty), cx.int_bits(ty)) {
            (Some(16), _) => cx.constant(f16::from_bits(bits as u16)),
            (Some(32), _) => cx.constant(f32::from_bits(bits as u32)),
            (Some(_), _) => cx.constant(f64::from_bits(bits)),
            (_, Some(_)) => cx.const_int(ty, bits),
            _ => return Err(malformed!("this constant must be of a scalar type")),
        })
    }

    /// The members of a type, if the budget allows for making each.
    fn spend_on_members(&self, ty: ir::Type) -> Result<usize> {
        let count = usize::try_from(self.cx.member_count(ty).unwrap_or(0)).unwrap_or(usize::MAX);
        let left = self.budget.get().checked_sub(count);
        self.budget.set(
            left.ok_or_else(|| Error::limit("the constants expand past the limit on growth"))?,
        );
        Ok(count)
    }

    fn member(&self, whole: Constant, position: u32) -> Result<Constant> {
        let count = self.cx.member_count(self.cx.constant_type(whole));
        let member = self
            .cx
            .constant_member(whole, position.into())
            .filter(|_| count > Some(position.into()));
        member.ok_or_else(|| malformed!("a constant has no member {position}"))
    }

    fn members(&self, whole: Constant) -> Result<Vec<Constant>> {
        let count = self.spend_on_members(self.cx.constant_type(whole))?;
        (0..count as u32).map(|position| self.member(whole, position)).collect()
    }

    fn fold(&self, op: Op, ty: ir::Type, operands: &[u32]) -> Result<Constant> {
        match (op, operands) {
            (Op::CompositeExtract, &[whole, ref path @ ..]) => path
                .iter()
                .try_fold(self.constant(whole)?, |whole, &position| self.member(whole, position)),
            (Op::CompositeInsert, &[part, whole, ref path @ ..])
                if path.len() < MAX_NESTING as usize =>
            {
                self.insert(self.constant(whole)?, path, self.constant(part)?)
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let all =
                    [self.members(self.constant(first)?)?, self.members(self.constant(second)?)?]
                        .concat();
                let unset = self.cx.zero(self.cx.scalar_type(ty));
                let picked: Vec<_> = picks
                    .iter()
                    .map(|&pick| all.get(pick as usize).copied().unwrap_or(unset))
                    .collect();
                self.aggregate(ty, &picked)
            }
            (Op::Select, &[condition, yes, no])
                if let Some(holds) = self.cx.as_uint(self.constant(condition)?) =>
            {
                self.constant(if holds != 0 { yes } else { no })
            }
            _ => {
                let operands = self.constants(operands)?;
                let Some(len) = self.cx.vector_len(ty) else {
                    return self.fold_scalars(op, ty, &operands);
                };
                let mut components = Vec::new();
                for position in 0..len {
                    let scalars: Result<Vec<_>> =
                        operands.iter().map(|&it| self.member(it, position)).collect();
                    components.push(self.fold_scalars(op, self.cx.scalar_type(ty), &scalars?)?);
                }
                self.aggregate(ty, &components)
            }
        }
    }

    fn insert(&self, whole: Constant, path: &[u32], part: Constant) -> Result<Constant> {
        let Some((&position, rest)) = path.split_first() else { return Ok(part) };
        let changed = self.insert(self.member(whole, position)?, rest, part)?;
        let mut members = self.members(whole)?;
        members[position as usize] = changed;
        self.aggregate(self.cx.constant_type(whole), &members)
    }

    fn fold_scalars(&self, op: Op, ty: ir::Type, operands: &[Constant]) -> Result<Constant> {
        let cx = self.cx;
        let mut numbers = Vec::new();
        for &operand in operands {
            let width = cx.number_bits(cx.constant_type(operand));
            let bits = cx
                .as_uint(operand)
                .or_else(|| Some(eval::from_float(cx.as_float(operand)?, width?)));
            numbers.push(
                bits.zip(width)
                    .ok_or_else(|| malformed!("an operand of `Op{op:?}` is not a scalar"))?,
            );
        }
        let to = cx.number_bits(ty).unwrap_or(1);
        let result = match (op, &numbers[..]) {
            (Op::SConvert, &[(x, from)]) => eval::cast(CastOp::SExt, from, to, x),
            (Op::UConvert | Op::Bitcast, &[(x, _)]) => x,
            (Op::FConvert, &[(x, from)]) => eval::cast(CastOp::FpExt, from, to, x),
            (Op::ConvertSToF, &[(x, from)]) => eval::cast(CastOp::SiToFp, from, to, x),
            (Op::ConvertUToF, &[(x, from)]) => eval::cast(CastOp::UiToFp, from, to, x),
            (Op::ConvertFToS, &[(x, from)]) => eval::cast(CastOp::FpToSi, from, to, x),
            (Op::ConvertFToU, &[(x, from)]) => eval::cast(CastOp::FpToUi, from, to, x),
            (Op::QuantizeToF16, &[(x, from)]) => {
                let half = f16::from_bits(eval::cast(CastOp::FpTrunc, from, 16, x) as u16).to_f64();
                eval::from_float(
                    if half.abs() < f16::MIN_POSITIVE.to_f64() { 0.0 * half } else { half },
                    to,
                )
            }
            (Op::SNegate, &[(x, _)]) => x.wrapping_neg(),
            (Op::Not | Op::LogicalNot, &[(x, _)]) => !x,
            (Op::Select, &[(holds, _), (yes, _), (no, _)]) => {
                if holds != 0 {
                    yes
                } else {
                    no
                }
            }
            (Op::SMod, &[(x, width), (y, _)]) => {
                let remainder = eval::binary(BinaryOp::SRem, width, x, y);
                let has_other_sign = remainder != 0 && eval::sign_extend(remainder ^ y, width) < 0;
                if has_other_sign { remainder.wrapping_add(y) } else { remainder }
            }
            (_, &[(x, width), (y, other)]) if let Some(binary) = operators::binary(op) => {
                let is_shift = matches!(binary, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
                if width != other && !is_shift {
                    return Err(malformed!("the operands of `Op{op:?}` differ in width"));
                }
                eval::binary(binary, width, x, y)
            }
            (_, &[(x, width), (y, _)]) if let Some(predicate) = operators::int_predicate(op) => {
                eval::int_compare(predicate, width, x, y).into()
            }
            _ => {
                return Err(malformed!(
                    "`OpSpecConstantOp` cannot compute `Op{op:?}` of {} operands",
                    numbers.len()
                ));
            }
        };
        self.scalar(ty, eval::truncate(result, to))
    }
}
