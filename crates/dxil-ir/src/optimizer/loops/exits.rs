//! Gives a loop one exit block, which branches on to the old ones, as LLVM's UnifyLoopExits does.
//!
//! A structured loop has one merge block. dxil-spirv finds it when each other exit is a straight line to it, and
//! often fails otherwise. Only those other loops are changed, since the branch costs phis.

use hashbrown::HashMap;

use crate::body::NewInst;
use crate::inst::Operation;
use crate::optimizer::cursor::{redirect, terminator};
use crate::{Block, Body, Cfg, Context, DominatorTree, HandleMap, Inst, Loops, Type, Value};

/// A value that outlives its loops may need a phi for each, with an input for each exit. These bound that.
const MAX_EXITS: usize = 32;
const MAX_DEPTH: u32 = 16;

#[derive(Clone, Default)]
struct Loop {
    depth: u32,
    /// The edges that leave from its own blocks, and not from those of an inner loop.
    exits: Vec<(Block, Block)>,
    /// The most loops that one edge leaves, counted from this one outwards.
    loops_left: u32,
    /// Whether it must stay as it is.
    is_pinned: bool,
    /// Its new exit block, which is called its hub.
    hub: Option<Block>,
    /// The innermost loop with a hub, from this one outwards.
    nearest_unified: Option<Block>,
}

impl Loop {
    fn can_be_unified(&self) -> bool {
        // A phi cannot tell two edges from one block apart.
        let is_plain = self
            .exits
            .chunk_by(|a, b| a.0 == b.0)
            .all(|edges| edges.iter().all(|it| *it == edges[0]));
        is_plain && !self.is_pinned && self.exits.len() <= MAX_EXITS && self.depth <= MAX_DEPTH
    }
}

/// Returns whether anything changed. Then `cfg` is up to date, and `loops` is not.
pub(super) fn unify_exits(cx: &Context, body: &mut Body, cfg: &mut Cfg, loops: &Loops) -> bool {
    let mut nest = find_exits(cfg, loops);
    let mut chosen = loops.headers().to_vec();
    chosen.retain(|&header| lacks_merge_block(cfg, &nest[header].exits));
    if chosen.is_empty() {
        return false;
    }
    pin_outlived(cx, body, loops, &mut nest);
    pin_outer(loops, &mut nest);
    chosen.retain(|&header| nest[header].can_be_unified());
    let mut position = HandleMap::<Block, u32>::new();
    for (at, &block) in (0..).zip(cfg.reverse_postorder()) {
        position[block] = at;
    }
    let (mut routes, mut targets) = (HashMap::new(), Vec::new());
    for &header in &chosen {
        dxil_core::sort_by_key(&mut nest[header].exits, |&(_, to)| position[to]);
        nest[header].hub = Some(add_hub(cx, body, &nest[header].exits, &mut routes));
        targets.extend(nest[header].exits.iter().map(|edge| edge.1));
    }
    for &header in loops.headers() {
        let outer = || nest[loops.parent(header)?].nearest_unified;
        nest[header].nearest_unified = nest[header].hub.map(|_| header).or_else(outer);
    }
    *cfg = Cfg::new(body);
    dxil_core::sort_by(&mut targets, Ord::cmp);
    targets.dedup();
    for block in targets {
        for phi in Vec::from_iter(body.phis(block)) {
            reroute_inputs(cx, body, cfg, (phi, block), &routes);
        }
    }
    restore_dominance(cx, body, cfg, loops, &nest);
    !chosen.is_empty()
}

fn find_exits(cfg: &Cfg, loops: &Loops) -> HandleMap<Block, Loop> {
    let mut nest = HandleMap::<Block, Loop>::new();
    for &from in cfg.reverse_postorder() {
        let Some(header) = loops.innermost(from) else { continue };
        if from == header {
            nest[header].depth = loops.parent(header).map_or(0, |outer| nest[outer].depth) + 1;
        }
        let exits = cfg.successors(from).iter().filter(|&&to| !loops.contains(header, to));
        nest[header].exits.extend(exits.map(|&to| (from, to)));
    }
    nest
}

/// Whether there is no block that each exit is, or leads straight to. An exit that returns does not count.
fn lacks_merge_block(cfg: &Cfg, exits: &[(Block, Block)]) -> bool {
    let is_unshared = |to| cfg.predecessors(to).len() == 1;
    let past = |to| match *cfg.successors(to) {
        [next] if is_unshared(to) => next,
        _ => to,
    };
    let is_return = |to| is_unshared(to) && cfg.successors(to).is_empty();
    let targets = exits.iter().map(|edge| edge.1).filter(|&to| !is_return(to));
    let is_merge = |merge| targets.clone().all(|to| to == merge || past(to) == merge);
    targets.clone().next().is_some_and(|first| !is_merge(first) && !is_merge(past(first)))
}

/// Pins each loop that a handle, a pointer or a struct outlives, since no new phi may hold those.
fn pin_outlived(cx: &Context, body: &Body, loops: &Loops, nest: &mut HandleMap<Block, Loop>) {
    let is_number = |ty| {
        let scalar = cx.scalar_type(ty);
        cx.number_bits(scalar).is_some()
    };
    for block in body.blocks() {
        for inst in body.insts(block) {
            let is_phi = body.operation(inst) == Operation::Phi;
            let defs = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
            let def_blocks = defs
                .filter(|&def| !is_number(body.inst_type(def)))
                .filter_map(|def| body.block_of(def));
            let sources = body
                .block_operands(inst)
                .iter()
                .copied()
                .filter(|_| is_phi && !is_number(body.inst_type(inst)));
            for header in
                def_blocks.chain(sources).filter_map(|def_block| loops.innermost(def_block))
            {
                nest[header].is_pinned |= !loops.contains(header, block);
            }
        }
    }
}

/// Pins each loop that holds a pinned one, or that an inner loop jumps out of, past the hub.
fn pin_outer(loops: &Loops, nest: &mut HandleMap<Block, Loop>) {
    for &header in loops.headers().iter().rev() {
        let depth_of = |&(_, to): &(Block, Block)| {
            let target = loops.innermost(to);
            target.map_or(0, |it| nest[it].depth - u32::from(!loops.contains(it, header)))
        };
        let own = nest[header].exits.iter().map(|edge| nest[header].depth - depth_of(edge)).max();
        let loops_left = nest[header].loops_left.max(own.unwrap_or(0));
        if let Some(outer) = loops.parent(header) {
            nest[outer].is_pinned |= nest[header].is_pinned || loops_left > 1;
            nest[outer].loops_left = nest[outer].loops_left.max(loops_left.saturating_sub(1));
        }
    }
}

/// Where an exit edge goes now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    hub: Block,
    /// The block that branches to the old target.
    last: Block,
}

/// Leads `exits`, which are in the order of their targets, to a chain of branches. Gives its first block.
fn add_hub(
    cx: &Context,
    body: &mut Body,
    exits: &[(Block, Block)],
    routes: &mut HashMap<(Block, Block), Route>,
) -> Block {
    let mut targets = Vec::from_iter(exits.iter().map(|edge| edge.1));
    targets.dedup();
    let chain = Vec::from_iter(targets[1..].iter().map(|_| body.make_block()));
    let (hub, location) = (chain[0], body.location(terminator(body, exits[0].0)));
    for (at, &block) in chain.iter().enumerate() {
        body.move_block_before(block, targets[0]);
        let inputs = exits.iter().map(|&(from, to)| (cx.constant(to == targets[at]).into(), from));
        let is_taken = [add_phi(body, hub, cx.i1(), inputs)];
        let blocks = &[targets[at], chain.get(at + 1).copied().unwrap_or(targets[at + 1])];
        let branch = NewInst { blocks, ..NewInst::new(Operation::Branch, cx.void(), &is_taken) };
        let branch = body.make_inst(branch);
        body.place(branch, block, None);
        body.set_location(branch, location);
    }
    for (at, group) in exits.chunk_by(|a, b| a.1 == b.1).enumerate() {
        for &(from, to) in group {
            redirect(body, from, to, hub);
            routes.insert((from, to), Route { hub, last: chain[at.min(chain.len() - 1)] });
        }
    }
    hub
}

fn add_phi(
    body: &mut Body,
    block: Block,
    ty: Type,
    inputs: impl Iterator<Item = (Value, Block)>,
) -> Value {
    let (values, blocks): (Vec<_>, Vec<_>) = inputs.unzip();
    let phi =
        body.make_inst(NewInst { blocks: &blocks, ..NewInst::new(Operation::Phi, ty, &values) });
    body.place(phi, block, body.first_inst(block));
    phi.into()
}

/// Replaces a phi's inputs from each loop with one from the end of their route.
fn reroute_inputs(
    cx: &Context,
    body: &mut Body,
    cfg: &Cfg,
    (phi, block): (Inst, Block),
    routes: &HashMap<(Block, Block), Route>,
) {
    let (mut moved, ty) = (Vec::new(), body.inst_type(phi));
    body.retain_phi_inputs(phi, |value, from| {
        routes.get(&(from, block)).map(|&route| moved.push((route, from, value))).is_none()
    });
    dxil_core::sort_by_key(&mut moved, |input| input.0);
    for inputs in moved.chunk_by(|a, b| a.0 == b.0) {
        let (route, _, mut value) = inputs[0];
        if inputs.iter().any(|input| input.2 != value) {
            let of =
                |from| inputs.iter().find(|it| it.1 == from).map_or(cx.zero(ty).into(), |it| it.2);
            let sources = cfg.predecessors(route.hub).iter();
            value = add_phi(body, route.hub, ty, sources.map(|&from| (of(from), from)));
        }
        body.add_phi_input(phi, value, route.last);
    }
}

/// Passes each value that no longer dominates a use through a phi in each hub on the way, as LCSSA does.
fn restore_dominance(
    cx: &Context,
    body: &mut Body,
    cfg: &Cfg,
    loops: &Loops,
    nest: &HandleMap<Block, Loop>,
) {
    let (tree, mut phis) = (DominatorTree::new(cfg), HashMap::new());
    let unified = |header: Option<Block>| nest[header?].nearest_unified;
    for user in Vec::from_iter(body.all_insts()) {
        for at in 0..body.operands(user).len() {
            let mut value = body.operands(user)[at];
            let Some(mut def_block) = value.as_inst().and_then(|def| body.block_of(def)) else {
                continue;
            };
            let place = match body.operation(user) {
                Operation::Phi => body.block_operands(user)[at],
                _ => body.block_of(user).expect("the instruction is in the function"),
            };
            let mut next = unified(loops.innermost(def_block));
            while let Some(header) = next
                && let Some(hub) = nest[header].hub
                && !tree.dominates(def_block, place)
            {
                if !tree.dominates(def_block, hub) {
                    let ty = body.value_type(cx, value);
                    let of = |from| {
                        if tree.dominates(def_block, from) { value } else { cx.zero(ty).into() }
                    };
                    let inputs = cfg.predecessors(hub).iter().map(|&from| (of(from), from));
                    value =
                        *phis.entry((value, hub)).or_insert_with(|| add_phi(body, hub, ty, inputs));
                    def_block = hub;
                }
                next = unified(loops.parent(header));
            }
            body.operands_mut(user)[at] = value;
        }
    }
}
