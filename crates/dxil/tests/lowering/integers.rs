//! The functions of each component of integers.

use dxil::ShaderModel;
use dxil::ir::{Builder, Value};
use dxil::lower::Sign::{Signed, Unsigned};
use dxil::lower::{ByZero, Comparison, LowerExt, Overflow, Sign};

use crate::{Kind, WIDTHS, combinations, encode, run, widened};

fn edges(bits: u32) -> [u64; 9] {
    let (ones, top) = (u64::MAX >> (64 - bits), 1 << (bits - 1));
    [0, 1, 7, 40, 0x9e37_79b9_7f4a_7c10 & ones, top - 1, top, ones - 2, ones]
}

fn number(x: u64, bits: u32, sign: Sign) -> i128 {
    sign.pick(((x << (64 - bits)) as i64 >> (64 - bits)).into(), x.into())
}

/// `wanted` gets the operands as `sign` reads them, and the width. Its result wraps.
#[track_caller]
fn check<const N: usize>(
    signs: &[Sign],
    emit: impl Fn(&mut Builder<'_>, Sign, [Value; N]) -> Value,
    wanted: impl Fn([i128; N], u32) -> i128,
) {
    for (bits, &sign) in
        WIDTHS.into_iter().flat_map(|bits| signs.iter().map(move |sign| (bits, sign)))
    {
        let rows = combinations(&edges(bits), N);
        let results = run(&[Kind::Int(bits); N], &rows, &|b, operands| {
            let operands = widened(b, operands);
            emit(b, sign, operands)
        });
        for (row, result) in rows.iter().cycle().zip(results.concat()) {
            let operands: [i128; N] = std::array::from_fn(|at| number(row[at], bits, sign));
            let wanted = wanted(operands, bits) as u64 & (u64::MAX >> (64 - bits));
            assert_eq!(result, [wanted; 2], "{sign:?} {bits} {operands:?}");
        }
    }
}

const BOTH: &[Sign] = &[Signed, Unsigned];

#[test]
fn operators() {
    check(&[Signed], |b, _, [x, y]| b.math().add(x, y), |[x, y], _| x + y);
    check(&[Signed], |b, _, [x, y]| b.math().sub(x, y), |[x, y], _| x - y);
    check(&[Signed], |b, _, [x, y]| b.math().mul(x, y), |[x, y], _| x * y);
    check(&[Signed], |b, _, [x, y, z]| b.math().mad(x, y, z), |[x, y, z], _| x * y + z);
    check(&[Signed], |b, _, [x, y]| b.math().and(x, y), |[x, y], _| x & y);
    check(&[Signed], |b, _, [x, y]| b.math().or(x, y), |[x, y], _| x | y);
    check(&[Signed], |b, _, [x, y]| b.math().xor(x, y), |[x, y], _| x ^ y);
    check(&[Signed], |b, _, [x]| b.math().not(x), |[x], _| !x);
    check(&[Signed], |b, _, [x]| b.math().neg(x), |[x], _| -x);
    check(&[Signed], |b, _, [x]| b.math().abs(x), |[x], _| x.abs());
    check(&[Signed], |b, _, [x]| b.math().sign(x), |[x], _| x.signum());
    check(BOTH, |b, s, [x, y]| b.math().min(s, x, y), |[x, y], _| x.min(y));
    check(BOTH, |b, s, [x, y]| b.math().max(s, x, y), |[x, y], _| x.max(y));
    check(BOTH, |b, s, [x, y, z]| b.math().clamp(s, x, y, z), |[x, y, z], _| x.max(y).min(z));
    check(
        &[Unsigned],
        |b, _, [x, y]| b.math().shl(x, y),
        |[x, y], bits| x << (y % i128::from(bits)),
    );
    check(
        BOTH,
        |b, s, [x, y]| b.math().shr(s, x, y),
        |[x, y], bits| x >> y.rem_euclid(bits.into()),
    );
    for (comparison, holds) in [
        (Comparison::Equal, i128::eq as fn(&i128, &i128) -> bool),
        (Comparison::NotEqual, i128::ne),
        (Comparison::Less, i128::lt),
        (Comparison::LessEqual, i128::le),
        (Comparison::Greater, i128::gt),
        (Comparison::GreaterEqual, i128::ge),
    ] {
        let emit = |b: &mut Builder<'_>, sign, [x, y]: [Value; 2]| {
            let (holds, other) = (b.math().compare(comparison, sign, x, y), b.math().not(x));
            b.math().select(holds, other, y)
        };
        check(BOTH, emit, |[x, y], _| if holds(&x, &y) { !x } else { y });
    }
}

#[test]
fn division() {
    let floored = |x: i128, y: i128| Some((x.checked_rem(y)? + y) % y);
    check(
        BOTH,
        |b, s, [x, y]| b.math().div(s, ByZero::Dividend, x, y),
        |[x, y], _| x.checked_div(y).unwrap_or(x),
    );
    check(
        BOTH,
        |b, s, [x, y]| b.math().div(s, ByZero::AllOnes, x, y),
        |[x, y], _| x.checked_div(y).unwrap_or(-1),
    );
    check(
        BOTH,
        |b, s, [x, y]| b.math().rem(s, ByZero::Dividend, x, y),
        |[x, y], _| x.checked_rem(y).unwrap_or(0),
    );
    check(
        BOTH,
        |b, s, [x, y]| b.math().rem(s, ByZero::AllOnes, x, y),
        |[x, y], _| x.checked_rem(y).unwrap_or(-1),
    );
    check(
        &[Signed],
        |b, _, [x, y]| b.math().floored_rem(ByZero::Dividend, x, y),
        |[x, y], _| floored(x, y).unwrap_or(0),
    );
    for (by_zero, divisor, result) in [(ByZero::Undefined, 7, None), (ByZero::AllOnes, 0, Some(-1))]
    {
        let emit = |b: &mut Builder<'_>, sign, [x]: [Value; 1]| {
            let y = b.context().const_int(b.context().scalar_type(b.type_of(x)), divisor);
            b.math().div(sign, by_zero, x, y)
        };
        check(BOTH, emit, |[x], _| result.unwrap_or(x / 7));
    }
}

#[test]
fn extended_arithmetic() {
    for half in [0, 1] {
        let part = |x: i128, bits: u32| x >> (half as u32 * bits);
        check(
            &[Unsigned],
            |b, _, [x, y]| b.math().add_carry(x, y)[half],
            |[x, y], bits| part(x + y, bits),
        );
        check(
            &[Unsigned],
            |b, _, [x, y]| b.math().sub_borrow(x, y)[half],
            |[x, y], _| [x - y, (x < y).into()][half],
        );
        check(
            BOTH,
            |b, s, [x, y]| b.math().mul_extended(s, x, y)[half],
            |[x, y], bits| part(x.wrapping_mul(y), bits),
        );
    }
}

#[test]
fn bits() {
    let msb = |x: i128| if x < 0 { !x } else { x }.checked_ilog2().map_or(-1, i128::from);
    check(&[Unsigned], |b, _, [x]| b.math().count_ones(x), |[x], _| x.count_ones().into());
    check(
        &[Unsigned],
        |b, _, [x]| b.math().leading_zeros(x),
        |[x], bits| (x.leading_zeros() + bits - 128).into(),
    );
    check(
        &[Unsigned],
        |b, _, [x]| b.math().trailing_zeros(x),
        |[x], bits| x.trailing_zeros().min(bits).into(),
    );
    check(
        &[Unsigned],
        |b, _, [x]| b.math().find_lsb(x),
        |[x], _| if x == 0 { -1 } else { x.trailing_zeros().into() },
    );
    check(BOTH, |b, s, [x]| b.math().find_msb(s, x), |[x], _| msb(x));
    check(
        &[Unsigned],
        |b, _, [x]| b.math().reverse_bits(x),
        |[x], bits| x.reverse_bits() >> (128 - bits),
    );
    for (offset, count) in
        [(0u32, 0u32), (0, 64), (3, 5), (12, 9), (30, 40), (64, 1), (u32::MAX, u32::MAX)]
    {
        let field = |bits: u32| (offset.min(bits), count.min(bits - offset.min(bits)));
        for sign in [Signed, Unsigned] {
            check(
                &[sign],
                |b, s, [x]| b.math().extract_bits(s, x, offset, count),
                |[x], bits| match field(bits) {
                    (_, 0) => 0,
                    (start, len) => {
                        number((x >> start) as u64 & (u64::MAX >> (64 - len)), len, sign)
                    }
                },
            );
        }
        check(
            &[Unsigned],
            |b, _, [x, y]| b.math().insert_bits(x, y, offset, count),
            |[x, y], bits| {
                let (start, len) = field(bits);
                let mask = ((1 << len) - 1) << start;
                x & !mask | y << start & mask
            },
        );
    }
}

#[test]
fn conversions() {
    for (from, to) in combinations(&WIDTHS, 2).iter().map(|it| (it[0], it[1])) {
        for sign in [Signed, Unsigned] {
            let rows = combinations(&edges(from), 1);
            let results = run(&[Kind::Int(from)], &rows, &|b, x| {
                let types =
                    [Kind::Int(to), Kind::Float(to), Kind::Int(1)].map(|it| it.ty(b.context()));
                let [int, float, truth] =
                    types.map(|ty| b.math().convert(x[0], sign, ty, sign, Overflow::Undefined));
                let one = b.math().convert(truth, sign, types[0], sign, Overflow::Undefined);
                crate::tuple(b, &[int, float, one])
            });
            for (row, result) in rows.iter().cycle().zip(results.concat()) {
                let x = number(row[0], from, sign);
                assert_eq!(
                    result,
                    [x as u64 & (u64::MAX >> (64 - to)), encode(x as f64, to), (x != 0).into()],
                    "{x} to {to}"
                );
            }
        }
    }
}

#[test]
fn dot_products_of_bytes() {
    let rows = combinations(&edges(32), 2);
    for (model, sign) in
        [ShaderModel::V6_0, ShaderModel::V6_4].map(|it| [(it, Signed), (it, Unsigned)]).concat()
    {
        let results =
            run(&[Kind::Int(32); 2], &rows, &|b, x| b.math().dot_bytes(model, sign, x[0], x[1]));
        for (row, result) in rows.iter().cycle().zip(results.concat()) {
            let term = |at: u32| {
                row.iter().map(|word| number(word >> (8 * at) & 255, 8, sign)).product::<i128>()
            };
            assert_eq!(result, [u64::from((0..4).map(term).sum::<i128>() as u32)]);
        }
    }
}
