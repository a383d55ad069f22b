//! The shader models and stages in which a call is legal, given its operands.
//!
//! Follows `OP::GetMinShaderModelAndMask` in DXC's `lib/DXIL/DxilOperations.cpp`.

use dxil_core::{ShaderKind as K, ShaderModel, ValidatorVersion};
use dxil_ir::Context;

use crate::{BarrierMode, BarrierSemantics, MemoryTypes, Op, OpCall, Stages};

/// The shader models and stages in which a call is legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Availability {
    /// The first shader model that has the call.
    pub shader_model: ShaderModel,
    /// The first shader model for which a linker can rewrite it, which is what a library's RDAT part lists.
    pub linked_shader_model: ShaderModel,
    /// The stages that may make the call.
    pub stages: Stages,
}

/// The ops that validators before 1.8 reject in compute, mesh and amplification shaders.
const ONCE_PIXEL_ONLY: [Op; 8] = [
    Op::SAMPLE,
    Op::SAMPLE_BIAS,
    Op::SAMPLE_CMP,
    Op::CALCULATE_LOD,
    Op::DERIV_COARSE_X,
    Op::DERIV_COARSE_Y,
    Op::DERIV_FINE_X,
    Op::DERIV_FINE_Y,
];

impl OpCall<'_> {
    /// Where `validator` allows the call, or `None` for an unknown op.
    ///
    /// An RDAT part must repeat the answers of its validator, so the mistakes of older ones are kept.
    pub fn availability(&self, cx: &Context, validator: ValidatorVersion) -> Option<Availability> {
        let (op, info) = (self.op(), self.info()?);
        let before = |version| !validator.at_least(version);
        let (mut model, mut linked) = (info.shader_model(), info.linked_shader_model());
        let mut stages = info.stages();
        if before(ValidatorVersion::V1_8) && ONCE_PIXEL_ONLY.contains(&op) {
            stages = stages - Stages::of(&[K::COMPUTE, K::AMPLIFICATION, K::MESH]);
        } else if before(ValidatorVersion::V1_5) {
            if info.is_wave() {
                stages = Stages::ALL - Stages::of(&[K::MESH, K::AMPLIFICATION, K::NODE]);
            }
        } else if self.needs_reordering(cx) {
            (model, linked) = (ShaderModel::V6_9, ShaderModel::V6_9);
            stages = stages & Stages::of(&[K::LIBRARY, K::RAY_GENERATION]);
        } else if info.is_barrier() {
            if op == Op::BARRIER_BY_MEMORY_TYPE && !self.has_older_barrier(cx) {
                linked = model;
            }
            if self.needs_node(cx) {
                stages = stages & Stages::of(&[K::LIBRARY, K::NODE]);
            } else if self.needs_thread_group(cx) {
                stages = stages
                    & Stages::of(&[K::LIBRARY, K::COMPUTE, K::AMPLIFICATION, K::MESH, K::NODE]);
            }
        } else if self.is_atomic64(cx) {
            (model, linked) = (ShaderModel::V6_6, ShaderModel::V6_6);
        } else if validator == ValidatorVersion::V1_6
            && matches!(op, Op::ANNOTATE_HANDLE | Op::CREATE_HANDLE_FROM_BINDING)
        {
            linked = model;
        }
        Some(Availability { shader_model: model, linked_shader_model: linked, stages })
    }

    /// Whether this is an atomic operation on 64 bits of a resource.
    pub fn is_atomic64(&self, cx: &Context) -> bool {
        matches!(self.op(), Op::ATOMIC_BIN_OP | Op::ATOMIC_COMPARE_EXCHANGE)
            && self.overload(cx) == Some(cx.i64())
    }

    /// Whether this is a barrier that only a stage with thread groups can have.
    pub fn needs_thread_group(&self, cx: &Context) -> bool {
        if self.op() == Op::BARRIER {
            return self
                .constant(cx, 0)
                .is_some_and(|mode| mode != BarrierMode::UAV_FENCE_GLOBAL.bits());
        }
        self.named_memory(cx).contains(MemoryTypes::GROUP_SHARED)
            || self
                .semantics(cx)
                .intersects(BarrierSemantics::GROUP_SYNC | BarrierSemantics::GROUP_SCOPE)
    }

    /// Whether this is a barrier on a node's records.
    pub fn needs_node(&self, cx: &Context) -> bool {
        self.op() == Op::BARRIER_BY_NODE_RECORD_HANDLE
            || self.named_memory(cx).intersects(MemoryTypes::NODE_INPUT | MemoryTypes::NODE_OUTPUT)
    }

    /// Whether this is a barrier with reorder scope.
    fn needs_reordering(&self, cx: &Context) -> bool {
        self.op() != Op::BARRIER_BY_NODE_RECORD_HANDLE
            && self.semantics(cx).contains(BarrierSemantics::REORDER_SCOPE)
    }

    /// Whether `Barrier` can do what this `BarrierByMemoryType` does.
    fn has_older_barrier(&self, cx: &Context) -> bool {
        use BarrierSemantics as S;
        let (named, semantics) = (self.named_memory(cx), self.semantics(cx));
        let all = self.constant(cx, 0) == Some(MemoryTypes::ALL.bits());
        let does_something = all
            || named.contains(MemoryTypes::GROUP_SHARED)
            || semantics.contains(S::GROUP_SYNC)
            || (named.contains(MemoryTypes::UAV) && !semantics.is_empty());
        does_something
            && (MemoryTypes::UAV | MemoryTypes::GROUP_SHARED).contains(named)
            && (S::GROUP_SYNC | S::GROUP_SCOPE | S::DEVICE_SCOPE).contains(semantics)
    }

    /// The memory types that a barrier requires. `ALL` requires none: it means whatever the stage has.
    fn named_memory(&self, cx: &Context) -> MemoryTypes {
        let flags =
            (self.op() == Op::BARRIER_BY_MEMORY_TYPE).then(|| self.constant(cx, 0)).flatten();
        MemoryTypes::from_bits_retain(
            flags.filter(|&flags| flags != MemoryTypes::ALL.bits()).unwrap_or(0),
        )
    }

    fn semantics(&self, cx: &Context) -> BarrierSemantics {
        let has_semantics = matches!(
            self.op(),
            Op::BARRIER_BY_MEMORY_TYPE
                | Op::BARRIER_BY_MEMORY_HANDLE
                | Op::BARRIER_BY_NODE_RECORD_HANDLE
        );
        BarrierSemantics::from_bits_retain(
            has_semantics.then(|| self.constant(cx, 1)).flatten().unwrap_or(0),
        )
    }
}
