//! Dead code elimination by mark and sweep, which also removes dead cycles of phis.

use super::intrinsics::PassContext;
use crate::{Body, HandleMap, Inst};

pub(super) fn remove_dead_code(pcx: PassContext<'_>, body: &mut Body) {
    let mut live = HandleMap::<Inst, bool>::new().sized(body.inst_bound());
    let (mut worklist, mut maybe_dead) = (Vec::new(), Vec::new());
    let mut is_described = HandleMap::<Inst, bool>::new();
    if let Some(records) = body.records().filter(|_| pcx.pipeline.is_debug_level) {
        for inst in records.values().filter_map(|(.., value)| value.as_inst()) {
            // A phi of handles or pointers may have no legal form.
            let ty = body.inst_type(inst);
            is_described[inst] =
                pcx.cx.pointee(ty).is_none() && !pcx.pipeline.intrinsics.is_handle(pcx.cx, ty);
        }
    }
    // Going backwards, most instructions are found live before their effect has to be looked up.
    for inst in body.all_insts_backwards() {
        if live[inst] {
            continue;
        } else if !pcx.effect(body, inst).is_observable() && !is_described[inst] {
            maybe_dead.push(inst);
            continue;
        }
        live[inst] = true;
        worklist.push(inst);
        while let Some(user) = worklist.pop() {
            for used in body.operands(user).iter().filter_map(|operand| operand.as_inst()) {
                if !std::mem::replace(&mut live[used], true) {
                    worklist.push(used);
                }
            }
        }
    }
    for inst in maybe_dead {
        if !live[inst] {
            body.remove(inst);
        }
    }
}
