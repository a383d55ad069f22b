//! Puts loops in the form that LLVM's LoopSimplify gives them, which drivers' translators are written for.
//!
//! Each loop gets a preheader, a single latch, and exit blocks that only it reaches. New blocks are put on
//! edges and no call moves, so each wave operation stays in the loops that it was in.

use smallvec::SmallVec;

use super::exits::unify_exits;
use super::{LOOP_HINT, loops_of};
use crate::analysis::groups::Groups;
use crate::body::NewInst;
use crate::inst::Operation;
use crate::optimizer::cursor::{Cursor, after_phis, terminator};
use crate::{
    AttachmentKind, Block, Body, Cfg, Context, DominatorTree, HandleMap, Inst, Loops, Metadata,
    Value,
};

/// One of the targets of a block's terminator.
#[derive(Clone, Copy)]
struct Edge {
    from: Block,
    position: u32,
}

/// `cfg` is that of `body`, in which every block is reachable, before and after.
pub(in crate::optimizer) fn simplify_loops(cx: &Context, body: &mut Body, cfg: &mut Cfg) {
    let Some(mut loops) = loops_of(cfg) else { return };
    let hints = take_hints(cx, body, cfg, &loops);
    rematerialize_addresses(cx, body, &loops);
    if unify_exits(cx, body, cfg, &loops) {
        loops = Loops::new(cfg, &DominatorTree::new(cfg));
    }
    let mut edges = Vec::new();
    let mut exits = HandleMap::<Block, SmallVec<[Block; 4]>>::new();
    for from in body.blocks() {
        for (position, &to) in (0..).zip(cfg.successors(from)) {
            edges.push((to.0.index() as u32, Edge { from, position }));
            if let Some(header) = loop_left(&loops, from, to) {
                exits[header].push(to);
            }
        }
    }
    let incoming = Groups::new(body.block_bound(), &edges);
    let mut form = LoopForm {
        cx,
        body,
        loops: &loops,
        group_of: HandleMap::new(),
        is_latch: HandleMap::new(),
    };
    for &block in cfg.reverse_postorder() {
        let edges = incoming.get(block.0.index());
        if loops.innermost(block) != Some(block) {
            form.dedicate_exits(block, edges, edges.len());
            continue;
        }
        let (back, entering): (Vec<_>, Vec<_>) =
            edges.iter().partition(|edge| loops.contains(block, edge.from));
        let [back, entering] =
            [back, entering].map(|it| form.dedicate_exits(block, &it, edges.len()));
        if entering.len() > 1 || form.body.successors(entering[0].from).len() > 1 {
            form.split_predecessors(block, &[&entering]);
        }
        let (mut latch, mut joins) = (back[0], cfg.predecessors(back[0].from).len());
        if back.len() > 1 {
            (latch, joins) = (form.split_predecessors(block, &[&back])[0], back.len());
        }
        let is_exiting =
            |from: Block| cfg.successors(from).iter().any(|&to| !loops.contains(block, to));
        let follows_exits = match back[..] {
            [only] => cfg.predecessors(only.from).iter().all(|&from| is_exiting(from)),
            _ => back.iter().all(|edge| is_exiting(edge.from)),
        };
        // dxil-spirv never takes a latch with no code for the place where several `continue`s meet.
        let needs_plain_latch = match form.body.operation(after_phis(form.body, latch.from)) {
            Operation::Jump => joins > 2 || (joins == 2 && follows_exits),
            _ => form.body.successors(latch.from).len() > 1 && !are_plain(&exits[block]),
        };
        if needs_plain_latch {
            latch = form.split_predecessors(block, &[&[latch]])[0];
        }
        if let Some((kind, node)) = hints[block] {
            form.body.set_attachment(terminator(form.body, latch.from), kind, node);
        }
    }
    *cfg = Cfg::new(body);
}

/// Whether a loop's latch may be one of its exits, given their targets. dxil-spirv takes that exit for the merge
/// block wherever the others lead, and may put a block of its own behind it if there are many.
fn are_plain(exits: &[Block]) -> bool {
    const FEW: usize = 3;
    exits.len() <= FEW && exits.iter().all(|&to| to == exits[0])
}

/// Computes an address again where it is used outside its loop. A translator that moves such a use must pass
/// the value through a phi, and SPIR-V has none for pointers.
fn rematerialize_addresses(cx: &Context, body: &mut Body, loops: &Loops) {
    let mut uses = Vec::new();
    for block in body.blocks() {
        for user in body.insts(block).skip(body.phis(block).count()) {
            let is_from_loop = |def| {
                matches!(body.operation(def), Operation::GetElementPtr { .. })
                    && body.block_of(def).and_then(|from| loop_left(loops, from, block)).is_some()
            };
            for (at, operand) in body.operands(user).iter().enumerate() {
                if let Some(def) = operand.as_inst().filter(|&def| is_from_loop(def)) {
                    uses.push((user, at, def));
                }
            }
        }
    }
    for (user, at, def) in uses {
        let (op, ty, operands) =
            (body.operation(def), body.inst_type(def), body.operands(def).to_vec());
        let copy = Cursor { cx, body, before: user }.add(op, ty, &operands);
        body.operands_mut(user)[at] = copy;
    }
}

/// The innermost loop that an edge leaves.
fn loop_left(loops: &Loops, from: Block, to: Block) -> Option<Block> {
    loops.innermost(from).filter(|&header| !loops.contains(header, to))
}

/// Takes each loop's hint off its back edges. On a branch back to several headers, it is the innermost loop's.
fn take_hints(
    cx: &Context,
    body: &mut Body,
    cfg: &Cfg,
    loops: &Loops,
) -> HandleMap<Block, Option<(AttachmentKind, Metadata)>> {
    let mut hints = HandleMap::new();
    for &header in loops.headers().iter().rev() {
        for &from in cfg.predecessors(header).iter().filter(|&&from| loops.contains(header, from)) {
            let branch = terminator(body, from);
            let mut attachments = body.attachments(branch).iter().copied();
            if let Some(hint) = attachments.find(|it| cx.attachment_name(it.0) == LOOP_HINT) {
                body.set_attachment(branch, hint.0, None);
                hints[header] = Some(hint);
            }
        }
    }
    hints
}

struct LoopForm<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    loops: &'a Loops,
    /// While predecessors are split, the group of each.
    group_of: HandleMap<Block, Option<u32>>,
    /// The new blocks that jump back to a header.
    is_latch: HandleMap<Block, bool>,
}

impl LoopForm<'_> {
    /// Gives the edges that leave each loop for `target` a block of their own, unless they are `all` of the
    /// edges that it has. Returns the edges that then stand for `edges`.
    ///
    /// An edge may leave many loops at once. A block that only the innermost reaches serves them all.
    fn dedicate_exits(&mut self, target: Block, edges: &[Edge], all: usize) -> Vec<Edge> {
        let loops = self.loops;
        let left = |edge: &Edge| loop_left(loops, edge.from, target);
        let (mut exits, others): (Vec<_>, Vec<_>) = edges.iter().partition(|it| left(it).is_some());
        dxil_core::sort_by_key(&mut exits, left);
        let groups: Vec<_> = exits.chunk_by(|a, b| left(a) == left(b)).collect();
        if groups.first().is_some_and(|group| group.len() < all) {
            exits = self.split_predecessors(target, &groups);
        }
        [exits, others].concat()
    }

    /// Leads each group of edges to `target` through a new block, and returns the edges from those blocks.
    /// A group has all of a block's edges to `target`, or none.
    fn split_predecessors(&mut self, target: Block, groups: &[&[Edge]]) -> Vec<Edge> {
        let mut jumps = Vec::with_capacity(groups.len());
        for (number, group) in (0..).zip(groups) {
            let (block, last) = (self.body.make_block(), group[group.len() - 1].from);
            if self.loops.contains(target, last) || self.is_latch[last] {
                self.body.move_block_after(block, last);
                self.is_latch[block] = true;
            } else {
                self.body.move_block_before(block, target);
            }
            let jump = NewInst::new(Operation::Jump, self.cx.void(), &[]);
            let jump = self.body.make_inst(NewInst { blocks: &[target], ..jump });
            self.body.place(jump, block, None);
            self.body.set_location(jump, self.body.location(terminator(self.body, last)));
            for edge in *group {
                let branch = terminator(self.body, edge.from);
                self.body.block_operands_mut(branch)[edge.position as usize] = block;
                self.group_of[edge.from] = Some(number);
            }
            jumps.push((block, jump));
        }
        for phi in self.body.phis(target).collect::<Vec<_>>() {
            self.split_phi(phi, &jumps);
        }
        for edge in groups.iter().copied().flatten() {
            self.group_of[edge.from] = None;
        }
        jumps.into_iter().map(|(from, _)| Edge { from, position: 0 }).collect()
    }

    /// Replaces the inputs from each group with one from the group's block, where a phi joins them if they differ.
    fn split_phi(&mut self, phi: Inst, jumps: &[(Block, Inst)]) {
        let mut inputs =
            vec![(SmallVec::<[Value; 4]>::new(), SmallVec::<[Block; 4]>::new()); jumps.len()];
        self.body.retain_phi_inputs(phi, |value, from| {
            let Some(group) = self.group_of[from] else { return true };
            let (values, blocks) = &mut inputs[group as usize];
            values.push(value);
            blocks.push(from);
            false
        });
        for ((values, blocks), &(block, jump)) in inputs.iter().zip(jumps) {
            let mut value = values[0];
            if values.iter().any(|&other| other != value) {
                let joined = NewInst::new(Operation::Phi, self.body.inst_type(phi), values);
                let joined = self.body.make_inst(NewInst { blocks, ..joined });
                self.body.place(joined, block, Some(jump));
                self.body.set_location(joined, self.body.location(phi));
                for (kind, node) in self.body.attachments(phi).to_vec() {
                    self.body.set_attachment(joined, kind, node);
                }
                value = joined.into();
            }
            self.body.add_phi_input(phi, value, block);
        }
    }
}
