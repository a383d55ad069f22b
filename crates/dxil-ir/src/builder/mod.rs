//! The function builder: where instructions go, and what happens when one is wrong.

mod control;
mod debug;
mod instructions;
mod variables;

use std::any::Any;
use std::fmt;
use std::panic::Location;

use smallvec::SmallVec;

pub use variables::Variable;

use crate::body::NewInst;
use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::{
    AttributeKind, Block, Body, Context, Error, ErrorKind, Function, HandleMap, Inst, InstKind,
    IntoValue, MathFlags, Metadata, Module, Type, Value, typing,
};

/// Adds instructions to one function.
///
/// Operands are handles or Rust literals. No method returns a `Result`: the builder keeps its first error,
/// with the line of the call that caused it, gives `undef` in place of the result, and returns the error
/// from [`finish`](Self::finish). It folds nothing.
///
/// A builder that is dropped without `finish` loses that error, and leaves its function unfit for use.
///
/// ```
/// use dxil_ir::{Builder, Context, Module};
///
/// let cx = Context::new();
/// let mut module = Module::new();
/// let half = module.add_function(&cx, "half", cx.function_type(cx.f32(), &[cx.f32()]));
/// let mut b = Builder::new(&cx, &mut module, half);
/// let x = b.param(0);
/// let y = b.fmul(x, 2u32);
/// b.ret(y);
/// let error = b.finish().unwrap_err();
/// assert_eq!(error.message(), "the operands of `fmul` must have one type, not `float` and `i32`");
/// ```
#[must_use = "`finish` completes the function and reports errors"]
pub struct Builder<'a> {
    cx: &'a Context,
    module: &'a mut Module,
    function: Function,
    /// Taken out of the module, so that the module can be edited meanwhile.
    body: Body,
    block: Block,
    /// The instruction that new ones go before, or `None` for the block's end.
    before: Option<Inst>,
    last: Option<Inst>,
    location: Option<Metadata>,
    flags: MathFlags,
    is_precise: bool,
    calls: Vec<Inst>,
    /// The blocks from [`start_unreachable_block`](Self::start_unreachable_block).
    unreachable_blocks: Vec<Block>,
    extensions: Vec<Box<dyn Any + Send + Sync>>,
    creators: HandleMap<Block, Option<&'static Location<'static>>>,
    variables: variables::Variables,
    /// Whether this builder has described a variable. A pass may use one on a body that has records of its own.
    has_records: bool,
    error: Option<Error>,
}

impl<'a> Builder<'a> {
    /// A builder at the end of a function's entry block, before its terminator if it has one, and
    /// before a last call that does not return. A function with no body gets one.
    ///
    /// # Panics
    ///
    /// If `function` is not in `module`.
    #[track_caller]
    pub fn new(cx: &'a Context, module: &'a mut Module, function: Function) -> Self {
        cx.reserve_for(usize::MAX);
        let def = &mut module[function];
        let mut body = def.body.take().map_or_else(|| Body::new(cx, def.ty()), |body| *body);
        let mut creators = HandleMap::new();
        if body.blocks().next().is_none() {
            let entry = body.make_block();
            body.append_block(entry);
            creators[entry] = Some(Location::caller());
        }
        let block = body.entry();
        let before = body.terminator(block).map(|terminator| {
            let call = body.prev_inst(terminator);
            call.filter(|&call| never_returns(cx, module, body.kind(call))).unwrap_or(terminator)
        });
        let (last, location, flags, variables, error) = Default::default();
        Self {
            cx,
            module,
            function,
            body,
            block,
            before,
            last,
            location,
            flags,
            is_precise: false,
            calls: Vec::new(),
            unreachable_blocks: Vec::new(),
            extensions: Vec::new(),
            creators,
            variables,
            has_records: false,
            error,
        }
    }

    /// Places the phis of the variables, and puts the body back into the module.
    ///
    /// Dominance is left to [`verify`](crate::verify).
    ///
    /// # Errors
    ///
    /// The first error of any call, or that a block has no terminator.
    pub fn finish(mut self) -> Result<()> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        self.close_unreachable_blocks();
        for block in self.body.blocks() {
            let unplaced = self
                .body
                .successors(block)
                .iter()
                .find(|&&target| !self.body.contains_block(target));
            let (block, fault) = match (self.body.terminator(block), unplaced) {
                (None, _) => (block, "a block has no terminator"),
                (_, Some(&target)) => (target, "a block is branched to and never switched to"),
                _ => continue,
            };
            let error = Error::new(ErrorKind::Invalid, fault);
            return Err(match self.creators[block] {
                Some(creator) => error.at_caller(creator),
                None => error.in_function(self.function, None),
            });
        }
        crate::ssa::promote(self.cx, &mut self.body, self.variables.slots());
        if self.has_records {
            crate::debug::calls::attach(self.cx, self.module, &mut self.body, false)?;
        }
        Ok(())
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.cx
    }

    /// The module. Until the builder is done, its function has no body there.
    #[inline]
    pub fn module(&self) -> &Module {
        self.module
    }

    /// The module, to add declarations and variables to.
    #[inline]
    pub fn module_mut(&mut self) -> &mut Module {
        self.module
    }

    /// The function that is being built.
    pub fn function(&self) -> Function {
        self.function
    }

    /// The code so far.
    #[inline]
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The code so far, to edit. After moving or removing the instruction that the builder stands before,
    /// give the builder a new position.
    pub fn body_mut(&mut self) -> &mut Body {
        self.variables.forget_values();
        &mut self.body
    }

    /// Records an error of the caller's own, unless there is one already, and gives `undef` of type `ty`
    /// to go on with.
    #[track_caller]
    #[cold]
    pub fn fail(&mut self, ty: Type, message: impl fmt::Display) -> Value {
        self.record_error(error!(Type, "{message}"));
        self.cx.undef(ty).into()
    }

    /// Whether an error has been recorded.
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    #[track_caller]
    #[cold]
    fn record_error(&mut self, error: Error) {
        self.error.get_or_insert(error.at_caller(Location::caller()));
    }

    /// The operand for a handle or a literal.
    #[inline]
    pub fn value(&self, operand: impl IntoValue) -> Value {
        operand.into_value(self.cx)
    }

    /// The type of an operand. A value of another function has the type `void`, which no instruction takes.
    #[inline]
    pub fn type_of(&self, operand: impl IntoValue) -> Type {
        let value = self.value(operand);
        if self.body.owns(value) { self.body.value_type(self.cx, value) } else { self.cx.void() }
    }

    /// The function's parameter at `position`.
    #[track_caller]
    pub fn param(&mut self, position: usize) -> Value {
        match self.body.param(position) {
            Some(param) => param,
            None => {
                self.fail(self.cx.i32(), format_args!("the function has no parameter {position}"))
            }
        }
    }

    /// Sets the `DILocation` of the instructions that follow.
    pub fn set_location(&mut self, location: impl Into<Option<Metadata>>) {
        self.location = location.into();
    }

    /// Sets the flags of the arithmetic that follows, and gives the ones before. Each instruction takes
    /// those that apply to it. At first there are none, so floats are precise.
    pub fn set_math_flags(&mut self, flags: MathFlags) -> MathFlags {
        std::mem::replace(&mut self.flags, flags)
    }

    /// The flags that arithmetic gets here: none if it is [precise](Self::set_precise).
    #[inline]
    pub fn math_flags(&self) -> MathFlags {
        if self.is_precise { MathFlags::empty() } else { self.flags }
    }

    /// Sets whether what follows is HLSL's `precise`, and gives the setting before. Precise arithmetic gets no
    /// flags, and a `dx.op` that gives floats is marked `dx.precise`.
    pub fn set_precise(&mut self, is_precise: bool) -> bool {
        std::mem::replace(&mut self.is_precise, is_precise)
    }

    /// The calls that this builder has added, in the order in which it added them.
    pub fn calls(&self) -> &[Inst] {
        &self.calls
    }

    /// State of type `T` that lasts as long as the builder, for an extension trait to keep between its calls.
    #[allow(clippy::missing_panics_doc, reason = "the state is found by its type")]
    pub fn extension<T: Any + Default + Send + Sync>(&mut self) -> &mut T {
        let position = self.extensions.iter().position(|it| it.is::<T>()).unwrap_or_else(|| {
            self.extensions.push(Box::new(T::default()));
            self.extensions.len() - 1
        });
        self.extensions[position].downcast_mut().expect("it was found by its type")
    }

    /// How many instructions the function has had, removed ones included. A front end that can multiply its
    /// input must keep this under [`MAX_ENTITIES`](dxil_core::limits::MAX_ENTITIES).
    pub fn inst_count(&self) -> usize {
        self.body.inst_bound()
    }

    /// The instruction that was added last, unless that failed.
    pub fn last_inst(&self) -> Option<Inst> {
        self.last
    }

    /// Attaches a node, under a name such as `dx.precise`, to the instruction that was added last.
    pub fn attach(&mut self, kind: impl AsRef<[u8]>, node: Metadata) {
        if let Some(inst) = self.last {
            self.body.set_attachment(inst, self.cx.attachment_kind(kind), node);
        }
    }

    /// Checks an instruction and makes it, in no block yet.
    #[inline]
    fn make(&mut self, new: NewInst<'_>) -> Result<Inst> {
        let mut types = SmallVec::<[Type; 12]>::new();
        for &value in new.values {
            ensure!(
                self.body.owns(value),
                Invalid,
                "an operand of `{}` is another function's",
                new.op.keyword()
            );
            types.push(self.body.value_type(self.cx, value));
        }
        for &block in new.blocks {
            ensure!(
                self.body.owns_block(block),
                Invalid,
                "a block of `{}` is another function's",
                new.op.keyword()
            );
            let enters = new.op.is_terminator() && block == self.body.entry();
            ensure!(!enters, Invalid, "nothing may branch to the entry block");
        }
        let ty =
            typing::result_type(self.cx, new.op, new.values, &types, new.indices, Some(new.ty))?;
        let inst = self.body.make_inst(NewInst { ty, ..new });
        self.body.set_location(inst, self.location);
        Ok(inst)
    }

    #[inline]
    fn try_add(&mut self, new: NewInst<'_>) -> Result<Inst> {
        let keyword = || new.op.keyword();
        ensure!(
            !self.is_terminated(),
            Invalid,
            "`{}` comes after its block's terminator",
            keyword()
        );
        if let Some(next) = self.before {
            ensure!(!new.op.is_terminator(), Invalid, "`{}` must be last in its block", keyword());
            ensure!(
                self.body.block_of(next) == Some(self.block),
                Invalid,
                "the builder's position was moved"
            );
        }
        let inst = self.make(new)?;
        self.body.place(inst, self.block, self.before);
        Ok(inst)
    }

    /// Adds an instruction at the builder's position. `new.ty` is what `typing` calls the stated type.
    #[track_caller]
    fn add_inst(&mut self, new: NewInst<'_>) -> Value {
        let inst = self.try_add(new);
        self.record(inst)
    }

    #[track_caller]
    #[inline]
    fn record(&mut self, inst: Result<Inst>) -> Value {
        self.last = inst.as_ref().ok().copied();
        match inst {
            Ok(inst) => inst.into(),
            Err(error) => {
                self.record_error(error);
                self.cx.undef(self.cx.i32()).into()
            }
        }
    }

    #[track_caller]
    #[inline]
    fn add_plain(&mut self, op: Operation, values: &[Value]) -> Value {
        self.add_inst(NewInst::new(op, self.cx.void(), values))
    }
}

/// Whether an instruction is a call that is marked `noreturn`, or whose callee is.
fn never_returns(cx: &Context, module: &Module, inst: InstKind<'_>) -> bool {
    let InstKind::Call { callee, attributes, .. } = inst else { return false };
    let is_marked = |list| cx.has_function_attribute(list, AttributeKind::NO_RETURN);
    let def = cx.as_function(callee).and_then(|callee| module.function(callee));
    is_marked(attributes) || def.is_some_and(|def| is_marked(def.attributes))
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        if let Some(ty) = self.module.function(self.function).map(|def| def.ty()) {
            self.module[self.function].body =
                Some(Box::new(std::mem::replace(&mut self.body, Body::new(self.cx, ty))));
        }
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Builder");
        fields
            .field("function", &self.function)
            .field("block", &self.block)
            .field("error", &self.error);
        fields.finish_non_exhaustive()
    }
}
