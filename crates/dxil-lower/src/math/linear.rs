//! The table of the functions of whole vectors and matrices, and of packing.

use dxil_ir::{Builder, IntoValue, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::scalar::Components;
use super::shape::{Class, Operand, Shape};
use super::{Math, Sign, Ties, convert, geometry, packing};
use crate::LowerExt;

/// The rows and the columns of a value.
type Size = (Option<u32>, Option<u32>);

const SCALAR: Size = (None, None);

const fn vector(len: u32) -> Size {
    (Some(len), None)
}

/// What a function takes, in words, and the size of its result for operands of these sizes if it takes them.
type Rule = (&'static str, fn(&[Size]) -> Option<Size>);

fn same_vectors(sizes: &[Size]) -> Option<Size> {
    sizes.iter().all(|&size| size == (sizes[0].0, None)).then_some(sizes[0])
}

fn square(sizes: &[Size]) -> Option<Size> {
    (sizes[0].1.is_some() && sizes[0].0 == sizes[0].1).then_some(sizes[0])
}

fn product_size(sizes: &[Size]) -> Option<Size> {
    match *sizes {
        [(rows, inner @ Some(_)), (depth, columns)] if inner == depth => Some((rows, columns)),
        [(len, None), (rows, columns @ Some(_))] if len == rows => Some((columns, None)),
        _ => None,
    }
}

const VECTORS: Rule = ("scalars or vectors of one length", same_vectors);
const VECTORS_TO_SCALAR: Rule = (VECTORS.0, |it| same_vectors(it).and(Some(SCALAR)));
const TRIPLES: Rule = ("vectors of three", |it| same_vectors(it).filter(|&it| it == vector(3)));
const QUADRUPLES: Rule = ("vectors of four", |it| same_vectors(it).filter(|&it| it == vector(4)));
const REFRACTION: Rule = ("two vectors of one length and a scalar", |it| {
    same_vectors(&it[..2]).filter(|_| it[2] == SCALAR)
});
const LIGHTING: Rule = ("scalars", |it| (same_vectors(it)? == SCALAR).then_some(vector(4)));
const SQUARE: Rule = ("a square matrix", square);
const SQUARE_TO_SCALAR: Rule = (SQUARE.0, |it| square(it).and(Some(SCALAR)));
const PRODUCT: Rule = ("a matrix, and a matrix or a vector that fits it", product_size);
const OUTER: Rule = ("two vectors, the second of up to four", |it| match *it {
    [(rows @ Some(_), None), (columns @ Some(..=4), None)] => Some((rows, columns)),
    _ => None,
});
const TRANSPOSE: Rule = ("a matrix of up to four rows", |it| match it[0] {
    (rows @ Some(..=4), columns @ Some(_)) => Some((columns, rows)),
    _ => None,
});
const FIELDS: Rule =
    ("a vector of two or four", |it| matches!(it[0], (Some(2 | 4), None)).then_some(SCALAR));
const PAIR: Rule = ("a vector of two", |it| (it[0] == vector(2)).then_some(SCALAR));
const TO_PAIR: Rule = ("a scalar", |it| (it[0] == SCALAR).then_some(vector(2)));
const TO_QUADRUPLE: Rule = ("a scalar", |it| (it[0] == SCALAR).then_some(vector(4)));

/// A row is `name[choices](operands): their class, their rule => code on their components`.
macro_rules! whole {
    (|$b:ident, $sizes:ident| $($(#[$doc:meta])* $name:ident $([$($choice:ident: $ty:ty),*])? ($($operand:ident),*): $class:ident, $rule:ident => $code:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(mut self, $($($choice: $ty,)*)? $($operand: impl IntoValue),*) -> Value {
            let operands = [$((self.b.value($operand), Class::$class)),*];
            self.apply(stringify!($name), &operands, $rule, &|$b, $sizes, lists| {
                let [$($operand),*] = lists else { unreachable!("each operand gives one list") };
                let _ = (&$b, $sizes);
                $code
            })
        }
    )*};
}

/// Emits a function, given its operands' sizes and components.
type Emit<'e> = &'e dyn Fn(&mut Builder<'_>, &[Size], &[Components]) -> Components;

/// Vectors and matrices. A matrix is an array of its columns. Under fast math, products with a constant 0 are left out.
impl Math<'_, '_> {
    whole! { |b, sizes|
        /// The dot product, of floats or of integers.
        dot(x, y): Number, VECTORS_TO_SCALAR => smallvec![geometry::dot(b, x, y)];
        /// The Euclidean length.
        length(x): Float, VECTORS_TO_SCALAR => smallvec![geometry::length(b, x)];
        /// `length(x - y)`.
        distance(x, y): Float, VECTORS_TO_SCALAR => smallvec![geometry::distance(b, x, y)];
        /// `x / length(x)`.
        normalize(x): Float, VECTORS => geometry::normalize(b, x);
        /// The cross product.
        cross(x, y): Float, TRIPLES => geometry::cross(b, x, y);
        /// `normal` if `dot(incident, reference)` is negative, and else `-normal`.
        face_forward(normal, incident, reference): Float, VECTORS => geometry::face_forward(b, normal, incident, reference);
        /// `incident - 2 * dot(normal, incident) * normal`.
        reflect(incident, normal): Float, VECTORS => geometry::reflect(b, incident, normal);
        /// The refracted direction for a ratio of indices, or zero if the reflection is total.
        refract(incident, normal, ratio): Float, REFRACTION => geometry::refract(b, incident, normal, ratio[0]);
        /// HLSL's `lit`: 1, the diffuse factor, the specular factor, and 1.
        lit(n_dot_l, n_dot_h, power): Float, LIGHTING => geometry::lit(b, n_dot_l[0], n_dot_h[0], power[0]);
        /// HLSL's `dst`: `(1, x.y * y.y, x.z, y.w)`.
        dst(x, y): Float, QUADRUPLES => geometry::dst(b, x, y);
        /// The matrix product. A vector is a row on the left, and a column on the right.
        product(x, y): Number, PRODUCT => geometry::product(b, x, y, sizes[1].0.unwrap_or(1) as usize);
        /// The matrix of `column` times each component of `row`.
        outer_product(column, row): Number, OUTER => geometry::product(b, column, row, 1);
        /// The matrix with its rows as columns.
        transpose(x): Any, TRANSPOSE => geometry::transpose(x, sizes[0].0.unwrap_or(1) as usize);
        /// The determinant.
        determinant(x): Float, SQUARE_TO_SCALAR => smallvec![geometry::determinant(b, x)];
        /// The inverse, by Cramer's rule.
        inverse(x): Float, SQUARE => geometry::inverse(b, x);
    }

    #[track_caller]
    fn apply(
        &mut self,
        name: &str,
        operands: &[Operand],
        (wanted, rule): Rule,
        emit: Emit<'_>,
    ) -> Value {
        let shapes = match self.shapes(name, operands) {
            Ok(shapes) => shapes,
            Err(undef) => return undef,
        };
        let sizes: SmallVec<[_; 4]> = shapes.iter().map(|shape| shape.size()).collect();
        let Some((rows, columns)) = rule(&sizes) else {
            return self.refuse(name, wanted, operands);
        };
        let lists: SmallVec<[_; 3]> =
            operands.iter().map(|it| self.b.math().scalars(it.0)).collect();
        let result = emit(self.b, &sizes, &lists);
        self.build(Shape { rows, columns, ..shapes[0] }, &result)
    }
}

/// Two or four fields in an `i32`, the first in its lowest bits.
impl Math<'_, '_> {
    whole! { |b, sizes|
        /// Packs the low bits of `i32`s.
        pack(x): Word, FIELDS => smallvec![packing::pack(b, x)];
        /// Packs `i32`s, each clamped to the range of its field.
        pack_clamped[sign: Sign](x): Word, FIELDS => smallvec![packing::pack_clamped(b, sign, x)];
        /// Packs `float`s as snorm, from -1 to 1, or as unorm, from 0 to 1.
        pack_normalized[sign: Sign, ties: Ties](x): Single, FIELDS => smallvec![packing::pack_normalized(b, sign, ties, x)];
        /// Packs two `float`s as `half`s. It needs no 16-bit types.
        pack_halves(x): Single, PAIR => smallvec![packing::pack_halves(b, x)];
        /// Four bytes as `i32`s.
        unpack4x8[sign: Sign](x): Word, TO_QUADRUPLE => packing::unpack(b, sign, x[0], 4);
        /// Two fields of 16 bits as `i32`s.
        unpack2x16[sign: Sign](x): Word, TO_PAIR => packing::unpack(b, sign, x[0], 2);
        /// Four snorm or unorm bytes as `float`s.
        unpack4x8_normalized[sign: Sign](x): Word, TO_QUADRUPLE => packing::unpack_normalized(b, sign, x[0], 4);
        /// Two snorm or unorm fields as `float`s.
        unpack2x16_normalized[sign: Sign](x): Word, TO_PAIR => packing::unpack_normalized(b, sign, x[0], 2);
        /// Two `half`s as `float`s. It needs no 16-bit types.
        unpack_halves(x): Word, TO_PAIR => packing::unpack_halves(b, x[0]);
    }

    /// The bits of `x` as a scalar, a vector or a matrix of type `ty`, which has as many. Components go lowest first.
    #[track_caller]
    pub fn bitcast(mut self, x: impl IntoValue, ty: Type) -> Value {
        let (cx, x) = (self.b.context(), self.b.value(x));
        let operands = [(x, Class::Own), (cx.undef(ty).into(), Class::Own)];
        let shapes = match self.shapes("bitcast", &operands) {
            Ok(shapes) => shapes,
            Err(undef) => return undef,
        };
        let bits = |it: Shape| {
            let width = cx.number_bits(it.scalar);
            width.filter(|&width| width > 1).map(|width| width as usize * it.len())
        };
        if bits(shapes[0]).is_none() || bits(shapes[0]) != bits(shapes[1]) {
            return self.refuse("bitcast", "numbers and a type with as many bits", &operands);
        }
        if self.b.type_of(x) == ty {
            return x;
        }
        let components = self.b.math().scalars(x);
        let components = convert::bitcast(self.b, &components, shapes[1].scalar);
        self.build(shapes[1], &components)
    }
}
