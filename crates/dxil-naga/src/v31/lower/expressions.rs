//! Evaluates expressions, and builds the values that need no code.

use dxil::ir::Value;
use dxil::limits::MAX_NESTING;
use dxil::lower::{Components, LowerExt, Overflow};
use naga::proc::TypeResolution;
use naga::{Arena, Expression, Literal};

use super::{Expr, Lowering, Operand, sign};
use crate::error::{Error, ErrorKind, Result};

/// Which arena a constant expression is in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Module,
    Function,
}

impl<'a> Lowering<'a, '_> {
    /// Evaluates an expression at its `Emit` statement.
    pub(super) fn emit(&mut self, expr: Expr) -> Result<()> {
        self.debug_expression(expr);
        let operand = self.grow(1).and_then(|()| self.evaluate(expr));
        self.bind(expr, operand.map_err(|error| self.locate(error, expr))?);
        Ok(())
    }

    fn locate(&self, error: Error, expr: Expr) -> Error {
        error.or_at(self.function.expressions.get_span(expr).to_range())
    }

    /// What an expression stands for. One that no statement has emitted is evaluated here.
    #[inline]
    pub(super) fn operand(&mut self, expr: Expr) -> Result<Operand<'a>> {
        if let Some(operand) = self.expressions[expr.index()] {
            return Ok(operand);
        }
        Ok(match self.function.expressions[expr] {
            Expression::FunctionArgument(position) => self.arguments[position as usize],
            Expression::GlobalVariable(global) => {
                self.globals.get(&global).copied().unwrap_or(Operand::Unused)
            }
            Expression::LocalVariable(local) => Operand::Pointer(self.local(local)?),
            _ => self.unemitted(expr).map_err(|error| self.locate(error, expr))?,
        })
    }

    /// naga's SPIR-V front end leaves some operands out of every `Emit`, and its validator lets that pass.
    /// Its back ends work them out at each use, and so does this.
    fn unemitted(&mut self, expr: Expr) -> Result<Operand<'a>> {
        use Expression as E;
        let expression = &self.function.expressions[expr];
        let is_leaf = matches!(expression, E::Literal(_) | E::Constant(_) | E::ZeroValue(_));
        if is_leaf || self.skipped.contains(&expr) {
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

    fn evaluate(&mut self, expr: Expr) -> Result<Operand<'a>> {
        use Expression as E;
        let function = self.function;
        let value = match function.expressions[expr] {
            E::Access { base, index } => return self.element(expr, base, index),
            E::AccessIndex { base, index } => return self.member(expr, base, index),
            E::Load { pointer } => return self.load(expr, pointer),
            E::Compose { ty, ref components } => self.compose(ty, components, Self::value)?,
            E::Splat { size, value } => {
                let component = self.value(value)?;
                self.b.math().splat(component, size.into())
            }
            E::Swizzle { size, vector, pattern } => {
                let vector = self.value(vector)?;
                self.b.math().swizzle(vector, &pattern.map(|it| it.index())[..size as usize])
            }
            E::Unary { op, expr } => self.unary(op, expr)?,
            E::Binary { op, left, right } => self.binary(op, left, right)?,
            E::Select { condition, accept, reject } => {
                let (is, yes, no) =
                    (self.value(condition)?, self.value(accept)?, self.value(reject)?);
                self.b.math().select(is, yes, no)
            }
            E::Relational { fun, argument } => self.relational(fun, argument)?,
            E::Derivative { axis, ctrl, expr } => self.derivative(axis, ctrl, expr)?,
            E::Math { fun, arg, arg1, arg2, arg3 } => self.math(
                expr,
                fun,
                [Some(arg), arg1, arg2, arg3].map(|given| given.unwrap_or(arg)),
            )?,
            E::As { expr: source, target } => {
                self.require_type(&self.info[expr].ty)?;
                let (x, from, ty) = (
                    self.value(source)?,
                    sign(self.component(source)?),
                    self.input.types.scalar(target)?,
                );
                self.b.math().convert(x, from, ty, sign(target), Overflow::NearestFloat)
            }
            E::Bitcast { expr: source, .. } => {
                self.require_type(&self.info[expr].ty)?;
                let (x, ty) = (self.value(source)?, self.type_of(expr)?);
                self.b.math().bitcast(x, ty)
            }
            E::ArrayLength(array) => self.array_length(array)?,
            E::ImageSample { image, .. }
            | E::ImageLoad { image, .. }
            | E::ImageQuery { image, .. } => match self.operand(image)? {
                Operand::ExternalTexture(global) => self.read_external(expr, global)?,
                _ => self.read_image(expr)?,
            },
            E::RayQueryGetIntersection { query, committed } => {
                self.intersection(expr, query, committed)?
            }
            E::RayQueryVertexPositions { .. } => {
                return Err(Error::unsupported("the vertex positions of ray hits"));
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
            | E::RayQueryProceedResult
            | E::SubgroupBallotResult
            | E::SubgroupOperationResult { .. } => {
                return Err(Error::invalid("a result is used before the statement that gives it"));
            }
        };
        Ok(Operand::Value(value))
    }

    fn compose(
        &mut self,
        ty: naga::Handle<naga::Type>,
        components: &[Expr],
        mut value: impl FnMut(&mut Self, Expr) -> Result<Value>,
    ) -> Result<Value> {
        self.grow(components.len())?;
        let (ty, mut parts) = (self.value_type(ty)?, Components::new());
        for &component in components {
            parts.push(value(self, component)?);
        }
        Ok(self.b.math().compose(ty, &parts))
    }

    /// The value of a constant expression. naga has reduced those to literals and constructors.
    pub(super) fn constant(&mut self, scope: Scope, expr: Expr, depth: u32) -> Result<Value> {
        let (arena, known): (&'a Arena<_>, _) = match scope {
            Scope::Module => {
                (&self.input.module.global_expressions, self.shared.constants[expr.index()])
            }
            Scope::Function => match self.expressions[expr.index()] {
                Some(Operand::Value(known)) => return Ok(known),
                _ => (&self.function.expressions, None),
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
        let value = match arena[expr] {
            Expression::Literal(literal) => self.literal(literal)?,
            Expression::Constant(named) => {
                self.constant(Scope::Module, self.input.module.constants[named].init, depth + 1)?
            }
            Expression::ZeroValue(ty) => self.b.context().zero(self.value_type(ty)?).into(),
            Expression::Compose { ty, ref components } => {
                self.compose(ty, components, |this, part| this.constant(scope, part, depth + 1))?
            }
            Expression::Splat { size, value } => {
                let component = self.constant(scope, value, depth + 1)?;
                self.b.math().splat(component, size.into())
            }
            _ => {
                return Err(Error::invalid(
                    "a value is used where a jump, such as `continue`, may have skipped it",
                ));
            }
        };
        match scope {
            Scope::Module => self.shared.constants[expr.index()] = Some(value),
            // One with a part that was emitted is code, which serves only this use.
            Scope::Function => {
                self.expressions[expr.index()] = value.as_constant().map(|_| Operand::Value(value))
            }
        }
        Ok(value)
    }

    fn literal(&self, literal: Literal) -> Result<Value> {
        self.require_type(&TypeResolution::Value(literal.ty_inner()))?;
        let (cx, ty) = (self.b.context(), self.input.types.scalar(literal.scalar())?);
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
}
