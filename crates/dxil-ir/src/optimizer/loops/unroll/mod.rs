//! Full unrolling of loops with a constant trip count.
//!
//! Drivers unroll for speed themselves, so this unrolls only what they cannot repair, or what was asked for.
//! One run unrolls the outermost of such loops. Folding may then make the trip counts inside them constant.

mod choose;

use hashbrown::HashMap;

use super::{ExitTest, LOOP_HINT, LoopNest};
use crate::body::records::Record;
use crate::inst::Operation;
use crate::optimizer::cursor::{Demoter, make_jump, terminator};
use crate::optimizer::intrinsics::PassContext;
use crate::optimizer::simplify_cfg::remove_unreachable_blocks;
use crate::{Block, Body, Cfg, Context, HandleMap, Inst, Value};

struct Plan {
    header: Block,
    test: ExitTest,
    back_edges: u32,
    /// In the function's order.
    blocks: Vec<Block>,
    /// The inputs from the loop of phis outside it, each by its position.
    exit_inputs: Vec<(Inst, usize)>,
    /// The other operands outside the loop that it defines.
    outside_uses: Vec<(Inst, usize)>,
}

/// Takes the instructions that it adds off `budget`, and returns whether it unrolled any loop.
pub(in crate::optimizer) fn unroll_loops(
    pcx: PassContext<'_>,
    body: &mut Body,
    cfg: &mut Cfg,
    budget: &mut usize,
) -> bool {
    let Some(nest) = LoopNest::of(body, cfg) else { return false };
    let mut plans = choose::choose(pcx, body, cfg, &nest, budget);
    if plans.is_empty() {
        return false;
    }
    find_uses(pcx.cx, body, &nest, &mut plans);
    plans.retain(|plan| !needs_illegal_phi(pcx.cx, body, cfg, &nest, plan));
    // Uses after a loop go through stack slots, which spares us LCSSA form.
    let mut demoter = Demoter::default();
    for &(user, position) in plans.iter().flat_map(|plan| &plan.outside_uses) {
        demoter.demote_use(pcx.cx, body, user, position);
    }
    // A loop may leave straight for another's header, whose phis must be whole before they are copied.
    for plan in &plans {
        unroll(pcx.cx, body, &nest, plan);
    }
    *cfg = remove_unreachable_blocks(body);
    demoter.promote(pcx.cx, body, cfg);
    !plans.is_empty()
}

fn find_uses(cx: &Context, body: &mut Body, nest: &LoopNest, plans: &mut [Plan]) {
    let mut plan_of = HandleMap::<Block, Option<usize>>::new();
    for (position, plan) in plans.iter().enumerate() {
        plan_of[plan.header] = Some(position);
    }
    for &header in nest.loops.headers() {
        plan_of[header] = plan_of[header].or_else(|| plan_of[nest.loops.parent(header)?]);
    }
    let plan_of = |block| plan_of[nest.loops.innermost(block)?];
    for block in Vec::from_iter(body.blocks()) {
        // After the loop, a record cannot say which iteration's value it means.
        for (_, position) in body.records_in(block) {
            if let Record::Value(piece, value) = body.records_mut().get(position)
                && let Some(source) = value.as_inst().and_then(|def| plan_of(body.block_of(def)?))
                && Some(source) != plan_of(block)
            {
                let unknown = cx.undef(body.value_type(cx, value)).into();
                body.records_mut().set(position, Record::Value(piece, unknown));
            }
        }
        if let Some(own) = plan_of(block) {
            plans[own].blocks.push(block);
        }
        for user in body.insts(block) {
            let is_phi = body.operation(user) == Operation::Phi;
            for (position, operand) in body.operands(user).iter().enumerate() {
                let place =
                    plan_of(if is_phi { body.block_operands(user)[position] } else { block });
                if let Some(left) = place.filter(|_| place != plan_of(block)) {
                    plans[left].exit_inputs.push((user, position));
                }
                let source = operand.as_inst().and_then(|def| plan_of(body.block_of(def)?));
                if let Some(source) = source.filter(|_| source != place) {
                    plans[source].outside_uses.push((user, position));
                }
            }
        }
    }
}

/// With several exits, each copy of a value that outlives the loop meets the others in a phi.
fn needs_illegal_phi(cx: &Context, body: &Body, cfg: &Cfg, nest: &LoopNest, plan: &Plan) -> bool {
    let targets = plan.blocks.iter().flat_map(|&block| cfg.successors(block));
    let is_number = |&(user, position): &(Inst, usize)| {
        let ty = cx.scalar_type(body.value_type(cx, body.operands(user)[position]));
        cx.number_bits(ty).is_some()
    };
    !plan.outside_uses.iter().all(is_number)
        && targets.filter(|&&to| !nest.loops.contains(plan.header, to)).count() > 1
}

/// One iteration's blocks and instructions, by those of the loop. The loop itself is the first iteration.
#[derive(Default)]
struct Iteration {
    blocks: HashMap<Block, Block>,
    insts: HashMap<Inst, Inst>,
}

impl Iteration {
    fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    fn value(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.insts.get(&inst)).map_or(value, |&copy| copy.into())
    }
}

fn unroll(cx: &Context, body: &mut Body, nest: &LoopNest, plan: &Plan) {
    let header = plan.header;
    let is_inside = |block| nest.loops.contains(header, block);
    let mut latches = plan.blocks.clone();
    latches.retain(|&block| body.successors(block).contains(&header));
    for &latch in &latches {
        body.set_attachment(terminator(body, latch), cx.attachment_kind(LOOP_HINT), None);
    }

    let (mut previous, mut last) = (Iteration::default(), plan.blocks[plan.blocks.len() - 1]);
    let mut second_header = None;
    for count in 1..=plan.back_edges {
        let current = copy_blocks(body, &plan.blocks, &mut last);
        // The copy's header takes its values from the iteration before.
        for phi in Vec::from_iter(body.phis(header)) {
            let copy = current.insts[&phi];
            body.retain_phi_inputs(copy, |_, _| false);
            for position in 0..body.operands(phi).len() {
                let (value, from) =
                    (body.operands(phi)[position], body.block_operands(phi)[position]);
                if is_inside(from) {
                    body.add_phi_input(copy, previous.value(value), previous.block(from));
                }
            }
        }
        for &(phi, position) in &plan.exit_inputs {
            let (value, from) = (body.operands(phi)[position], body.block_operands(phi)[position]);
            body.add_phi_input(phi, current.value(value), current.block(from));
        }
        // The loop itself is still being copied, so it is linked up last.
        if count == 1 {
            second_header = Some(current.block(header));
        } else {
            link(cx, body, plan, &latches, &previous, Some(current.block(header)));
        }
        previous = current;
    }
    link(cx, body, plan, &latches, &previous, None);
    if second_header.is_some() {
        link(cx, body, plan, &latches, &Iteration::default(), second_header);
    }
}

fn copy_blocks(body: &mut Body, blocks: &[Block], last: &mut Block) -> Iteration {
    let mut copy = Iteration::default();
    for &block in blocks {
        let new = body.make_block();
        body.move_block_after(new, std::mem::replace(last, new));
        copy.blocks.insert(block, new);
        let mut next = body.first_inst(block);
        while let Some(inst) = next {
            let twin = body.duplicate(inst);
            body.place(twin, new, None);
            copy.insts.insert(inst, twin);
            next = body.next_inst(inst);
        }
    }
    for &twin in copy.insts.values() {
        for operand in body.operands_mut(twin) {
            *operand = copy.value(*operand);
        }
        for target in body.block_operands_mut(twin) {
            *target = copy.block(*target);
        }
    }
    for &block in blocks {
        if body.records().is_none_or(|records| records.is_full()) {
            break;
        }
        let new = copy.block(block);
        for (previous, position) in body.records_in(block) {
            let record = match body.records_mut().get(position) {
                Record::Value(piece, value) => Record::Value(piece, copy.value(value)),
                other => other,
            };
            let next = previous.map_or(body.first_inst(new), |it| body.next_inst(copy.insts[&it]));
            body.add_record(new, next, record);
        }
    }
    copy
}

/// Leads an iteration's back edges to the header of the `next`, and decides its exit test.
fn link(
    cx: &Context,
    body: &mut Body,
    plan: &Plan,
    latches: &[Block],
    iteration: &Iteration,
    next: Option<Block>,
) {
    if let Some(next) = next {
        for &latch in latches {
            let branch = terminator(body, iteration.block(latch));
            for target in body.block_operands_mut(branch) {
                if *target == iteration.block(plan.header) {
                    *target = next;
                }
            }
        }
    }
    let branch = terminator(body, iteration.block(plan.test.block));
    let outcome = next.is_some() == plan.test.stays_if;
    make_jump(cx, body, branch, body.block_operands(branch)[usize::from(!outcome)]);
}
