//! Unary and binary operators, `all`, `any` and derivatives.

use dxil::ir::{BinaryOp, Builder, FloatPredicate, IntPredicate, Value};
use dxil::ops::BuilderExt;
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, RelationalFunction, ScalarKind,
    UnaryOperator,
};

use super::operand::Scalars;
use super::{Expr, Lowering, sign};
use crate::builtins::{Sign, float, geometry, integer, rounding};
use crate::error::Result;
use crate::v31::shapes::Shape;

fn float_operation(b: &mut Builder<'_>, op: BinaryOperator, x: Value, y: Value) -> Value {
    use BinaryOperator as Op;
    match op {
        Op::Add => b.fadd(x, y),
        Op::Subtract => b.fsub(x, y),
        Op::Multiply => b.fmul(x, y),
        Op::Divide => b.fdiv(x, y),
        Op::Modulo => rounding::remainder(b, x, y),
        Op::Equal => b.fcmp(FloatPredicate::Oeq, x, y),
        Op::NotEqual => b.fcmp(FloatPredicate::Une, x, y),
        Op::Less => b.fcmp(FloatPredicate::Olt, x, y),
        Op::LessEqual => b.fcmp(FloatPredicate::Ole, x, y),
        Op::Greater => b.fcmp(FloatPredicate::Ogt, x, y),
        Op::GreaterEqual => b.fcmp(FloatPredicate::Oge, x, y),
        _ => b.fail(b.type_of(x), format_args!("floats have no {op:?}")),
    }
}

/// An operation on integers or on `bool`s.
fn integer_operation(
    b: &mut Builder<'_>,
    op: BinaryOperator,
    sign: Sign,
    x: Value,
    y: Value,
) -> Value {
    use {BinaryOperator as Op, IntPredicate as P};
    match op {
        Op::Add => b.add(x, y),
        Op::Subtract => b.sub(x, y),
        Op::Multiply => b.mul(x, y),
        Op::Divide => integer::divide(b, sign, x, y),
        Op::Modulo => integer::remainder(b, sign, x, y),
        Op::Equal => b.icmp(P::Eq, x, y),
        Op::NotEqual => b.icmp(P::Ne, x, y),
        Op::Less => b.icmp(sign.pick(P::Slt, P::Ult), x, y),
        Op::LessEqual => b.icmp(sign.pick(P::Sle, P::Ule), x, y),
        Op::Greater => b.icmp(sign.pick(P::Sgt, P::Ugt), x, y),
        Op::GreaterEqual => b.icmp(sign.pick(P::Sge, P::Uge), x, y),
        Op::And | Op::LogicalAnd => b.and(x, y),
        Op::InclusiveOr | Op::LogicalOr => b.or(x, y),
        Op::ExclusiveOr => b.xor(x, y),
        Op::ShiftLeft => integer::shift_left(b, x, y),
        Op::ShiftRight => integer::shift_right(b, sign, x, y),
    }
}

impl Lowering<'_> {
    pub(super) fn unary(&mut self, op: UnaryOperator, operand: Expr) -> Result<Scalars> {
        let is_float = self.component(operand)?.kind == ScalarKind::Float;
        self.map([operand], |b, [x]| match op {
            UnaryOperator::Negate if is_float => b.fneg(x),
            UnaryOperator::Negate => integer::negate(b, x),
            UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => b.not(x),
        })
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOperator,
        left: Expr,
        right: Expr,
    ) -> Result<Scalars> {
        let inner = match (self.shape(left), self.shape(right)) {
            (Shape::Matrix { columns, .. }, Shape::Matrix { .. } | Shape::Vector { .. }) => {
                Some(columns)
            }
            (Shape::Vector { len, .. }, Shape::Matrix { .. }) => Some(len),
            _ => None,
        };
        if let (BinaryOperator::Multiply, Some(inner)) = (op, inner) {
            let (left, right) = (self.components(left)?, self.components(right)?);
            let product = geometry::product(&mut self.b, &left, &right, inner as usize);
            return Ok(self.keep(&product));
        }
        let scalar = self.component(left)?;
        self.map([left, right], |b, [x, y]| match scalar.kind {
            ScalarKind::Float => float_operation(b, op, x, y),
            _ => integer_operation(b, op, sign(scalar), x, y),
        })
    }

    pub(super) fn relational(
        &mut self,
        fun: RelationalFunction,
        argument: Expr,
    ) -> Result<Scalars> {
        let op = match fun {
            RelationalFunction::All => BinaryOp::And,
            RelationalFunction::Any => BinaryOp::Or,
            RelationalFunction::IsNan => return self.map([argument], |b, [x]| float::is_nan(b, x)),
            RelationalFunction::IsInf => {
                return self.map([argument], |b, [x]| float::is_infinite(b, x));
            }
        };
        let components = self.components(argument)?;
        let result = components[1..]
            .iter()
            .fold(components[0], |so_far, &component| self.b.binary(op, so_far, component));
        Ok(self.keep(&[result]))
    }

    pub(super) fn derivative(
        &mut self,
        axis: DerivativeAxis,
        control: DerivativeControl,
        of: Expr,
    ) -> Result<Scalars> {
        let is_fine = control == DerivativeControl::Fine;
        let along_x = |b: &mut Builder<'_>, x| {
            if is_fine { b.dx().deriv_fine_x(x) } else { b.dx().deriv_coarse_x(x) }
        };
        let along_y = |b: &mut Builder<'_>, x| {
            if is_fine { b.dx().deriv_fine_y(x) } else { b.dx().deriv_coarse_y(x) }
        };
        let derive = |b: &mut Builder<'_>, value| match axis {
            DerivativeAxis::X => along_x(b, value),
            DerivativeAxis::Y => along_y(b, value),
            DerivativeAxis::Width => {
                let [x, y] =
                    [along_x(b, value), along_y(b, value)].map(|change| b.dx().fabs(change));
                b.fadd(x, y)
            }
        };
        self.map([of], |b, [value]| float::at_most_single(b, value, derive))
    }
}
