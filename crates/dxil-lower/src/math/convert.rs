//! Conversions between scalar types, by value and by bits.

use std::cmp::Ordering;

use dxil_ir::{Builder, CastOp, FloatPredicate, IntPredicate, Type, Value, f16};
use dxil_ops::BuilderExt;

use super::scalar::{Components, Sign, bits, float_like, int_like, is_float};
use super::{float, integer};
use crate::LowerExt;

/// What a float gives that is out of the range of the integer type that it is converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Overflow {
    /// Anything, as in HLSL and GLSL. This is the cheapest.
    Undefined,
    /// The nearest number that both types have, as in WGSL. NaN gives the least.
    NearestFloat,
    /// The integer type's least or greatest number, as in Rust. NaN gives 0.
    Saturate,
}

/// Converts a scalar that is read as `from` to one of type `ty` that is read as `to`.
pub(super) fn convert(
    b: &mut Builder<'_>,
    x: Value,
    from: Sign,
    ty: Type,
    to: Sign,
    overflow: Overflow,
) -> Value {
    let cx = b.context();
    if b.type_of(x) == ty {
        return x;
    }
    match (is_float(b, x), cx.float_bits(ty)) {
        (true, _) if ty == cx.i1() => b.fcmp(FloatPredicate::Une, x, cx.zero(b.type_of(x))),
        (false, _) if ty == cx.i1() => b.icmp(IntPredicate::Ne, x, cx.zero(b.type_of(x))),
        (true, Some(width)) if width > bits(b, x) => b.fpext(x, ty),
        (true, Some(_)) => b.fptrunc(x, ty),
        (true, None) => float_to_int(b, x, ty, to, overflow),
        (false, Some(_)) if bits(b, x) == 1 => b.select(x, cx.const_float(ty, 1.0), cx.zero(ty)),
        (false, Some(_)) => b.cast(from.pick(CastOp::SiToFp, CastOp::UiToFp), x, ty),
        (false, None) if bits(b, x) == 1 => b.zext(x, ty),
        (false, None) => resize(b, from, x, ty),
    }
}

/// An integer in another width.
pub(crate) fn resize(b: &mut Builder<'_>, sign: Sign, x: Value, ty: Type) -> Value {
    match b.context().int_bits(ty).cmp(&Some(bits(b, x))) {
        Ordering::Equal => x,
        Ordering::Less => b.trunc(x, ty),
        Ordering::Greater => b.cast(sign.pick(CastOp::SExt, CastOp::ZExt), x, ty),
    }
}

fn float_to_int(b: &mut Builder<'_>, x: Value, ty: Type, sign: Sign, overflow: Overflow) -> Value {
    let cast = sign.pick(CastOp::FpToSi, CastOp::FpToUi);
    if overflow == Overflow::Undefined {
        return b.cast(cast, x, ty);
    }
    let (digits, largest) = match bits(b, x) {
        16 => (f16::MANTISSA_DIGITS, f16::MAX.to_f64()),
        32 => (f32::MANTISSA_DIGITS, f32::MAX.into()),
        _ => (f64::MANTISSA_DIGITS, f64::MAX),
    };
    let magnitude_bits = b.context().int_bits(ty).unwrap_or(1) - sign.pick(1, 0);
    let (end, spacing) = (1u128 << magnitude_bits, 1u128 << magnitude_bits.saturating_sub(digits));
    let low = sign.pick(-largest.min(end as f64), 0.0);
    let high = largest.min((end - spacing) as f64);
    let (low, high) = (float_like(b, x, low), float_like(b, x, high));
    if overflow == Overflow::NearestFloat {
        let clamped = float::clamp(b, x, low, high);
        return b.cast(cast, clamped, ty);
    }
    b.precise(|b| {
        let clamped = float::clamp(b, x, low, high);
        let mut result = b.cast(cast, clamped, ty);
        let is_above = b.fcmp(FloatPredicate::Ogt, x, high);
        result = b.select(is_above, int_like(b, result, end as i128 - 1), result);
        // `FMax` has already made 0 of an unsigned type's NaN and negative numbers.
        if sign == Sign::Signed {
            let is_below = b.fcmp(FloatPredicate::Olt, x, low);
            result = b.select(is_below, int_like(b, result, -(end as i128)), result);
            let is_nan = float::is_nan(b, x);
            result = b.select(is_nan, int_like(b, result, 0), result);
        }
        result
    })
}

/// The low and the high word of a `double`.
pub(super) fn split_double(b: &mut Builder<'_>, x: Value) -> [Value; 2] {
    let words = b.dx().split_double(x);
    [0, 1].map(|index| b.extract_value(words, index))
}

/// The bits of `components`, lowest first, as scalars of type `ty`. A `double` travels as two words, as it does
/// in DXC's code.
pub(crate) fn bitcast(b: &mut Builder<'_>, components: &[Value], ty: Type) -> Components {
    let cx = b.context();
    if b.type_of(components[0]) == ty {
        return components.into();
    }
    let mut integers = Components::new();
    for &component in components {
        match cx.float_bits(b.type_of(component)) {
            Some(64) => integers.extend(split_double(b, component)),
            Some(width) => integers.push(b.bitcast(component, cx.int(width))),
            None => integers.push(component),
        }
    }
    match cx.float_bits(ty) {
        Some(64) => {
            let words = regroup(b, &integers, 32);
            words.chunks_exact(2).map(|pair| b.dx().make_double(pair[0], pair[1])).collect()
        }
        Some(width) => regroup(b, &integers, width).iter().map(|&x| b.bitcast(x, ty)).collect(),
        None => regroup(b, &integers, cx.int_bits(ty).unwrap_or(1)),
    }
}

/// Cuts or joins integers of one width into integers of another.
fn regroup(b: &mut Builder<'_>, integers: &[Value], width: u32) -> Components {
    let (ty, old_width) = (b.context().int(width), bits(b, integers[0]));
    let mut regrouped = Components::new();
    if width > old_width {
        for group in integers.chunks((width / old_width) as usize) {
            let parts: Components = group.iter().map(|&part| b.zext(part, ty)).collect();
            regrouped.push(join(b, &parts, old_width));
        }
        return regrouped;
    }
    for &whole in integers {
        for start in (0..old_width).step_by(width as usize) {
            let amount = int_like(b, whole, start);
            let part = if start == 0 { whole } else { b.lshr(whole, amount) };
            regrouped.push(resize(b, Sign::Unsigned, part, ty));
        }
    }
    regrouped
}

/// One integer with `parts`, which have no bits above `width`, side by side from the bottom.
pub(super) fn join(b: &mut Builder<'_>, parts: &[Value], width: u32) -> Value {
    parts.iter().zip(0..).skip(1).fold(parts[0], |joined, (&part, position)| {
        let placed = integer::shift_left(b, part, b.value(position * width));
        b.or(joined, placed)
    })
}
