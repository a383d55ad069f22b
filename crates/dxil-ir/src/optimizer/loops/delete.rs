//! Deletes the loops that have no effect and whose values are unused, like LLVM's LoopDeletion.

use super::LoopNest;
use super::bound::is_finite;
use crate::optimizer::Effect;
use crate::optimizer::cursor::{make_jump, terminator};
use crate::optimizer::intrinsics::PassContext;
use crate::optimizer::simplify_cfg::remove_unreachable_blocks;
use crate::{Block, Body, Cfg, HandleMap};

#[derive(Clone, Default)]
struct Summary {
    is_needed: bool,
    /// It reads memory that another thread may write, so it may be waiting for that.
    may_wait: bool,
    /// The lowest and the highest loop number of the uses of its values.
    uses: Option<(u32, u32)>,
    exit: Option<(Block, Block)>,
    exit_edges: u32,
}

impl Summary {
    fn add_uses(&mut self, (low, high): (u32, u32)) {
        self.uses = Some(self.uses.map_or((low, high), |old| (old.0.min(low), old.1.max(high))));
    }
}

/// Returns whether it deleted any.
pub(in crate::optimizer) fn delete_dead_loops(
    pcx: PassContext<'_>,
    body: &mut Body,
    cfg: &mut Cfg,
) -> bool {
    let Some(nest) = LoopNest::of(body, cfg) else { return false };
    let loops = &nest.loops;
    let mut all = summarize(pcx, body, cfg, &nest);
    let mut dead = Vec::new();
    for &header in loops.headers().iter().rev() {
        let own = all[header].clone();
        let has_effect = own.is_needed || (own.may_wait && !is_finite(pcx, body, &nest, header));
        if let Some(parent) = loops.parent(header) {
            let leaves_parent = own.exit.is_some_and(|(_, to)| !loops.contains(parent, to));
            all[parent].is_needed |= has_effect || leaves_parent;
            all[parent].may_wait |= own.may_wait;
            if let Some(uses) = own.uses {
                all[parent].add_uses(uses);
            }
        }
        let numbers = loops.numbers(header);
        let is_used =
            own.uses.is_some_and(|(low, high)| low < numbers.start || high >= numbers.end);
        // A phi at the exit could tell the edges apart.
        if let Some((from, to)) = own.exit
            && !has_effect
            && !is_used
            && (own.exit_edges == 1 || body.phis(to).next().is_none())
        {
            dead.push((header, from, to));
        }
    }
    if dead.is_empty() {
        return false;
    }
    if body.records().is_some() {
        skip_records(body, cfg, &nest, &dead);
    }
    let mut replaced = HandleMap::<Block, Option<(Block, Block)>>::new();
    for &(header, from, to) in &dead {
        let branch = terminator(body, header);
        for (kind, _) in body.attachments(branch).to_vec() {
            body.set_attachment(branch, kind, None);
        }
        make_jump(pcx.cx, body, branch, to);
        replaced[from] = Some((header, to));
    }
    for &block in cfg.reverse_postorder() {
        for phi in Vec::from_iter(body.phis(block)) {
            for from in body.block_operands_mut(phi) {
                if let Some((header, _)) = replaced[*from].filter(|it| it.1 == block) {
                    *from = header;
                }
            }
        }
    }
    *cfg = remove_unreachable_blocks(body);
    true
}

/// Makes the variables that the `dead` loops assign unknown after them.
fn skip_records(body: &mut Body, cfg: &Cfg, nest: &LoopNest, dead: &[(Block, Block, Block)]) {
    let mut exits = HandleMap::<Block, Option<Block>>::new();
    for &(header, _, to) in dead {
        exits[header] = Some(to);
    }
    for &header in nest.loops.headers() {
        exits[header] = nest.loops.parent(header).and_then(|it| exits[it]).or(exits[header]);
    }
    for &block in cfg.reverse_postorder() {
        if let Some(exit) = nest.loops.innermost(block).and_then(|header| exits[header]) {
            body.skip_records(block, exit);
        }
    }
}

/// What each loop's own blocks do, without its inner loops.
fn summarize(
    pcx: PassContext<'_>,
    body: &Body,
    cfg: &Cfg,
    nest: &LoopNest,
) -> HandleMap<Block, Summary> {
    let (loops, mut all) = (&nest.loops, HandleMap::<Block, Summary>::new());
    for &block in cfg.reverse_postorder() {
        let (header, number) = (loops.innermost(block), loops.number_of(block));
        for inst in body.insts(block) {
            for def in body.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                if let Some(header) = body.block_of(def).and_then(|it| loops.innermost(it)) {
                    all[header].add_uses((number, number));
                }
            }
            if let Some(header) = header
                && !all[header].is_needed
                && !body.is_terminator(inst)
            {
                let effect = pcx.effect(body, inst);
                all[header].is_needed = effect.is_observable();
                all[header].may_wait |= effect != Effect::Pure;
            }
        }
        let Some(header) = header else { continue };
        for &to in cfg.successors(block).iter().filter(|&&to| !loops.contains(header, to)) {
            let own = &mut all[header];
            own.is_needed |= own.exit.get_or_insert((block, to)).1 != to;
            own.exit_edges += 1;
        }
    }
    all
}
