//! The core instructions that compute a value from values.

use dxil::ShaderKind;
use dxil::ir::{self, FloatPredicate, Value};
use dxil::lower::Sign::{Signed, Unsigned};
use dxil::lower::{ByZero, Comparison, Derivative, LowerExt, Math, Sign};
use spirv::Op;

use super::Lowering;
use crate::error::Result;
use crate::module::{Id, Instruction};
use crate::operators;

impl Lowering<'_, '_> {
    /// Applies a function of the lowering layer to `N` operands.
    pub(super) fn apply<const N: usize>(
        &mut self,
        ids: &[Id],
        emit: impl FnOnce(Math<'_, '_>, [Value; N]) -> Value,
    ) -> Result<Value> {
        let operands = self.values(ids)?;
        Ok(emit(self.b.math(), operands))
    }

    /// The same for integers, of which DXIL computes no bytes: they are widened by `sign`, and the result becomes a `ty`.
    pub(super) fn apply_to_integers<const N: usize>(
        &mut self,
        ids: &[Id],
        sign: Sign,
        ty: ir::Type,
        emit: impl FnOnce(Math<'_, '_>, [Value; N]) -> Value,
    ) -> Result<Value> {
        let operands = self.values(ids)?.map(|operand| self.widen_bytes(operand, sign));
        let result = emit(self.b.math(), operands);
        Ok(self.convert(result, sign, ty))
    }

    pub(super) fn widen_bytes(&mut self, value: Value, sign: Sign) -> Value {
        let is_byte = self.cx.scalar_type(self.b.type_of(value)) == self.cx.i8();
        if is_byte { self.convert(value, sign, self.cx.i32()) } else { value }
    }

    /// Gives `None` for any other instruction.
    pub(super) fn arithmetic(
        &mut self,
        inst: Instruction<'_>,
        ty: ir::Type,
    ) -> Result<Option<Value>> {
        let (ids, undefined) = (inst.rest(2), ByZero::Undefined);
        let result = match inst.op {
            Op::UDiv => self
                .apply_to_integers(ids, Unsigned, ty, |m, [x, y]| m.div(Unsigned, undefined, x, y)),
            Op::SDiv => {
                self.apply_to_integers(ids, Signed, ty, |m, [x, y]| m.div(Signed, undefined, x, y))
            }
            Op::UMod => self
                .apply_to_integers(ids, Unsigned, ty, |m, [x, y]| m.rem(Unsigned, undefined, x, y)),
            Op::SRem => {
                self.apply_to_integers(ids, Signed, ty, |m, [x, y]| m.rem(Signed, undefined, x, y))
            }
            Op::SMod => {
                self.apply_to_integers(ids, Signed, ty, |m, [x, y]| m.floored_rem(undefined, x, y))
            }
            Op::ShiftLeftLogical => {
                self.apply_to_integers(ids, Unsigned, ty, |m, [x, y]| m.shl(x, y))
            }
            Op::ShiftRightLogical => {
                self.apply_to_integers(ids, Unsigned, ty, |m, [x, y]| m.shr(Unsigned, x, y))
            }
            Op::ShiftRightArithmetic => {
                self.apply_to_integers(ids, Signed, ty, |m, [x, y]| m.shr(Signed, x, y))
            }
            Op::SNegate => self.apply_to_integers(ids, Signed, ty, |m, [x]| m.neg(x)),
            Op::BitCount => self.apply_to_integers(ids, Unsigned, ty, |m, [x]| m.count_ones(x)),
            op if let Some(binary) = operators::binary(op) => {
                self.values(ids).map(|[x, y]| self.b.binary(binary, x, y))
            }
            op if let Some(predicate) = operators::int_predicate(op) => {
                self.values(ids).map(|[x, y]| self.b.icmp(predicate, x, y))
            }
            op if let Some(predicate) = operators::float_predicate(op) => {
                self.values(ids).map(|[x, y]| self.compare_floats(predicate, x, y))
            }

            Op::FNegate => self.apply(ids, |m, [x]| m.neg(x)),
            Op::FRem => self.apply(ids, |m, [x, y]| m.frem(x, y)),
            Op::FMod => self.apply(ids, |m, [x, y]| m.floored_frem(x, y)),
            Op::Not | Op::LogicalNot => self.apply(ids, |m, [x]| m.not(x)),
            Op::Any => self.apply(ids, |m, [x]| m.any(x)),
            Op::All => self.apply(ids, |m, [x]| m.all(x)),
            Op::IsNan => self.apply(ids, |m, [x]| m.is_nan(x)),
            Op::IsInf => self.apply(ids, |m, [x]| m.is_inf(x)),
            Op::QuantizeToF16 => self.apply(ids, |m, [x]| m.quantize_to_f16(x)),
            Op::Bitcast => self.apply(ids, |m, [x]| m.bitcast(x, ty)),
            Op::ConvertFToU | Op::ConvertUToF | Op::UConvert => {
                self.values(ids).map(|[x]| self.convert(x, Unsigned, ty))
            }
            Op::ConvertFToS | Op::ConvertSToF | Op::SConvert | Op::FConvert => {
                self.values(ids).map(|[x]| self.convert(x, Signed, ty))
            }
            Op::ConvertUToAccelerationStructureKHR | Op::ConvertPtrToU => {
                Err(crate::capabilities::device_addresses())
            }

            Op::VectorTimesScalar | Op::MatrixTimesScalar => {
                self.apply(ids, |m, [x, y]| m.mul(x, y))
            }
            Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => {
                self.apply(ids, |m, [x, y]| m.product(x, y))
            }
            Op::OuterProduct => self.apply(ids, |m, [x, y]| m.outer_product(x, y)),
            Op::Transpose => self.apply(ids, |m, [x]| m.transpose(x)),
            Op::Dot => self.apply(ids, |m, [x, y]| m.dot(x, y)),
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(inst, ty)
            }

            Op::BitReverse => self.apply(ids, |m, [x]| m.reverse_bits(x)),
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
                self.bit_field(inst)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                let ([x, y], math) = (self.values(ids)?, self.b.math());
                let halves = match inst.op {
                    Op::IAddCarry => math.add_carry(x, y),
                    Op::ISubBorrow => math.sub_borrow(x, y),
                    Op::UMulExtended => math.mul_extended(Unsigned, x, y),
                    _ => math.mul_extended(Signed, x, y),
                };
                Ok(self.b.aggregate(ty, &halves))
            }

            Op::DPdx | Op::DPdxCoarse => {
                self.derivative(ids, |m, [x]| m.ddx(Derivative::Coarse, x))
            }
            Op::DPdy | Op::DPdyCoarse => {
                self.derivative(ids, |m, [x]| m.ddy(Derivative::Coarse, x))
            }
            Op::Fwidth | Op::FwidthCoarse => {
                self.derivative(ids, |m, [x]| m.fwidth(Derivative::Coarse, x))
            }
            Op::DPdxFine => self.derivative(ids, |m, [x]| m.ddx(Derivative::Fine, x)),
            Op::DPdyFine => self.derivative(ids, |m, [x]| m.ddy(Derivative::Fine, x)),
            Op::FwidthFine => self.derivative(ids, |m, [x]| m.fwidth(Derivative::Fine, x)),
            _ => return Ok(None),
        };
        result.map(Some)
    }

    /// A comparison that holds for a NaN is how Rust and GLSL test for one, so it must not be `fast`.
    fn compare_floats(&mut self, predicate: FloatPredicate, x: Value, y: Value) -> Value {
        use FloatPredicate as P;
        if matches!(predicate, P::Ueq | P::Une | P::Ugt | P::Uge | P::Ult | P::Ule) {
            return self.b.precise(|b| b.fcmp(predicate, x, y));
        }
        self.b.fcmp(predicate, x, y)
    }

    pub(super) fn require_derivatives(&self) -> Result<()> {
        if self.input.stage() == ShaderKind::PIXEL {
            return Ok(());
        }
        self.input.require(dxil::ShaderModel::V6_6, "a derivative outside a fragment shader")
    }

    fn derivative(
        &mut self,
        ids: &[Id],
        emit: impl FnOnce(Math<'_, '_>, [Value; 1]) -> Value,
    ) -> Result<Value> {
        self.require_derivatives()?;
        self.apply(ids, emit)
    }

    fn bit_field(&mut self, inst: Instruction<'_>) -> Result<Value> {
        let first = if inst.op == Op::BitFieldInsert { 4 } else { 3 };
        let (offset, count) = (self.word(inst.word(first)?)?, self.word(inst.word(first + 1)?)?);
        match inst.op {
            Op::BitFieldInsert => {
                self.apply(inst.rest(2), |m, [x, new]| m.insert_bits(x, new, offset, count))
            }
            Op::BitFieldSExtract => {
                self.apply(inst.rest(2), |m, [x]| m.extract_bits(Signed, x, offset, count))
            }
            _ => self.apply(inst.rest(2), |m, [x]| m.extract_bits(Unsigned, x, offset, count)),
        }
    }

    fn integer_dot(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let signs = match inst.op {
            Op::UDot | Op::UDotAccSat => [Unsigned; 2],
            Op::SDot | Op::SDotAccSat => [Signed; 2],
            _ => [Signed, Unsigned],
        };
        let ([x, y], sign) = (self.values(inst.rest(2))?, signs[0]);
        let is_packed = self.cx.vector_len(self.b.type_of(x)).is_none();
        let wide = if self.cx.int_bits(ty) == Some(64) { ty } else { self.cx.i32() };
        let dot = if is_packed && signs[0] == signs[1] {
            self.b.math().dot_bytes(self.input.model, sign, x, y)
        } else {
            let [x, y] = [(x, signs[0]), (y, signs[1])].map(|(operand, sign)| {
                let components =
                    if is_packed { self.b.math().unpack4x8(sign, operand) } else { operand };
                self.convert(components, sign, wide)
            });
            self.b.math().dot(x, y)
        };
        let dot = self.convert(dot, sign, ty);
        if matches!(inst.op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(dot);
        }
        let accumulator = self.value(inst.word(4)?)?;
        Ok(self.saturating_add(sign, dot, accumulator))
    }

    fn saturating_add(&mut self, sign: Sign, x: Value, y: Value) -> Value {
        let (cx, ty, b) = (self.cx, self.b.type_of(x), &mut self.b);
        let Some(bits) = cx.int_bits(ty) else {
            return b.fail(ty, "an integer dot product gives an integer");
        };
        let sum = b.add(x, y);
        let went_down = b.math().compare(Comparison::Less, sign, sum, x);
        if sign == Unsigned {
            return b.select(went_down, cx.const_int(ty, -1), sum);
        }
        let is_negative = b.math().compare(Comparison::Less, sign, y, cx.zero(ty));
        let (has_wrapped, least) = (b.xor(went_down, is_negative), -1i128 << (bits - 1));
        let limit = b.select(is_negative, cx.const_int(ty, least), cx.const_int(ty, !least));
        b.select(has_wrapped, limit, sum)
    }
}
