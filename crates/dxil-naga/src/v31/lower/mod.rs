//! Turns an entry point, and all that it calls, into one function of scalar code.
//!
//! A call is expanded where it stands, because DXIL can pass neither a handle nor a pointer into a split
//! variable. So every pointer and every resource is known here, and only indices are left for run time.

mod access;
mod atomics;
mod buffers;
mod calls;
mod cells;
mod control;
mod entry;
mod escapes;
mod expressions;
mod images;
mod immediates;
mod loops;
mod math;
mod operand;
mod operators;
mod resources;
mod subgroups;
mod switches;
mod writes;

use dxil::ShaderModel;
use dxil::ir::{Block, Builder, HandleMap, Type, Value};
use dxil::limits::{MAX_CODE_GROWTH, MAX_VALUE_PARTS};
use naga::common::wgsl::TryToWgsl;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Expression, FastHashSet, Function, Handle, Module, Scalar, ScalarKind, ShaderStage};

pub(super) use self::entry::lower_entry;

use self::operand::{Operand, Scalars};
use super::options::Safety;
use super::resources::Resources;
use super::shapes::{Shape, Shapes};
use super::walk;
use crate::builtins::{Components, Sign};
use crate::error::{Error, ErrorKind, Result};

type Expr = Handle<Expression>;

/// What stays the same while an entry point is lowered.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub(super) module: &'a Module,
    pub(super) info: &'a ModuleInfo,
    pub(super) entry: usize,
    pub(super) model: ShaderModel,
    pub(super) safety: Safety,
    pub(super) shapes: &'a Shapes,
    pub(super) resources: &'a Resources,
}

struct Lowering<'a> {
    b: Builder<'a>,
    input: Input<'a>,
    frame: Frame<'a>,
    /// What is left to do, last first. Statements and calls nest here, and not on the machine's stack.
    tasks: Vec<control::Task<'a>>,
    /// For each block that something branches to, how many expressions were [bound](Frame::bound) at the
    /// first such branch.
    reached: HandleMap<Block, Option<usize>>,
    /// The scalars of every value.
    pool: Vec<Value>,
    constants: Vec<Option<Scalars>>,
    globals: Vec<Operand>,
    memory: cells::Memory,
    open: Vec<resources::Open>,
    writes: writes::Writes,
    /// How much has been lowered, towards `max_size`.
    size: usize,
    max_size: usize,
    /// How many subgroup operations have been lowered.
    subgroup_ops: usize,
    /// How many expressions are being evaluated at their use, each for the one before.
    unemitted_depth: u32,
}

/// One expansion of a function.
struct Frame<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    arguments: Vec<Operand>,
    locals: Vec<Operand>,
    expressions: Vec<Option<Operand>>,
    /// The expressions that statements have evaluated, in order.
    bound: Vec<Expr>,
    /// Those that a `continue` may have skipped.
    skipped: FastHashSet<Expr>,
    /// Where `break` and `continue` go, innermost last.
    targets: Vec<control::Targets>,
    returns: calls::Returns,
    /// Whether a call has given a result so far.
    has_call_result: bool,
}

/// What the module spells out is not growth, however long it is.
fn max_size(module: &Module) -> usize {
    /// An expression is counted when its function is called, when it is evaluated, and with its statement.
    const STEPS_PER_EXPRESSION: usize = 4;
    let expressions: usize = walk::functions(module).map(|it| it.expressions.len()).sum();
    MAX_CODE_GROWTH + STEPS_PER_EXPRESSION * expressions
}

fn sign(scalar: Scalar) -> Sign {
    if scalar.kind == ScalarKind::Sint { Sign::Signed } else { Sign::Unsigned }
}

impl Lowering<'_> {
    fn stage(&self) -> ShaderStage {
        self.input.module.entry_points[self.input.entry].stage
    }

    fn require_model(&self, needed: ShaderModel, feature: &str) -> Result<()> {
        Error::check_model(self.input.model, needed, feature)
    }

    /// Counts work, since each level of calls can double it.
    fn grow(&mut self, amount: usize) -> Result<()> {
        self.size += amount;
        if self.size.max(self.b.inst_count()) > self.max_size {
            let message = format_args!(
                "the entry point grows by more than {MAX_CODE_GROWTH} operations once its calls and values are expanded"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }

    /// Counts the work of handling a shape scalar by scalar.
    fn grow_by_shape(&mut self, shape: Shape) -> Result<()> {
        let scalars = self.input.shapes.extent(shape).scalars;
        if scalars as usize > MAX_VALUE_PARTS {
            let message = format_args!("a value has more than {MAX_VALUE_PARTS} scalars");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.grow(scalars as usize)
    }

    fn scalar_type(&self, scalar: Scalar) -> Result<Type> {
        let cx = self.b.context();
        if scalar.width == 2 {
            self.require_model(ShaderModel::V6_2, "a 16-bit type")?;
        }
        Ok(match scalar {
            Scalar::BOOL => cx.i1(),
            Scalar::F16 => cx.f16(),
            Scalar::F32 => cx.f32(),
            Scalar::F64 => cx.f64(),
            Scalar::I16 | Scalar::U16 => cx.i16(),
            Scalar::I32 | Scalar::U32 => cx.i32(),
            Scalar::I64 | Scalar::U64 => cx.i64(),
            _ => {
                let name = scalar.to_wgsl_for_diagnostics();
                return Err(Error::unsupported(format_args!("the type `{name}`")));
            }
        })
    }

    fn shape(&self, expr: Expr) -> Shape {
        self.input.shapes.of_expression(&self.frame.info[expr].ty)
    }

    /// The component type of an expression that is a scalar, a vector or a matrix.
    fn component(&self, expr: Expr) -> Result<Scalar> {
        self.shape(expr).scalar().ok_or_else(|| Error::invalid("an operand is not numeric"))
    }

    /// Adds a value to the pool.
    fn keep(&mut self, scalars: &[Value]) -> Scalars {
        let start = self.pool.len();
        self.pool.extend_from_slice(scalars);
        self.kept_since(start)
    }

    /// What was added to the pool since it had `start` scalars, as one value.
    fn kept_since(&self, start: usize) -> Scalars {
        let len = (self.pool.len() - start) as u32;
        Scalars { start: start as u32, len, origin: self.b.current_block() }
    }

    /// Gives the result of a statement its value.
    fn define(&mut self, result: Expr, components: &[Value]) {
        let value = self.keep(components);
        self.bind(result, Operand::Value(value));
    }

    fn bind(&mut self, expr: Expr, operand: Operand) {
        self.frame.expressions[expr.index()] = Some(operand);
        self.frame.bound.push(expr);
    }

    fn value(&mut self, expr: Expr) -> Result<Scalars> {
        match self.operand(expr)? {
            Operand::Value(scalars) => Ok(scalars),
            Operand::Pointer(pointer) => self.load(pointer, self.shape(expr)),
            _ => Err(Error::invalid("an operand is not a value")),
        }
    }

    fn values<const N: usize>(&mut self, exprs: [Expr; N]) -> Result<[Scalars; N]> {
        let mut values = [self.kept_since(0); N];
        for (value, expr) in values.iter_mut().zip(exprs) {
            *value = self.value(expr)?;
        }
        Ok(values)
    }

    fn components(&mut self, expr: Expr) -> Result<Components> {
        let scalars = self.value(expr)?;
        Ok(Components::from_slice(&self.pool[scalars.range()]))
    }

    fn scalar(&mut self, expr: Expr) -> Result<Value> {
        let scalars = self.value(expr)?;
        Ok(self.pool[scalars.start as usize])
    }

    /// Applies `emit` to each component of the arguments. A scalar among vectors is used for every component.
    fn map<const N: usize>(
        &mut self,
        arguments: [Expr; N],
        mut emit: impl FnMut(&mut Builder<'_>, [Value; N]) -> Value,
    ) -> Result<Scalars> {
        let values = self.values(arguments)?;
        let start = self.pool.len();
        for component in 0..values.iter().map(|value| value.len).max().unwrap_or(0) {
            let components = values
                .map(|value| self.pool[(value.start + component.min(value.len - 1)) as usize]);
            self.pool.push(emit(&mut self.b, components));
        }
        Ok(self.kept_since(start))
    }
}
