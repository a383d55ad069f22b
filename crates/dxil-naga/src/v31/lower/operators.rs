//! Unary and binary operators, `all`, `any` and derivatives.

use dxil::ir::Value;
use dxil::lower::{ByZero, Comparison, Derivative, LowerExt};
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, RelationalFunction, ScalarKind, TypeInner,
    UnaryOperator,
};

use super::{Expr, Lowering, sign};
use crate::error::Result;

impl Lowering<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOperator, operand: Expr) -> Result<Value> {
        let (x, math) = (self.value(operand)?, self.b.math());
        Ok(match op {
            UnaryOperator::Negate => math.neg(x),
            UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => math.not(x),
        })
    }

    pub(super) fn binary(&mut self, op: BinaryOperator, left: Expr, right: Expr) -> Result<Value> {
        use {BinaryOperator as Op, TypeInner::Matrix, TypeInner::Vector};
        let is_product = matches!(
            (self.inner(left), self.inner(right)),
            (Matrix { .. }, Matrix { .. } | Vector { .. }) | (Vector { .. }, Matrix { .. })
        );
        let scalar = self.component(left)?;
        let (is_float, sign) = (scalar.kind == ScalarKind::Float, sign(scalar));
        let (x, y, math) = (self.value(left)?, self.value(right)?, self.b.math());
        Ok(match op {
            Op::Add => math.add(x, y),
            Op::Subtract => math.sub(x, y),
            Op::Multiply if is_product => math.product(x, y),
            Op::Multiply => math.mul(x, y),
            Op::Divide if is_float => math.fdiv(x, y),
            Op::Divide => math.div(sign, ByZero::Dividend, x, y),
            Op::Modulo if is_float => math.frem(x, y),
            Op::Modulo => math.rem(sign, ByZero::Dividend, x, y),
            Op::Equal => math.compare(Comparison::Equal, sign, x, y),
            Op::NotEqual => math.compare(Comparison::NotEqual, sign, x, y),
            Op::Less => math.compare(Comparison::Less, sign, x, y),
            Op::LessEqual => math.compare(Comparison::LessEqual, sign, x, y),
            Op::Greater => math.compare(Comparison::Greater, sign, x, y),
            Op::GreaterEqual => math.compare(Comparison::GreaterEqual, sign, x, y),
            Op::And | Op::LogicalAnd => math.and(x, y),
            Op::InclusiveOr | Op::LogicalOr => math.or(x, y),
            Op::ExclusiveOr => math.xor(x, y),
            Op::ShiftLeft => math.shl(x, y),
            Op::ShiftRight => math.shr(sign, x, y),
        })
    }

    pub(super) fn relational(&mut self, fun: RelationalFunction, argument: Expr) -> Result<Value> {
        let (x, math) = (self.value(argument)?, self.b.math());
        Ok(match fun {
            RelationalFunction::All => math.all(x),
            RelationalFunction::Any => math.any(x),
            RelationalFunction::IsNan => math.is_nan(x),
            RelationalFunction::IsInf => math.is_inf(x),
        })
    }

    pub(super) fn derivative(
        &mut self,
        axis: DerivativeAxis,
        control: DerivativeControl,
        of: Expr,
    ) -> Result<Value> {
        let kind =
            if control == DerivativeControl::Fine { Derivative::Fine } else { Derivative::Coarse };
        let (x, math) = (self.value(of)?, self.b.math());
        Ok(match axis {
            DerivativeAxis::X => math.ddx(kind, x),
            DerivativeAxis::Y => math.ddy(kind, x),
            DerivativeAxis::Width => math.fwidth(kind, x),
        })
    }
}
