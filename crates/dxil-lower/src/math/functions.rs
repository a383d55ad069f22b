//! The table of the functions that work on each component by itself.

use std::f64::consts::PI;

use dxil_core::ShaderModel;
use dxil_ir::{Builder, IntoValue, Type, Value};
use dxil_ops::{BuilderExt, Op};

use super::scalar::{float_like, is_float};
use super::shape::Class;
use super::{ByZero, Derivative, Math, Overflow, Sign, Ties};
use super::{convert, float, integer, packing, rounding};

/// A row is `name[choices](operands with their classes) => code for one component`.
macro_rules! componentwise {
    (|$b:ident| $($(#[$doc:meta])* $name:ident $([$($choice:ident: $ty:ty),*])? ($($operand:ident: $class:ident),*) => $code:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(mut self, $($($choice: $ty,)*)? $($operand: impl IntoValue),*) -> Value {
            let operands = [$((self.b.value($operand), Class::$class)),*];
            let [result] = self.map_operands(stringify!($name), &operands, &mut |$b, scalars| {
                let &[$($operand),*] = scalars else { unreachable!("each operand gives one scalar") };
                [$code]
            });
            result
        }
    )*};
}

fn min(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    if is_float(b, x) { b.dx().fmin(x, y) } else { integer::min(b, sign, x, y) }
}

fn max(b: &mut Builder<'_>, sign: Sign, x: Value, y: Value) -> Value {
    if is_float(b, x) { b.dx().fmax(x, y) } else { integer::max(b, sign, x, y) }
}

/// Functions of each component. A scalar beside a vector or a matrix stands for every component.
impl Math<'_, '_> {
    componentwise! { |b|
        /// The magnitude of a float or a signed integer. The least integer is its own.
        abs(x: Number) => if is_float(b, x) { b.dx().fabs(x) } else { integer::abs(b, x) };
        /// -1, 0 or 1, in the type of a float or a signed integer.
        sign(x: Number) => if is_float(b, x) { float::sign(b, x) } else { integer::sign(b, x) };
        /// The lesser number. A NaN loses.
        min[sign: Sign](x: Number, y: Number) => min(b, sign, x, y);
        /// The greater number. A NaN loses.
        max[sign: Sign](x: Number, y: Number) => max(b, sign, x, y);
        /// `min(max(x, low), high)`.
        clamp[sign: Sign](x: Number, low: Number, high: Number) => {
            let raised = max(b, sign, x, low);
            min(b, sign, raised, high)
        };
        /// `x` clamped to between 0 and 1. NaN gives 0.
        saturate(x: Float) => b.dx().saturate(x);
        /// `x * y + z`, fused or not as the hardware prefers: HLSL's `mad`, and GLSL's and WGSL's `fma`.
        mad(x: Number, y: Number, z: Number) => if is_float(b, x) { b.dx().fmad(x, y, z) } else { b.dx().imad(x, y, z) };
        /// `x + (y - x) * t`: HLSL's `lerp`.
        mix(x: Float, y: Float, t: Float) => float::mix(b, x, y, t);
        /// 0 where `x` is below `edge`, and else 1.
        step(edge: Float, x: Float) => float::step(b, edge, x);
        /// Hermite's curve from 0 at `low` to 1 at `high`.
        smoothstep(low: Float, high: Float, x: Float) => float::smoothstep(b, low, high, x);
        /// `1 / x`.
        rcp(x: Float) => b.fdiv(float_like(b, x, 1.0), x);
        /// The square root. That of a `double` keeps its precision.
        sqrt(x: Float) => float::sqrt(b, x);
        /// `1 / sqrt(x)`. That of a `double` keeps its precision.
        rsqrt(x: Float) => float::inverse_sqrt(b, x);
        /// Degrees as radians.
        radians(x: Float) => float::times(b, x, PI / 180.0);
        /// Radians as degrees.
        degrees(x: Float) => float::times(b, x, 180.0 / PI);
        /// Whether it is a NaN, even under fast math.
        is_nan(x: Float) => float::is_nan(b, x);
        /// Whether it is an infinity, even under fast math.
        is_inf(x: Float) => float::is_infinite(b, x);
        /// Whether it is neither a NaN nor an infinity, even under fast math.
        is_finite(x: Float) => float::is_finite(b, x);
        /// `x` with no more precision and range than a `half` has.
        quantize_to_f16(x: Float) => float::quantize_to_f16(b, x);
        /// `x` times 2 to an `i32` power, exactly.
        ldexp(x: Float, power: Word) => float::ldexp(b, x, power);
    }

    /// A fraction from 0.5 up to 1 in magnitude, and the `i32` power of two that makes it `x`. A subnormal
    /// `float` or `double` is its own fraction, with the power 0.
    #[track_caller]
    pub fn frexp(mut self, x: impl IntoValue) -> [Value; 2] {
        let operands = [(self.b.value(x), Class::Float)];
        self.map_operands("frexp", &operands, &mut |b, it| float::frexp(b, it[0]).into())
    }

    /// Converts by value to components of type `ty`. An `i1` is 0 or 1, and anything but 0 is true.
    #[track_caller]
    pub fn convert(
        mut self,
        x: impl IntoValue,
        from: Sign,
        ty: Type,
        to: Sign,
        overflow: Overflow,
    ) -> Value {
        let (cx, operands) = (self.b.context(), [(self.b.value(x), Class::Any)]);
        let ty = cx.scalar_type(ty);
        if !Class::Any.holds(cx, ty) {
            return self.b.fail(
                ty,
                format_args!("`convert` gives numbers or `i1`s, not `{}`", ty.display(cx)),
            );
        }
        self.map_operands("convert", &operands, &mut |b, it| {
            [convert::convert(b, it[0], from, ty, to, overflow)]
        })[0]
    }

    /// Applies a function of your own, such as a wave op, to each component of the operands.
    #[track_caller]
    pub fn map<const N: usize>(
        mut self,
        operands: [Value; N],
        mut emit: impl FnMut(&mut Builder<'_>, [Value; N]) -> Value,
    ) -> Value {
        const { assert!(N > 0, "`map` needs an operand") };
        self.map_operands("map", &operands.map(|it| (it, Class::Own)), &mut |b, it| {
            [emit(b, std::array::from_fn(|at| it[at]))]
        })[0]
    }
}

/// Rounding, which is exact for a `double` too.
impl Math<'_, '_> {
    componentwise! { |b|
        /// Towards negative infinity.
        floor(x: Float) => rounding::floor(b, x);
        /// Towards positive infinity.
        ceil(x: Float) => rounding::ceil(b, x);
        /// Towards zero.
        trunc(x: Float) => rounding::trunc(b, x);
        /// To the nearest whole number.
        round[ties: Ties](x: Float) => rounding::round(b, ties, x);
        /// `x - floor(x)`: HLSL's `frac`.
        fract(x: Float) => rounding::fract(b, x);
        /// `x - y * trunc(x / y)`, with the sign of `x`: HLSL's `fmod`, and `%` in HLSL and WGSL.
        frem(x: Float, y: Float) => rounding::remainder(b, x, y);
        /// `x - y * floor(x / y)`, with the sign of `y`: GLSL's `mod`.
        floored_frem(x: Float, y: Float) => rounding::modulo(b, x, y);
    }

    /// The fraction and the whole part, both with the sign of `x`.
    #[track_caller]
    pub fn modf(mut self, x: impl IntoValue) -> [Value; 2] {
        let operands = [(self.b.value(x), Class::Float)];
        self.map_operands("modf", &operands, &mut |b, it| rounding::modf(b, it[0]).into())
    }
}

/// Transcendental functions and derivatives. A `double` goes through `float`, and has its precision and range.
impl Math<'_, '_> {
    componentwise! { |b|
        /// The sine.
        sin(x: Float) => float::op(b, Op::SIN, x);
        /// The cosine.
        cos(x: Float) => float::op(b, Op::COS, x);
        /// The tangent.
        tan(x: Float) => float::op(b, Op::TAN, x);
        /// The arc sine.
        asin(x: Float) => float::op(b, Op::ASIN, x);
        /// The arc cosine.
        acos(x: Float) => float::op(b, Op::ACOS, x);
        /// The arc tangent.
        atan(x: Float) => float::op(b, Op::ATAN, x);
        /// The angle of the point (`x`, `y`), from -π to π. That of the origin is π / 2, as in DXC's code.
        atan2(y: Float, x: Float) => float::atan2(b, y, x);
        /// The hyperbolic sine.
        sinh(x: Float) => float::op(b, Op::HSIN, x);
        /// The hyperbolic cosine.
        cosh(x: Float) => float::op(b, Op::HCOS, x);
        /// The hyperbolic tangent.
        tanh(x: Float) => float::op(b, Op::HTAN, x);
        /// The inverse hyperbolic sine.
        asinh(x: Float) => float::asinh(b, x);
        /// The inverse hyperbolic cosine.
        acosh(x: Float) => float::acosh(b, x);
        /// The inverse hyperbolic tangent.
        atanh(x: Float) => float::atanh(b, x);
        /// e to the power `x`.
        exp(x: Float) => float::exp(b, x);
        /// 2 to the power `x`.
        exp2(x: Float) => float::op(b, Op::EXP, x);
        /// The natural logarithm.
        log(x: Float) => float::log(b, x);
        /// The logarithm to the base 2.
        log2(x: Float) => float::op(b, Op::LOG, x);
        /// The logarithm to the base 10.
        log10(x: Float) => float::log10(b, x);
        /// `x` to the power `y`. A negative `x` gives NaN, unless `y` is the constant 2.
        pow(x: Float, y: Float) => float::pow(b, x, y);
        /// The change from one pixel to the next on the right.
        ddx[kind: Derivative](x: Float) => float::ddx(b, kind, x);
        /// The change from one pixel to the next below.
        ddy[kind: Derivative](x: Float) => float::ddy(b, kind, x);
        /// `abs(ddx(x)) + abs(ddy(x))`.
        fwidth[kind: Derivative](x: Float) => float::fwidth(b, kind, x);
    }
}

/// Integers. A count or a position has the type of the number, and is -1 for "no such bit".
impl Math<'_, '_> {
    componentwise! { |b|
        /// The quotient, rounded towards zero.
        div[sign: Sign, by_zero: ByZero](x: Int, y: Int) => integer::divide(b, sign, by_zero, x, y);
        /// The remainder, with the sign of `x`.
        rem[sign: Sign, by_zero: ByZero](x: Int, y: Int) => integer::remainder(b, sign, by_zero, x, y);
        /// The remainder of signed integers, with the sign of `y`: SPIR-V's `OpSMod`.
        floored_rem[by_zero: ByZero](x: Int, y: Int) => integer::modulo(b, by_zero, x, y);
        /// Shifts left by an amount of any integer type, modulo the width.
        shl(x: Int, amount: Amount) => integer::shift_left(b, x, amount);
        /// Shifts right by an amount of any integer type, modulo the width.
        shr[sign: Sign](x: Int, amount: Amount) => integer::shift_right(b, sign, x, amount);
        /// How many bits are set.
        count_ones(x: Int) => integer::count_one_bits(b, x);
        /// How many bits are clear above the highest that is set.
        leading_zeros(x: Int) => integer::count_leading_zeros(b, x);
        /// How many bits are clear below the lowest that is set.
        trailing_zeros(x: Int) => integer::count_trailing_zeros(b, x);
        /// The position of the highest bit that is set or, if it is signed, that differs from the sign.
        find_msb[sign: Sign](x: Int) => integer::first_leading_bit(b, sign, x);
        /// The position of the lowest bit that is set.
        find_lsb(x: Int) => integer::first_trailing_bit(b, x);
        /// The bits in the opposite order.
        reverse_bits(x: Int) => b.dx().bfrev(x);
        /// `count` bits from `offset` on, which are `i32`s. The field is cut off at the top of `x`.
        extract_bits[sign: Sign](x: Int, offset: Word, count: Word) => integer::extract_bits(b, sign, x, offset, count);
        /// `x` with the low `count` bits of `new` from `offset` on. The field is cut off at the top of `x`.
        insert_bits(x: Int, new: Int, offset: Word, count: Word) => integer::insert_bits(b, x, new, offset, count);
        /// The dot product of the four bytes of two words. From shader model 6.4 that is one op.
        dot_bytes[model: ShaderModel, sign: Sign](x: Word, y: Word) => packing::dot_bytes(b, model, sign, x, y);
    }

    /// The unsigned sum, and its carry as 0 or 1.
    #[track_caller]
    pub fn add_carry(mut self, x: impl IntoValue, y: impl IntoValue) -> [Value; 2] {
        let operands = [self.b.value(x), self.b.value(y)].map(|it| (it, Class::Int));
        self.map_operands("add_carry", &operands, &mut |b, it| integer::add_carry(b, it[0], it[1]))
    }

    /// The unsigned difference, and its borrow as 0 or 1.
    #[track_caller]
    pub fn sub_borrow(mut self, x: impl IntoValue, y: impl IntoValue) -> [Value; 2] {
        let operands = [self.b.value(x), self.b.value(y)].map(|it| (it, Class::Int));
        self.map_operands("sub_borrow", &operands, &mut |b, it| {
            integer::sub_borrow(b, it[0], it[1])
        })
    }

    /// The low and the high half of the whole product.
    #[track_caller]
    pub fn mul_extended(mut self, sign: Sign, x: impl IntoValue, y: impl IntoValue) -> [Value; 2] {
        let operands = [self.b.value(x), self.b.value(y)].map(|it| (it, Class::Int));
        self.map_operands("mul_extended", &operands, &mut |b, it| {
            integer::mul_extended(b, sign, it[0], it[1])
        })
    }
}
