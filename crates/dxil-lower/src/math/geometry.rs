//! The functions of whole vectors and matrices. A matrix is its columns, one after another.

use dxil_ir::{Builder, FloatPredicate, Value};
use dxil_ops::BuilderExt;

use super::float;
use super::scalar::{Components, bits, float_like, is_float};

/// The pairs whose product counts. One with a constant 0 does not, unless it could be a precise NaN.
fn factors(b: &Builder<'_>, x: &[Value], y: &[Value]) -> (Components, Components) {
    let (cx, is_precise) = (b.context(), is_float(b, x[0]) && !b.math_flags().is_fast());
    let pairs = x.iter().copied().zip(y.iter().copied());
    pairs.filter(|&(x, y)| is_precise || !(cx.is_zero(x) || cx.is_zero(y))).unzip()
}

/// The sum of products of at least one pair, as a chain of multiply-adds.
fn accumulate(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Value {
    let (is_float, ty, (x, y)) = (is_float(b, x[0]), b.type_of(x[0]), factors(b, x, y));
    let mut sum = None;
    for (&x, &y) in x.iter().zip(&y) {
        sum = Some(match sum {
            None if is_float => b.fmul(x, y),
            None => b.mul(x, y),
            Some(sum) if is_float => b.dx().fmad(x, y, sum),
            Some(sum) => b.dx().imad(x, y, sum),
        });
    }
    sum.unwrap_or_else(|| b.context().zero(ty).into())
}

pub(super) fn dot(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Value {
    let (left, right) = factors(b, x, y);
    match (&left[..], &right[..]) {
        _ if !is_float(b, x[0]) || bits(b, x[0]) == 64 => accumulate(b, x, y),
        (&[x0, x1], &[y0, y1]) => b.dx().dot2(x0, x1, y0, y1),
        (&[x0, x1, x2], &[y0, y1, y2]) => b.dx().dot3(x0, x1, x2, y0, y1, y2),
        (&[x0, x1, x2, x3], &[y0, y1, y2, y3]) => b.dx().dot4(x0, x1, x2, x3, y0, y1, y2, y3),
        _ => accumulate(b, x, y),
    }
}

fn scaled(b: &mut Builder<'_>, vector: &[Value], factor: Value) -> Components {
    vector.iter().map(|&component| b.fmul(component, factor)).collect()
}

fn difference(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Components {
    x.iter().zip(y).map(|(&x, &y)| b.fsub(x, y)).collect()
}

pub(super) fn length(b: &mut Builder<'_>, vector: &[Value]) -> Value {
    if let &[scalar] = vector {
        return b.dx().fabs(scalar);
    }
    let square = dot(b, vector, vector);
    float::sqrt(b, square)
}

pub(super) fn distance(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Value {
    let between = difference(b, x, y);
    length(b, &between)
}

pub(super) fn normalize(b: &mut Builder<'_>, vector: &[Value]) -> Components {
    let square = dot(b, vector, vector);
    let factor = float::inverse_sqrt(b, square);
    scaled(b, vector, factor)
}

pub(super) fn cross(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Components {
    let component = |(i, j): (usize, usize)| determinant(b, &[x[i], x[j], y[i], y[j]]);
    [(1, 2), (2, 0), (0, 1)].into_iter().map(component).collect()
}

pub(super) fn face_forward(
    b: &mut Builder<'_>,
    normal: &[Value],
    x: &[Value],
    y: &[Value],
) -> Components {
    let alignment = dot(b, x, y);
    let is_facing = float::is_negative(b, alignment);
    let sign = b.select(is_facing, float_like(b, alignment, 1.0), float_like(b, alignment, -1.0));
    scaled(b, normal, sign)
}

pub(super) fn reflect(b: &mut Builder<'_>, incident: &[Value], normal: &[Value]) -> Components {
    let cosine = dot(b, normal, incident);
    let twice = float::times(b, cosine, 2.0);
    let along = scaled(b, normal, twice);
    difference(b, incident, &along)
}

pub(super) fn refract(
    b: &mut Builder<'_>,
    incident: &[Value],
    normal: &[Value],
    ratio: Value,
) -> Components {
    let (zero, one) = (float_like(b, ratio, 0.0), float_like(b, ratio, 1.0));
    let cosine = dot(b, normal, incident);
    let (cosine_squared, ratio_squared) = (b.fmul(cosine, cosine), b.fmul(ratio, ratio));
    let sine_squared = b.fsub(one, cosine_squared);
    let new_sine_squared = b.fmul(ratio_squared, sine_squared);
    let new_cosine_squared = b.fsub(one, new_sine_squared);
    let is_reflected = float::is_negative(b, new_cosine_squared);
    let new_cosine = float::sqrt(b, new_cosine_squared);
    let factor = b.dx().fmad(ratio, cosine, new_cosine);
    let (onward, along) = (scaled(b, incident, ratio), scaled(b, normal, factor));
    difference(b, &onward, &along)
        .iter()
        .map(|&component| b.select(is_reflected, zero, component))
        .collect()
}

/// HLSL's `lit`: the ambient, diffuse and specular factors, and 1.
pub(super) fn lit(b: &mut Builder<'_>, n_dot_l: Value, n_dot_h: Value, power: Value) -> Components {
    let (zero, one) = (float_like(b, power, 0.0), float_like(b, power, 1.0));
    let [is_unlit, is_averted] = [n_dot_l, n_dot_h].map(|it| b.fcmp(FloatPredicate::Olt, it, zero));
    let (is_dull, highlight) = (b.or(is_unlit, is_averted), float::pow(b, n_dot_h, power));
    let (diffuse, specular) =
        (b.select(is_unlit, zero, n_dot_l), b.select(is_dull, zero, highlight));
    Components::from_slice(&[one, diffuse, specular, one])
}

/// HLSL's `dst`, of two vectors of four.
pub(super) fn dst(b: &mut Builder<'_>, x: &[Value], y: &[Value]) -> Components {
    Components::from_slice(&[float_like(b, x[0], 1.0), b.fmul(x[1], y[1]), x[2], y[3]])
}

pub(super) fn transpose(matrix: &[Value], rows: usize) -> Components {
    (0..rows).flat_map(|row| matrix[row..].iter().step_by(rows).copied()).collect()
}

/// `x * y`, where `x` has `inner` columns and `y` as many rows. A vector is one row on the left, and one
/// column on the right.
pub(super) fn product(b: &mut Builder<'_>, x: &[Value], y: &[Value], inner: usize) -> Components {
    let rows = transpose(x, x.len() / inner);
    let mut product = Components::new();
    for column in y.chunks(inner) {
        product.extend(rows.chunks(inner).map(|row| accumulate(b, row, column)));
    }
    product
}

/// The determinant of a square matrix without one column and one row.
fn minor(b: &mut Builder<'_>, matrix: &[Value], column: usize, row: usize) -> Value {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|index| index / size != column && index % size != row);
    determinant(b, &kept.map(|index| matrix[index]).collect::<Components>())
}

pub(super) fn determinant(b: &mut Builder<'_>, matrix: &[Value]) -> Value {
    if let &[only] = matrix {
        return only;
    }
    let term = |b: &mut Builder<'_>, row| {
        let minor = minor(b, matrix, 0, row);
        b.fmul(matrix[row], minor)
    };
    (1..matrix.len().isqrt()).fold(term(b, 0), |sum, row| {
        let term = term(b, row);
        if row % 2 == 0 { b.fadd(sum, term) } else { b.fsub(sum, term) }
    })
}

pub(super) fn inverse(b: &mut Builder<'_>, matrix: &[Value]) -> Components {
    if let &[only] = matrix {
        return Components::from_elem(b.fdiv(float_like(b, only, 1.0), only), 1);
    }
    let (size, determinant) = (matrix.len().isqrt(), determinant(b, matrix));
    let factors = [1.0, -1.0].map(|sign| b.fdiv(float_like(b, determinant, sign), determinant));
    let entry = |index: usize| {
        let (column, row) = (index / size, index % size);
        let minor = minor(b, matrix, row, column);
        b.fmul(minor, factors[(column + row) % 2])
    };
    (0..matrix.len()).map(entry).collect()
}
