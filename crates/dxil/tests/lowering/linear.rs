//! The functions of whole vectors and matrices, packing, and taking values apart.

use dxil::ir::{Builder, Context, MathFlags, Module, Value};
use dxil::lower::Sign::{Signed, Unsigned};
use dxil::lower::{Comparison, LowerExt, Math, Ties};

use crate::{Kind, WIDTHS, combinations, decode, encode, is_close, run, tuple};

/// Rows and columns, with 0 for none.
type Size = (usize, usize);

fn len((rows, columns): Size) -> usize {
    rows.max(1) * columns.max(1)
}

fn shaped<const N: usize>(
    b: &mut Builder<'_>,
    sizes: [Size; N],
    mut scalars: &[Value],
) -> [Value; N] {
    sizes.map(|size| {
        let (cx, own) = (b.context(), scalars.split_off(..len(size)).unwrap());
        match size {
            (0, _) => own[0],
            (_, 0) => b.math().vector(own),
            (rows, columns) => {
                let ty = cx.array(cx.vector(b.type_of(own[0]), rows as u32), columns as u64);
                b.math().compose(ty, own)
            }
        }
    })
}

/// Runs on quarters from -1 to 1. A matrix also gets 3 on its diagonal, so that it has an inverse.
#[track_caller]
fn check<const N: usize>(
    sizes: [Size; N],
    emit: impl Fn(Math<'_, '_>, [Value; N]) -> Value,
    wanted: impl Fn([&[f64]; N]) -> Vec<f64>,
) {
    let mut state = 1u32;
    let mut operand = |size: Size| {
        Vec::from_iter((0..len(size)).map(|at| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let is_diagonal = size.1 > 0 && at / size.0 == at % size.0;
            f64::from((state >> 16) % 9) / 4.0 - 1.0 + if is_diagonal { 3.0 } else { 0.0 }
        }))
    };
    let cases = Vec::from_iter((0..24).map(|_| sizes.map(&mut operand)));
    for bits in WIDTHS {
        let rows = Vec::from_iter(
            cases.iter().map(|it| it.concat().iter().map(|&x| encode(x, bits)).collect::<Vec<_>>()),
        );
        let results = run(&vec![Kind::Float(bits); rows[0].len()], &rows, &|b, scalars| {
            let operands = shaped(b, sizes, scalars);
            emit(b.math(), operands)
        });
        for (case, result) in cases.iter().cycle().zip(results.concat()) {
            let (found, wanted) = (
                Vec::from_iter(result.iter().map(|&x| decode(x, bits))),
                wanted(case.each_ref().map(|it| &it[..])),
            );
            let agrees = found.len() == wanted.len()
                && found.iter().zip(&wanted).all(|(&x, &y)| is_close(x, y, bits, 8.0));
            assert!(agrees, "f{bits} {case:?}: {found:?}, not {wanted:?}");
        }
    }
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

/// `p * x + q * y`.
fn blend(p: f64, x: &[f64], q: f64, y: &[f64]) -> Vec<f64> {
    x.iter().zip(y).map(|(x, y)| p * x + q * y).collect()
}

#[test]
fn vectors() {
    for v in [0, 2, 3, 4, 6].map(|len| (len, 0)) {
        check([v, v], |m, [x, y]| m.dot(x, y), |[x, y]| vec![dot(x, y)]);
        check([v], |m, [x]| m.length(x), |[x]| vec![dot(x, x).sqrt()]);
        check(
            [v, v],
            |m, [x, y]| m.distance(x, y),
            |[x, y]| vec![(dot(x, x) + dot(y, y) - 2.0 * dot(x, y)).sqrt()],
        );
        check(
            [v],
            |m, [x]| m.normalize(x),
            |[x]| x.iter().map(|it| it / dot(x, x).sqrt()).collect(),
        );
    }
    let (s, v, w) = ((0, 0), (3, 0), (4, 0));
    check(
        [v, v],
        |m, [x, y]| m.cross(x, y),
        |[x, y]| {
            (0..3)
                .map(|i| x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3])
                .collect()
        },
    );
    check(
        [v, v, v],
        |m, [n, i, r]| m.face_forward(n, i, r),
        |[n, i, r]| blend(if dot(i, r) < 0.0 { 1.0 } else { -1.0 }, n, 0.0, n),
    );
    check([v, v], |m, [i, n]| m.reflect(i, n), |[i, n]| blend(1.0, i, -2.0 * dot(n, i), n));
    check([w, w], |m, [x, y]| m.dst(x, y), |[x, y]| vec![1.0, x[1] * y[1], x[2], y[3]]);
    check(
        [s, s, (3, 0)],
        |m, [x, y, t]| m.mix(x, y, t),
        |[x, y, t]| t.iter().map(|t| x[0] + (y[0] - x[0]) * t).collect(),
    );
}

#[test]
fn refraction_and_lighting() {
    // The last is past the critical angle.
    let cases =
        [[0.6, -0.8, 0.0, 1.0, 0.75], [0.0, -1.0, 0.0, 1.0, 1.5], [0.8, -0.6, 0.0, 1.0, 1.5]];
    let lights = [[0.5, 0.5, 3.0], [-0.5, 0.5, 3.0], [0.5, -0.5, 3.0]];
    for bits in WIDTHS {
        let rows = Vec::from_iter(
            cases
                .iter()
                .zip(lights)
                .map(|(x, y)| x.iter().chain(&y).map(|&x| encode(x, bits)).collect()),
        );
        let results = run(&[Kind::Float(bits); 8], &rows, &|b, x| {
            let [i, n] = shaped(b, [(2, 0); 2], x);
            let both = [b.math().refract(i, n, x[4]), b.math().lit(x[5], x[6], x[7])];
            tuple(b, &both)
        });
        let wanted = [
            [0.45, -(1.0f64 - 0.45 * 0.45).sqrt(), 1.0, 0.5, 0.125, 1.0],
            [0.0, -1.0, 1.0, 0.0, 0.0, 1.0],
            [0.0, 0.0, 1.0, 0.5, 0.0, 1.0],
        ];
        for (found, wanted) in
            results.concat().concat().into_iter().zip(wanted.concat().into_iter().cycle())
        {
            assert!(
                is_close(decode(found, bits), wanted, bits, 4.0),
                "f{bits}: {}, not {wanted}",
                decode(found, bits)
            );
        }
    }
}

/// The product of matrices by columns, of which the first has `rows`.
fn product(x: &[f64], y: &[f64], rows: usize) -> Vec<f64> {
    let inner = x.len() / rows;
    let entry =
        |at: usize| (0..inner).map(|k| x[k * rows + at % rows] * y[at / rows * inner + k]).sum();
    (0..rows * y.len() / inner).map(entry).collect()
}

/// The determinant and the inverse, by Gauss-Jordan elimination.
fn eliminate(matrix: &[f64], n: usize) -> (f64, Vec<f64>) {
    let line = |i: usize| {
        matrix[i * n..][..n].iter().copied().chain((0..n).map(|j| f64::from(i == j))).collect()
    };
    let (mut lines, mut determinant): (Vec<Vec<f64>>, _) = ((0..n).map(line).collect(), 1.0);
    for i in 0..n {
        determinant *= lines[i][i];
        let pivot = blend(1.0 / lines[i][i], &lines[i], 0.0, &lines[i]);
        for (j, line) in lines.iter_mut().enumerate() {
            *line = if i == j { pivot.clone() } else { blend(1.0, line, -line[i], &pivot) };
        }
    }
    (determinant, lines.iter().flat_map(|line| line[n..].to_vec()).collect())
}

#[test]
fn matrices() {
    check([(3, 2), (2, 4)], |m, [x, y]| m.product(x, y), |[x, y]| product(x, y, 3));
    check([(3, 2), (2, 0)], |m, [x, y]| m.product(x, y), |[x, y]| product(x, y, 3));
    check([(3, 0), (3, 2)], |m, [x, y]| m.product(x, y), |[x, y]| product(x, y, 1));
    check([(3, 0), (2, 0)], |m, [x, y]| m.outer_product(x, y), |[x, y]| product(x, y, 3));
    check([(3, 2)], |m, [x]| m.transpose(x), |[x]| [0, 3, 1, 4, 2, 5].map(|at| x[at]).to_vec());
    check([(3, 2), (3, 2)], |m, [x, y]| m.sub(x, y), |[x, y]| blend(1.0, x, -1.0, y));
    check([(0, 0), (3, 2)], |m, [x, y]| m.mul(x, y), |[x, y]| blend(x[0], y, 0.0, y));
    check([(2, 2)], |m, [x]| m.floor(x), |[x]| x.iter().map(|it| it.floor()).collect());
    for n in 1..=4 {
        check([(n, n)], |m, [x]| m.determinant(x), |[x]| vec![eliminate(x, n).0]);
        check([(n, n)], |m, [x]| m.inverse(x), |[x]| eliminate(x, n).1);
    }
}

#[test]
fn packing() {
    let words = combinations(&[0x0000_0000, 0x7f80_01ff, 0x8000_7fff, 0xc500_3c00u64], 1);
    for (sign, count) in [(Signed, 2u32), (Signed, 4), (Unsigned, 2), (Unsigned, 4)] {
        let width = 32 / count;
        let (least, greatest) =
            sign.pick((-1i64 << (width - 1), (1 << (width - 1)) - 1), (0, (1 << width) - 1));
        let join = |fields: Vec<i64>| {
            fields
                .iter()
                .rev()
                .fold(0, |word, &it| word << width | (it as u64 & ((1 << width) - 1)))
        };
        let results = run(&[Kind::Int(32)], &words, &|b, x| {
            let both = match count {
                2 => [b.math().unpack2x16(sign, x[0]), b.math().unpack2x16_normalized(sign, x[0])],
                _ => [b.math().unpack4x8(sign, x[0]), b.math().unpack4x8_normalized(sign, x[0])],
            };
            tuple(b, &both)
        });
        for (word, result) in words.iter().cycle().zip(results.concat()) {
            for at in 0..count as usize {
                let field = (word[0] >> (at as u32 * width)) as i64 & ((1 << width) - 1);
                let field = if field > greatest { field - (1 << width) } else { field };
                assert_eq!(result[at], u64::from(field as u32));
                assert!(is_close(
                    decode(result[count as usize + at], 32),
                    (field as f64 / greatest as f64).max(-1.0),
                    32,
                    1.0
                ));
            }
        }

        let rows = combinations(&[5, 200, 70_000, u64::from(-200i32 as u32)], count as usize);
        let results = run(&vec![Kind::Int(32); count as usize], &rows, &|b, x| {
            let x = b.math().vector(x);
            let both = [b.math().pack(x), b.math().pack_clamped(sign, x)];
            tuple(b, &both)
        });
        for (row, result) in rows.iter().cycle().zip(results.concat()) {
            let fields = row.iter().map(|&it| sign.pick(i64::from(it as i32), it as i64));
            assert_eq!(
                result,
                [
                    join(fields.clone().collect()),
                    join(fields.map(|it| it.clamp(least, greatest)).collect())
                ]
            );
        }

        // Each greatest field is odd, so a half gives a tie.
        let rows =
            combinations(&[-2.0, -0.5, 0.25, 0.5, 3.0].map(|x| encode(x, 32)), count as usize);
        for (ties, round) in [
            (Ties::ToEven, f64::round_ties_even as fn(f64) -> f64),
            (Ties::AwayFromZero, f64::round),
            (Ties::Up, |x| (x + 0.5).floor()),
        ] {
            let results = run(&vec![Kind::Float(32); count as usize], &rows, &|b, x| {
                let x = b.math().vector(x);
                b.math().pack_normalized(sign, ties, x)
            });
            for (row, result) in rows.iter().cycle().zip(results.concat()) {
                let field = |&x| {
                    round(decode(x, 32).clamp(sign.pick(-1.0, 0.0), 1.0) * greatest as f64) as i64
                };
                assert_eq!(result, [join(row.iter().map(field).collect())], "{ties:?}");
            }
        }
    }
    let results = run(&[Kind::Int(32)], &words[3..], &|b, x| {
        let halves = b.math().unpack_halves(x[0]);
        let swapped = b.math().swizzle(halves, &[1, 0]);
        let both = [halves, b.math().pack_halves(swapped)];
        tuple(b, &both)
    });
    assert_eq!(results.concat(), [[encode(1.0, 32), encode(-5.0, 32), 0x3c00_c500]; 2]);
}

#[test]
fn bitcasts_regroup_components() {
    const BITS: u64 = 0x4005_3c00_4200_bc00;
    let kinds = WIDTHS.map(|bits| [(Kind::Int(bits), bits), (Kind::Float(bits), bits)]).concat();
    let parts = |bits: u32| {
        Vec::from_iter((0..64 / bits).map(|at| BITS >> (at * bits) & (u64::MAX >> (64 - bits))))
    };
    for pair in combinations(&kinds, 2) {
        let [(from, from_bits), (to, to_bits)] = pair[..] else { unreachable!() };
        let results = run(&vec![from; parts(from_bits).len()], &[parts(from_bits)], &|b, x| {
            let (x, ty) =
                (b.math().vector(x), b.context().vector(to.ty(b.context()), 64 / to_bits));
            b.math().bitcast(x, ty)
        });
        assert_eq!(results.concat(), [parts(to_bits), parts(to_bits)], "{from:?} to {to:?}");
    }
}

#[test]
fn values_are_indexed_and_reduced() {
    let results = run(&[Kind::Int(32)], &combinations(&[0, 1, 2, 3, 4], 1), &|b, x| {
        let (cx, i) = (b.context(), x[0]);
        let (constants, five) =
            ([10u32, 11, 12, 13, 14].map(|it| b.value(it)), cx.array(cx.i32(), 5));
        let (vector, table) =
            (b.math().vector(&constants[..3]), b.math().compose(five, &constants));
        let array = b.math().replace(table, i, 99u32);
        // The first use is in a branch, and the copy that it makes must also serve the second.
        let is_one = b.math().compare(Comparison::Equal, Signed, i, 1u32);
        b.flow().begin_if(is_one);
        b.math().index(array, i);
        b.flow().end_if();
        let (opposite, are_above) = (b.sub(4u32, i), b.add(i, 9u32));
        let are_above = b.math().compare(Comparison::Greater, Signed, vector, are_above);
        let all = [
            b.math().index(vector, i),
            b.math().index(table, i),
            b.math().index(array, opposite),
            b.math().all(are_above),
            b.math().any(are_above),
            b.math().dot(vector, vector),
        ];
        tuple(b, &all)
    });
    for (i, result) in (0..5).cycle().zip(results.concat()) {
        assert_eq!(
            result,
            [
                10 + i.min(2),
                10 + i,
                if i == 2 { 99 } else { 14 - i },
                (i < 1).into(),
                (i < 3).into(),
                365
            ]
        );
    }
}

#[test]
fn only_fast_math_drops_a_product_with_zero_and_precise_marks_ops() {
    let (cx, mut module) = (Context::new(), Module::new());
    let function = module.add_function(&cx, "f", cx.function_type(cx.f32(), &[cx.f32()]));
    let mut b = Builder::new(&cx, &mut module, function);
    b.set_math_flags(MathFlags::FAST);
    let (x, zero) = (b.param(0), b.value(0f32));
    let (x, y) = (b.math().splat(x, 3), b.math().vector(&[x, zero, x]));
    let (fast, precise) = (b.math().dot(x, y), b.precise(|b| b.math().dot(x, y)));
    let product = b.precise(|b| b.fmul(fast, precise));
    let sum = b.fadd(product, fast);
    b.ret(sum);
    b.finish().unwrap();
    let text = dxil::ir::text::print(&cx, &module).unwrap();
    let marked = |op| text.lines().find(|line| line.contains(op)).unwrap().contains("!dx.precise");
    assert_eq!(["call float @dx.op.dot2", "call float @dx.op.dot3"].map(marked), [false, true]);
    assert!(
        text.contains("fmul float")
            && text.contains("fadd fast")
            && !text.contains("extractelement"),
        "{text}"
    );
}
