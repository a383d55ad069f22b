//! A subset of LLVM's SimplifyCFG: unreachable blocks, chains of blocks, empty blocks, and if-conversion.
//!
//! Nothing is duplicated, and nothing with an effect moves past a branch, so lanes that ran a wave
//! operation together still do.

use smallvec::SmallVec;

use super::cursor::{hoist, make_jump};
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::inst::Operation;
use crate::{BinaryOp, Block, Body, Cfg, Context, HandleMap, Inst};

/// The most instructions of one side of a branch that are speculated to remove the branch.
const MAX_SPECULATED: usize = 3;
/// The most selects that take the place of one branch.
const MAX_SELECTS: usize = 4;

/// Removes the blocks that cannot be reached, and the inputs of phis whose edges are gone.
pub(super) fn remove_unreachable_blocks(body: &mut Body) -> Cfg {
    let cfg = Cfg::new(body);
    let mut edges = HandleMap::<Block, u32>::new();
    let mut phis = Vec::new();
    for &block in cfg.reverse_postorder() {
        let sources = cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
        phis.extend(body.phis(block));
        for phi in phis.drain(..) {
            if body.operands(phi).len() > sources.clone().count() {
                // A block may have lost some of several edges, so they are counted.
                for &from in sources.clone() {
                    edges[from] += 1;
                }
                let mut take = |from| edges[from].checked_sub(1).map(|left| edges[from] = left);
                body.retain_phi_inputs(phi, |_, from| take(from).is_some());
            }
        }
    }
    let dead: Vec<Block> = body.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
    for &block in &dead {
        body.remove_block(block);
    }
    if dead.is_empty() { cfg } else { Cfg::new(body) }
}

/// Simplifies a graph with no unreachable blocks, and returns whether that removed a branch.
pub(super) fn simplify_cfg(cx: &Context, body: &mut Body, cfg: &mut Cfg) -> bool {
    let order = cfg.reverse_postorder();
    if order.len() == 1 {
        return false;
    }
    let (edges, is_header, merged_into, values) = Default::default();
    let mut pass =
        Simplifier { cx, body, edges, is_header, merged_into, values, has_fewer_branches: false };
    for &block in order {
        pass.edges[block] = cfg.predecessors(block).len() as u32;
        for &next in cfg.successors(block) {
            pass.is_header[next] |= pass.edges[next] > 0;
        }
    }
    pass.merge_chains(order);
    for &block in order.iter().rev() {
        pass.branch_to_selects(block);
    }
    pass.merge_chains(order);
    for &block in order.iter().rev() {
        pass.bypass_empty_targets(block);
    }
    pass.merge_chains(order);

    let phis: Vec<Inst> = pass.body.blocks().flat_map(|block| pass.body.phis(block)).collect();
    for phi in phis {
        for at in 0..pass.body.block_operands(phi).len() {
            pass.body.block_operands_mut(phi)[at] =
                pass.survivor(pass.body.block_operands(phi)[at]);
        }
    }
    pass.values.apply(cx, pass.body);
    *cfg = Cfg::new(pass.body);
    pass.has_fewer_branches
}

struct Simplifier<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    /// How many edges lead to each block.
    edges: HandleMap<Block, u32>,
    is_header: HandleMap<Block, bool>,
    /// For a removed block, the one that took over its edges. Phis go on naming the old one until the end.
    merged_into: HandleMap<Block, Option<Block>>,
    values: Replacements,
    has_fewer_branches: bool,
}

impl Simplifier<'_> {
    /// The block that now holds `block`'s terminator, by union-find with path halving.
    fn survivor(&mut self, mut block: Block) -> Block {
        while let Some(next) = self.merged_into[block] {
            let Some(after) = self.merged_into[next] else { return next };
            self.merged_into[block] = Some(after);
            block = after;
        }
        block
    }

    fn remove_merged(&mut self, block: Block, survivor: Block) {
        self.body.remove_block(block);
        self.merged_into[block] = Some(survivor);
    }

    /// The jump that ends a block, and its target.
    fn jump(&self, block: Block) -> Option<(Inst, Block)> {
        let last = self.body.last_inst(block)?;
        let is_jump = self.body.operation(last) == Operation::Jump;
        is_jump.then(|| (last, self.body.block_operands(last)[0]))
    }

    /// The target of a block's jump, unless that carries a hint, as a loop's may.
    fn plain_jump(&self, block: Block) -> Option<Block> {
        self.jump(block).filter(|jump| self.body.attachments(jump.0).is_empty()).map(|jump| jump.1)
    }

    fn merge_chains(&mut self, blocks: &[Block]) {
        for &block in blocks {
            while self.merge_next(block) {}
        }
    }

    /// Appends the block that `block` jumps to, if nothing else leads there.
    fn merge_next(&mut self, block: Block) -> bool {
        let Some((jump, next)) = self.jump(block).filter(|jump| self.edges[jump.1] == 1) else {
            return false;
        };
        self.body.remove(jump);
        self.body.move_first_records(next, block);
        while let Some(inst) = self.body.first_inst(next) {
            self.body.move_with_records(inst, block);
            if self.body.operation(inst) == Operation::Phi {
                self.values.insert(inst.into(), self.body.operands(inst)[0]);
                self.body.remove(inst);
            }
        }
        self.remove_merged(next, block);
        true
    }

    /// The successor of one arm of a branch, if the arm is short and safe to speculate.
    fn speculatable_successor(&self, arm: Block) -> Option<Block> {
        use BinaryOp::{FDiv, FRem, SDiv, SRem, UDiv, URem};
        use Operation::{Binary, Cast, ExtractValue, FCmp, ICmp, Jump, Select};
        let is_cheap = |(position, inst)| match self.body.operation(inst) {
            Binary(UDiv | SDiv | URem | SRem | FDiv | FRem, _) => false,
            Binary(..) | Cast(_) | ICmp(_) | FCmp(..) | Select | ExtractValue => {
                position < MAX_SPECULATED
            }
            op => op == Jump,
        };
        let is_arm = self.edges[arm] == 1 && self.body.insts(arm).enumerate().all(is_cheap);
        self.plain_jump(arm).filter(|_| is_arm)
    }

    /// If-conversion of the diamond or triangle under `head`.
    fn branch_to_selects(&mut self, head: Block) {
        let Some(branch) = self.body.last_inst(head) else { return };
        if self.body.operation(branch) != Operation::Branch
            || !self.body.attachments(branch).is_empty()
        {
            return;
        }
        let &[yes, no] = self.body.block_operands(branch) else { return };
        let [join, other] = [yes, no].map(|arm| self.speculatable_successor(arm).unwrap_or(arm));
        if join != other || self.edges[join] != 2 {
            return;
        }
        let phis: SmallVec<[Inst; 8]> = self.body.phis(join).take(MAX_SELECTS + 1).collect();
        let is_number = |ty| self.cx.number_bits(ty).is_some();
        if phis.len() > MAX_SELECTS || !phis.iter().all(|&phi| is_number(self.body.inst_type(phi)))
        {
            return;
        }
        let condition = self.body.operands(branch)[0];
        for phi in phis {
            let first_source = self.survivor(self.body.block_operands(phi)[0]);
            let if_true = usize::from(first_source != if yes == join { head } else { yes });
            let inputs = self.body.operands(phi);
            let operands = [condition, inputs[if_true], inputs[1 - if_true]];
            self.body
                .rewrite(phi, NewInst::new(Operation::Select, self.body.inst_type(phi), &operands));
        }
        for arm in [yes, no].into_iter().filter(|&arm| arm != join) {
            self.body.skip_records(arm, join);
            while let Some(inst) =
                self.body.first_inst(arm).filter(|&i| !self.body.is_terminator(i))
            {
                hoist(self.body, inst, branch);
            }
            self.remove_merged(arm, head);
        }
        make_jump(self.cx, self.body, branch, join);
        (self.edges[join], self.has_fewer_branches) = (1, true);
        // A short join may make this an arm of an outer branch. A long one would be moved again and again.
        if self.body.insts(join).nth(MAX_SPECULATED + 1).is_none() {
            self.merge_next(head);
        }
    }

    fn has_phis(&self, block: Block) -> bool {
        self.body.phis(block).next().is_some()
    }

    fn bypass_empty_targets(&mut self, block: Block) {
        let Some(last) = self.body.last_inst(block) else { return };
        for at in 0..self.body.block_operands(last).len() {
            let targets = self.body.block_operands(last);
            let empty = targets[at];
            let is_empty = self.body.first_inst(empty) == self.body.last_inst(empty);
            let Some(next) = self.plain_jump(empty).filter(|_| is_empty && !self.is_header[empty])
            else {
                continue;
            };
            // A phi cannot tell two edges from one block apart, and a wave reconverges at a loop's latch.
            let is_only_edge =
                self.edges[empty] == 1 && targets.len() <= 2 && !targets.contains(&next);
            if !is_only_edge && (self.has_phis(next) || self.is_header[next]) {
                continue;
            }
            self.body.block_operands_mut(last)[at] = next;
            self.body.skip_records(empty, next);
            self.edges[empty] -= 1;
            if self.edges[empty] == 0 {
                self.remove_merged(empty, block)
            } else {
                self.edges[next] += 1
            }
        }
        if let &[first, ref rest @ ..] = self.body.block_operands(last)
            && self.body.operation(last) != Operation::Jump
            && rest.iter().all(|&target| target == first)
            && !self.has_phis(first)
        {
            self.edges[first] -= rest.len() as u32;
            make_jump(self.cx, self.body, last, first);
            self.has_fewer_branches = true;
        }
    }
}
