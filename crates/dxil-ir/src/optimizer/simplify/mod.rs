//! Constant folding, CSE, load forwarding and constant branches, in one walk of the dominator tree, like LLVM's
//! EarlyCSE.
//!
//! An instruction is replaced by a value that dominates it. Only a pure one that both arms of a branch compute moves,
//! up to the branch.

mod algebra;
mod constants;
mod cse;
mod memory;

use super::Effect;
use super::cursor::{Cursor, defined, make_jump};
use super::intrinsics::{PassContext, is_plain};
use super::simplify_cfg::remove_unreachable_blocks;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::inst::Operation;
use crate::{
    BinaryOp, Block, Body, Cfg, DominatorTree, HandleMap, Inst, InstKind, IntPredicate, MathFlags,
    Value,
};
use algebra::{Algebra, Simpler};
pub(super) use constants::int_binary;
use cse::{AvailableExprs, Candidate};
use memory::{Classes, Memory, Versions};

/// Returns whether another run would find more.
pub(super) fn simplify(pcx: PassContext<'_>, body: &mut Body, cfg: &mut Cfg) -> bool {
    let dominators = DominatorTree::new(cfg);
    let mut walk = Walk {
        pcx,
        cfg,
        dominators: &dominators,
        values: Replacements::default(),
        exits: HandleMap::new().sized(body.block_bound()),
        conditions: HandleMap::new(),
        cse: AvailableExprs::new(body),
        memory: Memory::default(),
        loop_phis: Vec::new(),
        has_lost_edges: false,
        body,
    };
    for block in forward_preorder(cfg, &dominators) {
        walk.visit_block(block);
    }
    let mut has_more = walk.has_lost_edges;
    for phi in std::mem::take(&mut walk.loop_phis) {
        walk.resolve_operands(phi);
        if let Some(value) = walk.only_input(phi) {
            walk.replace(phi, value);
            has_more = true;
        }
    }
    // The walk has updated every other operand.
    if has_more || walk.body.records().is_some() {
        walk.values.apply(pcx.cx, walk.body);
    }
    if walk.has_lost_edges {
        *cfg = remove_unreachable_blocks(body);
    }
    has_more
}

/// A preorder of the dominator tree in which only a loop's latches come after a block that they lead to.
pub(super) fn forward_preorder(cfg: &Cfg, dominators: &DominatorTree) -> Vec<Block> {
    let mut order = cfg.reverse_postorder().to_vec();
    let mut next_free = HandleMap::<Block, usize>::new();
    for &block in cfg.reverse_postorder() {
        let size = dominators.span(block).map_or(0, |span| span.len());
        let position = dominators.parent(block).map_or(0, |parent| {
            next_free[parent] += size;
            next_free[parent] - size
        });
        (order[position], next_free[block]) = (block, position + 1);
    }
    order
}

/// How control leaves a block.
#[derive(Clone, Copy, Default)]
enum Exit {
    #[default]
    NotVisited,
    Unreachable,
    Runs {
        versions: Versions,
        only_target: Option<Block>,
    },
}

struct Walk<'a> {
    pcx: PassContext<'a>,
    body: &'a mut Body,
    cfg: &'a Cfg,
    dominators: &'a DominatorTree,
    values: Replacements,
    exits: HandleMap<Block, Exit>,
    /// For a condition that was branched on, a block that only one outcome leads to, and that outcome.
    conditions: HandleMap<Inst, Option<(Block, bool)>>,
    cse: AvailableExprs,
    memory: Memory,
    /// The phis with inputs that come later in the walk.
    loop_phis: Vec<Inst>,
    has_lost_edges: bool,
}

impl Exit {
    fn may_lead_to(self, block: Block) -> bool {
        match self {
            Self::NotVisited => true,
            Self::Unreachable => false,
            Self::Runs { only_target, .. } => only_target.is_none_or(|target| target == block),
        }
    }

    fn versions(self) -> Option<Versions> {
        if let Self::Runs { versions, .. } = self { Some(versions) } else { None }
    }
}

impl Walk<'_> {
    fn visit_block(&mut self, block: Block) {
        let sources = self.cfg.predecessors(block);
        let exits =
            sources.iter().map(|&from| self.exits[from]).filter(|exit| exit.may_lead_to(block));
        let incoming = exits.map(Exit::versions);
        if !sources.is_empty() && incoming.clone().all(|versions| versions.is_none()) {
            self.exits[block] = Exit::Unreachable;
            return;
        }
        let is_header = incoming.clone().any(|versions| versions.is_none());
        self.memory.enter(incoming);
        if let &[from] = sources
            && let Some(branch) = self.body.last_inst(from)
            && let InstKind::Branch { condition, if_true, .. } = self.body.kind(branch)
            && let Some(condition) = condition.as_inst()
        {
            self.conditions[condition] = Some((block, if_true == block));
        }

        let mut next = self.body.first_inst(block);
        while let Some(inst) = next {
            next = self.body.next_inst(inst);
            self.resolve_operands(inst);
            if next.is_none() {
                let only_target = self.visit_terminator(inst, block);
                self.exits[block] = Exit::Runs { versions: self.memory.versions, only_target };
            } else if let Some(value) = self.visit(inst, block, is_header) {
                self.replace(inst, value);
            }
        }
    }

    #[inline]
    fn resolve_operands(&mut self, inst: Inst) {
        for operand in self.body.operands_mut(inst) {
            *operand = self.values.resolve(*operand);
        }
    }

    fn replace(&mut self, inst: Inst, value: Value) {
        self.values.insert(inst.into(), value);
        self.body.remove(inst);
    }

    /// Gives the value that can take an instruction's place.
    #[inline]
    fn visit(&mut self, inst: Inst, block: Block, is_header: bool) -> Option<Value> {
        let cx = self.pcx.cx;
        match self.body.operation(inst) {
            Operation::Alloca { .. } => {
                self.memory.add_alloca(inst);
                return None;
            }
            Operation::Load(access) if is_plain(access) => return self.visit_load(inst, block),
            Operation::Store(access) if is_plain(access) => {
                self.visit_store(inst, block);
                return None;
            }
            Operation::Phi => {
                let value =
                    self.only_input(inst).or_else(|| self.common_expr(inst, block, 0, true));
                if is_header && value.is_none() {
                    self.loop_phis.push(inst);
                }
                return value;
            }
            Operation::Select => self.use_known_condition(inst, block),
            _ => {}
        }
        match self.pcx.effect(self.body, inst) {
            Effect::Pure if matches!(self.body.operation(inst), Operation::Call { .. }) => {
                let (intrinsics, call) =
                    (self.pcx.pipeline.intrinsics, self.pcx.call_site(self.body, inst));
                let ty = self.body.inst_type(inst);
                if let Some(value) =
                    intrinsics.fold(call).filter(|&it| self.body.value_type(cx, it) == ty)
                {
                    return Some(value);
                }
                let Some((op, operands)) = intrinsics.as_binary(call) else {
                    return self.common_expr(inst, block, 0, false);
                };
                let op = Operation::Binary(op, MathFlags::FAST & op.legal_flags());
                self.body.rewrite(inst, NewInst::new(op, ty, &operands));
                self.visit_arithmetic(inst, block)
            }
            Effect::Pure => self.visit_arithmetic(inst, block),
            effect => {
                let classes = match effect {
                    _ if self.pcx.may_reach_private_memory(self.body, inst) => Classes::ALL,
                    Effect::Writes => Classes::NOT_PRIVATE,
                    _ => Classes::RESOURCES,
                };
                self.memory.note_read(classes);
                if effect.is_observable() {
                    self.memory.note_write(classes);
                    return None;
                }
                self.common_expr(
                    inst,
                    block,
                    self.memory.version(classes),
                    effect == Effect::Convergent,
                )
            }
        }
    }

    fn visit_arithmetic(&mut self, inst: Inst, block: Block) -> Option<Value> {
        loop {
            match (Algebra { cx: self.pcx.cx, body: self.body }).simplify(inst) {
                Some(Simpler::Value(value)) => return Some(value),
                Some(Simpler::Inst(op, operands)) => {
                    self.body.rewrite(inst, NewInst::new(op, self.body.inst_type(inst), &operands));
                }
                Some(Simpler::Distributed { op, operands, addend }) => {
                    let ty = self.body.inst_type(inst);
                    let new =
                        NewInst::new(Operation::Binary(op, MathFlags::empty()), ty, &operands);
                    let new = Cursor { cx: self.pcx.cx, body: self.body, before: inst }.insert(new);
                    let product =
                        self.visit_arithmetic(new, block).inspect(|_| self.body.remove(new));
                    let sum = Operation::Binary(BinaryOp::Add, MathFlags::empty());
                    self.body.rewrite(
                        inst,
                        NewInst::new(sum, ty, &[product.unwrap_or(new.into()), addend]),
                    );
                }
                None => return self.common_expr(inst, block, 0, false),
            }
        }
    }

    /// The one value that a phi can have.
    fn only_input(&self, phi: Inst) -> Option<Value> {
        let block = self.body.block_of(phi)?;
        let inputs = self.body.operands(phi).iter().zip(self.body.block_operands(phi));
        let mut values = inputs
            .filter(|&(&value, &from)| value != phi.into() && self.exits[from].may_lead_to(block))
            .map(|input| *input.0);
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }

    /// An equivalent instruction that dominates this one. If there is none, this one becomes available.
    fn common_expr(
        &mut self,
        inst: Inst,
        block: Block,
        version: u32,
        same_block: bool,
    ) -> Option<Value> {
        let candidate = Candidate { inst, block, version, same_block };
        self.cse.find_or_add(self.body, self.cfg, self.dominators, candidate).map(Value::from)
    }

    /// The classes that `pointer` may point into, and what is known to be there.
    fn contents(&self, pointer: Value, block: Block) -> (Classes, Option<Value>) {
        let classes = self.memory.classes_of(self.pcx.cx, self.body, pointer);
        match self.memory.contents(pointer, classes) {
            Some(known) if self.dominators.dominates(known.block, block) => {
                (classes, Some(known.value))
            }
            _ => (classes, None),
        }
    }

    fn visit_load(&mut self, load: Inst, block: Block) -> Option<Value> {
        let pointer = self.body.operands(load)[0];
        let (classes, known) = self.contents(pointer, block);
        let known = known.or_else(|| memory::constant_contents(self.pcx, pointer));
        if known.is_none() {
            self.memory.note_read(classes);
            self.memory.remember((pointer, classes), load.into(), block, None);
        }
        known.map(|value| defined(self.pcx.cx, value))
    }

    fn visit_store(&mut self, store: Inst, block: Block) {
        let &[value, pointer] = self.body.operands(store) else { return };
        let (classes, known) = self.contents(pointer, block);
        if known == Some(value) && classes.is_private() {
            return self.body.remove(store);
        }
        self.memory.note_write(classes);
        if let Some(overwritten) =
            self.memory.remember((pointer, classes), value, block, Some(store))
        {
            self.body.remove(overwritten);
        }
    }

    /// Makes the condition of a branch or a select a constant, if an earlier branch has decided it.
    fn use_known_condition(&mut self, inst: Inst, block: Block) {
        let condition = self.body.operands(inst)[0];
        if let Some((arm, holds)) = condition.as_inst().and_then(|inst| self.conditions[inst])
            && self.dominators.dominates(arm, block)
            && !self.tests_marker(condition)
        {
            self.body.operands_mut(inst)[0] = self.pcx.cx.constant(holds).into();
        }
    }

    /// Whether a condition compares a marker. Each branch on one keeps a wave operation in a loop of its own.
    fn tests_marker(&self, condition: Value) -> bool {
        let is_marker = |&operand: &Value| match self.body.definition(operand) {
            Some(InstKind::Load { pointer, .. }) => memory::is_marker(self.pcx, pointer),
            _ => false,
        };
        condition.as_inst().is_some_and(|test| self.body.operands(test).iter().any(is_marker))
    }

    /// Makes a branch of a switch with one case, as DXC does. Some consumers cannot structure such a switch
    /// when it leaves a loop.
    fn switch_to_branch(&mut self, inst: Inst) {
        let (&[value, case], &[default, target]) =
            (self.body.operands(inst), self.body.block_operands(inst))
        else {
            return;
        };
        let cx = self.pcx.cx;
        let mut cursor = Cursor { cx, body: self.body, before: inst };
        let is_case = [cursor.add(Operation::ICmp(IntPredicate::Eq), cx.i1(), &[value, case])];
        let branch = NewInst::new(Operation::Branch, cx.void(), &is_case);
        self.body.rewrite(inst, NewInst { blocks: &[target, default], ..branch });
    }

    /// Gives the one target that is left, if the terminator has lost others.
    fn visit_terminator(&mut self, inst: Inst, block: Block) -> Option<Block> {
        let cx = self.pcx.cx;
        if self.body.operation(inst) == Operation::Switch
            && self.body.operands(inst)[0].as_constant().is_none()
        {
            self.switch_to_branch(inst);
        }
        if self.body.operation(inst) == Operation::Branch {
            if let Some(inner) =
                (Algebra { cx, body: self.body }).negated(self.body.operands(inst)[0])
            {
                self.body.operands_mut(inst)[0] = inner;
                self.body.block_operands_mut(inst).reverse();
            }
            self.use_known_condition(inst, block);
        }
        let target =
            match self.body.kind(inst) {
                InstKind::Branch { condition, if_true, if_false } => {
                    if cx.as_uint(condition)? != 0 { if_true } else { if_false }
                }
                InstKind::Switch { value, default, cases, targets } => {
                    cx.as_uint(value)?;
                    cases.iter().position(|&case| case == value).map_or(default, |at| targets[at])
                }
                _ => return None,
            };
        make_jump(cx, self.body, inst, target);
        self.has_lost_edges = true;
        Some(target)
    }
}
