//! The results that a job expects, and the reports of those that are wrong.

use dxil::Escaped;
use dxil::ir::eval::{sign_extend, to_float, truncate};

use super::buffer::Buffer;
use super::job::Names;
use super::number::{Kind, general};
use super::yaml::{Fields, Node, Result};

#[derive(Clone, Copy)]
enum Rule {
    Exact,
    /// Near zero, where units in the last place mean little, `near_zero` is the tolerance.
    Ulp {
        most: u32,
        near_zero: f64,
    },
    Epsilon(f64),
}

pub(super) struct Expectation<'n> {
    name: &'n str,
    rule: Rule,
    /// Whether an expected denormal may be flushed to a zero of the same sign.
    may_flush: bool,
    actual: usize,
    expected: usize,
}

impl<'n> Expectation<'n> {
    pub(super) fn read(
        fields: &Fields<'n>,
        names: &Names<'_>,
        buffers: &[Buffer<'_>],
    ) -> Result<Self> {
        let name = fields.required("Result")?.text()?;
        let (actual, expected) = (
            names.buffer(fields.required("Actual")?)?,
            names.buffer(fields.required("Expected")?)?,
        );
        let node = fields.required("Rule")?;
        let rules = [
            ("BufferExact", Rule::Exact),
            ("BufferFloatULP", Rule::Ulp { most: 0, near_zero: 0.0 }),
            ("BufferFloatEpsilon", Rule::Epsilon(0.0)),
        ];
        let rule = match node.choice(&rules)? {
            Rule::Exact => {
                return Ok(Self { name, rule: Rule::Exact, may_flush: false, actual, expected });
            }
            Rule::Ulp { .. } => Rule::Ulp {
                most: fields.required("ULPT")?.u32()?,
                near_zero: fields.or("ZeroTolerance", 0.0, Node::f64)?,
            },
            Rule::Epsilon(_) => Rule::Epsilon(fields.required("Epsilon")?.f64()?),
        };
        let number = buffers[actual].number;
        if number.kind != Kind::Float || number != buffers[expected].number {
            return Err(node.error("this rule compares two buffers of one float format"));
        }
        let modes = [("Any", true), ("FTZ", false), ("Preserve", false)];
        let may_flush = fields.or("DenormMode", true, |it| it.choice(&modes))?;
        Ok(Self { name, rule, may_flush, actual, expected })
    }

    fn accepts(&self, bits: u32, actual: u64, expected: u64) -> bool {
        let [got, wanted] = [actual, expected].map(|it| to_float(it, bits));
        let is_denormal = match bits {
            32 => (wanted as f32).is_subnormal(),
            _ => wanted.is_subnormal(),
        };
        let is_flushed =
            is_denormal && got == 0.0 && got.is_sign_negative() == wanted.is_sign_negative();
        // Maps floats to consecutive integers, so that a difference counts ULPs.
        let rank = |number| match sign_extend(number, bits) < 0 {
            true => -1 - i128::from(truncate(number, bits - 1)),
            false => i128::from(number),
        };
        match self.rule {
            Rule::Exact => actual == expected,
            _ if got == wanted || (self.may_flush && is_flushed) => true,
            _ if got.is_nan() || wanted.is_nan() => got.is_nan() && wanted.is_nan(),
            Rule::Epsilon(epsilon) => (got - wanted).abs() < epsilon,
            Rule::Ulp { near_zero, .. }
                if near_zero > 0.0 && got.abs().min(wanted.abs()) <= near_zero =>
            {
                (got - wanted).abs() <= near_zero
            }
            Rule::Ulp { most, .. } => rank(actual).abs_diff(rank(expected)) <= most.into(),
        }
    }

    /// Where the buffers first differ.
    fn difference(&self, actual: &Buffer<'_>, expected: &Buffer<'_>) -> Option<String> {
        let shape =
            |buffer: &Buffer<'_>| format!("{} x {} bytes", buffer.data.len(), buffer.data[0].len());
        if shape(actual) != shape(expected) {
            return Some(format!(
                "Sizes differ: expected {}, got {}",
                shape(expected),
                shape(actual)
            ));
        }
        let number = expected.number;
        for (element, (got, wanted)) in actual.data.iter().zip(&expected.data).enumerate() {
            let place =
                if actual.data.len() > 1 { format!(" of buffer {element}") } else { String::new() };
            let mut pairs = number.numbers(got).zip(number.numbers(wanted)).enumerate();
            if let Some((index, (got, wanted))) =
                pairs.find(|&(_, (a, b))| !self.accepts(number.bits, a, b))
            {
                let [got, wanted] =
                    [got, wanted].map(|it| format!("{} ({it:#x})", number.print(it)));
                return Some(format!(
                    "First mismatch at element {index}{place}: expected {wanted}, got {got}"
                ));
            }
            let whole = got.len() - got.len() % number.size();
            if got[whole..] != wanted[whole..] {
                return Some(format!("The last bytes{place} differ"));
            }
        }
        None
    }

    /// The report of a wrong result, in `offloader`'s format.
    pub(super) fn failure(&self, buffers: &[Buffer<'_>]) -> Option<String> {
        let (actual, expected) = (&buffers[self.actual], &buffers[self.expected]);
        let difference = self.difference(actual, expected)?;
        let rule = match self.rule {
            Rule::Exact => "BufferExact".to_owned(),
            Rule::Ulp { most, .. } => format!("BufferFloatULP\nULP: {most}"),
            Rule::Epsilon(epsilon) => format!("BufferFloatEpsilon\nEpsilon: {}", general(epsilon)),
        };
        let mut out = format!("Test failed: {}\nComparison Rule: {rule}\n", Escaped(self.name));
        for (title, buffer) in [("Expected", expected), ("Got", actual)] {
            out += &format!("{title}:\n---\n");
            buffer.print(&mut out, "");
            out += "...\n";
        }
        Some(out + &difference)
    }
}
