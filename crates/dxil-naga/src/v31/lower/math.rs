//! Picks the code for each of naga's math functions.

use dxil::ir::Value;
use dxil::lower::Sign::{Signed, Unsigned};
use dxil::lower::{LowerExt, Overflow, Ties};
use naga::{MathFunction, ScalarKind};

use super::{Expr, Lowering, sign};
use crate::error::Result;

impl Lowering<'_, '_> {
    /// Evaluates `expr`. The arguments that a function does not take may be any.
    pub(super) fn math(
        &mut self,
        expr: Expr,
        fun: MathFunction,
        [x, y, z, w]: [Expr; 4],
    ) -> Result<Value> {
        use MathFunction as F;
        let (scalar, model) = (self.component(x)?, self.input.model);
        let y = if fun == F::Ldexp { self.word(y)? } else { self.value(y)? };
        let (x, z, w) = (self.value(x)?, self.value(z)?, self.value(w)?);
        let (sign, math) = (sign(scalar), self.b.math());
        Ok(match fun {
            F::Abs if scalar.kind == ScalarKind::Uint => x,
            F::Abs => math.abs(x),
            F::Sign => math.sign(x),
            F::Min => math.min(sign, x, y),
            F::Max => math.max(sign, x, y),
            F::Clamp => math.clamp(sign, x, y, z),
            F::Saturate => math.saturate(x),

            F::Cos => math.cos(x),
            F::Sin => math.sin(x),
            F::Tan => math.tan(x),
            F::Cosh => math.cosh(x),
            F::Sinh => math.sinh(x),
            F::Tanh => math.tanh(x),
            F::Acos => math.acos(x),
            F::Asin => math.asin(x),
            F::Atan => math.atan(x),
            F::Atan2 => math.atan2(x, y),
            F::Asinh => math.asinh(x),
            F::Acosh => math.acosh(x),
            F::Atanh => math.atanh(x),
            F::Radians => math.radians(x),
            F::Degrees => math.degrees(x),

            F::Ceil => math.ceil(x),
            F::Floor => math.floor(x),
            F::Round => math.round(Ties::ToEven, x),
            F::Trunc => math.trunc(x),
            F::Fract => math.fract(x),
            F::Modf | F::Frexp => return self.split(expr, fun, x),
            F::Ldexp => math.ldexp(x, y),
            F::QuantizeToF16 => math.quantize_to_f16(x),

            F::Exp => math.exp(x),
            F::Exp2 => math.exp2(x),
            F::Log => math.log(x),
            F::Log2 => math.log2(x),
            F::Pow => math.pow(x, y),
            F::Sqrt => math.sqrt(x),
            F::InverseSqrt => math.rsqrt(x),

            F::Fma => math.mad(x, y, z),
            F::Mix => math.mix(x, y, z),
            F::Step => math.step(x, y),
            F::SmoothStep => math.smoothstep(x, y, z),

            F::Dot => math.dot(x, y),
            F::Length => math.length(x),
            F::Distance => math.distance(x, y),
            F::Normalize => math.normalize(x),
            F::Cross => math.cross(x, y),
            F::FaceForward => math.face_forward(x, y, z),
            F::Reflect => math.reflect(x, y),
            F::Refract => math.refract(x, y, z),
            F::Outer => math.outer_product(x, y),
            F::Determinant => math.determinant(x),
            F::Inverse => math.inverse(x),
            F::Transpose => math.transpose(x),

            F::CountOneBits => math.count_ones(x),
            F::CountLeadingZeros => math.leading_zeros(x),
            F::CountTrailingZeros => math.trailing_zeros(x),
            F::FirstLeadingBit => math.find_msb(sign, x),
            F::FirstTrailingBit => math.find_lsb(x),
            F::ReverseBits => math.reverse_bits(x),
            F::ExtractBits => math.extract_bits(sign, x, y, z),
            F::InsertBits => math.insert_bits(x, y, z, w),

            F::Pack4x8snorm | F::Pack2x16snorm => math.pack_normalized(Signed, Ties::Up, x),
            F::Pack4x8unorm | F::Pack2x16unorm => math.pack_normalized(Unsigned, Ties::Up, x),
            F::Pack2x16float => math.pack_halves(x),
            F::Pack4xI8 | F::Pack4xU8 => math.pack(x),
            F::Pack4xI8Clamp | F::Pack4xU8Clamp => math.pack_clamped(sign, x),
            F::Unpack4x8snorm => math.unpack4x8_normalized(Signed, x),
            F::Unpack4x8unorm => math.unpack4x8_normalized(Unsigned, x),
            F::Unpack2x16snorm => math.unpack2x16_normalized(Signed, x),
            F::Unpack2x16unorm => math.unpack2x16_normalized(Unsigned, x),
            F::Unpack2x16float => math.unpack_halves(x),
            F::Unpack4xI8 => math.unpack4x8(Signed, x),
            F::Unpack4xU8 => math.unpack4x8(Unsigned, x),
            F::Dot4I8Packed => math.dot_bytes(model, Signed, x, y),
            F::Dot4U8Packed => math.dot_bytes(model, Unsigned, x, y),
        })
    }

    /// The struct that `modf` or `frexp` gives.
    fn split(&mut self, expr: Expr, fun: MathFunction, x: Value) -> Result<Value> {
        let (ty, math) = (self.type_of(expr)?, self.b.math());
        let [fraction, rest] = if fun == MathFunction::Modf { math.modf(x) } else { math.frexp(x) };
        // naga gives an exponent the width of the float.
        let wanted = self.b.context().member_type(ty, 1).unwrap_or(ty);
        let rest = self.b.math().convert(rest, Signed, wanted, Signed, Overflow::Undefined);
        Ok(self.b.aggregate(ty, &[fraction, rest]))
    }
}
