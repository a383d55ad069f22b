//! The rules within one function that no reader checks: dominance, phis, terminators, calls and atomics.
//!
//! The function's [operands](super::operands) have been checked by now.

use std::ops::Range;

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::{attributes, globals, range};
use crate::error::{Result, bail, ensure, error};
use crate::inst::Operation;
use crate::text::Printer;
use crate::{
    AtomicOrdering, AttributeList, Block, Body, Cfg, Context, DominatorTree, Error, Function,
    HandleMap, Inst, InstRef, MemoryAccess, Module, TailCall, Type, Value,
};

/// The most of an instruction's text that a message repeats.
const QUOTED_BYTES: usize = 160;

/// Says where a fault is, and quotes the instruction.
#[cold]
pub(super) fn at_inst(
    error: Error,
    cx: &Context,
    module: &Module,
    function: Function,
    inst: Inst,
) -> Error {
    let printer = Printer::new(cx, module);
    let text = printer.inst(function, inst);
    // A `switch` takes several lines, and a constant can be huge.
    let line = text.lines().next().unwrap_or_default();
    let quoted = &line[..line.floor_char_boundary(QUOTED_BYTES)];
    let rest = if quoted.len() < text.len() { " ..." } else { "" };
    let block = module.body(function).and_then(|body| body.block_of(inst));
    let block = block.map(|block| printer.block(function, block)).unwrap_or_default();
    error.within(format!("`{quoted}{rest}` in block {block}")).in_function(function, Some(inst))
}

/// Which inputs of a phi must dominate their edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phis {
    Strict,
    /// `verifyDominatesUse` in DXC's `Verifier.cpp` overlooks those that come earlier in the phi's own block.
    AsInLlvm,
}

pub(super) fn check(
    cx: &Context,
    module: &Module,
    function: Function,
    body: &Body,
    phis: Phis,
) -> Result<()> {
    // Most shaders are one block, which needs no graph.
    let is_straight =
        body.next_block(body.entry()).is_none() && body.successors(body.entry()).is_empty();
    let flow = (!is_straight).then(|| Cfg::new(body)).map(|cfg| (DominatorTree::new(&cfg), cfg));
    let mut checker = Checker { cx, module, function, body, phis, flow, sources: HandleMap::new() };
    let mut visited = Visited::default();
    for block in body.blocks() {
        if body.terminator(block).is_none() {
            return Err(checker.no_terminator(block));
        }
        visited.run = 0..0;
        for it in body.walk(block) {
            // Most of a large shader is arithmetic on values that come just before it.
            let is_near = |operand| visited.is_near(operand);
            if it.binary().is_some_and(|(_, [lhs, rhs])| is_near(lhs) && is_near(rhs)) {
                debug_assert!(checker.check(it, block, &visited).is_ok(), "a rule was skipped");
            } else {
                let checked = checker.check(it, block, &visited);
                checked.map_err(|error| at_inst(error, cx, module, function, it.inst()))?;
            }
            visited.add(body, it.inst(), block);
        }
    }
    let ranges = cx.attachment_kind(range::NAME);
    for inst in body.annotated() {
        let Some(node) = body.attachment(inst, ranges) else { continue };
        range::check(cx, body.operation(inst), body.inst_type(inst), node)
            .map_err(|error| at_inst(error, cx, module, function, inst))?;
    }
    Ok(())
}

/// The instructions of the current block that come before the one that is being checked.
#[derive(Default)]
struct Visited {
    /// The indices of the latest, as far as they are consecutive. In a function that was read, all are.
    run: Range<usize>,
    /// The block of each of the others.
    earlier: HandleMap<Inst, Option<Block>>,
}

impl Visited {
    /// Whether an operand is no instruction or one of the latest, and so needs no check of dominance.
    #[inline]
    fn is_near(&self, operand: Value) -> bool {
        operand.as_inst().is_none_or(|def| self.run.contains(&def.0.index()))
    }

    fn contains(&self, inst: Inst, block: Block) -> bool {
        self.is_near(inst.into()) || self.earlier[inst] == Some(block)
    }

    #[inline]
    fn add(&mut self, body: &Body, inst: Inst, block: Block) {
        let index = inst.0.index();
        if index != self.run.end {
            for earlier in self.run.clone() {
                self.earlier[body.inst_at(earlier)] = Some(block);
            }
            self.run.start = index;
        }
        self.run.end = index + 1;
    }
}

struct Checker<'a> {
    cx: &'a Context,
    module: &'a Module,
    function: Function,
    body: &'a Body,
    phis: Phis,
    flow: Option<(DominatorTree, Cfg)>,
    /// For each predecessor of the current phi's block, its edges that have no input yet, and its input.
    sources: HandleMap<Block, (u32, Option<Value>)>,
}

impl Checker<'_> {
    #[inline]
    fn check(&mut self, it: InstRef<'_>, block: Block, visited: &Visited) -> Result<()> {
        let (inst, operands) = (it.inst(), it.operands());
        if matches!(it.operation(), Operation::Phi) {
            return self.check_phi(inst, block, visited);
        }
        if !operands.iter().all(|&operand| visited.is_near(operand)) {
            self.check_uses(operands, block, visited)?;
        }
        match *it.operation() {
            Operation::Call { attributes, tail, .. } => self.check_call(it, attributes, tail),
            Operation::Load(access) => self.check_access(access, inst.into()),
            Operation::Store(access) => self.check_access(access, operands[0]),
            Operation::AtomicRmw(..) => self.check_atomic_type(it.ty()),
            Operation::CmpXchg { access, failure, .. } => {
                self.check_cmpxchg(access, failure, operands[1])
            }
            op if op.is_terminator() => self.check_terminator(inst),
            _ => Ok(()),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    #[cold]
    fn no_terminator(&self, block: Block) -> Error {
        let Self { cx, module, function, .. } = *self;
        let remedy = "end it with `br`, `switch`, `ret` or `unreachable`";
        match self.body.last_inst(block) {
            Some(last) => {
                let error = error!(Invalid, "the block has no terminator after this; {remedy}");
                at_inst(error, cx, module, function, last)
            }
            None => {
                let block = Printer::new(cx, module).block(function, block);
                error!(Invalid, "block {block} is empty, and so has no terminator; {remedy}")
            }
        }
    }

    #[inline(never)]
    fn check_terminator(&self, inst: Inst) -> Result<()> {
        let body = self.body;
        ensure!(body.next_inst(inst).is_none(), Invalid, "a terminator must be last in its block");
        let enters = body.block_operands(inst).contains(&body.entry());
        ensure!(!enters, Invalid, "nothing may branch to the entry block");
        if body.operation(inst) == Operation::Switch {
            let cases = &body.operands(inst)[1..];
            let mut seen = HashSet::with_capacity(cases.len());
            ensure!(
                cases.iter().all(|&case| seen.insert(case)),
                Invalid,
                "two cases have the same value"
            );
        }
        Ok(())
    }

    fn check_cmpxchg(
        &self,
        access: MemoryAccess,
        failure: AtomicOrdering,
        expected: Value,
    ) -> Result<()> {
        use AtomicOrdering::{Acquire, Monotonic, SeqCst};
        let fits = matches!(failure, Monotonic | Acquire | SeqCst)
            && access.ordering.is_some_and(|success| success as u8 >= failure as u8);
        ensure!(
            fits,
            Invalid,
            "the failure ordering `{failure}` is stronger than that of success, or not one that a load can have"
        );
        self.check_atomic_type(self.type_of(expected))
    }

    /// The types of a call's arguments.
    fn argument_types(&self, operands: &[Value]) -> SmallVec<[Type; 16]> {
        operands[..operands.len() - 1].iter().map(|&argument| self.type_of(argument)).collect()
    }

    #[inline]
    fn check_call(
        &self,
        call: InstRef<'_>,
        list: AttributeList,
        tail: Option<TailCall>,
    ) -> Result<()> {
        let (cx, result, operands) = (self.cx, call.ty(), call.operands());
        if list != AttributeList::EMPTY {
            attributes::check(cx, list, result, &self.argument_types(operands))?;
        }
        if result == cx.void()
            && let &[size, _, callee] = operands
            && self.type_of(size) == cx.i64()
            && let Some(def) = cx.as_function(callee).and_then(|it| self.module.function(it))
            && globals::is_lifetime_marker(def)
            && cx.as_uint(size).is_none()
        {
            bail!(Invalid, "the size of a lifetime must be a constant");
        }
        if tail == Some(TailCall::MustTail) { self.check_tail_call(call.inst()) } else { Ok(()) }
    }

    fn check_tail_call(&self, call: Inst) -> Result<()> {
        let (body, args) = (self.body, self.argument_types(self.body.operands(call)));
        let is_alike = body.inst_type(call) == body.result_type()
            && body.params().map(|param| body.value_type(self.cx, param)).eq(args);
        let returns = body.next_inst(call).is_some_and(|next| {
            body.operation(next) == Operation::Return
                && body.operands(next).iter().all(|&it| it == call.into())
        });
        ensure!(
            is_alike && returns,
            Invalid,
            "a `musttail` call must have its caller's type, and be returned at once"
        );
        Ok(())
    }

    fn check_access(&self, access: MemoryAccess, value: Value) -> Result<()> {
        if access.ordering.is_none() {
            return Ok(());
        }
        ensure!(
            access.align.bytes().is_some(),
            Invalid,
            "an atomic access must state its alignment"
        );
        let ty = self.type_of(value);
        if self.cx.pointee(ty).is_some() { Ok(()) } else { self.check_atomic_type(ty) }
    }

    fn check_atomic_type(&self, ty: Type) -> Result<()> {
        let fits =
            self.cx.int_bits(ty).is_some_and(|bits| bits >= u8::BITS && bits.is_power_of_two());
        ensure!(fits, Type, "`{}` cannot be accessed atomically", ty.display(self.cx));
        Ok(())
    }

    #[inline(never)]
    fn check_uses(&self, operands: &[Value], block: Block, visited: &Visited) -> Result<()> {
        for def in operands.iter().filter_map(|operand| operand.as_inst()) {
            if !visited.contains(def, block) {
                self.check_use(def, None, block)?;
            }
        }
        Ok(())
    }

    /// Checks a use in `block` that does not follow its definition there.
    ///
    /// A phi uses its input at the end of the block that the input comes `from`.
    fn check_use(&self, def: Inst, from: Option<Block>, block: Block) -> Result<()> {
        let def_block = self.body.block_of(def).unwrap_or(block);
        let dominators = self.flow.as_ref().map(|flow| &flow.0);
        let dominates = match from {
            // Unreachable code may use a value before its definition.
            None if def_block == block => dominators.is_some_and(|tree| !tree.contains(block)),
            _ => dominators.is_none_or(|tree| tree.dominates(def_block, from.unwrap_or(block))),
        };
        if dominates { Ok(()) } else { Err(self.not_dominated(def, def_block, from)) }
    }

    #[cold]
    fn not_dominated(&self, def: Inst, def_block: Block, from: Option<Block>) -> Error {
        let printer = Printer::new(self.cx, self.module);
        let name = |block| printer.block(self.function, block);
        let (operand, def_block) = (printer.value(self.function, def), name(def_block));
        let place = from.map_or("this use".into(), |from| format!("the edge from {}", name(from)));
        error!(
            Invalid,
            "the definition of `{operand}`, in block {def_block}, does not dominate {place}"
        )
    }

    #[inline(never)]
    fn check_phi(&mut self, phi: Inst, block: Block, visited: &Visited) -> Result<()> {
        let body = self.body;
        let (blocks, values) = (body.block_operands(phi), body.operands(phi));
        for (value, &from) in values.iter().zip(blocks) {
            let is_overlooked = |def| self.phis == Phis::AsInLlvm && visited.contains(def, block);
            if let Some(def) = value.as_inst().filter(|&def| !is_overlooked(def)) {
                self.check_use(def, Some(from), block)?;
            }
        }
        let is_early =
            body.prev_inst(phi).is_none_or(|prev| matches!(body.operation(prev), Operation::Phi));
        ensure!(is_early, Invalid, "a phi must come before the other instructions of its block");
        let edges = self.flow.as_ref().map_or(&[][..], |flow| flow.1.predecessors(block));
        ensure!(!blocks.is_empty(), Invalid, "a phi needs an input");
        let (inputs, wanted) = (blocks.len(), edges.len());
        ensure!(
            inputs == wanted,
            Invalid,
            "the phi has {inputs} inputs, and its block has {wanted} incoming edges"
        );
        // Each input takes one of the edges from its block. There are as many of both, so none is left over.
        for &from in edges {
            self.sources[from] = (self.sources[from].0 + 1, None);
        }
        for (&from, &value) in blocks.iter().zip(values) {
            let (edges_left, first) = &mut self.sources[from];
            let is_second_value = *first.get_or_insert(value) != value;
            ensure!(
                !is_second_value || !edges.contains(&from),
                Invalid,
                "the phi has two values for one block"
            );
            ensure!(
                *edges_left > 0,
                Invalid,
                "the blocks of the phi are not its block's predecessors"
            );
            *edges_left -= 1;
        }
        Ok(())
    }
}
