//! Rules on mesh and amplification shaders: the ops that may be called only once, dominance, and payload sizes.
//!
//! Follows `ValidateMsIntrinsics` and `ValidateAsIntrinsics` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_ir::{DominatorTree, Inst, Type};
use dxil_ops::Op;
use dxil_shader::{Amplification, Mesh, Stage};

use super::Call;
use crate::Rule;
use crate::code::body::Scope;
use crate::code::types::Types;

const MAX_PAYLOAD_BYTES: u64 = 16 << 10;

/// The calls of one function that these rules are about.
#[derive(Default)]
pub(super) struct Calls {
    counts: Option<Inst>,
    payload: Option<Inst>,
    /// With the type of its pointer to the payload.
    dispatch: Option<(Inst, Type)>,
    writes: Vec<Inst>,
}

impl Calls {
    pub(super) fn note(&mut self, call: Call<'_>) {
        let inst = call.inst;
        match (call.op, call.operands) {
            (Op::SET_MESH_OUTPUT_COUNTS, _) if self.counts.replace(inst).is_some() => {
                let message = "the counts are set twice; merge the calls";
                call.report(Rule::InstrMultipleSetMeshOutputCounts, message);
            }
            (Op::GET_MESH_PAYLOAD, _) if self.payload.replace(inst).is_some() => {
                let message = "the payload is fetched twice; reuse the pointer";
                call.report(Rule::InstrMultipleGetMeshPayload, message);
            }
            (Op::DISPATCH_MESH, &[.., payload])
                if self.dispatch.replace((inst, call.type_of(payload))).is_some() =>
            {
                let message = "this is a second dispatch; merge the calls";
                call.report(Rule::InstrNotOnceDispatchMesh, message);
            }
            (Op::STORE_VERTEX_OUTPUT | Op::STORE_PRIMITIVE_OUTPUT | Op::EMIT_INDICES, _) => {
                self.writes.push(inst);
            }
            _ => {}
        }
    }

    pub(super) fn check(&self, scope: &Scope<'_>, types: &Types<'_>) {
        match scope.role.stage() {
            Some(Stage::Mesh(mesh)) => {
                self.check_writes(scope);
                self.check_payload(scope, mesh, types);
            }
            Some(Stage::Amplification(stage)) => self.check_dispatch(scope, stage, types),
            _ => {}
        }
    }

    /// DXC compares blocks, so a write may come before the counts within their block.
    fn check_writes(&self, scope: &Scope<'_>) {
        let counts = self.counts.and_then(|inst| scope.body.block_of(inst));
        for &write in &self.writes {
            match counts.zip(scope.body.block_of(write)) {
                None => {
                    let message = "call `setMeshOutputCounts` before this";
                    scope.at(write).report(Rule::InstrMissingSetMeshOutputCounts, message);
                }
                Some((counts, block)) if !scope.dominators().dominates(counts, block) => {
                    let message = "`setMeshOutputCounts` does not dominate this write; move that call before the branch";
                    scope.at(write).report(Rule::InstrNonDominatingSetMeshOutputCounts, message);
                }
                Some(_) => {}
            }
        }
    }

    fn check_payload(&self, scope: &Scope<'_>, mesh: &Mesh, types: &Types<'_>) {
        let Some(inst) = self.payload else { return };
        let size = scope.cx.pointee(scope.body.inst_type(inst)).map_or(0, |ty| types.size_of(ty));
        let declared = u64::from(mesh.payload_bytes);
        if declared < size {
            let message =
                format_args!("the payload has {size} bytes; raise the entry point's {declared}");
            scope.at(inst).report(Rule::SmMeshShaderPayloadSizeDeclared, message);
        }
        if declared > MAX_PAYLOAD_BYTES {
            let message =
                format_args!("the payload has {declared} bytes; the limit is {MAX_PAYLOAD_BYTES}");
            scope.at(inst).report(Rule::SmMeshShaderPayloadSize, message);
        }
    }

    fn check_dispatch(&self, scope: &Scope<'_>, stage: &Amplification, types: &Types<'_>) {
        let Some((inst, pointer)) = self.dispatch else {
            let message = "it never calls `dispatchMesh`; to launch nothing, dispatch 0 groups";
            return scope.checker.report(Rule::InstrNotOnceDispatchMesh, scope.function, message);
        };
        let (site, entry) = (scope.at(inst), scope.body.entry());
        let size = scope.cx.pointee(pointer).map_or(0, |ty| types.size_of(ty));
        let declared = u64::from(stage.payload_bytes);
        // DXC compares the declared size with the size of the pointer, not of the payload.
        if declared < types.size_of(pointer) {
            let message = format_args!(
                "the entry point declares a payload of {declared} bytes; make that {}",
                size.max(types.size_of(pointer))
            );
            site.report(Rule::SmAmplificationShaderPayloadSizeDeclared, message);
        }
        if size.max(declared) > MAX_PAYLOAD_BYTES {
            let message = format_args!(
                "the payload has {} bytes; the limit is {MAX_PAYLOAD_BYTES}",
                size.max(declared)
            );
            site.report(Rule::SmAmplificationShaderPayloadSize, message);
        }
        if let Some(block) = scope.body.block_of(inst).filter(|&block| block != entry)
            && !DominatorTree::post(scope.cfg()).dominates(block, entry)
        {
            let message = "this call does not post-dominate the entry block; call it on every path, with 0 groups where needed";
            site.report(Rule::InstrNonDominatingDispatchMesh, message);
        }
    }
}
