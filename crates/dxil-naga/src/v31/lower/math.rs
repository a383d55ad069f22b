//! Picks the code for each of naga's math functions.

use std::f64::consts::PI;

use dxil::ir::{Builder, Value};
use dxil::ops::{BuilderExt, Op};
use naga::{MathFunction, Scalar, ScalarKind};
use smallvec::smallvec;

use super::operand::Scalars;
use super::{Expr, Lowering, sign};
use crate::builtins::Sign::{Signed, Unsigned};
use crate::builtins::{Components, convert, float, geometry, integer, packing, rounding};
use crate::error::Result;
use crate::v31::shapes::Shape;

impl Lowering<'_> {
    /// The arguments that a function does not take may be any.
    pub(super) fn math(&mut self, fun: MathFunction, [x, y, z, w]: [Expr; 4]) -> Result<Scalars> {
        use MathFunction as F;
        let (scalar, model) = (self.component(x)?, self.input.model);
        let (is_float, sign) = (scalar.kind == ScalarKind::Float, sign(scalar));
        match fun {
            F::Abs if is_float => self.op(Op::FABS, x),
            F::Abs if sign == Signed => self.each(x, integer::abs),
            F::Abs => self.value(x),
            F::Sign if is_float => self.each(x, float::sign),
            F::Sign => self.each(x, integer::sign),
            F::Min if is_float => self.map([x, y], |b, [x, y]| b.dx().fmin(x, y)),
            F::Min => self.map([x, y], |b, [x, y]| integer::min(b, sign, x, y)),
            F::Max if is_float => self.map([x, y], |b, [x, y]| b.dx().fmax(x, y)),
            F::Max => self.map([x, y], |b, [x, y]| integer::max(b, sign, x, y)),
            F::Clamp if is_float => {
                self.map([x, y, z], |b, [x, low, high]| float::clamp(b, x, low, high))
            }
            F::Clamp => {
                self.map([x, y, z], |b, [x, low, high]| integer::clamp(b, sign, x, low, high))
            }
            F::Saturate => self.op(Op::SATURATE, x),

            F::Cos => self.op(Op::COS, x),
            F::Sin => self.op(Op::SIN, x),
            F::Tan => self.op(Op::TAN, x),
            F::Cosh => self.op(Op::HCOS, x),
            F::Sinh => self.op(Op::HSIN, x),
            F::Tanh => self.op(Op::HTAN, x),
            F::Acos => self.op(Op::ACOS, x),
            F::Asin => self.op(Op::ASIN, x),
            F::Atan => self.op(Op::ATAN, x),
            F::Atan2 => self.map([x, y], |b, [y, x]| float::atan2(b, y, x)),
            F::Asinh => self.each(x, float::asinh),
            F::Acosh => self.each(x, float::acosh),
            F::Atanh => self.each(x, float::atanh),
            F::Radians => self.each(x, |b, x| float::times(b, x, PI / 180.0)),
            F::Degrees => self.each(x, |b, x| float::times(b, x, 180.0 / PI)),

            F::Ceil => self.each(x, rounding::ceil),
            F::Floor => self.each(x, rounding::floor),
            F::Round => self.each(x, rounding::round),
            F::Trunc => self.each(x, rounding::trunc),
            F::Fract => self.each(x, rounding::fract),
            F::Modf => self.split(x, rounding::modf),
            F::Frexp => {
                // naga gives the exponent the width of the float.
                let ty = self.scalar_type(Scalar { kind: ScalarKind::Sint, ..scalar })?;
                self.split(x, |b, x| {
                    let (fraction, power) = float::frexp(b, x);
                    (fraction, convert::resize(b, Signed, power, ty))
                })
            }
            F::Ldexp => self.map([x, y], |b, [x, power]| float::ldexp(b, x, power)),
            F::QuantizeToF16 => self.each(x, float::quantize_to_f16),

            F::Exp => self.each(x, float::exp),
            F::Exp2 => self.op(Op::EXP, x),
            F::Log => self.each(x, float::log),
            F::Log2 => self.op(Op::LOG, x),
            F::Pow => self.map([x, y], |b, [x, y]| float::pow(b, x, y)),
            F::Sqrt => self.each(x, float::sqrt),
            F::InverseSqrt => self.each(x, float::inverse_sqrt),

            F::Fma => self.map([x, y, z], |b, [x, y, z]| b.dx().fmad(x, y, z)),
            F::Mix => self.map([x, y, z], |b, [x, y, t]| float::mix(b, x, y, t)),
            F::Step => self.map([x, y], |b, [edge, x]| float::step(b, edge, x)),
            F::SmoothStep => {
                self.map([x, y, z], |b, [low, high, x]| float::smoothstep(b, low, high, x))
            }

            F::Dot => self.reduce([x, y], |b, [x, y]| geometry::dot(b, x, y)),
            F::Length => self.reduce([x], |b, [x]| geometry::length(b, x)),
            F::Distance => self.reduce([x, y], |b, [x, y]| geometry::distance(b, x, y)),
            F::Normalize => self.whole([x], |b, [x]| geometry::normalize(b, x)),
            F::Cross => self.whole([x, y], |b, [x, y]| geometry::cross(b, x, y)),
            F::FaceForward => {
                self.whole([x, y, z], |b, [x, y, z]| geometry::face_forward(b, x, y, z))
            }
            F::Reflect => self.whole([x, y], |b, [x, y]| geometry::reflect(b, x, y)),
            F::Refract => self.whole([x, y, z], |b, [x, y, z]| geometry::refract(b, x, y, z[0])),
            F::Outer => self.whole([x, y], |b, [x, y]| geometry::product(b, x, y, 1)),
            F::Determinant => self.reduce([x], |b, [x]| geometry::determinant(b, x)),
            F::Inverse => self.whole([x], |b, [x]| geometry::inverse(b, x)),
            F::Transpose => {
                let rows = if let Shape::Matrix { rows, .. } = self.shape(x) { rows } else { 1 };
                self.whole([x], |_, [x]| geometry::transpose(x, rows as usize))
            }

            F::CountOneBits => self.each(x, integer::count_one_bits),
            F::CountLeadingZeros => self.each(x, integer::count_leading_zeros),
            F::CountTrailingZeros => self.each(x, integer::count_trailing_zeros),
            F::FirstLeadingBit => self.each(x, |b, x| integer::first_leading_bit(b, sign, x)),
            F::FirstTrailingBit => self.each(x, integer::first_trailing_bit),
            F::ReverseBits => self.op(Op::BFREV, x),
            F::ExtractBits => self
                .map([x, y, z], |b, [x, at, count]| integer::extract_bits(b, sign, x, at, count)),
            F::InsertBits => self.map([x, y, z, w], |b, [x, new, at, count]| {
                integer::insert_bits(b, x, new, at, count)
            }),

            F::Pack4x8snorm | F::Pack2x16snorm => {
                self.reduce([x], |b, [x]| packing::pack_normalized(b, Signed, x))
            }
            F::Pack4x8unorm | F::Pack2x16unorm => {
                self.reduce([x], |b, [x]| packing::pack_normalized(b, Unsigned, x))
            }
            F::Pack2x16float => self.reduce([x], |b, [x]| packing::pack_halves(b, x)),
            F::Pack4xI8 | F::Pack4xU8 => self.reduce([x], |b, [x]| packing::pack(b, x)),
            F::Pack4xI8Clamp | F::Pack4xU8Clamp => {
                self.reduce([x], |b, [x]| packing::pack_clamped(b, sign, x))
            }
            F::Unpack4x8snorm => {
                self.whole([x], |b, [x]| packing::unpack_normalized(b, Signed, x[0], 4))
            }
            F::Unpack4x8unorm => {
                self.whole([x], |b, [x]| packing::unpack_normalized(b, Unsigned, x[0], 4))
            }
            F::Unpack2x16snorm => {
                self.whole([x], |b, [x]| packing::unpack_normalized(b, Signed, x[0], 2))
            }
            F::Unpack2x16unorm => {
                self.whole([x], |b, [x]| packing::unpack_normalized(b, Unsigned, x[0], 2))
            }
            F::Unpack2x16float => self.whole([x], |b, [x]| packing::unpack_halves(b, x[0])),
            F::Unpack4xI8 => self.whole([x], |b, [x]| packing::unpack(b, Signed, x[0], 4)),
            F::Unpack4xU8 => self.whole([x], |b, [x]| packing::unpack(b, Unsigned, x[0], 4)),
            F::Dot4I8Packed => {
                self.map([x, y], |b, [x, y]| packing::dot_bytes(b, model, Signed, x, y))
            }
            F::Dot4U8Packed => {
                self.map([x, y], |b, [x, y]| packing::dot_bytes(b, model, Unsigned, x, y))
            }
        }
    }

    fn op(&mut self, op: Op, argument: Expr) -> Result<Scalars> {
        self.map([argument], |b, component| b.dx().call(op, &[], &component))
    }

    fn each(
        &mut self,
        argument: Expr,
        emit: impl Fn(&mut Builder<'_>, Value) -> Value,
    ) -> Result<Scalars> {
        self.map([argument], |b, [component]| emit(b, component))
    }

    /// A struct of two members, which have a component for each of the argument's.
    fn split(
        &mut self,
        argument: Expr,
        emit: impl Fn(&mut Builder<'_>, Value) -> (Value, Value),
    ) -> Result<Scalars> {
        self.whole([argument], |b, [components]| {
            let (mut first, second): (Components, Components) =
                components.iter().map(|&component| emit(b, component)).unzip();
            first.extend(second);
            first
        })
    }

    /// Applies a function of whole vectors or matrices.
    fn whole<const N: usize>(
        &mut self,
        arguments: [Expr; N],
        emit: impl FnOnce(&mut Builder<'_>, [&[Value]; N]) -> Components,
    ) -> Result<Scalars> {
        let values = self.values(arguments)?;
        let result = emit(&mut self.b, values.map(|value| &self.pool[value.range()]));
        Ok(self.keep(&result))
    }

    /// Like [`whole`](Self::whole), for a function that gives a scalar.
    fn reduce<const N: usize>(
        &mut self,
        arguments: [Expr; N],
        emit: impl FnOnce(&mut Builder<'_>, [&[Value]; N]) -> Value,
    ) -> Result<Scalars> {
        self.whole(arguments, |b, arguments| smallvec![emit(b, arguments)])
    }
}
