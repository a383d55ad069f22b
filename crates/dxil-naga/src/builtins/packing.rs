//! Two or four small numbers in one 32-bit word.

use dxil::ShaderModel;
use dxil::ir::{Builder, CastOp, Value};
use dxil::ops::BuilderExt;

use super::convert::join;
use super::{Lanes, Sign, float, geometry, integer, rounding};

const WORD_BITS: u32 = 32;

/// The greatest number in one of `count` fields.
fn greatest(sign: Sign, count: u32) -> i32 {
    (1 << (WORD_BITS / count - sign.pick(1, 0))) - 1
}

/// Packs the low bits of each lane.
pub(crate) fn pack(b: &mut Builder<'_>, lanes: &[Value]) -> Value {
    let count = lanes.len() as u32;
    let mut fields = Lanes::from(lanes);
    // The shift cuts off the last.
    for field in &mut fields[..lanes.len() - 1] {
        *field = b.and(*field, greatest(Sign::Unsigned, count));
    }
    join(b, &fields, WORD_BITS / count)
}

/// Packs lanes that fit their fields.
fn pack_in_range(b: &mut Builder<'_>, sign: Sign, lanes: &[Value]) -> Value {
    match sign {
        Sign::Signed => pack(b, lanes),
        Sign::Unsigned => join(b, lanes, WORD_BITS / lanes.len() as u32),
    }
}

pub(crate) fn pack_clamped(b: &mut Builder<'_>, sign: Sign, lanes: &[Value]) -> Value {
    let high = greatest(sign, lanes.len() as u32);
    let clamp = |&lane| match sign {
        Sign::Signed => integer::clamp(b, sign, lane, b.value(-high - 1), b.value(high)),
        Sign::Unsigned => b.dx().umin(lane, high),
    };
    let clamped: Lanes = lanes.iter().map(clamp).collect();
    pack_in_range(b, sign, &clamped)
}

/// `pack4x8snorm` and its kin. Halves round up, as WGSL says.
pub(crate) fn pack_normalized(b: &mut Builder<'_>, sign: Sign, lanes: &[Value]) -> Value {
    let (word, scale) = (b.context().i32(), greatest(sign, lanes.len() as u32) as f32);
    let quantize = |&lane| match sign {
        Sign::Signed => {
            let clamped = float::clamp(b, lane, b.value(-1.0f32), b.value(1.0f32));
            let scaled = b.dx().fmad(clamped, scale, 0.5f32);
            let whole = rounding::floor(b, scaled);
            b.fptosi(whole, word)
        }
        Sign::Unsigned => {
            let clamped = b.dx().saturate(lane);
            let scaled = b.dx().fmad(clamped, scale, 0.5f32);
            b.fptoui(scaled, word)
        }
    };
    let fields: Lanes = lanes.iter().map(quantize).collect();
    pack_in_range(b, sign, &fields)
}

pub(crate) fn pack_halves(b: &mut Builder<'_>, lanes: &[Value]) -> Value {
    let halves: Lanes = lanes.iter().map(|&lane| b.dx().legacy_f32_to_f16(lane)).collect();
    join(b, &halves, WORD_BITS / 2)
}

/// The `count` fields of a word, each as an `i32`.
pub(crate) fn unpack(b: &mut Builder<'_>, sign: Sign, word: Value, count: u32) -> Lanes {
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

pub(crate) fn unpack_normalized(b: &mut Builder<'_>, sign: Sign, word: Value, count: u32) -> Lanes {
    let mut lanes = unpack(b, sign, word, count);
    for lane in &mut lanes {
        let whole = b.cast(sign.pick(CastOp::SiToFp, CastOp::UiToFp), *lane, b.context().f32());
        *lane = b.fdiv(whole, greatest(sign, count) as f32);
        if sign == Sign::Signed {
            *lane = b.dx().fmax(*lane, -1.0f32);
        }
    }
    lanes
}

pub(crate) fn unpack_halves(b: &mut Builder<'_>, word: Value) -> Lanes {
    let high = b.lshr(word, WORD_BITS / 2);
    [word, high].into_iter().map(|half| b.dx().legacy_f16_to_f32(half)).collect()
}

/// The dot product of the four bytes of two words.
pub(crate) fn dot_bytes(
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
