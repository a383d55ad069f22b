//! Floats in text, as `WriteConstantInternal` in DXC's `AsmWriter.cpp` prints them: a `float` has the digits or
//! the bits of the `double` that equals it.

use half::f16;

use crate::eval::to_float;
use crate::spelling::Text;

const DOUBLE_FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const DOUBLE_INFINITY: u64 = f64::INFINITY.to_bits();
const DOUBLE_SIGN: u64 = 1 << 63;

/// The powers of ten that a `double` holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// The digits after the point in C's `%e`.
const DECIMALS: usize = 6;

fn fraction_bits(width: u32) -> u32 {
    match width {
        16 => f16::MANTISSA_DIGITS - 1,
        32 => f32::MANTISSA_DIGITS - 1,
        _ => DOUBLE_FRACTION_BITS,
    }
}

/// The bits of the `double` that equals a float of `width` bits.
pub(super) fn widen(bits: u64, width: u32) -> u64 {
    let (value, fraction_bits) = (to_float(bits, width), fraction_bits(width));
    if !value.is_nan() {
        return value.to_bits();
    }
    // A conversion would make a signalling NaN quiet.
    let (sign, payload) = (bits >> (width - 1), bits & ((1 << fraction_bits) - 1));
    (sign * DOUBLE_SIGN) | DOUBLE_INFINITY | payload << (DOUBLE_FRACTION_BITS - fraction_bits)
}

/// Writes a float of `width` bits: as `%e` if that reads back as the same `double`, and else in hexadecimal.
pub(super) fn write(out: &mut Text, bits: u64, width: u32) {
    if width == 16 {
        out.put("0xH").digits::<16>(bits, 4);
        return;
    }
    let bits = widen(bits, width);
    let Some((digits, exponent)) = seven_digits(f64::from_bits(bits).abs()) else {
        out.put("0x").digits::<16>(bits, 1);
        return;
    };
    let one = POWERS_OF_TEN[DECIMALS] as u64;
    out.put(if bits & DOUBLE_SIGN == 0 { "" } else { "-" }).number(digits / one);
    out.put(".").digits::<10>(digits % one, DECIMALS);
    out.put(if exponent < 0 { "e-" } else { "e+" }).digits::<10>(exponent.unsigned_abs().into(), 2);
}

/// The seven digits and the exponent of a number with no sign, if they read back as it.
fn seven_digits(value: f64) -> Option<(u64, i32)> {
    if value == 0.0 {
        return Some((0, 0));
    }
    // Clinger's fast path: with an exact power of ten, one division rounds as parsing the digits would.
    let seven = POWERS_OF_TEN[DECIMALS]..POWERS_OF_TEN[DECIMALS + 1];
    if let Some(shift) = POWERS_OF_TEN.iter().position(|power| seven.contains(&(value * power))) {
        let digits = (value * POWERS_OF_TEN[shift]).round();
        if seven.contains(&digits) {
            let is_exact = digits / POWERS_OF_TEN[shift] == value;
            return is_exact.then_some((digits as u64, DECIMALS as i32 - shift as i32));
        }
    }
    let text = format!("{value:.DECIMALS$e}");
    let (digits, exponent) = text.split_once('e').filter(|_| text.parse() == Ok(value))?;
    Some((digits.replace('.', "").parse().ok()?, exponent.parse().ok()?))
}

/// The bits of the float of `width` bits that is nearest to a `double`. A NaN keeps its payload's high bits.
#[cfg(feature = "text")]
pub(super) fn narrow(double: u64, width: u32) -> u64 {
    use crate::eval::from_float;
    let value = f64::from_bits(double);
    match width {
        _ if value.is_nan() => {
            let payload = double & !(DOUBLE_SIGN | DOUBLE_INFINITY);
            let payload = payload >> (DOUBLE_FRACTION_BITS - fraction_bits(width));
            (double / DOUBLE_SIGN) << (width - 1) | from_float(f64::INFINITY, width) | payload
        }
        16 => f16::from_f64(value).to_bits().into(),
        _ => from_float(value, width),
    }
}
