//! Rules on work graph nodes: the thread ids of each launch type, and uses of a record after `outputComplete`.
//!
//! Follows `ValidateDxilOperationCallInProfile` and `ValidateFlowControl` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::NodeLaunchType;
use dxil_ir::{Block, HandleMap, Inst, Value};
use dxil_ops::Op;
use dxil_shader::Stage;
use hashbrown::HashMap;

use super::Call;
use crate::Rule;
use crate::code::body::Scope;

pub(super) fn check_id(call: Call<'_>) {
    let Some(Stage::Node(node)) = call.role.stage() else { return };
    let is_in_group = matches!(call.op, Op::THREAD_ID_IN_GROUP | Op::FLATTENED_THREAD_ID_IN_GROUP);
    match node.launch {
        NodeLaunchType::BROADCASTING => {}
        NodeLaunchType::COALESCING if is_in_group => {}
        launch => {
            let message = format_args!(
                "the launch type {launch} has no {}; make the node broadcasting",
                call.op
            );
            call.report(Rule::InstrSVConflictingLaunchMode, message);
        }
    }
}

/// No use of a record may be dominated by its completion.
pub(super) fn check_completions(scope: &Scope<'_>, completions: &[(Inst, Value)]) {
    let (body, dominators) = (scope.body, scope.dominators());
    let mut completes = HandleMap::<Inst, Option<Value>>::new();
    for &(inst, record) in completions {
        completes[inst] = Some(record);
    }
    // Blocks are visited in dominator-tree preorder, so only a record's latest completion can dominate a use.
    let mut completed = HashMap::<Value, (Inst, Block)>::default();
    let visit = |block: Block, completed: &mut HashMap<Value, (Inst, Block)>| {
        for inst in body.insts(block) {
            for &record in body.operands(inst) {
                match completed.get(&record) {
                    Some(&(by, _)) if by == inst => {}
                    Some(&(_, from)) if dominators.dominates(from, block) => {
                        let message = "this record is used after `outputComplete`; move that call after its last use";
                        scope.at(inst).report(Rule::InstrNodeRecordHandleUseAfterComplete, message);
                    }
                    _ if completes[inst] == Some(record) => {
                        completed.insert(record, (inst, block));
                    }
                    _ => {}
                }
            }
        }
    };
    for &block in dominators.preorder() {
        visit(block, &mut completed);
    }
    // As in LLVM, every instruction dominates an unreachable one.
    for &(inst, record) in completions {
        completed.entry(record).or_insert((inst, body.entry()));
    }
    for block in body.blocks().filter(|&block| !dominators.contains(block)) {
        visit(block, &mut completed);
    }
}
