//! `dxil specialize`.

use std::path::PathBuf;

use anyhow::Result;
use dxil::shader::{Number, Specialization, specialize};
use dxil::{ComponentType as C, ResourceClass};

use super::remap::register;
use crate::emitting::Emitting;
use crate::io::Input;

/// Turn members of constant buffers into constants, and optimise
///
/// The output computes what the input would with those values bound, and has the same bindings and signatures.
/// The rest is as for `dxil rebuild`.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Values:
  quality=2                a member by its reflected name; also `true`, `false`, `0x1f` and `0.5`
  tint=1,0.5,0             each scalar of a vector, a matrix (row by row), an array or a struct
  Scene.lights[2].color.x=1   a part of a member, after its buffer's name if that is needed
  b0+16=3,0.5              32-bit words at a byte offset, which needs no reflection: 3 is an integer, and 3.0 a float
  b1,space2+8:double=3     the same for another type: bool, int, uint, float, half, double, int16_t, uint64_t...
  Scene+16=3               an offset in the buffer with a name

Examples:
  dxil specialize uber.dxil use_fog=false light_count=4 -o four-lights.dxil
  dxil specialize stripped.dxil b0+0=1 b0+4=0.25 -o variant.dxil")]
pub(crate) struct Args {
    /// A container, bitcode or text, or `-` for standard input
    input: PathBuf,
    /// The values
    #[arg(required = true, value_name = "NAME=VALUE", value_parser = parse_setting)]
    settings: Vec<Setting>,
    /// Where to write the signed container, or `-` for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// Ignore members and buffers that the shader does not have
    #[arg(long)]
    ignore_missing: bool,
    #[command(flatten)]
    emitting: Emitting,
}

#[derive(Clone, Debug)]
enum Setting {
    Member(String, Vec<Number>),
    Bytes { buffer: String, offset: u32, bytes: Vec<u8> },
}

/// HLSL's name for each type that can follow an offset, and its width.
const TYPES: [(&str, C, u32); 10] = [
    ("bool", C::I1, 32),
    ("int", C::I32, 32),
    ("uint", C::U32, 32),
    ("float", C::F32, 32),
    ("half", C::F16, 16),
    ("double", C::F64, 64),
    ("int16_t", C::I16, 16),
    ("uint16_t", C::U16, 16),
    ("int64_t", C::I64, 64),
    ("uint64_t", C::U64, 64),
];

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut values = Specialization::new().with_missing_ignored(self.ignore_missing);
        for setting in self.settings {
            values = match setting {
                Setting::Member(path, numbers) => values.member(&path, numbers),
                Setting::Bytes { buffer, offset, bytes } => match register(&buffer) {
                    Some((ResourceClass::CBUFFER, at)) => values.bytes(at, offset, &bytes),
                    _ => values.bytes_of(&buffer, offset, &bytes),
                },
            };
        }
        self.emitting.run(&Input::read(&self.input)?, &self.output, |cx, mut shader, options| {
            specialize(cx, &mut shader, &values)?;
            dxil::emit(cx, shader, options)
        })
    }
}

fn parse_setting(text: &str) -> Result<Setting, String> {
    let (place, values) =
        text.split_once('=').ok_or("expected `NAME=VALUE` or `b0+OFFSET=VALUE`")?;
    let numbers = values.split(',').map(parse_number).collect::<Result<Vec<_>, _>>()?;
    let Some((buffer, offset)) = place.split_once('+') else {
        return Ok(Setting::Member(place.trim().into(), numbers));
    };
    let (offset, type_name) =
        offset.split_once(':').map_or((offset, None), |(a, b)| (a, Some(b.trim())));
    let offset = parse_integer(offset.trim()).and_then(|offset| offset.try_into().ok());
    let offset: u32 = offset.ok_or("expected an offset in bytes after `+`")?;

    let mut bytes = Vec::new();
    for number in numbers {
        let name = type_name.unwrap_or(match number {
            Number::Integer(..0) => "int",
            Number::Integer(_) => "uint",
            _ => "float",
        });
        let ty = TYPES.iter().find(|it| it.0 == name);
        let &(_, component, width) = ty.ok_or("expected a type such as `float` after `:`")?;
        let size = width / 8;
        if !offset.is_multiple_of(size) {
            return Err(format!("the offset of a `{name}` is a multiple of {size}, not {offset}"));
        }
        let bits = number.to_bits(component, width);
        let bits = bits.ok_or_else(|| format!("`{name}` cannot hold {number}"))?;
        bytes.extend(&bits.to_le_bytes()[..size as usize]);
    }
    Ok(Setting::Bytes { buffer: buffer.trim().into(), offset, bytes })
}

fn parse_integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn parse_number(text: &str) -> Result<Number, String> {
    let text = text.trim();
    let integer = parse_integer(text).or(text.parse::<bool>().ok().map(i128::from));
    let number = integer.map(Number::Integer).or(text.parse().ok().map(Number::Float));
    number.ok_or_else(|| {
        format!("expected a number, `true` or `false`, found `{}`", dxil::Escaped(text))
    })
}
