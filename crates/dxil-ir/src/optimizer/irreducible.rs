//! Makes control flow reducible, like LLVM's FixIrreducible: a cycle with several entries gets a new header, which
//! dispatches to them on a selector. No code is duplicated.

use dxil_core::limits::MAX_NESTING;

use super::cursor::{Cursor, Demoter, after_phis, terminator};
use super::loops::loops_of;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::error::{Result, error};
use crate::inst::Operation;
use crate::{Block, Body, Cfg, Context, HandleMap, Inst};

/// `cfg` is that of `body`, in which every block is reachable, before and after.
pub(super) fn make_reducible(cx: &Context, body: &mut Body, cfg: &mut Cfg) -> Result<()> {
    if loops_of(cfg).is_none_or(|loops| loops.irreducible_edge().is_none()) {
        return Ok(());
    }
    // With all values in stack slots, edges can be moved freely.
    let mut demoter = Demoter::default();
    demote_all(cx, body, &mut demoter);
    let selector = demoter.add_slot(cx, body, cx.i32());
    // Each round finds the cycles one level further in, by leaving out the edges to the headers so far.
    let mut is_header = HandleMap::<Block, bool>::new();
    for _ in 0..MAX_NESTING {
        let (cycles, component) = cycle_entries(cfg, &is_header);
        if cycles.is_empty() {
            demoter.promote(cx, body, cfg);
            return Ok(());
        }
        let mut routes = HandleMap::<Block, Option<[Block; 2]>>::new();
        for entries in &cycles {
            let header = if let &[only] = &entries[..] {
                only
            } else {
                add_dispatch(cx, body, entries, selector, &mut routes)
            };
            is_header[header] = true;
        }
        for &block in cfg.reverse_postorder() {
            for target in body.block_operands_mut(terminator(body, block)) {
                if let Some(routes) = routes[*target] {
                    *target = routes[usize::from(component[block] == component[*target])];
                }
            }
        }
        *cfg = Cfg::new(body);
    }
    Err(error!(Limit, "irreducible control flow has cycles nested more than {MAX_NESTING} deep"))
}

/// reg2mem: removes the phis, and each use of a value in another block than its own.
fn demote_all(cx: &Context, body: &mut Body, demoter: &mut Demoter) {
    let mut loads = Replacements::default();
    for block in Vec::from_iter(body.blocks()) {
        let first = after_phis(body, block);
        for phi in Vec::from_iter(body.phis(block)) {
            let slot = demoter.add_slot(cx, body, body.inst_type(phi));
            for position in 0..body.operands(phi).len() {
                let (value, from) =
                    (body.operands(phi)[position], body.block_operands(phi)[position]);
                Cursor { cx, before: terminator(body, from), body }.store(value, slot.into());
            }
            // The load goes first: an earlier phi may have put a store before this block's terminator.
            let before = body.next_inst(phi).unwrap_or(first);
            loads.insert(phi.into(), Cursor { cx, body, before }.load(slot.into()));
            body.remove(phi);
        }
    }
    loads.apply(cx, body);
    for user in Vec::from_iter(body.all_insts()) {
        for position in 0..body.operands(user).len() {
            let block = body.operands(user)[position].as_inst().and_then(|def| body.block_of(def));
            if block
                .is_some_and(|block| block != body.entry() && Some(block) != body.block_of(user))
            {
                demoter.demote_use(cx, body, user, position);
            }
        }
    }
}

/// The entries of each strongly connected component with a cycle, and the component of each block, by Kosaraju's
/// algorithm.
fn cycle_entries(
    cfg: &Cfg,
    is_header: &HandleMap<Block, bool>,
) -> (Vec<Vec<Block>>, HandleMap<Block, Option<Block>>) {
    let mut component = HandleMap::<Block, Option<Block>>::new();
    let mut cycles = Vec::new();
    // A header dominates its cycle, so the edges that are left out do not change this order.
    for &root in cfg.reverse_postorder() {
        if is_header[root] || component[root].is_some() {
            component[root].get_or_insert(root);
            continue;
        }
        component[root] = Some(root);
        let (mut members, mut next) = (vec![root], 0);
        while let Some(&block) = members.get(next) {
            next += 1;
            for &from in cfg.predecessors(block) {
                if component[from].is_none() && !is_header[from] {
                    component[from] = Some(root);
                    members.push(from);
                }
            }
        }
        if members.len() > 1 {
            members.retain(|&block| {
                cfg.predecessors(block).iter().any(|&from| component[from] != Some(root))
            });
            cycles.push(members);
        }
    }
    (cycles, component)
}

/// Adds the new header, and for each entry two blocks that set the selector and go there: one for the edges from
/// outside the cycle, and one for those from inside.
fn add_dispatch(
    cx: &Context,
    body: &mut Body,
    entries: &[Block],
    selector: Inst,
    routes: &mut HandleMap<Block, Option<[Block; 2]>>,
) -> Block {
    let header = body.make_block();
    body.move_block_before(header, entries[0]);
    let mut operands = Vec::new();
    for (number, &entry) in (0u32..).zip(entries) {
        operands.push(cx.constant(number).into());
        routes[entry] = Some([(); 2].map(|()| {
            let route = body.make_block();
            body.move_block_before(route, header);
            let jump = body.make_inst(NewInst {
                blocks: &[header],
                ..NewInst::new(Operation::Jump, cx.void(), &[])
            });
            body.place(jump, route, None);
            Cursor { cx, body, before: jump }.store(cx.constant(number).into(), selector.into());
            route
        }));
    }
    // The first entry is the default, so the place of its case holds the value that is switched on.
    let switch = body.make_inst(NewInst {
        blocks: entries,
        ..NewInst::new(Operation::Switch, cx.void(), &operands)
    });
    body.place(switch, header, None);
    body.operands_mut(switch)[0] = Cursor { cx, body, before: switch }.load(selector.into());
    header
}
