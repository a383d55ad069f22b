//! Gives the overrides their values, and evaluates what depends on them.
//!
//! naga's `process_overrides` folds each function all over again. That takes a `let` for a constant, can leave
//! an `Emit` statement with the wrong range, and meets the faults that [`super::constructors`] describes. So
//! naga's evaluator gets one override expression at a time here, with operands that it is safe on, and the rest
//! of a function stays as it is.

use std::borrow::Cow;

use dxil::ir::f16;
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::PipelineConstantError as Fault;
use naga::compact::{KeepUnused, compact};
use naga::proc::ConstantEvaluatorError;
use naga::valid::ModuleInfo;
use naga::{
    Arena, Block, Constant, EntryPoint, Expression, FastHashSet, Function, Handle, Literal, Module,
    Override, Range, Scalar, Span, Statement,
};

use super::evaluator::{Evaluator, Expr, operands};
use super::validator::validate_resolved_overrides;
use super::walk;
use super::wgsl::with_causes;
use crate::depth::Depth;
use crate::error::{Error, ErrorKind, Result};

/// If the module changes, it keeps no entry point but `entry`.
pub(super) fn apply<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
    entry: &EntryPoint,
    values: &PipelineConstants,
) -> Result<(Cow<'a, Module>, Cow<'a, ModuleInfo>)> {
    let keys: FastHashSet<_> = module.overrides.iter().filter_map(|(_, it)| key(it)).collect();
    if let Some(spare) = values.keys().filter(|&key| !keys.contains(key)).min() {
        return Err(refuse(Fault::NotFound(spare.clone()), Span::UNDEFINED));
    }
    if module.overrides.is_empty() {
        return Ok((Cow::Borrowed(module), Cow::Borrowed(info)));
    }
    let links = walk::functions(module).flat_map(walk::blocks).map(|(_, depth)| depth).max();
    Depth { links: links.unwrap_or(0), declarations: 0 }.run(|| {
        // Only the overrides that the entry point uses need values.
        let mut module = module.clone();
        module.entry_points.retain(|it| (it.stage, &it.name) == (entry.stage, &entry.name));
        compact(&mut module, KeepUnused::No);
        resolve(&mut module, values)?;
        let info = validate_resolved_overrides(&mut module)?;
        Ok((Cow::Owned(module), Cow::Owned(info)))
    })
}

fn key(declared: &Override) -> Option<String> {
    declared.id.map(|id| id.to_string()).or_else(|| declared.name.clone())
}

fn refuse(fault: impl Into<Fault>, span: Span) -> Error {
    let message = format_args!("the overrides cannot be applied: {}", with_causes(&fault.into()));
    Error::new(ErrorKind::Override, message).or_at(span.to_range())
}

/// Converts a value as WebGPU does.
fn literal(value: f64, scalar: Option<Scalar>) -> Result<Literal, Fault> {
    let whole = value as i128;
    let literal = match scalar {
        Some(Scalar::BOOL) => Some(Literal::Bool(value.abs() > 0.0)),
        _ if !value.is_finite() => return Err(Fault::SrcNeedsToBeFinite),
        Some(Scalar::I16) => whole.try_into().ok().map(Literal::I16),
        Some(Scalar::U16) => whole.try_into().ok().map(Literal::U16),
        Some(Scalar::I32) => whole.try_into().ok().map(Literal::I32),
        Some(Scalar::U32) => whole.try_into().ok().map(Literal::U32),
        Some(Scalar::F16) => Some(f16::from_f64(value)).filter(|x| x.is_finite()).map(Literal::F16),
        Some(Scalar::F32) => Some(value as f32).filter(|x| x.is_finite()).map(Literal::F32),
        Some(Scalar::F64) => Some(Literal::F64(value)),
        _ => None,
    };
    literal.ok_or(Fault::DstRangeTooSmall)
}

struct Resolver<'a> {
    evaluator: Evaluator<'a>,
    values: &'a PipelineConstants,
    /// The literal that each override gets.
    slots: Vec<Expr>,
    /// The value of each of the module's old expressions so far.
    evaluated: Vec<Expr>,
}

fn resolve(module: &mut Module, values: &PipelineConstants) -> Result<()> {
    let mut old = module.global_expressions.take();
    // naga wants an array's size before every expression of a later type.
    let slot =
        |_| module.global_expressions.append(Expression::Literal(Literal::U32(0)), Span::UNDEFINED);
    let slots = (0..module.overrides.len()).map(slot).collect();
    let evaluated = Vec::with_capacity(old.len());
    let mut this = Resolver { evaluator: Evaluator::new(module), values, slots, evaluated };
    for (_, mut expression, span) in old.drain() {
        let value = match expression {
            Expression::Override(handle) => this.value_of(handle)?,
            Expression::Constant(handle) => {
                this.evaluated[this.evaluator.module.constants[handle].init.index()]
            }
            _ => {
                for operand in operands(&mut expression).into_iter().flatten() {
                    *operand = this.evaluated[operand.index()];
                }
                this.evaluator.evaluate(expression, span).map_err(|fault| refuse(fault, span))?
            }
        };
        this.evaluated.push(value);
    }
    for handle in Vec::from_iter(this.evaluator.module.overrides.iter().map(|it| it.0)) {
        this.evaluator.module.overrides[handle].init = Some(this.value_of(handle)?);
    }

    let Resolver { mut evaluator, evaluated, .. } = this;
    let module = &mut *evaluator.module;
    let constants = module.constants.iter_mut().map(|(_, it)| &mut it.init);
    let variables = module.global_variables.iter_mut().filter_map(|(_, it)| it.init.as_mut());
    for init in constants.chain(variables) {
        *init = evaluated[init.index()];
    }
    let mut functions = module.functions.take();
    let mut entries = std::mem::take(&mut module.entry_points);
    for entry in &mut entries {
        let sizes = entry.workgroup_size_overrides.take().unwrap_or_default();
        for (size, old_size) in entry.workgroup_size.iter_mut().zip(sizes) {
            let Some(value) = old_size.map(|it| evaluated[it.index()]) else { continue };
            let span = evaluator.module.global_expressions.get_span(value);
            let given = evaluator.literal(value).and_then(|it| u32::try_from(it).ok());
            let fault = || refuse(Fault::NegativeWorkgroupSize, span);
            *size = given.filter(|&size| size > 0).ok_or_else(fault)?;
        }
    }
    for function in walk::functions_mut(&mut functions, &mut entries) {
        fold_function(&mut evaluator, function)?;
    }
    (evaluator.module.functions, evaluator.module.entry_points) = (functions, entries);
    Ok(())
}

impl Resolver<'_> {
    fn value_of(&mut self, handle: Handle<Override>) -> Result<Expr> {
        let module = &*self.evaluator.module;
        let (declared, span) = (&module.overrides[handle], module.overrides.get_span(handle));
        let key = key(declared).unwrap_or_default();
        let default = declared.init.map(|init| self.evaluated[init.index()]);
        let value = match self.values.get(&key) {
            Some(&value) => literal(value, module.types[declared.ty].inner.scalar()),
            None => {
                default.and_then(|it| self.evaluator.literal(it)).ok_or(Fault::MissingValue(key))
            }
        };
        let (value, slot) =
            (value.map_err(|fault| refuse(fault, span))?, self.slots[handle.index()]);
        self.evaluator.module.global_expressions[slot] = Expression::Literal(value);
        Ok(slot)
    }
}

/// When an expression's value is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Known {
    AtParsing,
    Now,
    AtRunTime,
}

/// Replaces each override expression of a function by a constant. Every handle keeps its meaning.
fn fold_function(evaluator: &mut Evaluator<'_>, function: &mut Function) -> Result<()> {
    let Function { expressions, named_expressions: lets, body, .. } = function;
    let mut known = Vec::with_capacity(expressions.len());
    for (_, expression) in expressions.iter_mut() {
        let of = |it: &mut Expr| {
            if lets.contains_key(it) { Known::AtRunTime } else { known[it.index()] }
        };
        known.push(match expression {
            Expression::Override(_) => Known::Now,
            _ => operands(expression).map_or(Known::AtRunTime, |operands| {
                operands.into_iter().map(of).max().unwrap_or(Known::AtParsing)
            }),
        });
    }
    if !known.contains(&Known::Now) {
        return Ok(());
    }
    let mut is_needed = Vec::from_iter(known.iter().map(|&it| it == Known::Now));
    for (handle, expression) in expressions.iter_mut().rev() {
        if is_needed[handle.index()] {
            for operand in operands(expression).into_iter().flatten() {
                is_needed[operand.index()] = true;
            }
        }
    }

    let mut values = vec![None; expressions.len()];
    for (handle, expression, &span) in expressions.iter_mut_span() {
        if !is_needed[handle.index()] {
            continue;
        }
        let value = evaluate(evaluator, expression, span, &values);
        values[handle.index()] = value.map_err(|fault| refuse(fault, span))?;
        if let (Known::Now, Some(value)) = (known[handle.index()], values[handle.index()]) {
            *expression = match evaluator.literal(value) {
                Some(literal) => Expression::Literal(literal),
                None => {
                    let ty = evaluator.type_of(value);
                    let ty = ty.ok_or_else(|| Error::invalid("a constant is not a constructor"))?;
                    let constant = Constant { name: None, ty, init: value };
                    Expression::Constant(evaluator.module.constants.append(constant, span))
                }
            };
        }
    }
    walk::edit_blocks(body, |block| emit_no_constants(block, expressions));
    Ok(())
}

/// The value of a function's expression, unless naga's evaluator leaves it to run time.
fn evaluate(
    evaluator: &mut Evaluator<'_>,
    expression: &Expression,
    span: Span,
    values: &[Option<Expr>],
) -> Result<Option<Expr>, ConstantEvaluatorError> {
    use ConstantEvaluatorError::{InvalidBinaryOpArgs, NotImplemented};
    if let Expression::Override(handle) = *expression {
        return Ok(evaluator.module.overrides[handle].init);
    }
    let mut expression = expression.clone();
    for operand in operands(&mut expression).into_iter().flatten() {
        let Some(value) = values[operand.index()] else { return Ok(None) };
        *operand = value;
    }
    match evaluator.evaluate(expression, span) {
        Err(NotImplemented(_) | InvalidBinaryOpArgs) => Ok(None),
        value => value.map(Some),
    }
}

/// Cuts literals and constants out of `Emit` statements, where naga's validator refuses them.
fn emit_no_constants(block: &mut Block, expressions: &Arena<Expression>) {
    for (statement, span) in std::mem::take(block).span_into_iter() {
        let Statement::Emit(range) = statement else {
            block.push(statement, span);
            continue;
        };
        for run in Vec::from_iter(range).split(|&it| expressions[it].needs_pre_emit()) {
            if let (Some(&first), Some(&last)) = (run.first(), run.last()) {
                block.push(Statement::Emit(Range::new_from_bounds(first, last)), span);
            }
        }
    }
}
