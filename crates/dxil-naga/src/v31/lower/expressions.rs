//! Evaluates expressions, and builds the values that need no code.

use dxil::ir::Value;
use dxil::limits::MAX_NESTING;
use naga::{Arena, Expression, Literal};

use super::operand::{Operand, Scalars};
use super::{Expr, Lowering, sign};
use crate::builtins::{Components, convert};
use crate::error::{Error, ErrorKind, Result};
use crate::v31::shapes::Shape;

/// Which arena a constant expression is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Module,
    Function,
}

impl<'a> Lowering<'a> {
    /// Evaluates an expression at its `Emit` statement.
    pub(super) fn emit(&mut self, expr: Expr) -> Result<()> {
        let operand = self.grow(1).and_then(|()| self.evaluate(expr));
        self.bind(expr, operand.map_err(|error| self.locate(error, expr))?);
        Ok(())
    }

    fn locate(&self, error: Error, expr: Expr) -> Error {
        error.or_at(self.frame.function.expressions.get_span(expr).to_range())
    }

    /// What an expression stands for. One that no statement has emitted is evaluated here.
    #[inline]
    pub(super) fn operand(&mut self, expr: Expr) -> Result<Operand> {
        if let Some(operand) = self.frame.expressions[expr.index()] {
            return Ok(operand);
        }
        Ok(match self.frame.function.expressions[expr] {
            Expression::FunctionArgument(position) => self.frame.arguments[position as usize],
            Expression::GlobalVariable(global) => self.globals[global.index()],
            Expression::LocalVariable(local) => self.frame.locals[local.index()],
            _ => self.unemitted(expr).map_err(|error| self.locate(error, expr))?,
        })
    }

    /// naga's SPIR-V front end leaves some operands out of every `Emit`, and its validator lets that pass.
    /// Its back ends work them out at each use, and so does this.
    fn unemitted(&mut self, expr: Expr) -> Result<Operand> {
        use Expression as E;
        let expression = &self.frame.function.expressions[expr];
        let is_leaf = matches!(expression, E::Literal(_) | E::Constant(_) | E::ZeroValue(_));
        if is_leaf || self.frame.skipped.contains(&expr) {
            return self.constant(Scope::Function, expr, 0).map(Operand::Value);
        }
        if let E::Compose { .. } | E::Splat { .. } = expression
            && let Ok(constant) = self.constant(Scope::Function, expr, 0)
        {
            return Ok(Operand::Value(constant));
        }
        if self.unemitted_depth == MAX_NESTING {
            let message = format_args!(
                "an expression that is not emitted is nested more than {MAX_NESTING} deep"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.unemitted_depth += 1;
        let operand = self.grow(1).and_then(|()| self.evaluate(expr));
        self.unemitted_depth -= 1;
        operand
    }

    fn evaluate(&mut self, expr: Expr) -> Result<Operand> {
        use Expression as E;
        let function = self.frame.function;
        let scalars = match function.expressions[expr] {
            E::Access { base, index } => return self.access(base, index),
            E::AccessIndex { base, index } => return self.access_constant(base, index),
            E::Load { pointer } => return self.load_expression(pointer),
            E::Compose { ref components, .. } => {
                self.grow_by_shape(self.shape(expr))?;
                self.compose(components, Self::value)?
            }
            E::Splat { size, value } => {
                let component = self.scalar(value)?;
                self.keep(&[component; 4][..size as usize])
            }
            E::Swizzle { size, vector, pattern } => {
                let components = self.components(vector)?;
                let picked = pattern[..size as usize]
                    .iter()
                    .map(|&component| components[component as usize]);
                self.keep(&picked.collect::<Components>())
            }
            E::Unary { op, expr } => self.unary(op, expr)?,
            E::Binary { op, left, right } => self.binary(op, left, right)?,
            E::Select { condition, accept, reject } => {
                self.map([condition, accept, reject], |b, [is, yes, no]| b.select(is, yes, no))?
            }
            E::Relational { fun, argument } => self.relational(fun, argument)?,
            E::Derivative { axis, ctrl, expr } => self.derivative(axis, ctrl, expr)?,
            E::Math { fun, arg, arg1, arg2, arg3 } => {
                self.math(fun, [Some(arg), arg1, arg2, arg3].map(|given| given.unwrap_or(arg)))?
            }
            E::As { expr, target } => {
                let (from, ty) = (sign(self.component(expr)?), self.scalar_type(target)?);
                self.map([expr], |b, [x]| convert::convert(b, x, from, ty, sign(target)))?
            }
            E::Bitcast { expr: source, .. } => {
                let (components, ty) =
                    (self.components(source)?, self.scalar_type(self.component(expr)?)?);
                let components = convert::bitcast(&mut self.b, &components, ty);
                self.keep(&components)
            }
            E::ArrayLength(array) => self.array_length(array)?,
            E::ImageSample { .. } | E::ImageLoad { .. } | E::ImageQuery { .. } => {
                self.read_image(expr)?
            }
            E::RayQueryVertexPositions { .. }
            | E::RayQueryGetIntersection { .. }
            | E::RayQueryProceedResult => {
                return Err(Error::unsupported("ray queries"));
            }
            E::HitObjectQuery { .. } => return Err(Error::unsupported("ray tracing pipelines")),
            E::CooperativeLoad { .. } | E::CooperativeMultiplyAdd { .. } => {
                return Err(Error::unsupported("cooperative matrices"));
            }
            E::Literal(_)
            | E::Constant(_)
            | E::ZeroValue(_)
            | E::FunctionArgument(_)
            | E::GlobalVariable(_)
            | E::LocalVariable(_) => return self.operand(expr),
            E::Override(_)
            | E::CallResult(_)
            | E::AtomicResult { .. }
            | E::WorkGroupUniformLoadResult { .. }
            | E::SubgroupBallotResult
            | E::SubgroupOperationResult { .. } => {
                return Err(Error::invalid("a result is used before the statement that gives it"));
            }
        };
        Ok(Operand::Value(scalars))
    }

    fn compose(
        &mut self,
        components: &[Expr],
        mut value: impl FnMut(&mut Self, Expr) -> Result<Scalars>,
    ) -> Result<Scalars> {
        let mut parts = smallvec::SmallVec::<[Scalars; 4]>::new();
        for &component in components {
            parts.push(value(self, component)?);
        }
        let start = self.pool.len();
        for part in parts {
            self.pool.extend_from_within(part.range());
        }
        Ok(self.kept_since(start))
    }

    /// The value of a constant expression. naga has reduced those to literals and constructors.
    pub(super) fn constant(&mut self, scope: Scope, expr: Expr, depth: u32) -> Result<Scalars> {
        let (arena, known): (&'a Arena<_>, _) = match scope {
            Scope::Module => (&self.input.module.global_expressions, self.constants[expr.index()]),
            Scope::Function => match self.frame.expressions[expr.index()] {
                Some(Operand::Value(known)) => return Ok(known),
                _ => (&self.frame.function.expressions, None),
            },
        };
        if let Some(known) = known {
            return Ok(known);
        }
        // Each level of a type may take a constructor and a name.
        if depth > 2 * MAX_NESTING {
            let message = format_args!("a constant is nested more than {MAX_NESTING} deep");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let scalars = match arena[expr] {
            Expression::Literal(literal) => {
                let value = self.literal(literal)?;
                self.keep(&[value])
            }
            Expression::Constant(named) => {
                self.constant(Scope::Module, self.input.module.constants[named].init, depth + 1)?
            }
            Expression::ZeroValue(ty) => self.zero(self.input.shapes.of(ty))?,
            Expression::Compose { ty, ref components } => {
                self.grow_by_shape(self.input.shapes.of(ty))?;
                self.compose(components, |this, part| this.constant(scope, part, depth + 1))?
            }
            Expression::Splat { size, value } => {
                let component = self.constant(scope, value, depth + 1)?;
                self.keep(&[self.pool[component.start as usize]; 4][..size as usize])
            }
            _ => {
                return Err(Error::invalid(
                    "a value is used where a jump, such as `continue`, may have skipped it",
                ));
            }
        };
        match scope {
            Scope::Module => self.constants[expr.index()] = Some(scalars),
            Scope::Function => self.frame.expressions[expr.index()] = Some(Operand::Value(scalars)),
        }
        Ok(scalars)
    }

    fn literal(&self, literal: Literal) -> Result<Value> {
        let (cx, ty) = (self.b.context(), self.scalar_type(literal.scalar())?);
        let constant = match literal {
            Literal::F16(value) => cx.constant(value),
            Literal::F32(value) => cx.constant(value),
            Literal::F64(value) | Literal::AbstractFloat(value) => cx.constant(value),
            Literal::Bool(value) => cx.constant(value),
            Literal::I16(value) => cx.constant(value),
            Literal::U16(value) => cx.constant(value),
            Literal::I32(value) => cx.constant(value),
            Literal::U32(value) => cx.constant(value),
            Literal::U64(value) => cx.constant(value),
            Literal::I64(value) | Literal::AbstractInt(value) => cx.const_int(ty, value),
        };
        Ok(constant.into())
    }

    pub(super) fn zero(&mut self, shape: Shape) -> Result<Scalars> {
        let leaves = self.leaves(shape)?;
        let start = self.pool.len();
        for leaf in leaves {
            self.pool.push(self.b.context().zero(self.scalar_type(leaf.scalar)?).into());
        }
        Ok(self.kept_since(start))
    }
}
