//! naga's constant evaluator, kept from the operands that it gets wrong: see [`super::constructors`].

use naga::proc::{ConstantEvaluator, ConstantEvaluatorError, ExpressionKindTracker, Layouter};
use naga::{Expression, Handle, Literal, Module, Span, SwizzleComponent, Type, TypeInner};
use smallvec::{SmallVec, smallvec};

pub(super) type Expr = Handle<Expression>;

type Evaluated = Result<Expr, ConstantEvaluatorError>;

/// The operands of an expression, if it is a constant whenever they are.
pub(super) fn operands(expression: &mut Expression) -> Option<SmallVec<[&mut Expr; 4]>> {
    use Expression as E;
    Some(match expression {
        E::Literal(_) | E::Constant(_) | E::ZeroValue(_) => smallvec![],
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: x, .. }
        | E::Splat { value: x, .. }
        | E::Swizzle { vector: x, .. }
        | E::Unary { expr: x, .. }
        | E::Relational { argument: x, .. }
        | E::As { expr: x, .. }
        | E::Bitcast { expr: x, .. } => smallvec![x],
        E::Access { base: x, index: y } | E::Binary { left: x, right: y, .. } => smallvec![x, y],
        E::Select { condition, accept, reject } => smallvec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => {
            [Some(arg), arg1.as_mut(), arg2.as_mut(), arg3.as_mut()].into_iter().flatten().collect()
        }
        _ => return None,
    })
}

/// Adds values to a module's global expressions.
pub(super) struct Evaluator<'a> {
    pub(super) module: &'a mut Module,
    kinds: ExpressionKindTracker,
    layouter: Layouter,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(module: &'a mut Module) -> Self {
        let kinds = ExpressionKindTracker::from_arena(&module.global_expressions);
        Self { module, kinds, layouter: Layouter::default() }
    }

    fn fold(&mut self, expression: Expression, span: Span) -> Evaluated {
        ConstantEvaluator::for_wgsl_module(self.module, &mut self.kinds, &mut self.layouter, false)
            .try_eval_and_append(expression, span)
    }

    /// Evaluates an expression whose operands came from here. A scalar result is a literal, and a vector is a
    /// zero value, a splat of a literal or a list of literals.
    pub(super) fn evaluate(&mut self, expression: Expression, span: Span) -> Evaluated {
        let value = self.fold(expression, span)?;
        let (ty, parts) = match self.module.global_expressions[value] {
            Expression::ZeroValue(ty) => (ty, 0),
            Expression::Compose { ty, ref components } => (ty, components.len()),
            _ => return Ok(value),
        };
        match self.module.types[ty].inner {
            TypeInner::Scalar(target) => self.fold(Expression::As { expr: value, target }, span),
            TypeInner::Vector { size, scalar } if (1..size as usize).contains(&parts) => {
                let vector = self.fold(Expression::As { expr: value, target: scalar }, span)?;
                let pattern = SwizzleComponent::XYZW;
                self.fold(Expression::Swizzle { size, vector, pattern }, span)
            }
            _ => Ok(value),
        }
    }

    /// The value of a scalar.
    pub(super) fn literal(&self, value: Expr) -> Option<Literal> {
        match self.module.global_expressions[value] {
            Expression::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The type of a value that is no scalar.
    pub(super) fn type_of(&mut self, value: Expr) -> Option<Handle<Type>> {
        match self.module.global_expressions[value] {
            Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => Some(ty),
            Expression::Splat { size, value } => {
                let inner = TypeInner::Vector { size, scalar: self.literal(value)?.scalar() };
                Some(self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED))
            }
            _ => None,
        }
    }
}
