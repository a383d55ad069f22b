//! The types of a job's numbers, read and printed as LLVM does.

use dxil::Escaped;
use dxil::ir::eval::{sign_extend, to_float, truncate};

use super::yaml::{Node, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Hex,
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct NumberType {
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    pub(super) bits: u32,
}

const TYPES: [(&str, Kind, u32); 15] = [
    ("Hex8", Kind::Hex, 8),
    ("Hex16", Kind::Hex, 16),
    ("Hex32", Kind::Hex, 32),
    ("Hex64", Kind::Hex, 64),
    ("UInt16", Kind::Unsigned, 16),
    ("UInt32", Kind::Unsigned, 32),
    ("UInt64", Kind::Unsigned, 64),
    ("Int16", Kind::Signed, 16),
    ("Int32", Kind::Signed, 32),
    ("Int64", Kind::Signed, 64),
    ("Float16", Kind::Float, 16),
    ("Float32", Kind::Float, 32),
    ("Float64", Kind::Float, 64),
    ("Depth32", Kind::Float, 32),
    ("Bool", Kind::Unsigned, 32),
];

impl NumberType {
    pub(super) fn read(node: &Node<'_>) -> Result<Self> {
        node.choice(&TYPES.map(|(name, kind, bits)| (name, Self { name, kind, bits })))
    }

    pub(super) fn size(self) -> usize {
        self.bits as usize / 8
    }

    /// The bits of a number. A `Float16` is written as its bits.
    pub(super) fn parse(self, node: &Node<'_>) -> Result<u64> {
        let text = node.text()?;
        let fits = |least: i128| {
            let number = integer(text).filter(|it| (least..least + (1 << self.bits)).contains(it));
            number.map(|number| truncate(number as u64, self.bits))
        };
        let bits = match (self.kind, self.bits) {
            (Kind::Float, 32) => text
                .parse()
                .ok()
                .or(hex_float(text).map(|it| it as f32))
                .map(|it| it.to_bits().into()),
            (Kind::Float, 64) => text.parse().ok().or(hex_float(text)).map(f64::to_bits),
            (Kind::Signed, _) => fits(-1 << (self.bits - 1)),
            _ => fits(0),
        };
        let hint = if self.name == "Float16" {
            ", which is written as its bits, as in 0x3C00"
        } else {
            ""
        };
        bits.ok_or_else(|| {
            node.error(format!("`{}` is not a valid {}{hint}", Escaped(text), self.name))
        })
    }

    pub(super) fn numbers(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        bytes.chunks_exact(self.size()).map(number)
    }

    pub(super) fn print(self, number: u64) -> String {
        match (self.kind, self.bits) {
            (Kind::Hex, _) | (Kind::Float, 16) => format!("0x{number:X}"),
            (Kind::Unsigned, _) => number.to_string(),
            (Kind::Signed, _) => sign_extend(number, self.bits).to_string(),
            (Kind::Float, _) => general(to_float(number, self.bits)),
        }
    }
}

/// An integer as in C, or with `0b` or `0o`.
fn integer(text: &str) -> Option<i128> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', b'o', ..] => (8, &text[2..]),
        [b'0', _, ..] => (8, &text[1..]),
        _ => (10, text),
    };
    u64::from_str_radix(digits, radix).ok().map(|number| sign * i128::from(number))
}

/// A float in hexadecimal, as `strtod` takes it: `0x10`, `-0x1.8p3`.
fn hex_float(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let text = text.strip_prefix("0x").or(text.strip_prefix("0X"))?;
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()? as f64;
    let exponent = i32::from(exponent.parse::<i16>().ok()?)
        - 4 * i32::try_from(fraction.len()).ok()?.min(1 << 20);
    // In two steps, since the whole power of a denormal would be zero.
    Some(sign * mantissa * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// A number as `printf` prints it for `%g`.
pub(super) fn general(number: f64) -> String {
    let scientific = format!("{number:.5e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        let sign = if number.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if number.is_nan() { "nan" } else { "inf" });
    };
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent @ -4..6 => trimmed(&format!("{number:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}

impl Node<'_> {
    pub(super) fn u32(&self) -> Result<u32> {
        Ok(NumberType { name: "whole number below 2^32", kind: Kind::Unsigned, bits: 32 }
            .parse(self)? as u32)
    }

    pub(super) fn f64(&self) -> Result<f64> {
        NumberType { name: "number", kind: Kind::Float, bits: 64 }.parse(self).map(f64::from_bits)
    }

    pub(super) fn bool(&self) -> Result<bool> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => Ok(true),
            "false" | "no" | "off" | "n" => Ok(false),
            _ => Err(self.error("expected `true` or `false`")),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn floats_print_as_printf_prints_them() {
        let numbers =
            [0.0, -0.0, 100000.0, 999999.5, 1234567.0, 0.0001, 0.00001234, 1e100, -f64::NAN];
        let printed =
            ["0", "-0", "100000", "1e+06", "1.23457e+06", "0.0001", "1.234e-05", "1e+100", "-nan"];
        assert_eq!(numbers.map(super::general), printed);
    }

    #[test]
    fn numbers_are_read_as_c_reads_them() {
        assert_eq!(["010", "-0x10", "0b11", "0"].map(super::integer), [8, -16, 3, 0].map(Some));
        assert_eq!(
            ["0x10", "-0x1.8p3", "0x1p-1074"].map(super::hex_float),
            [16.0, -12.0, 5e-324].map(Some)
        );
    }
}
