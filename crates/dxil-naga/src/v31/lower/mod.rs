//! Turns an entry point and the functions that it reaches into IR functions. `optimize` does the rest: it inlines
//! them, and splits their vectors, aggregates and variables.

mod access;
mod atomics;
mod calls;
mod control;
mod debug;
mod entry;
mod expressions;
mod external;
mod images;
mod locals;
mod math;
mod mesh;
mod operators;
mod rays;
mod resources;
mod subgroups;

use dxil::ShaderModel;
use dxil::ir::{Builder, MathFlags, Type, Value};
use dxil::limits::MAX_CODE_GROWTH;
use dxil::lower::{Components, LowerExt, Place, Sign};
use dxil::resources::ResourceHandle;
use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Expression, FastHashMap, FastHashSet, Function, GlobalVariable, Handle, Module, Scalar,
    ScalarKind, ShaderStage, TypeInner,
};

pub(super) use self::entry::lower_entry;

use super::debug::Debug;
use super::options::Safety;
use super::resources::Resources;
use super::types::Types;
use crate::error::{Error, ErrorKind, Result};

type Expr = Handle<Expression>;
type Global = Handle<GlobalVariable>;

/// What stays the same while an entry point is lowered.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub(super) module: &'a Module,
    pub(super) info: &'a ModuleInfo,
    pub(super) entry: usize,
    pub(super) model: ShaderModel,
    pub(super) safety: Safety,
    pub(super) is_invariant: bool,
    pub(super) types: &'a Types<'a>,
    pub(super) resources: &'a Resources,
}

/// What an expression stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand<'a> {
    Value(Value),
    /// A pointer into a function, private, workgroup or payload variable.
    Pointer(Value),
    /// A pointer into a buffer. It also stands for a value with arrays in it that lies in a read-only buffer, so
    /// that only the parts in use are read.
    Buffer(Place<'a>, Global),
    /// A texture, a sampler or an acceleration structure.
    Resource(ResourceHandle),
    ExternalTexture(Global),
    BindingArray(Global),
    /// A pointer into a global that the entry point neither reads nor writes.
    Unused,
}

/// What the functions of one entry point share.
struct Shared<'a> {
    /// The IR's variable for each private or workgroup one.
    variables: Vec<Option<Value>>,
    constants: Vec<Option<Value>>,
    /// The storage buffers with an index that may be out of bounds.
    has_unclamped_index: Vec<bool>,
    callees: calls::Callees<'a>,
    /// How much more may be lowered.
    budget: usize,
    debug: Option<Debug<'a>>,
}

/// The lowering of one function.
struct Lowering<'a, 'b> {
    b: Builder<'b>,
    input: Input<'a>,
    shared: &'b mut Shared<'a>,
    function: &'a Function,
    info: &'a FunctionInfo,
    arguments: Vec<Operand<'a>>,
    locals: Vec<locals::Local>,
    globals: FastHashMap<Global, Operand<'a>>,
    expressions: Vec<Option<Operand<'a>>>,
    /// The expressions that statements have evaluated, in order.
    bound: Vec<Expr>,
    /// For each open loop, how many of those came before its first `continue`.
    first_continues: Vec<Option<usize>>,
    /// Those that a `continue` may have skipped.
    skipped: FastHashSet<Expr>,
    /// What is left to do, last first. Statements nest here, and not on the machine's stack.
    tasks: Vec<control::Task<'a>>,
    /// A number for each block of statements that is being lowered, outermost first.
    open_blocks: Vec<usize>,
    block_count: usize,
    /// Whether a call has given a result so far.
    has_call_result: bool,
    /// How many expressions are being evaluated at their use, each for the one before.
    unemitted_depth: u32,
    /// How many of the builder's instructions have been taken off the budget.
    charged: usize,
}

fn sign(scalar: Scalar) -> Sign {
    if scalar.kind == ScalarKind::Sint { Sign::Signed } else { Sign::Unsigned }
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(
        mut b: Builder<'b>,
        input: Input<'a>,
        shared: &'b mut Shared<'a>,
        function: &'a Function,
        info: &'a FunctionInfo,
    ) -> Self {
        b.set_math_flags(MathFlags::FAST);
        b.set_precise(input.is_invariant);
        Self {
            b,
            input,
            shared,
            function,
            info,
            arguments: Vec::with_capacity(function.arguments.len()),
            locals: Vec::with_capacity(function.local_variables.len()),
            globals: FastHashMap::default(),
            expressions: vec![None; function.expressions.len()],
            bound: Vec::with_capacity(function.expressions.len()),
            first_continues: Vec::new(),
            skipped: FastHashSet::default(),
            tasks: Vec::new(),
            open_blocks: Vec::new(),
            block_count: 0,
            has_call_result: false,
            unemitted_depth: 0,
            charged: 0,
        }
    }

    fn stage(&self) -> ShaderStage {
        self.input.module.entry_points[self.input.entry].stage
    }

    fn require_model(&self, needed: ShaderModel, feature: &str) -> Result<()> {
        Error::check_model(self.input.model, needed, feature)
    }

    /// Counts work and the instructions since the last time, as one statement can copy a large value.
    fn grow(&mut self, steps: usize) -> Result<()> {
        let count = self.b.inst_count();
        let amount = steps + count - std::mem::replace(&mut self.charged, count);
        self.shared.budget = self.shared.budget.checked_sub(amount).ok_or_else(|| {
            let message = format_args!(
                "the entry point grows by more than {MAX_CODE_GROWTH} operations once its calls and values are expanded"
            );
            Error::new(ErrorKind::Limit, message)
        })?;
        Ok(())
    }

    /// Checks that the shader model allows values of a type.
    fn require_type(&self, ty: &TypeResolution) -> Result<()> {
        if self.input.model < ShaderModel::V6_2 && self.input.types.facts(ty).has_16_bits {
            self.require_model(ShaderModel::V6_2, "a 16-bit type")?;
        }
        Ok(())
    }

    fn value_type(&self, ty: Handle<naga::Type>) -> Result<Type> {
        self.require_type(&TypeResolution::Handle(ty))?;
        self.input.types.get(ty)
    }

    fn type_of(&self, expr: Expr) -> Result<Type> {
        self.input.types.resolve(&self.info[expr].ty)
    }

    fn inner(&self, expr: Expr) -> &'a TypeInner {
        self.info[expr].ty.inner_with(&self.input.module.types)
    }

    /// The component type of an expression that is a scalar, a vector or a matrix.
    fn component(&self, expr: Expr) -> Result<Scalar> {
        self.inner(expr).scalar().ok_or_else(|| Error::invalid("an operand is not numeric"))
    }

    fn bind(&mut self, expr: Expr, operand: Operand<'a>) {
        self.expressions[expr.index()] = Some(operand);
        self.bound.push(expr);
    }

    /// Gives the result of a statement its value.
    fn define(&mut self, result: Expr, value: Value) {
        self.bind(result, Operand::Value(value));
    }

    fn value(&mut self, expr: Expr) -> Result<Value> {
        match self.operand(expr)? {
            Operand::Value(value) => Ok(value),
            Operand::Buffer(place, _) => self.load_whole(place, &self.info[expr].ty),
            _ => Err(Error::invalid("an operand is not a value")),
        }
    }

    fn components(&mut self, expr: Expr) -> Result<Components> {
        let value = self.value(expr)?;
        Ok(self.b.math().members(value))
    }
}
