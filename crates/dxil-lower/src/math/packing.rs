//! Two or four small numbers in one 32-bit word.

use dxil_core::ShaderModel;
use dxil_ir::{Builder, CastOp, Value};
use dxil_ops::BuilderExt;

use super::convert::join;
use super::rounding::{self, Ties};
use super::scalar::{Components, Sign};
use super::{float, geometry, integer};

const WORD_BITS: u32 = 32;

/// The greatest number in one of `count` fields.
fn greatest(sign: Sign, count: u32) -> i32 {
    (1 << (WORD_BITS / count - sign.pick(1, 0))) - 1
}

/// Packs the low bits of each component.
pub(super) fn pack(b: &mut Builder<'_>, components: &[Value]) -> Value {
    let count = components.len() as u32;
    let mut fields = Components::from(components);
    // The shift cuts off the last.
    for field in &mut fields[..components.len() - 1] {
        *field = b.and(*field, greatest(Sign::Unsigned, count));
    }
    join(b, &fields, WORD_BITS / count)
}

/// Packs components that fit their fields.
fn pack_in_range(b: &mut Builder<'_>, sign: Sign, components: &[Value]) -> Value {
    match sign {
        Sign::Signed => pack(b, components),
        Sign::Unsigned => join(b, components, WORD_BITS / components.len() as u32),
    }
}

pub(super) fn pack_clamped(b: &mut Builder<'_>, sign: Sign, components: &[Value]) -> Value {
    let high = greatest(sign, components.len() as u32);
    let clamp = |&component| match sign {
        Sign::Signed => integer::clamp(b, sign, component, b.value(-high - 1), b.value(high)),
        Sign::Unsigned => b.dx().umin(component, high),
    };
    let clamped: Components = components.iter().map(clamp).collect();
    pack_in_range(b, sign, &clamped)
}

/// `pack4x8snorm` and its kin.
pub(super) fn pack_normalized(
    b: &mut Builder<'_>,
    sign: Sign,
    ties: Ties,
    components: &[Value],
) -> Value {
    let (word, scale) = (b.context().i32(), greatest(sign, components.len() as u32) as f32);
    let quantize = |&component| {
        let clamped = match sign {
            Sign::Signed => float::clamp(b, component, b.value(-1.0f32), b.value(1.0f32)),
            Sign::Unsigned => b.dx().saturate(component),
        };
        let whole = match (ties, sign) {
            // The conversion truncates.
            (Ties::Up | Ties::AwayFromZero, Sign::Unsigned) => b.dx().fmad(clamped, scale, 0.5f32),
            (Ties::Up, Sign::Signed) => {
                let scaled = b.dx().fmad(clamped, scale, 0.5f32);
                rounding::floor(b, scaled)
            }
            _ => {
                let scaled = b.fmul(clamped, scale);
                rounding::round(b, ties, scaled)
            }
        };
        b.cast(sign.pick(CastOp::FpToSi, CastOp::FpToUi), whole, word)
    };
    let fields: Components = components.iter().map(quantize).collect();
    pack_in_range(b, sign, &fields)
}

pub(super) fn pack_halves(b: &mut Builder<'_>, components: &[Value]) -> Value {
    let halves: Components =
        components.iter().map(|&component| b.dx().legacy_f32_to_f16(component)).collect();
    join(b, &halves, WORD_BITS / 2)
}

/// The `count` fields of a word, each as an `i32`.
pub(super) fn unpack(b: &mut Builder<'_>, sign: Sign, word: Value, count: u32) -> Components {
    let width = WORD_BITS / count;
    let field = |position| {
        let (below, above) = (position * width, (count - 1 - position) * width);
        match sign {
            _ if above == 0 => integer::shift_right(b, sign, word, b.value(below)),
            Sign::Signed => {
                let at_top = b.shl(word, above);
                b.ashr(at_top, WORD_BITS - width)
            }
            Sign::Unsigned => {
                let at_bottom = if below == 0 { word } else { b.lshr(word, below) };
                b.and(at_bottom, greatest(sign, count))
            }
        }
    };
    (0..count).map(field).collect()
}

pub(super) fn unpack_normalized(
    b: &mut Builder<'_>,
    sign: Sign,
    word: Value,
    count: u32,
) -> Components {
    let mut components = unpack(b, sign, word, count);
    for component in &mut components {
        let whole =
            b.cast(sign.pick(CastOp::SiToFp, CastOp::UiToFp), *component, b.context().f32());
        *component = b.fdiv(whole, greatest(sign, count) as f32);
        if sign == Sign::Signed {
            *component = b.dx().fmax(*component, -1.0f32);
        }
    }
    components
}

pub(super) fn unpack_halves(b: &mut Builder<'_>, word: Value) -> Components {
    let high = b.lshr(word, WORD_BITS / 2);
    [word, high].into_iter().map(|half| b.dx().legacy_f16_to_f32(half)).collect()
}

/// The dot product of the four bytes of two words.
pub(super) fn dot_bytes(
    b: &mut Builder<'_>,
    model: ShaderModel,
    sign: Sign,
    x: Value,
    y: Value,
) -> Value {
    match sign {
        _ if model < ShaderModel::V6_4 => {
            let (x, y) = (unpack(b, sign, x, 4), unpack(b, sign, y, 4));
            geometry::dot(b, &x, &y)
        }
        Sign::Signed => b.dx().dot4_add_i8_packed(0, x, y),
        Sign::Unsigned => b.dx().dot4_add_u8_packed(0, x, y),
    }
}
