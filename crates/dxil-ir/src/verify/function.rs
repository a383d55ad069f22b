//! The rules within one function.

use hashbrown::HashSet;

use super::{Used, attributes, globals, range};
use crate::error::{Result, ensure, error};
use crate::inst::Operation;
use crate::{
    AtomicOrdering, AttributeList, Block, Body, Cfg, Context, DebugKind, DominatorTree, Function,
    HandleMap, Inst, MemoryAccess, Module, TailCall, Type, TypeKind, Value, ValueKind, typing,
};

pub(super) fn check(
    cx: &Context,
    module: &Module,
    function: Function,
    used: &mut Used,
) -> Result<()> {
    let def = &module[function];
    let Some(body) = &def.body else { return Ok(()) };
    let fits = matches!(cx.type_kind(def.ty()), TypeKind::Function { result, params, .. }
        if result == body.result_type() && body.params().map(|p| body.value_type(cx, p)).eq(params.iter().copied()));
    ensure!(fits, Type, "the body is that of a function of another type");
    ensure!(body.blocks().next().is_some(), Invalid, "the body has no blocks");
    let are_nodes =
        body.function_attachments().iter().all(|entry| cx.metadata_kind(entry.1).is_node());
    ensure!(are_nodes, Invalid, "an attachment must be a node");

    // Most shaders are one block, which needs no graph.
    let is_straight =
        body.next_block(body.entry()).is_none() && body.successors(body.entry()).is_empty();
    let flow = (!is_straight).then(|| Cfg::new(body)).map(|cfg| (DominatorTree::new(&cfg), cfg));
    let passed = HandleMap::new().sized(body.inst_bound());
    let mut checker =
        Checker { cx, module, body, flow, used, passed, types: Vec::new(), inputs: Vec::new() };
    for (position, block) in body.blocks().enumerate() {
        ensure!(body.terminator(block).is_some(), Invalid, "block {position} has no terminator");
        for (index, inst) in body.insts(block).enumerate() {
            checker.check(inst, block).map_err(|error| {
                let keyword = body.operation(inst).keyword();
                let place = format!("instruction {index} (`{keyword}`) of block {position}");
                error.within(place).in_function(function, Some(inst))
            })?;
        }
    }
    Ok(())
}

struct Checker<'a> {
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    flow: Option<(DominatorTree, Cfg)>,
    used: &'a mut Used,
    /// The instructions that the walk has been past.
    passed: HandleMap<Inst, bool>,
    types: Vec<Type>,
    inputs: Vec<(Block, Value)>,
}

impl Checker<'_> {
    fn check(&mut self, inst: Inst, block: Block) -> Result<()> {
        let (cx, body) = (self.cx, self.body);
        let (op, ty, operands) = (body.operation(inst), body.inst_type(inst), body.operands(inst));
        let blocks = body.block_operands(inst);
        ensure!(
            blocks.iter().all(|&block| body.contains_block(block)),
            Invalid,
            "a block is not in the function"
        );
        self.types.clear();
        for (position, &operand) in operands.iter().enumerate() {
            ensure!(body.owns(operand), Invalid, "operand {position} is another function's");
            self.types.push(body.value_type(cx, operand));
            match operand.kind() {
                ValueKind::Constant(constant) => self.used.constants.add(constant),
                ValueKind::Inst(def) => {
                    self.check_use(def, (op == Operation::Phi).then(|| blocks[position]), block)?
                }
                _ => {}
            }
        }
        let stated = if op == Operation::Return { body.result_type() } else { ty };
        let result =
            typing::result_type(cx, op, operands, &self.types, body.indices(inst), Some(stated))?;
        ensure!(
            result == ty,
            Type,
            "the operands now give `{}`, not `{}`",
            result.display(cx),
            ty.display(cx)
        );
        self.used.add_type(ty);
        self.passed[inst] = true;

        if op.is_terminator() {
            ensure!(
                body.next_inst(inst).is_none(),
                Invalid,
                "a terminator must be last in its block"
            );
            ensure!(
                !blocks.contains(&body.entry()),
                Invalid,
                "nothing may branch to the entry block"
            );
        }
        match op {
            Operation::Switch => {
                let cases: HashSet<Value> = operands[1..].iter().copied().collect();
                ensure!(
                    cases.len() == operands.len() - 1,
                    Invalid,
                    "two cases have the same value"
                );
            }
            Operation::Phi => self.check_phi(inst, block)?,
            Operation::Call { attributes, tail, .. } => {
                self.check_call(attributes, ty, operands)?;
                if tail == Some(TailCall::MustTail) {
                    self.check_tail_call(inst)?;
                }
            }
            Operation::Load(access) => self.check_access(access, ty)?,
            Operation::Store(access) => self.check_access(access, self.types[0])?,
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
                self.check_atomic_type(self.types[1])?;
            }
            _ => {}
        }
        self.check_annotations(inst)
    }

    #[inline]
    fn check_call(&self, list: AttributeList, result: Type, operands: &[Value]) -> Result<()> {
        let (cx, args) = (self.cx, &self.types[..self.types.len() - 1]);
        if list != AttributeList::EMPTY {
            attributes::check(cx, list, result, args)?;
        }
        if let &[size, _, callee] = operands
            && args[0] == cx.i64()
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
        let (body, args) = (self.body, &self.types[..self.types.len() - 1]);
        let is_alike = body.inst_type(call) == body.result_type()
            && body.params().map(|param| body.value_type(self.cx, param)).eq(args.iter().copied());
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

    /// A phi uses its input at the end of the block that it comes `from`.
    #[inline]
    fn check_use(&self, def: Inst, from: Option<Block>, block: Block) -> Result<()> {
        let home = self
            .body
            .block_of(def)
            .ok_or_else(|| error!(Invalid, "an operand has been removed"))?;
        let dominators = self.flow.as_ref().map(|flow| &flow.0);
        let dominates = match from {
            None if home == block => {
                self.passed[def] || dominators.is_some_and(|tree| !tree.contains(block))
            }
            _ => dominators.is_none_or(|tree| tree.dominates(home, from.unwrap_or(block))),
        };
        ensure!(dominates, Invalid, "the definition of an operand does not dominate this use");
        Ok(())
    }

    fn check_phi(&mut self, phi: Inst, block: Block) -> Result<()> {
        let body = self.body;
        let is_early =
            body.prev_inst(phi).is_none_or(|prev| body.operation(prev) == Operation::Phi);
        ensure!(is_early, Invalid, "a phi must come before the other instructions of its block");
        let edges = self.flow.as_ref().map_or(&[][..], |flow| flow.1.predecessors(block));
        let (blocks, values) = (body.block_operands(phi), body.operands(phi));
        ensure!(!blocks.is_empty(), Invalid, "a phi needs an input");
        let (inputs, wanted) = (blocks.len(), edges.len());
        ensure!(
            inputs == wanted,
            Invalid,
            "the phi has {inputs} inputs, and its block has {wanted} incoming edges"
        );
        self.inputs.clear();
        self.inputs.extend(blocks.iter().copied().zip(values.iter().copied()));
        self.inputs.sort_unstable();
        let agree =
            self.inputs.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
        ensure!(agree, Invalid, "the phi has two values for one block");
        let mut edges = smallvec::SmallVec::<[Block; 8]>::from_slice(edges);
        edges.sort_unstable();
        let matches = self.inputs.iter().map(|input| input.0).eq(edges);
        ensure!(matches, Invalid, "the blocks of the phi are not its block's predecessors");
        Ok(())
    }

    #[inline]
    fn check_annotations(&self, inst: Inst) -> Result<()> {
        let is_location =
            |node| self.cx.as_md_debug(node).is_some_and(|node| node.kind == DebugKind::LOCATION);
        ensure!(
            self.body.location(inst).is_none_or(is_location),
            Invalid,
            "`!dbg` must be a DILocation"
        );
        for &(kind, node) in self.body.attachments(inst) {
            ensure!(self.cx.metadata_kind(node).is_node(), Invalid, "an attachment must be a node");
            if self.cx.attachment_name(kind) == range::NAME {
                range::check(self.cx, self.body.operation(inst), self.body.inst_type(inst), node)?;
            }
        }
        Ok(())
    }
}
