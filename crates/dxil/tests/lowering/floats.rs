//! The functions of each component of floats.

use std::f64::consts::FRAC_PI_2;

use dxil::ComponentType;
use dxil::ShaderModel;
use dxil::ir::{Context, Value};
use dxil::lower::Sign::{Signed, Unsigned};
use dxil::lower::{Comparison, Derivative, LowerExt, Math, Overflow, Ties};
use dxil::shader::signature::Element;
use dxil::shader::{Pixel, Shader};
use dxil_run::{Bindings, Varyings};

use crate::{
    Kind, WIDTHS, combinations, decode, encode, for_each_program, is_close, rounded, run, tuple,
    widened,
};

const INF: f64 = f64::INFINITY;
const PLAIN: &[f64] = &[-2.75, -1.0, -0.25, 0.0, 0.5, 1.0, 3.0];
const SPECIAL: &[f64] = &[-INF, -1.5, -0.0, 0.0, 0.25, 1.0, 300.0, INF, f64::NAN];
const POSITIVE: &[f64] = &[0.125, 0.7, 1.0, 2.0, 9.0];
const UNIT: &[f64] = &[-1.0, -0.6, 0.0, 0.3, 1.0];
const HALVES: &[f64] = &[
    -INF,
    -4503599627370495.5,
    -8388607.5,
    -1023.5,
    -2.5,
    -1.5,
    -0.5,
    -0.25,
    0.0,
    0.49999997,
    0.49999999999999994,
    0.5,
    0.75,
    1.5,
    2.5,
    7.0,
    4294967296.5,
    4503599627370497.0,
    1e300,
    INF,
    f64::NAN,
];

/// How far a result may be off, in roundings.
#[derive(Clone, Copy)]
enum Within {
    Steps(f64),
    /// A `double` goes through `float`.
    Single(f64),
}

use Within::{Single, Steps};

const EXACT: Within = Steps(0.0);

#[track_caller]
fn check<const N: usize>(
    values: &[f64],
    within: Within,
    emit: impl Fn(Math<'_, '_>, [Value; N]) -> Value,
    wanted: impl Fn([f64; N]) -> f64,
) {
    for bits in WIDTHS {
        let rows = combinations(&Vec::from_iter(values.iter().map(|&x| encode(x, bits))), N);
        let results = run(&[Kind::Float(bits); N], &rows, &|b, operands| {
            let (ty, operands) = (b.type_of(operands[0]), widened(b, operands));
            let result = emit(b.math(), operands);
            b.math().convert(result, Signed, ty, Signed, Overflow::Undefined)
        });
        let (precision, steps) = match within {
            Steps(steps) => (bits, steps),
            Single(steps) => (bits.min(32), steps),
        };
        for (row, result) in rows.iter().cycle().zip(results.concat()) {
            let operands: [f64; N] = std::array::from_fn(|at| decode(row[at], bits));
            let (found, wanted) = (decode(result[0], bits), wanted(operands));
            assert!(
                is_close(found, wanted, precision, steps),
                "f{bits} {operands:?}: {found}, not {wanted}"
            );
            assert_eq!(result, [result[0]; 2]);
        }
    }
}

#[test]
fn operators() {
    check(PLAIN, EXACT, |m, [x, y]| m.add(x, y), |[x, y]| x + y);
    check(PLAIN, EXACT, |m, [x, y]| m.sub(y, x), |[x, y]| y - x);
    check(PLAIN, EXACT, |m, [x, y]| m.mul(x, y), |[x, y]| x * y);
    check(PLAIN, Steps(1.0), |m, [x, y]| m.fdiv(x, y), |[x, y]| x / y);
    check(SPECIAL, EXACT, |m, [x]| m.neg(x), |[x]| -x);
    check(SPECIAL, Steps(1.0), |m, [x]| m.rcp(x), |[x]| 1.0 / x);
    check(PLAIN, EXACT, |m, [x, y, z]| m.mad(x, y, z), |[x, y, z]| x * y + z);
    for (comparison, holds) in [
        (Comparison::Equal, f64::eq as fn(&f64, &f64) -> bool),
        (Comparison::NotEqual, f64::ne),
        (Comparison::Less, f64::lt),
        (Comparison::LessEqual, f64::le),
        (Comparison::Greater, f64::gt),
        (Comparison::GreaterEqual, f64::ge),
    ] {
        check(
            SPECIAL,
            EXACT,
            |m, [x, y]| m.compare(comparison, Unsigned, x, y),
            |[x, y]| holds(&x, &y).into(),
        );
    }
}

#[test]
fn ranges_and_classes() {
    let saturate = |x: f64| if x.is_nan() { 0.0 } else { x.clamp(0.0, 1.0) };
    check(SPECIAL, EXACT, |m, [x]| m.abs(x), |[x]| x.abs());
    check(SPECIAL, EXACT, |m, [x]| m.sign(x), |[x]| f64::from(x > 0.0) - f64::from(x < 0.0));
    check(SPECIAL, EXACT, |m, [x, y]| m.min(Signed, x, y), |[x, y]| x.min(y));
    check(SPECIAL, EXACT, |m, [x, y]| m.max(Signed, x, y), |[x, y]| x.max(y));
    check(PLAIN, EXACT, |m, [x, y, z]| m.clamp(Signed, x, y, z), |[x, y, z]| x.max(y).min(z));
    check(SPECIAL, EXACT, |m, [x]| m.saturate(x), |[x]| saturate(x));
    check(PLAIN, EXACT, |m, [x, y, t]| m.mix(x, y, t), |[x, y, t]| x * (1.0 - t) + y * t);
    check(PLAIN, EXACT, |m, [edge, x]| m.step(edge, x), |[edge, x]| (x >= edge).into());
    check(
        PLAIN,
        Steps(4.0),
        |m, [low, high, x]| m.smoothstep(low, high, x),
        |[low, high, x]| {
            let t = saturate((x - low) / (high - low));
            3.0 * t * t - 2.0 * t * t * t
        },
    );
    check(SPECIAL, EXACT, |m, [x]| m.is_nan(x), |[x]| x.is_nan().into());
    check(SPECIAL, EXACT, |m, [x]| m.is_inf(x), |[x]| x.is_infinite().into());
    check(SPECIAL, EXACT, |m, [x]| m.is_finite(x), |[x]| x.is_finite().into());
    check(
        &[-INF, 0.0, 1.0 + 1.0 / 4096.0, -1024.25, 65504.0],
        EXACT,
        |m, [x]| m.quantize_to_f16(x),
        |[x]| rounded(x, 16),
    );
}

#[test]
fn rounding() {
    check(HALVES, EXACT, |m, [x]| m.floor(x), |[x]| x.floor());
    check(HALVES, EXACT, |m, [x]| m.ceil(x), |[x]| x.ceil());
    check(HALVES, EXACT, |m, [x]| m.trunc(x), |[x]| x.trunc());
    check(HALVES, EXACT, |m, [x]| m.round(Ties::ToEven, x), |[x]| x.round_ties_even());
    check(HALVES, EXACT, |m, [x]| m.round(Ties::AwayFromZero, x), |[x]| x.round());
    check(
        HALVES,
        EXACT,
        |m, [x]| m.round(Ties::Up, x),
        |[x]| if x.fract() == -0.5 { x.ceil() } else { x.round() },
    );
    check(HALVES, EXACT, |m, [x]| m.fract(x), |[x]| x - x.floor());
    check(HALVES, EXACT, |m, [x]| m.modf(x)[0], |[x]| x.fract());
    check(HALVES, EXACT, |m, [x]| m.modf(x)[1], |[x]| x.trunc());
    check(PLAIN, EXACT, |m, [x, y]| m.frem(x, y), |[x, y]| x % y);
    check(PLAIN, EXACT, |m, [x, y]| m.floored_frem(x, y), |[x, y]| (x % y + y) % y);
}

#[test]
fn roots_and_exponents() {
    for values in [SPECIAL, POSITIVE, &[-1e-300, 1e-300, 1e300]] {
        check(values, Steps(1.0), |m, [x]| m.sqrt(x), |[x]| x.sqrt());
    }
    for values in [&[-1.5, 0.0, INF, f64::NAN], POSITIVE, &[1e-300, 1e300]] {
        check(values, Steps(2.0), |m, [x]| m.rsqrt(x), |[x]| 1.0 / x.sqrt());
    }
    let (values, power) = (&[-6.0, 0.0, 0.001, 0.5, 1.0, 60000.0], |x: f64| {
        if x == 0.0 { 0.0 } else { x.abs().log2().floor() + 1.0 }
    });
    check(values, EXACT, |m, [x]| m.frexp(x)[0], |[x]| x / power(x).exp2());
    check(values, EXACT, |m, [x]| m.frexp(x)[1], |[x]| power(x));
    for power in [i32::MIN, -9, 0, 3, 200, i32::MAX] {
        let half = 2f64.powi(power.clamp(-2000, 2000) / 2);
        check(
            PLAIN,
            EXACT,
            |m, [x]| m.ldexp(x, power),
            |[x]| x * half * half * 2f64.powi(power % 2),
        );
    }
}

#[test]
fn transcendentals() {
    let near = Single(8.0);
    check(PLAIN, Steps(2.0), |m, [x]| m.radians(x), |[x]| x.to_radians());
    check(PLAIN, Steps(2.0), |m, [x]| m.degrees(x), |[x]| x.to_degrees());
    check(PLAIN, near, |m, [x]| m.sin(x), |[x]| x.sin());
    check(PLAIN, near, |m, [x]| m.cos(x), |[x]| x.cos());
    check(PLAIN, near, |m, [x]| m.tan(x), |[x]| x.tan());
    check(UNIT, near, |m, [x]| m.asin(x), |[x]| x.asin());
    check(UNIT, near, |m, [x]| m.acos(x), |[x]| x.acos());
    check(SPECIAL, near, |m, [x]| m.atan(x), |[x]| x.atan());
    check(
        PLAIN,
        near,
        |m, [y, x]| m.atan2(y, x),
        |[y, x]| if [x, y] == [0.0; 2] { FRAC_PI_2 } else { y.atan2(x) },
    );
    check(PLAIN, near, |m, [x]| m.sinh(x), |[x]| x.sinh());
    check(PLAIN, near, |m, [x]| m.cosh(x), |[x]| x.cosh());
    check(SPECIAL, near, |m, [x]| m.tanh(x), |[x]| x.tanh());
    check(SPECIAL, near, |m, [x]| m.asinh(x), |[x]| x.asinh());
    check(&[0.5, 1.0, 1.5, 300.0, INF], near, |m, [x]| m.acosh(x), |[x]| x.acosh());
    check(UNIT, near, |m, [x]| m.atanh(x), |[x]| x.atanh());
    check(&[-INF, -2.75, 0.0, 3.0, INF], near, |m, [x]| m.exp(x), |[x]| x.exp());
    check(&[-INF, -2.75, 0.0, 3.0, INF], near, |m, [x]| m.exp2(x), |[x]| x.exp2());
    check(SPECIAL, near, |m, [x]| m.log(x), |[x]| x.ln());
    check(SPECIAL, near, |m, [x]| m.log2(x), |[x]| x.log2());
    check(SPECIAL, near, |m, [x]| m.log10(x), |[x]| x.log10());
    check(POSITIVE, Single(32.0), |m, [x, y]| m.pow(x, y), |[x, y]| x.powf(y));
}

#[test]
fn floats_become_integers_as_the_caller_chooses() {
    let values = [
        -INF,
        -1e19,
        -3e9,
        -40000.0,
        -1.5,
        -0.5,
        0.0,
        2.9,
        32768.0,
        65504.0,
        2147483648.0,
        5e9,
        2e19,
        INF,
        f64::NAN,
    ];
    for (from, to) in combinations(&WIDTHS, 2).iter().map(|it| (it[0], it[1])) {
        for sign in [Signed, Unsigned] {
            let rows = Vec::from_iter(values.map(|x| vec![encode(x, from)]));
            let results = run(&[Kind::Float(from)], &rows, &|b, x| {
                let ty = b.context().int(to);
                let each = [Overflow::Saturate, Overflow::NearestFloat]
                    .map(|it| b.math().convert(x[0], Signed, ty, sign, it));
                tuple(b, &each)
            });
            let (least, greatest) =
                sign.pick((-1i128 << (to - 1), (1 << (to - 1)) - 1), (0, (1 << to) - 1));
            for (row, result) in rows.iter().cycle().zip(results.concat()) {
                let x = decode(row[0], from);
                // Steps towards zero, to the first float that is in range.
                let mut near = encode(
                    if x.is_nan() { least as f64 } else { x.clamp(least as f64, greatest as f64) },
                    from,
                );
                while !(least..=greatest).contains(&(decode(near, from) as i128)) {
                    near -= 1;
                }
                let wanted = [(x as i128).clamp(least, greatest), decode(near, from) as i128];
                assert_eq!(
                    result,
                    wanted.map(|it| it as u64 & (u64::MAX >> (64 - to))),
                    "f{from} {x} to {sign:?} {to}"
                );
            }
        }
    }
}

#[test]
fn derivatives() {
    for bits in WIDTHS {
        let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_0));
        let main = shader.add_entry(&cx, "main", Pixel::new());
        let signatures = &mut shader[main].signatures;
        let input = signatures.add_input(Element::new("X", ComponentType::F32, 1)).unwrap();
        let targets = ["SV_Target0", "SV_Target1"]
            .map(|it| signatures.add_output(Element::new(it, ComponentType::F32, 3)).unwrap());
        let mut b = shader.define(&cx, main);
        let x = input.load(&mut b)[0];
        let x = b.math().convert(x, Signed, Kind::Float(bits).ty(&cx), Signed, Overflow::Undefined);
        for (target, kind) in targets.iter().zip([Derivative::Coarse, Derivative::Fine]) {
            let all = [b.math().ddx(kind, x), b.math().ddy(kind, x), b.math().fwidth(kind, x)];
            let all =
                all.map(|it| b.math().convert(it, Signed, cx.f32(), Signed, Overflow::Undefined));
            target.store(&mut b, all);
        }
        b.ret_void();
        b.finish().unwrap();
        let quad = [1f32, 3.0, 8.0, 4.0].map(|x| Varyings::new().with("X", &[x]));
        for_each_program(&cx, shader, |program| {
            let [.., last] = program.run_quad(&mut Bindings::new(), &quad, [true; 4]).unwrap();
            let found = ["SV_Target0", "SV_Target1"]
                .map(|it| last.as_ref().unwrap().get::<f32>(it).unwrap());
            assert_eq!(found, [[2.0, 7.0, 9.0], [-4.0, 1.0, 5.0]]);
        });
    }
}
