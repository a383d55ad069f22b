//! Gives each loop that may not end a counter, which stops it after about 2^64 iterations.
//!
//! A driver may assume that a loop ends, and drop the bounds checks of one that does not.

use super::trip_count::{TripCount, trip_count};
use super::{ExitTest, LoopNest};
use crate::body::NewInst;
use crate::inst::Operation;
use crate::optimizer::cursor::{Cursor, after_phis, terminator};
use crate::optimizer::intrinsics::PassContext;
use crate::optimizer::legalize::add_exit;
use crate::optimizer::ranges::Ranges;
use crate::{BinaryOp, Block, Body, CastOp, Cfg, IntPredicate, Value};

/// How many iterations are run at compile time, for a loop with no recognized induction variable.
const MAX_SIMULATED: u32 = 256;

pub(super) fn is_finite(pcx: PassContext<'_>, body: &Body, nest: &LoopNest, header: Block) -> bool {
    Ranges::new(pcx, nest).proves_finite(body, header)
        || matches!(trip_count(pcx.cx, body, nest, header, MAX_SIMULATED), TripCount::Exact { .. })
}

pub(in crate::optimizer) fn bound_loops(pcx: PassContext<'_>, body: &mut Body, cfg: &mut Cfg) {
    let Some(nest) = LoopNest::of(body, cfg) else { return };
    let mut headers = nest.loops.headers().to_vec();
    headers.retain(|&header| !is_finite(pcx, body, &nest, header));
    let mut with_no_test = Vec::new();
    for header in headers {
        let is_spent = add_counter(pcx, body, cfg, &nest, header);
        match nest.tests(header).first() {
            Some(&test) => extend_test(pcx, body, test, is_spent),
            None => with_no_test.push((header, is_spent)),
        }
    }
    // These split blocks, which `cfg` must still describe above.
    for &(header, is_spent) in &with_no_test {
        add_exit(pcx.cx, body, header, is_spent);
    }
    if !with_no_test.is_empty() {
        *cfg = Cfg::new(body);
    }
}

/// Adds a counter of two words to the header, and returns whether it has run out. It counts down because some of
/// Intel's drivers hang on one that counts up.
fn add_counter(
    pcx: PassContext<'_>,
    body: &mut Body,
    cfg: &Cfg,
    nest: &LoopNest,
    header: Block,
) -> Value {
    let (cx, word) = (pcx.cx, pcx.cx.i32());
    let mut at = Cursor { cx, before: after_phis(body, header), body };
    let [low, high] = [(); 2].map(|()| at.insert(NewInst::new(Operation::Phi, word, &[])));
    let new_low = at.with_constant(BinaryOp::Add, low.into(), u32::MAX.into());
    let wraps = at.compare(IntPredicate::Eq, low.into(), 0);
    let borrow = at.resize(wraps, word, CastOp::ZExt);
    let new_high = at.binary(BinaryOp::Sub, high.into(), borrow);
    for &from in cfg.predecessors(header) {
        let is_latch = nest.loops.contains(header, from);
        for (phi, next) in [(low, new_low), (high, new_high)] {
            at.body.add_phi_input(
                phi,
                if is_latch { next } else { cx.constant(u32::MAX).into() },
                from,
            );
        }
    }
    at.compare(IntPredicate::Eq, new_high, 0)
}

/// Makes an exit test also leave the loop if `is_spent`, which adds no edge.
fn extend_test(pcx: PassContext<'_>, body: &mut Body, test: ExitTest, is_spent: Value) {
    let branch = terminator(body, test.block);
    let mut at = Cursor { cx: pcx.cx, body, before: branch };
    let condition = at.body.operands(branch)[0];
    at.body.operands_mut(branch)[0] = if test.stays_if {
        at.select(is_spent, pcx.cx.constant(false).into(), condition)
    } else {
        at.binary(BinaryOp::Or, condition, is_spent)
    };
}
