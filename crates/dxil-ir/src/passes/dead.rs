//! Removes the instructions that nothing with an effect depends on, cycles of phis included.

use super::Effect;
use super::cursor::is_debug_call;
use super::intrinsics::Surroundings;
use crate::{Body, HandleMap, Inst};

pub(super) fn remove_dead_code(around: Surroundings<'_>, body: &mut Body) {
    let mut live = HandleMap::<Inst, bool>::new().sized(body.inst_bound());
    let (mut waiting, mut doubtful) = (Vec::new(), Vec::new());
    // Going backwards, most instructions are found live before their effect has to be looked up.
    for inst in body.all_insts_backwards() {
        if live[inst] {
            continue;
        } else if !is_debug_call(body, inst) && around.effect(body, inst) != Effect::Writes {
            doubtful.push(inst);
            continue;
        }
        live[inst] = true;
        waiting.push(inst);
        while let Some(user) = waiting.pop() {
            let used = body.operands(user).iter().filter_map(|operand| operand.as_inst());
            waiting.extend(used.filter(|&used| !std::mem::replace(&mut live[used], true)));
        }
    }
    doubtful.into_iter().filter(|&inst| !live[inst]).for_each(|inst| body.remove(inst));
}
