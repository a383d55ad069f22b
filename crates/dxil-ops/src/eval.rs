//! What the arithmetic ops compute, for the constant folder and for an executor.
//!
//! Scalars are bit patterns, as in [`dxil_ir::eval`]. An op that hardware only approximates is computed in
//! double precision by `libm` and rounded once, so its result is the same on any machine.

use dxil_ir::eval::{self, from_float, sign_extend, to_float, truncate};
use dxil_ir::{BinaryOp, CastOp, f16};

use crate::{Op, PackMode, UnpackMode};

impl Op {
    /// The result of an arithmetic op on scalars, or `None` for any other op, or for the wrong number of operands.
    ///
    /// `bits` is the width of the overload. For an op that gives a struct, `member` picks one of its members.
    ///
    /// ```
    /// use dxil_ops::Op;
    ///
    /// assert_eq!(Op::IMIN.evaluate(16, &[0xffff, 1], 0), Some(0xffff));
    /// assert_eq!(Op::UDIV.evaluate(32, &[17, 5], 1), Some(2));
    /// assert_eq!(Op::THREAD_ID.evaluate(32, &[0], 0), None);
    /// ```
    #[inline(always)] // The executor's loops pass a constant op and width, which leaves one arm.
    pub fn evaluate(self, bits: u32, operands: &[u64], member: u32) -> Option<u64> {
        let float = |value| to_float(value, bits);
        let signed = |value| sign_extend(value, bits);
        let int = |result| truncate(result, bits);
        let pair = |first: u64, second: u64| truncate(if member == 0 { first } else { second }, 32);
        let select = |condition, x: u64, y: u64| if condition { x } else { y };
        let rounded = |number| from_float(number, bits);
        Some(match (self, operands) {
            (Self::FABS, &[x]) => truncate(x, bits.saturating_sub(1)),
            (Self::IS_NAN, &[x]) => float(x).is_nan().into(),
            (Self::IS_INF, &[x]) => float(x).is_infinite().into(),
            (Self::IS_FINITE, &[x]) => float(x).is_finite().into(),
            (Self::IS_NORMAL, &[x]) => is_normal(x, bits).into(),
            (Self::SATURATE, &[x]) => rounded(if float(x) > 0.0 { float(x).min(1.0) } else { 0.0 }),
            (Self::ROUND_NE, &[x]) => rounded(float(x).round_ties_even()),
            (Self::ROUND_NI, &[x]) => rounded(float(x).floor()),
            (Self::ROUND_PI, &[x]) => rounded(float(x).ceil()),
            (Self::ROUND_Z, &[x]) => rounded(float(x).trunc()),
            (Self::FRC, &[x]) => {
                // It must stay below 1 once it is rounded.
                let part = rounded(float(x) - float(x).floor());
                part - u64::from(part == rounded(1.0))
            }
            (Self::SQRT, &[x]) => rounded(float(x).sqrt()),
            (Self::RSQRT, &[x]) => rounded(float(x).sqrt().recip()),
            (Self::EXP, &[x]) => rounded(libm::exp2(float(x))),
            (Self::LOG, &[x]) => rounded(libm::log2(float(x))),
            (Self::SIN, &[x]) => rounded(libm::sin(float(x))),
            (Self::COS, &[x]) => rounded(libm::cos(float(x))),
            (Self::TAN, &[x]) => rounded(libm::tan(float(x))),
            (Self::ASIN, &[x]) => rounded(libm::asin(float(x))),
            (Self::ACOS, &[x]) => rounded(libm::acos(float(x))),
            (Self::ATAN, &[x]) => rounded(libm::atan(float(x))),
            (Self::HSIN, &[x]) => rounded(libm::sinh(float(x))),
            (Self::HCOS, &[x]) => rounded(libm::cosh(float(x))),
            (Self::HTAN, &[x]) => rounded(libm::tanh(float(x))),
            // As IEEE 754's minNum and maxNum: if one operand is NaN, the result is the other.
            (Self::FMIN, &[x, y]) => select(float(x) < float(y) || float(y).is_nan(), x, y),
            (Self::FMAX, &[x, y]) => select(float(x) >= float(y) || float(y).is_nan(), x, y),
            (Self::FMAD, &[x, y, z]) => rounded(float(x) * float(y) + float(z)),
            (Self::FMA, &[x, y, z]) => rounded(float(x).mul_add(float(y), float(z))),
            (Self::DOT2 | Self::DOT3 | Self::DOT4 | Self::FDOT, [_, _, ..]) => {
                let (first, second) = operands.split_at(operands.len() / 2);
                rounded(first.iter().zip(second).map(|(&x, &y)| float(x) * float(y)).sum())
            }
            (Self::DOT2_ADD_HALF, &[sum, ax, ay, bx, by]) => {
                let product = |a, b| to_float(a, 16) * to_float(b, 16);
                rounded(float(sum) + product(ax, bx) + product(ay, by))
            }

            (Self::IMIN, &[x, y]) => select(signed(x) < signed(y), x, y),
            (Self::IMAX, &[x, y]) => select(signed(x) > signed(y), x, y),
            (Self::UMIN, &[x, y]) => x.min(y),
            (Self::UMAX, &[x, y]) => x.max(y),
            (Self::IMAD | Self::UMAD, &[x, y, z]) => int(x.wrapping_mul(y).wrapping_add(z)),
            (Self::IMUL, &[x, y]) => {
                let product = signed(x).wrapping_mul(signed(y)) as u64;
                pair(product >> 32, product)
            }
            (Self::UMUL, &[x, y]) => pair(x.wrapping_mul(y) >> 32, x.wrapping_mul(y)),
            (Self::UDIV, &[x, y]) => {
                pair(eval::binary(BinaryOp::UDiv, 32, x, y), eval::binary(BinaryOp::URem, 32, x, y))
            }
            (Self::UADDC, &[x, y]) => pair(x.wrapping_add(y), x.wrapping_add(y) >> 32),
            (Self::USUBB, &[x, y]) => pair(x.wrapping_sub(y), (x < y).into()),
            (Self::VECTOR_REDUCE_AND, _) => operands.iter().fold(int(u64::MAX), |all, x| all & x),
            (Self::VECTOR_REDUCE_OR, _) => operands.iter().fold(0, |any, x| any | x),

            (Self::BFREV, &[x]) => x.reverse_bits() >> (64 - bits.clamp(1, 64)),
            (Self::COUNTBITS, &[x]) => x.count_ones().into(),
            (Self::FIRSTBIT_LO, &[x]) => select(x == 0, NO_BIT, x.trailing_zeros().into()),
            (Self::FIRSTBIT_HI, &[x]) => leading_zeros(x, bits),
            (Self::FIRSTBIT_SHI, &[x]) => {
                leading_zeros(if signed(x) < 0 { int(!x) } else { x }, bits)
            }
            (Self::UBFE, &[width, offset, x]) => truncate(x >> (offset % 32), width as u32 % 32),
            (Self::IBFE, &[width, offset, x]) => match width as u32 % 32 {
                0 => 0,
                width => int(sign_extend((signed(x) >> (offset % 32)) as u64, width) as u64),
            },
            (Self::BFI, &[width, offset, field, x]) => {
                let mask = truncate(u64::MAX, width as u32 % 32) << (offset % 32);
                int((field << (offset % 32)) & mask | x & !mask)
            }

            (Self::MSAD, &[reference, source, sum]) => {
                let pairs = bytes(reference).into_iter().zip(bytes(source));
                let total: u64 = pairs.filter(|it| it.0 != 0).map(|(a, b)| a.abs_diff(b)).sum();
                sum.saturating_add(total).min(u32::MAX.into())
            }
            (Self::DOT4_ADD_I8_PACKED | Self::DOT4_ADD_U8_PACKED, &[sum, a, b]) => {
                let widen = |byte| widen_byte(byte, self == Self::DOT4_ADD_I8_PACKED);
                let pairs = bytes(a).into_iter().zip(bytes(b));
                int(pairs
                    .fold(sum, |sum, (a, b)| sum.wrapping_add(widen(a).wrapping_mul(widen(b)))))
            }
            (Self::UNPACK4X8, &[mode, x]) => {
                let is_signed = UnpackMode::from_raw(mode as u8) == UnpackMode::SIGNED;
                int(widen_byte(*bytes(x).get(member as usize)?, is_signed))
            }
            (Self::PACK4X8, &[mode, x, y, z, w]) => {
                let narrow = |value| match PackMode::from_raw(mode as u8) {
                    PackMode::UNSIGNED_CLAMP => signed(value).clamp(0, 255) as u8,
                    PackMode::SIGNED_CLAMP => signed(value).clamp(-128, 127) as u8,
                    _ => value as u8,
                };
                u32::from_le_bytes([x, y, z, w].map(narrow)).into()
            }

            (Self::MAKE_DOUBLE, &[low, high]) => low | high << 32,
            (Self::SPLIT_DOUBLE, &[x]) => pair(x, x >> 32),
            (Self::LEGACY_F32_TO_F16, &[x]) => half_toward_zero(to_float(x, 32)),
            (Self::LEGACY_F16_TO_F32, &[x]) => eval::cast(CastOp::FpExt, 16, 32, x),
            (Self::LEGACY_DOUBLE_TO_FLOAT, &[x]) => eval::cast(CastOp::FpTrunc, 64, 32, x),
            (Self::LEGACY_DOUBLE_TO_SINT32, &[x]) => eval::cast(CastOp::FpToSi, 64, 32, x),
            (Self::LEGACY_DOUBLE_TO_UINT32, &[x]) => eval::cast(CastOp::FpToUi, 64, 32, x),
            (
                Self::BITCAST_I16_TO_F16
                | Self::BITCAST_F16_TO_I16
                | Self::BITCAST_I32_TO_F32
                | Self::BITCAST_F32_TO_I32
                | Self::BITCAST_I64_TO_F64
                | Self::BITCAST_F64_TO_I64,
                &[x],
            ) => x,
            _ => return None,
        })
    }
}

/// The result of a `firstbit` op that finds no bit.
const NO_BIT: u64 = u32::MAX as u64;

fn leading_zeros(value: u64, bits: u32) -> u64 {
    value.checked_ilog2().map_or(NO_BIT, |highest| bits.saturating_sub(1 + highest).into())
}

fn is_normal(value: u64, bits: u32) -> bool {
    match bits {
        16 => f16::from_bits(value as u16).is_normal(),
        32 => f32::from_bits(value as u32).is_normal(),
        _ => f64::from_bits(value).is_normal(),
    }
}

fn bytes(word: u64) -> [u64; 4] {
    (word as u32).to_le_bytes().map(u64::from)
}

fn widen_byte(byte: u64, is_signed: bool) -> u64 {
    if is_signed { sign_extend(byte, 8) as u64 } else { byte }
}

/// Direct3D narrows to a `half` towards zero, so no finite number overflows to infinity.
fn half_toward_zero(number: f64) -> u64 {
    let nearest = from_float(number, 16);
    nearest - u64::from(to_float(nearest, 16).abs() > number.abs())
}
