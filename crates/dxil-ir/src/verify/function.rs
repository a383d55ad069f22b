//! The rules within one function that no reader checks: dominance, phis, terminators, calls and atomics.
//!
//! The function's [operands](super::operands) are sound by now.

use std::ops::Range;

use smallvec::SmallVec;

use super::{attributes, globals, range};
use crate::error::{Result, ensure};
use crate::inst::Operation;
use crate::{
    AtomicOrdering, AttributeList, Block, Body, Cfg, Context, DominatorTree, Error, Function,
    HandleMap, Inst, InstRef, MemoryAccess, Module, TailCall, Type, Value,
};

/// Says where a fault is.
#[cold]
pub(super) fn placed(error: Error, function: Function, body: &Body, inst: Inst) -> Error {
    let block = body.blocks().take_while(|&block| Some(block) != body.block_of(inst)).count();
    let index = std::iter::successors(body.prev_inst(inst), |&it| body.prev_inst(it)).count();
    let keyword = body.operation(inst).keyword();
    let place = format!("instruction {index} (`{keyword}`) of block {block}");
    error.within(place).in_function(function, Some(inst))
}

/// Which inputs of a phi must dominate their edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phis {
    Strict,
    /// LLVM 3.7 overlooks those that come earlier in the phi's own block.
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
    let mut checker = Checker { cx, module, body, phis, flow, inputs: Vec::new() };
    let mut passed = Passed::default();
    for (position, block) in body.blocks().enumerate() {
        ensure!(body.terminator(block).is_some(), Invalid, "block {position} has no terminator");
        passed.run = 0..0;
        for it in body.walk(block) {
            let is_near = |operand: &Value| operand.as_inst().is_none_or(|def| passed.in_run(def));
            let is_routine = match it.binary() {
                Some((_, operands)) => operands.iter().all(is_near),
                None => has_no_rules(cx, it) && it.operands().iter().all(is_near),
            };
            if !is_routine {
                let checked = checker.check(it, block, &passed);
                checked.map_err(|error| placed(error, function, body, it.inst()))?;
            }
            passed.add(body, it.inst(), block);
        }
    }
    let ranges = cx.attachment_kind(range::NAME);
    for inst in body.annotated() {
        let Some(node) = body.attachment(inst, ranges) else { continue };
        range::check(cx, body.operation(inst), body.inst_type(inst), node)
            .map_err(|error| placed(error, function, body, inst))?;
    }
    Ok(())
}

/// The instructions of the current block that the walk has been past.
#[derive(Default)]
struct Passed {
    /// The indices of the latest, as far as they are consecutive. In a function that was read, all are.
    run: Range<usize>,
    /// The block of each of the others.
    earlier: HandleMap<Inst, Option<Block>>,
}

impl Passed {
    #[inline(always)]
    fn in_run(&self, inst: Inst) -> bool {
        self.run.contains(&inst.0.index())
    }

    fn contains(&self, inst: Inst, block: Block) -> bool {
        self.in_run(inst) || self.earlier[inst] == Some(block)
    }

    #[inline(always)]
    fn add(&mut self, body: &Body, inst: Inst, block: Block) {
        let index = inst.0.index();
        if index != self.run.end {
            self.run.clone().for_each(|it| self.earlier[body.inst_at(it)] = Some(block));
            self.run.start = index;
        }
        self.run.end = index + 1;
    }
}

/// Whether [`Checker::check_operation`] has nothing to say about an instruction.
#[inline(always)]
fn has_no_rules(cx: &Context, it: InstRef<'_>) -> bool {
    use Operation as O;
    match *it.operation() {
        O::Call { attributes, tail, .. } => {
            // A lifetime marker has two arguments, and no result.
            (attributes, tail) == (AttributeList::EMPTY, None)
                && (it.ty() != cx.void() || it.operands().len() != 3)
        }
        O::Load(access) | O::Store(access) => access.ordering.is_none(),
        O::Binary(..) | O::Cast(_) | O::ICmp(_) | O::FCmp(..) | O::Select => true,
        O::ExtractValue | O::ExtractElement | O::GetElementPtr { .. } => true,
        _ => false,
    }
}

struct Checker<'a> {
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    phis: Phis,
    flow: Option<(DominatorTree, Cfg)>,
    inputs: Vec<(Block, Value)>,
}

impl Checker<'_> {
    #[inline(never)]
    fn check(&mut self, it: InstRef<'_>, block: Block, passed: &Passed) -> Result<()> {
        let (cx, inst) = (self.cx, it.inst());
        if matches!(it.operation(), Operation::Phi) {
            self.check_phi(inst, block, passed)?;
        } else {
            for def in it.operands().iter().filter_map(|operand| operand.as_inst()) {
                if !passed.contains(def, block) {
                    self.check_use(def, None, block)?;
                }
            }
            if !has_no_rules(cx, it) {
                self.check_operation(inst)?;
            }
        }
        Ok(())
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    fn check_operation(&self, inst: Inst) -> Result<()> {
        let body = self.body;
        let (op, ty, operands) = (body.operation(inst), body.inst_type(inst), body.operands(inst));
        if op.is_terminator() {
            ensure!(
                body.next_inst(inst).is_none(),
                Invalid,
                "a terminator must be last in its block"
            );
            ensure!(
                !body.block_operands(inst).contains(&body.entry()),
                Invalid,
                "nothing may branch to the entry block"
            );
        }
        match op {
            Operation::Switch => {
                let mut cases = SmallVec::<[Value; 16]>::from_slice(&operands[1..]);
                // Their constants were mostly made in this order, which a stable sort gains from.
                cases.sort();
                let are_distinct = cases.is_sorted_by(|a, b| a < b);
                ensure!(are_distinct, Invalid, "two cases have the same value");
            }
            Operation::Call { attributes, tail, .. } => {
                self.check_call(attributes, ty, operands)?;
                if tail == Some(TailCall::MustTail) {
                    self.check_tail_call(inst)?;
                }
            }
            Operation::Load(access) => self.check_access(access, ty)?,
            Operation::Store(access) => self.check_access(access, self.type_of(operands[0]))?,
            Operation::AtomicRmw(..) => self.check_atomic_type(ty)?,
            Operation::CmpXchg { access, failure, .. } => {
                use AtomicOrdering::{Acquire, Monotonic, SeqCst};
                let fits = matches!(failure, Monotonic | Acquire | SeqCst)
                    && access.ordering.is_some_and(|success| success as u8 >= failure as u8);
                ensure!(
                    fits,
                    Invalid,
                    "`{failure}` is too strong an ordering on failure, or no ordering of a load"
                );
                self.check_atomic_type(self.type_of(operands[1]))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The types of a call's arguments.
    fn argument_types(&self, operands: &[Value]) -> SmallVec<[Type; 16]> {
        operands[..operands.len() - 1].iter().map(|&argument| self.type_of(argument)).collect()
    }

    fn check_call(&self, list: AttributeList, result: Type, operands: &[Value]) -> Result<()> {
        let cx = self.cx;
        if list != AttributeList::EMPTY {
            attributes::check(cx, list, result, &self.argument_types(operands))?;
        }
        if let &[size, _, callee] = operands
            && self.type_of(size) == cx.i64()
            && cx
                .as_function(callee)
                .and_then(|it| self.module.function(it))
                .is_some_and(globals::is_lifetime_marker)
        {
            ensure!(
                cx.as_uint(size).is_some(),
                Invalid,
                "the size of a lifetime must be a constant"
            );
        }
        Ok(())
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

    fn check_access(&self, access: MemoryAccess, ty: Type) -> Result<()> {
        if access.ordering.is_none() {
            return Ok(());
        }
        ensure!(
            access.align.bytes().is_some(),
            Invalid,
            "an atomic access must state its alignment"
        );
        if self.cx.pointee(ty).is_some() { Ok(()) } else { self.check_atomic_type(ty) }
    }

    fn check_atomic_type(&self, ty: Type) -> Result<()> {
        let fits =
            self.cx.int_bits(ty).is_some_and(|bits| bits >= u8::BITS && bits.is_power_of_two());
        ensure!(fits, Type, "`{}` cannot be accessed atomically", ty.display(self.cx));
        Ok(())
    }

    /// Checks a use that does not follow its definition in one block. A phi uses its input at the end of the block that it comes `from`.
    fn check_use(&self, def: Inst, from: Option<Block>, block: Block) -> Result<()> {
        let home = self.body.block_of(def).unwrap_or(block);
        let dominators = self.flow.as_ref().map(|flow| &flow.0);
        let dominates = match from {
            None if home == block => dominators.is_some_and(|tree| !tree.contains(block)),
            _ => dominators.is_none_or(|tree| tree.dominates(home, from.unwrap_or(block))),
        };
        ensure!(dominates, Invalid, "the definition of an operand does not dominate this use");
        Ok(())
    }

    fn check_phi(&mut self, phi: Inst, block: Block, passed: &Passed) -> Result<()> {
        let body = self.body;
        let (blocks, values) = (body.block_operands(phi), body.operands(phi));
        for (value, &from) in values.iter().zip(blocks) {
            let is_overlooked = |def| self.phis == Phis::AsInLlvm && passed.contains(def, block);
            let def = value.as_inst().filter(|&def| !is_overlooked(def));
            def.map_or(Ok(()), |def| self.check_use(def, Some(from), block))?;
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
        // Inputs most often come in the order of the edges.
        let inputs = blocks.iter().zip(values);
        if blocks == edges && inputs.is_sorted_by(|a, b| a.0 < b.0 || a == b) {
            return Ok(());
        }
        self.inputs.clear();
        self.inputs.extend(blocks.iter().copied().zip(values.iter().copied()));
        self.inputs.sort_unstable();
        let agree =
            self.inputs.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
        ensure!(agree, Invalid, "the phi has two values for one block");
        let mut edges = SmallVec::<[Block; 8]>::from_slice(edges);
        edges.sort_unstable();
        let matches = self.inputs.iter().map(|input| input.0).eq(edges);
        ensure!(matches, Invalid, "the blocks of the phi are not its block's predecessors");
        Ok(())
    }
}
