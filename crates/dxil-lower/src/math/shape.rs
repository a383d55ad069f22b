//! The shapes of operands, their checks, and applying a function of scalars to each component.

use std::fmt::Display;

use dxil_ir::{Context, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::Math;
use super::scalar::Components;
use crate::LowerExt;

/// The most columns in a matrix.
pub(super) const MAX_COLUMNS: u32 = 4;

/// A scalar, a vector, which has `rows`, or a matrix, which also has `columns`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub(super) scalar: Type,
    pub(super) rows: Option<u32>,
    pub(super) columns: Option<u32>,
}

impl Shape {
    fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (columns, column) = match cx.type_kind(ty) {
            TypeKind::Array { element, len, .. } if (1..=MAX_COLUMNS.into()).contains(&len) => {
                (Some(len as u32), element)
            }
            _ => (None, ty),
        };
        match cx.type_kind(column) {
            TypeKind::Vector { element, len: len @ 1.., .. } => {
                Some(Self { scalar: element, rows: Some(len), columns })
            }
            _ => columns.is_none().then_some(Self { scalar: ty, rows: None, columns }),
        }
    }

    pub(super) fn ty(self, cx: &Context) -> Type {
        let column = self.rows.map_or(self.scalar, |rows| cx.vector(self.scalar, rows));
        self.columns.map_or(column, |columns| cx.array(column, columns.into()))
    }

    pub(super) fn size(self) -> (Option<u32>, Option<u32>) {
        (self.rows, self.columns)
    }

    pub(super) fn len(self) -> usize {
        self.rows.unwrap_or(1) as usize * self.columns.unwrap_or(1) as usize
    }
}

/// What the components of an operand must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Float,
    Int,
    Number,
    /// Integers or `i1`s.
    Bits,
    Any,
    /// The operands of the classes above share one component type. Those below have their own.
    Bool,
    Single,
    Word,
    Amount,
    Own,
}

impl Class {
    pub(super) fn holds(self, cx: &Context, ty: Type) -> bool {
        use Class as C;
        match (self, cx.type_kind(ty)) {
            (C::Own, _) if Self::Any.holds(cx, ty) => true,
            (C::Float | C::Number | C::Any, TypeKind::Float(_))
            | (C::Int | C::Number | C::Bits | C::Any | C::Amount, TypeKind::Int(16 | 32 | 64))
            | (C::Bits | C::Any | C::Bool, TypeKind::Int(1))
            | (C::Single, TypeKind::Float(32))
            | (C::Word, TypeKind::Int(32)) => true,
            // A byte can be converted, compared and masked, until legalization widens it.
            (C::Bits | C::Any, TypeKind::Int(8)) => true,
            _ => false,
        }
    }

    fn is_shared(self) -> bool {
        matches!(self, Self::Float | Self::Int | Self::Number | Self::Bits | Self::Any)
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Float => "floats",
            Self::Int | Self::Amount => "integers of 16, 32 or 64 bits",
            Self::Number => "numbers of 16, 32 or 64 bits",
            Self::Bits => "integers or `i1`s",
            Self::Any | Self::Own => "numbers or `i1`s",
            Self::Bool => "`i1`s",
            Self::Single => "`float`s",
            Self::Word => "`i32`s",
        }
    }
}

/// An operand, and what its components must be.
pub(super) type Operand = (Value, Class);

impl Math<'_, '_> {
    /// Fails the builder for operands that the function `name` does not take.
    #[track_caller]
    #[cold]
    pub(super) fn refuse(
        &mut self,
        name: &str,
        wanted: impl Display,
        operands: &[Operand],
    ) -> Value {
        let cx = self.b.context();
        let types = operands.iter().map(|it| format!("`{}`", self.b.type_of(it.0).display(cx)));
        let found = Vec::from_iter(types).join(" and ");
        self.b.fail(cx.i32(), format_args!("`{name}` takes {wanted}, not {found}"))
    }

    /// The shapes of the operands, or else the `undef` of the builder's failure.
    #[track_caller]
    pub(super) fn shapes(
        &mut self,
        name: &str,
        operands: &[Operand],
    ) -> Result<SmallVec<[Shape; 4]>, Value> {
        let (cx, mut shapes, mut shared) = (self.b.context(), SmallVec::new(), None);
        for &(value, class) in operands {
            let shape = Shape::of(cx, self.b.type_of(value));
            let Some(shape) = shape.filter(|shape| class.holds(cx, shape.scalar)) else {
                return Err(self.refuse(name, class.describe(), &[(value, class)]));
            };
            if class.is_shared() && *shared.get_or_insert(shape.scalar) != shape.scalar {
                return Err(self.refuse(name, "operands with one component type", operands));
            }
            shapes.push(shape);
        }
        Ok(shapes)
    }

    /// The one shape of the operands that are no scalars, with the component type of the first.
    #[track_caller]
    pub(super) fn common_shape(
        &mut self,
        name: &str,
        operands: &[Operand],
    ) -> Result<Shape, Value> {
        let shapes = self.shapes(name, operands)?;
        let mut wide = shapes.iter().filter(|shape| shape.rows.is_some());
        let first = *wide.next().unwrap_or(&shapes[0]);
        if wide.any(|other| other.size() != first.size()) {
            return Err(self.refuse(
                name,
                "operands of one shape, or scalars beside them",
                operands,
            ));
        }
        Ok(Shape { scalar: shapes[0].scalar, ..first })
    }

    /// Applies `emit` to each component of the operands. A scalar stands for every component.
    #[track_caller]
    pub(super) fn map_operands<const RESULTS: usize>(
        &mut self,
        name: &str,
        operands: &[Operand],
        emit: &mut dyn FnMut(&mut dxil_ir::Builder<'_>, &[Value]) -> [Value; RESULTS],
    ) -> [Value; RESULTS] {
        let shape = match self.common_shape(name, operands) {
            Ok(shape) => shape,
            Err(undef) => return [undef; RESULTS],
        };
        let mut scalars: SmallVec<[Value; 4]> = operands.iter().map(|it| it.0).collect();
        if shape.rows.is_none() {
            return emit(self.b, &scalars);
        }
        let lists: SmallVec<[_; 4]> = scalars.iter().map(|&it| self.b.math().scalars(it)).collect();
        let mut results: [Components; RESULTS] = std::array::from_fn(|_| Components::new());
        for position in 0..shape.len() {
            for (scalar, list) in scalars.iter_mut().zip(&lists) {
                *scalar = *list.get(position).unwrap_or(&list[0]);
            }
            for (result, scalar) in results.iter_mut().zip(emit(self.b, &scalars)) {
                result.push(scalar);
            }
        }
        results.map(|result| self.build(shape, &result))
    }

    /// A value as large as `shape`, with the type of these components.
    pub(super) fn build(&mut self, shape: Shape, components: &[Value]) -> Value {
        let ty = Shape { scalar: self.b.type_of(components[0]), ..shape }.ty(self.b.context());
        self.b.math().from_scalars(ty, components)
    }
}
