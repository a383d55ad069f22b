//! What the passes know of calls: from attributes, and from whoever declared the callee.

use std::ops::RangeInclusive;

use super::{Pass, Pipeline};
use crate::error::Result;
use crate::inst::Operation;
use crate::{
    AttributeKind, BinaryOp, Body, Context, Inst, InstKind, IntPredicate, MemoryAccess, Module,
    Type, Value,
};

/// What running an instruction does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing. The same operands give the same result anywhere.
    Pure,
    /// It reads memory, so it gives the same result until something is written.
    Reads,
    /// It may read memory, and depends on which lanes run it, as a derivative does. It is dropped if it is
    /// unused, and merged only within a block.
    Convergent,
    /// It writes only memory that no pointer reaches, such as a UAV. It stays as it is.
    WritesResources,
    /// Anything. It stays as it is.
    Writes,
}

impl Effect {
    /// Whether the instruction must run even if its result is unused.
    pub fn is_observable(self) -> bool {
        matches!(self, Self::WritesResources | Self::Writes)
    }
}

/// A call that a pass asks about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CallSite<'a> {
    /// The context.
    pub cx: &'a Context,
    /// The module, in which the calling function has no body during the pass.
    pub module: &'a Module,
    /// The calling function's code.
    pub body: &'a Body,
    /// The call.
    pub inst: Inst,
}

impl<'a> CallSite<'a> {
    /// The call `inst` of `body`, which is code of `module`.
    pub fn new(cx: &'a Context, module: &'a Module, body: &'a Body, inst: Inst) -> Self {
        Self { cx, module, body, inst }
    }
}

/// Tells a [`Pipeline`] what attributes cannot. `dxil-lower` does so for the `dx.op` functions.
///
/// Every method has a default that knows nothing, and so will any that is added.
#[allow(unused_variables, reason = "the names are documentation")]
pub trait Intrinsics {
    /// The effect of a call, or `None` to go by its attributes. A call that is described here reaches private
    /// memory only through its arguments.
    fn effect(&self, call: CallSite<'_>) -> Option<Effect> {
        None
    }

    /// A constant or an operand that a [pure](Effect::Pure) call is equal to.
    fn fold(&self, call: CallSite<'_>) -> Option<Value> {
        None
    }

    /// An instruction that a pure call is equal to. One on floats gets the `fast` flag.
    fn as_binary(&self, call: CallSite<'_>) -> Option<(BinaryOp, [Value; 2])> {
        None
    }

    /// For the minimum or the maximum of two integers: those, and the comparison that makes the first the result.
    fn as_min_or_max(&self, call: CallSite<'_>) -> Option<(IntPredicate, [Value; 2])> {
        None
    }

    /// The values that an integer result can have.
    fn range(&self, call: CallSite<'_>) -> Option<RangeInclusive<u32>> {
        None
    }

    /// An argument that must be a constant, and is not yet.
    fn missing_constant(&self, call: CallSite<'_>) -> Option<Value> {
        None
    }

    /// Whether `ty` is that of a handle, which no phi or `select` may have.
    fn is_handle(&self, cx: &Context, ty: Type) -> bool {
        false
    }

    /// For a call that makes a handle to one of several resources, the positions of two arguments: the
    /// index, and the flag that says that the index may differ between lanes.
    fn handle_index(&self, call: CallSite<'_>) -> Option<(usize, usize)> {
        None
    }

    /// Runs one of the passes that are about intrinsics alone. Returns whether it added blocks, or left dead code
    /// or unused globals.
    ///
    /// # Errors
    ///
    /// If the code would grow past a limit, or cannot be made legal.
    fn run_pass(
        &self,
        pass: Pass,
        pipeline: &Pipeline<'_>,
        cx: &Context,
        module: &mut Module,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Checks the module after the last pass.
    ///
    /// # Errors
    ///
    /// If it has code that no pass could make legal.
    fn check_legal(&self, cx: &Context, module: &Module) -> Result<()> {
        Ok(())
    }
}

/// Knows no intrinsics.
impl Intrinsics for () {}

/// All that a pass on one function may look at besides that function.
#[derive(Clone, Copy)]
pub(super) struct PassContext<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    pub(super) pipeline: &'a Pipeline<'a>,
}

/// Whether an access is neither volatile nor atomic.
pub(super) fn is_plain(access: MemoryAccess) -> bool {
    !access.volatile && access.ordering.is_none()
}

impl<'a> PassContext<'a> {
    pub(super) fn call_site(self, body: &'a Body, inst: Inst) -> CallSite<'a> {
        CallSite { cx: self.cx, module: self.module, body, inst }
    }

    #[inline]
    pub(super) fn effect(self, body: &Body, inst: Inst) -> Effect {
        use Operation::{AtomicRmw, Call, CmpXchg, Fence, Load, Store};
        match body.operation(inst) {
            Load(access) if is_plain(access) => Effect::Reads,
            Load(_) | Store(_) | CmpXchg { .. } | AtomicRmw(..) | Fence(_) => Effect::Writes,
            Call { .. } => (self.pipeline.intrinsics.effect(self.call_site(body, inst)))
                .unwrap_or_else(|| self.declared_effect(body.kind(inst))),
            op if op.is_terminator() => Effect::Writes,
            _ => Effect::Pure,
        }
    }

    /// Whether an instruction that reads or writes may do so to an `alloca` or a private global.
    pub(super) fn may_reach_private_memory(self, body: &Body, inst: Inst) -> bool {
        let InstKind::Call { args, .. } = body.kind(inst) else { return true };
        args.iter().any(|&arg| self.cx.pointee(body.value_type(self.cx, arg)).is_some())
            || self.pipeline.intrinsics.effect(self.call_site(body, inst)).is_none()
    }

    fn declared_effect(self, call: InstKind<'_>) -> Effect {
        let InstKind::Call { callee, attributes, .. } = call else { return Effect::Writes };
        let Some(def) = self.cx.as_function(callee).and_then(|f| self.module.function(f)) else {
            return Effect::Writes;
        };
        let has = |kind| {
            [def.attributes, attributes]
                .iter()
                .any(|&list| self.cx.has_function_attribute(list, kind))
        };
        let is_pure = has(AttributeKind::READ_NONE);
        if !(is_pure || has(AttributeKind::READ_ONLY)) || has(AttributeKind::NO_DUPLICATE) {
            Effect::Writes
        } else if has(AttributeKind::CONVERGENT) || def.body.is_some() {
            // DXC marks a function `readnone` even if it takes derivatives.
            Effect::Convergent
        } else if is_pure {
            Effect::Pure
        } else {
            Effect::Reads
        }
    }
}
