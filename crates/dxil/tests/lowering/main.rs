//! Tests of the lowering layer. Each runs its code in `dxil-run`, before and after the passes, against results that
//! are worked out in Rust.

mod floats;
mod flow;
mod integers;
mod linear;
mod memory;
mod misuse;
mod model;

use dxil::ir::{Builder, Context, MathFlags, Type, Value, f16};
use dxil::lower::LowerExt;
use dxil::ops::{BuilderExt, LowPrecision};
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};
use dxil_run::{Bindings, Buffer, Program, Register};

const WIDTHS: [u32; 3] = [16, 32, 64];

/// A scalar type, by its bits.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Float(u32),
    Int(u32),
}

impl Kind {
    fn ty(self, cx: &Context) -> Type {
        match self {
            Self::Float(16) => cx.f16(),
            Self::Float(32) => cx.f32(),
            Self::Float(_) => cx.f64(),
            Self::Int(bits) => cx.int(bits),
        }
    }
}

fn encode(x: f64, bits: u32) -> u64 {
    match bits {
        16 => f16::from_f64(x).to_bits().into(),
        32 => (x as f32).to_bits().into(),
        _ => x.to_bits(),
    }
}

fn decode(x: u64, bits: u32) -> f64 {
    match bits {
        16 => f16::from_bits(x as u16).to_f64(),
        32 => f32::from_bits(x as u32).into(),
        _ => f64::from_bits(x),
    }
}

/// The nearest float of this width.
fn rounded(x: f64, bits: u32) -> f64 {
    decode(encode(x, bits), bits)
}

/// Whether `found` is within `steps` roundings of `wanted`, or of 1 if that is greater. No steps asks for equality.
fn is_close(found: f64, wanted: f64, bits: u32, steps: f64) -> bool {
    let (wanted, epsilon) = (rounded(wanted, bits), decode(encode(1.0, bits) + 1, bits) - 1.0);
    let is_near =
        wanted.is_finite() && (found - wanted).abs() <= steps * epsilon * wanted.abs().max(1.0);
    found == wanted || (found.is_nan() && wanted.is_nan()) || is_near
}

/// Calls `test` with the program as it was built, and as it is optimised, validated and signed.
#[track_caller]
fn for_each_program<T>(
    cx: &Context,
    mut shader: Shader,
    test: impl Fn(Program<'_>) -> T,
) -> [T; 2] {
    let built = test(Program::new(cx, &shader).unwrap());
    shader.optimize(cx).unwrap();
    let bytes =
        dxil::emit(cx, shader, &EmitOptions::default()).unwrap_or_else(|error| panic!("{error}"));
    [built, test(Program::from_container(&bytes).unwrap())]
}

/// Runs `emit` on each row of operands, one lane for each. Gives, for each program, the bits of the scalars of each
/// row's result.
#[track_caller]
fn run(
    kinds: &[Kind],
    rows: &[Vec<u64>],
    emit: &dyn Fn(&mut Builder<'_>, &[Value]) -> Value,
) -> [Vec<Vec<u64>>; 2] {
    let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_6));
    shader.set_low_precision(LowPrecision::Native);
    let main = shader.add_entry(&cx, "main", Compute::new([rows.len() as u32, 1, 1]));
    let input = shader.add_resource(&cx, Resource::raw_buffer("input", Binding::new(0, 0)));
    let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));

    let mut b = shader.define(&cx, main);
    b.set_math_flags(MathFlags::FAST);
    let (input, output, id) = (input.handle(&mut b), output.handle(&mut b), b.dx().thread_id(0u32));
    let slot = |b: &mut Builder<'_>, position: usize, count: usize| {
        b.dx().umad(id, 8 * count as u32, 8 * position as u32)
    };
    let mut operands = Vec::new();
    for (position, kind) in kinds.iter().enumerate() {
        let address = slot(&mut b, position, kinds.len());
        operands.push(input.load(&mut b, address, kind.ty(&cx), 1)[0]);
    }
    let result = emit(&mut b, &operands);
    let scalars = b.math().scalars(result);
    for (position, &scalar) in scalars.iter().enumerate() {
        let address = slot(&mut b, position, scalars.len());
        output.store(&mut b, address, scalar);
    }
    b.flow().ret_void();
    b.finish().unwrap();

    for_each_program(&cx, shader, |program| {
        let mut bindings = Bindings::new()
            .with(Register::t(0), Buffer::new(&rows.concat()))
            .with(Register::u(0), Buffer::new(&vec![0u64; rows.len() * scalars.len()]));
        program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
        bindings[Register::u(0)]
            .to_vec::<u64>()
            .chunks(scalars.len())
            .map(<[u64]>::to_vec)
            .collect()
    })
}

/// Every row of `count` of these.
fn combinations<T: Copy>(values: &[T], count: usize) -> Vec<Vec<T>> {
    let mut rows = vec![Vec::new()];
    for _ in 0..count {
        rows = rows
            .iter()
            .flat_map(|row| values.iter().map(|&last| [&row[..], &[last]].concat()))
            .collect();
    }
    rows
}

/// The operands with the first as a vector of two, so that the others are scalars beside it.
fn widened<const N: usize>(b: &mut Builder<'_>, operands: &[Value]) -> [Value; N] {
    let mut operands: [Value; N] = operands.try_into().unwrap();
    operands[0] = b.math().splat(operands[0], 2);
    operands
}

/// Several results as one.
fn tuple(b: &mut Builder<'_>, values: &[Value]) -> Value {
    let types = Vec::from_iter(values.iter().map(|&value| b.type_of(value)));
    b.aggregate(b.context().literal_struct(&types), values)
}
