//! Folds a block that only has phis into its successor, like LLVM's `TryToSimplifyUncondBranchFromEmptyBlock`.
//!
//! A chain of `else if` then has one phi for each variable, and not one at each level.

use hashbrown::HashMap;

use super::cursor::{redirect, terminator};
use crate::body::NewInst;
use crate::inst::Operation;
use crate::{Block, Body, Cfg, HandleMap, Inst, Value};

/// How many inputs the successor's phis may gain for each phi that goes. This keeps the time linear.
const INPUTS_PER_PHI: usize = 8;
/// The edges of a larger switch stay, since moving each one walks them all.
const MAX_TARGETS: usize = 64;

pub(super) fn merge_phi_blocks(body: &mut Body, cfg: &mut Cfg) {
    let (mut is_header, mut passed) =
        (HandleMap::<Block, bool>::new(), HandleMap::<Block, bool>::new());
    for &block in cfg.reverse_postorder() {
        passed[block] = true;
        for &next in cfg.successors(block) {
            is_header[next] |= passed[next];
        }
    }
    let (mut has_changed, mut leads_to) = (false, HandleMap::<Block, Option<Block>>::new());
    // From the outermost join inwards, so that each input moves once.
    for &join in cfg.reverse_postorder().iter().rev().filter(|&&it| !is_header[it]) {
        let is_candidate = |body: &Body, block: Block| {
            let last = terminator(body, block);
            !is_header[block]
                && body.operation(last) == Operation::Jump
                && body.attachments(last).is_empty()
                && body.prev_inst(last).is_some_and(|it| body.operation(it) == Operation::Phi)
        };
        let sources = cfg.predecessors(join);
        if !body.contains_block(join)
            || sources.len() < 2
            || !sources.iter().any(|&it| is_candidate(body, it))
        {
            continue;
        }
        let phis = Vec::from_iter(body.phis(join));
        let (mut worklist, mut kept) = (inputs_by_edge(body, &phis, sources), Vec::new());
        for &from in sources {
            leads_to[from] = Some(join);
        }
        while let Some((block, values)) = worklist.pop() {
            let sources = cfg.predecessors(block);
            // A phi cannot tell two edges from one block apart.
            if !is_candidate(body, block)
                || phis.len() * (sources.len() - 1)
                    > INPUTS_PER_PHI * body.phis(block).count() * sources.len()
                || sources.iter().any(|&from| {
                    leads_to[from] == Some(join) || cfg.successors(from).len() > MAX_TARGETS
                })
            {
                kept.push((block, values));
                continue;
            }
            let inner = Vec::from_iter(body.phis(block));
            let positions: HashMap<Value, usize> =
                inner.iter().map(|&phi| phi.into()).zip(0..).collect();
            for (from, inputs) in inputs_by_edge(body, &inner, sources) {
                worklist.push((
                    from,
                    values
                        .iter()
                        .map(|it| positions.get(it).map_or(*it, |&at| inputs[at]))
                        .collect(),
                ));
                if leads_to[from].replace(join) != Some(join) {
                    redirect(body, from, block, join);
                }
            }
            body.skip_records(block, join);
            body.remove_block(block);
            has_changed = true;
        }
        let blocks = Vec::from_iter(kept.iter().rev().map(|it| it.0));
        for (position, &phi) in phis.iter().enumerate() {
            let values = Vec::from_iter(kept.iter().rev().map(|it| it.1[position]));
            body.rewrite(
                phi,
                NewInst {
                    blocks: &blocks,
                    ..NewInst::new(Operation::Phi, body.inst_type(phi), &values)
                },
            );
        }
    }
    if has_changed {
        *cfg = Cfg::new(body);
    }
}

/// For each edge, its source and the input of each phi.
fn inputs_by_edge(body: &Body, phis: &[Inst], sources: &[Block]) -> Vec<(Block, Vec<Value>)> {
    let mut rows: HashMap<Block, Vec<Value>> =
        sources.iter().map(|&from| (from, Vec::new())).collect();
    for (position, &phi) in phis.iter().enumerate() {
        for (&value, from) in body.operands(phi).iter().zip(body.block_operands(phi)) {
            if let Some(row) = rows.get_mut(from).filter(|row| row.len() == position) {
                row.push(value);
            }
        }
    }
    sources.iter().map(|from| (*from, rows[from].clone())).collect()
}
