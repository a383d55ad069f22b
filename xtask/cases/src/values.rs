//! The lists of values in a case's comments: as bytes, and compared with bytes.

use std::iter::repeat_n;

use anyhow::{Result, ensure};
use dxil::ir::f16;
use dxil_naga::v31::naga::{Scalar, ScalarKind};

/// The byte that fills padding, and outputs before the run.
pub const FILLER: u8 = 0xcd;

#[derive(Clone, Copy)]
pub(crate) struct Number(pub(crate) Scalar);

impl Number {
    /// Reads a type's name, such as `u8` or `f64`.
    fn named(word: &str) -> Option<Self> {
        let (letter, bits) = word.split_at_checked(1)?;
        let kind = match letter {
            "f" => ScalarKind::Float,
            "i" => ScalarKind::Sint,
            "u" => ScalarKind::Uint,
            _ => return None,
        };
        Some(Self(Scalar { kind, width: bits.parse::<u8>().ok()? / 8 }))
    }

    fn encode(self, word: &str) -> Result<Vec<u8>> {
        let bits = match (word.strip_prefix("0x"), self.0) {
            _ if word == "_" => u64::from_le_bytes([FILLER; 8]),
            (Some(digits), _) => u64::from_str_radix(digits, 16)?,
            (None, Scalar::F16) => word.parse::<f16>()?.to_bits().into(),
            (None, Scalar::F32) => word.parse::<f32>()?.to_bits().into(),
            (None, Scalar::F64) => word.parse::<f64>()?.to_bits(),
            (None, _) => word.parse::<i128>()? as u64,
        };
        Ok(bits.to_le_bytes()[..self.0.width.into()].to_vec())
    }

    /// The value of a float.
    fn float(self, bytes: &[u8]) -> Option<f64> {
        match self.0 {
            Scalar::F16 => Some(f16::from_bits(bits(bytes) as u16).into()),
            Scalar::F32 => Some(f32::from_bits(bits(bytes) as u32).into()),
            Scalar::F64 => Some(f64::from_bits(bits(bytes))),
            _ => None,
        }
    }
}

fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// Each value with its type, and with `VALUE*COUNT` written out.
fn typed<'a>(words: &[&'a str], mut number: Number) -> Result<Vec<(Number, &'a str)>> {
    let mut values = Vec::new();
    for &word in words {
        let (value, count) = word.split_once('*').unwrap_or((word, "1"));
        match Number::named(word) {
            Some(named) => number = named,
            None => values.extend(repeat_n((number, value), count.parse()?)),
        }
    }
    Ok(values)
}

pub(crate) fn bytes(words: &[&str], first: Number) -> Result<Vec<u8>> {
    let values = typed(words, first)?.into_iter().map(|(number, word)| number.encode(word));
    Ok(values.collect::<Result<Vec<_>>>()?.concat())
}

/// A float may be off by `tolerance`, which is relative for magnitudes above 1.
pub(crate) fn check(
    mut actual: &[u8],
    words: &[&str],
    first: Number,
    tolerance: f64,
) -> Result<()> {
    let size = bytes(words, first)?.len();
    ensure!(actual.len() == size, "got {} bytes, expected {size}", actual.len());
    let mut faults = Vec::new();
    for (index, (number, word)) in typed(words, first)?.into_iter().enumerate() {
        let expected = number.encode(word)?;
        let got;
        (got, actual) = actual.split_at(expected.len());
        let shown = match number.float(got).zip(number.float(&expected)) {
            _ if got == expected => continue,
            Some((got, it)) if (got - it).abs() <= tolerance * it.abs().clamp(1.0, f64::MAX) => {
                continue;
            }
            Some((got, _)) => got.to_string(),
            None => format!("{0} ({0:#x})", bits(got)),
        };
        faults.push(format!("value {index} is {shown}, not {word}"));
    }
    ensure!(faults.is_empty(), "{}", faults.join("; "));
    Ok(())
}
