//! The part of the optimiser that knows the `dx.op` operations.

mod accesses;
mod fold;
mod leftovers;
mod operands;
mod payloads;
mod scalarize;
mod zero_shared;

use std::ops::RangeInclusive;

use dxil_core::ShaderModel;
use dxil_ir::passes::{CallSite, Effect, Intrinsics, Pass, Pipeline};
use dxil_ir::{
    AttributeKind, BinaryOp, Context, Error, Function, IntPredicate, Module, Type, Value,
};
use dxil_ops::{DxType, LowPrecision, Op, OpCall};
use dxil_resources::{ResourceInfo, ResourceTable};

/// The fewest and the most lanes in a wave.
const WAVE_SIZES: RangeInclusive<u32> = 4..=128;

/// Describes the `dx.op` calls to a [`Pipeline`]. `Shader::optimize` sets one up for a whole shader.
///
/// ```
/// use dxil_core::ShaderModel;
/// use dxil_ir::passes::Pipeline;
/// use dxil_ir::{Builder, Context, Module};
/// use dxil_lower::DxIntrinsics;
/// use dxil_ops::BuilderExt;
/// use dxil_resources::{ResourceTable, Target};
///
/// let cx = Context::new();
/// let mut module = Module::new();
/// let main = module.add_function(&cx, "main", cx.function_type(cx.f32(), &[]));
/// let mut b = Builder::new(&cx, &mut module, main);
/// let one = b.dx().saturate(3f32);
/// b.ret(one);
/// b.finish()?;
///
/// let resources = ResourceTable::new(Target::library(ShaderModel::V6_3));
/// Pipeline::new().with_intrinsics(&DxIntrinsics::new(&cx, &resources)).optimize(&cx, &mut module)?;
/// assert!(dxil_ir::text::print(&cx, &module)?.contains("ret float 1.0"));
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DxIntrinsics<'a> {
    handle: Type,
    resources: &'a ResourceTable,
    groups: Vec<(Function, [u32; 3])>,
}

impl<'a> DxIntrinsics<'a> {
    /// For a module with these resources, whose table also gives the shader model.
    pub fn new(cx: &Context, resources: &'a ResourceTable) -> Self {
        Self { handle: DxType::Handle.ty(cx), resources, groups: Vec::new() }
    }

    /// Adds entry points that run in thread groups, each with its group's size.
    #[must_use]
    pub fn with_thread_groups(
        mut self,
        groups: impl IntoIterator<Item = (Function, [u32; 3])>,
    ) -> Self {
        self.groups.extend(groups);
        self
    }

    fn is_library(&self) -> bool {
        self.resources.target().is_library()
    }

    fn has_vectors(&self) -> bool {
        self.resources.target().shader_model() >= ShaderModel::V6_9
    }

    fn has_native_16_bits(&self, module: &Module) -> bool {
        LowPrecision::of(module) == LowPrecision::Native
    }

    fn resource(&self, site: CallSite<'_>, handle: Value) -> Option<ResourceInfo> {
        self.resources.trace(site.cx, site.module, site.body, handle).info()
    }

    /// The position of an operand that must be a constant, and is not.
    fn first_missing_constant(&self, call: OpCall<'_>) -> Option<usize> {
        // What an atomic calls its offsets are its coordinates.
        let has_free_offsets = self.resources.target().shader_model() >= ShaderModel::V6_7
            || matches!(
                call.op(),
                Op::TEXTURE_GATHER
                    | Op::TEXTURE_GATHER_CMP
                    | Op::TEXTURE_GATHER_RAW
                    | Op::ATOMIC_BIN_OP
                    | Op::ATOMIC_COMPARE_EXCHANGE
            );
        let has_column = matches!(
            call.op(),
            Op::LOAD_INPUT
                | Op::STORE_OUTPUT
                | Op::STORE_VERTEX_OUTPUT
                | Op::STORE_PRIMITIVE_OUTPUT
        );
        call.info()?.params().iter().zip(call.operands()).position(|(param, operand)| {
            operand.as_constant().is_none()
                && (param.is_constant()
                    || (!has_free_offsets
                        && matches!(param.name(), "offset0" | "offset1" | "offset2"))
                    || (has_column && param.name() == "colIndex"))
        })
    }
}

fn op_call(site: CallSite<'_>) -> Option<OpCall<'_>> {
    OpCall::at(site.cx, site.module, site.body.at(site.inst))
}

impl Intrinsics for DxIntrinsics<'_> {
    fn effect(&self, site: CallSite<'_>) -> Option<Effect> {
        use AttributeKind as A;
        let call = op_call(site)?;
        let Some(info) = call.info() else { return Some(Effect::Writes) };
        let reads_srv = || {
            let is_read = info.params().first().is_some_and(|param| param.name() == "srv");
            is_read
                && call
                    .operands()
                    .first()
                    .and_then(|&it| self.resource(site, it))
                    .is_some_and(|it| !it.is_uav())
        };
        Some(match (info.op(), info.attribute()) {
            // These read only what no shader can change.
            (
                Op::CREATE_HANDLE
                | Op::CREATE_HANDLE_FOR_LIB
                | Op::CBUFFER_LOAD
                | Op::CBUFFER_LOAD_LEGACY
                | Op::GET_DIMENSIONS,
                _,
            ) => Effect::Pure,
            (
                Op::BUFFER_STORE
                | Op::RAW_BUFFER_STORE
                | Op::RAW_BUFFER_VECTOR_STORE
                | Op::TEXTURE_STORE
                | Op::STORE_OUTPUT,
                _,
            ) => Effect::WritesResources,
            (_, Some(A::READ_NONE | A::READ_ONLY))
                if info.is_gradient() || info.is_derivative() || info.is_wave() =>
            {
                Effect::Convergent
            }
            (_, Some(A::READ_NONE)) => Effect::Pure,
            (_, Some(A::READ_ONLY)) if reads_srv() => Effect::Pure,
            (_, Some(A::READ_ONLY)) => Effect::Reads,
            _ => Effect::Writes,
        })
    }

    fn fold(&self, site: CallSite<'_>) -> Option<Value> {
        fold::fold(site, op_call(site)?)
    }

    fn as_binary(&self, site: CallSite<'_>) -> Option<(BinaryOp, [Value; 2])> {
        let call = op_call(site)?;
        fold::weaken_multiply_add(site, call).or_else(|| fold::square(site, call))
    }

    fn as_min_or_max(&self, site: CallSite<'_>) -> Option<(IntPredicate, [Value; 2])> {
        let call = op_call(site)?;
        let predicate = match call.op() {
            Op::UMIN => IntPredicate::Ule,
            Op::UMAX => IntPredicate::Uge,
            Op::IMIN => IntPredicate::Sle,
            Op::IMAX => IntPredicate::Sge,
            _ => return None,
        };
        Some((predicate, call.operands().try_into().ok()?))
    }

    fn range(&self, site: CallSite<'_>) -> Option<RangeInclusive<u32>> {
        let call = op_call(site)?;
        let group = || self.groups.first().filter(|_| !self.is_library()).map(|group| group.1);
        let count = match call.op() {
            Op::THREAD_ID_IN_GROUP => *group()?.get(call.constant(site.cx, 0)? as usize)?,
            Op::FLATTENED_THREAD_ID_IN_GROUP => group()?.into_iter().fold(1, u32::saturating_mul),
            Op::WAVE_GET_LANE_INDEX => *WAVE_SIZES.end(),
            Op::WAVE_GET_LANE_COUNT => return Some(WAVE_SIZES),
            Op::COUNTBITS => return Some(0..=site.cx.int_bits(call.overload(site.cx)?)?),
            _ => return None,
        };
        Some(0..=count.checked_sub(1)?)
    }

    fn missing_constant(&self, site: CallSite<'_>) -> Option<Value> {
        let call = op_call(site)?;
        Some(call.operands()[self.first_missing_constant(call)?])
    }

    fn is_handle(&self, _: &Context, ty: Type) -> bool {
        ty == self.handle
    }

    fn handle_index(&self, site: CallSite<'_>) -> Option<(usize, usize)> {
        let params = op_call(site)?.info()?.params();
        // The opcode is the first argument.
        let position = |name| Some(1 + params.iter().position(|param| param.name() == name)?);
        Some((position("index")?, position("nonUniformIndex")?))
    }

    fn run_pass(
        &self,
        pass: Pass,
        pipeline: &Pipeline<'_>,
        cx: &Context,
        module: &mut Module,
    ) -> Result<bool, Error> {
        match pass {
            Pass::ScalarizeOps => {
                scalarize::scalarize_ops(cx, module, pipeline.has_native_vectors()).map(|()| false)
            }
            Pass::MergeAccesses => accesses::merge_accesses(self, cx, module),
            Pass::LegalizePayloads if !pipeline.has_native_vectors() => {
                payloads::legalize_payloads(cx, module)
            }
            Pass::ZeroShared => zero_shared::zero_shared(cx, module, &self.groups),
            Pass::LegalizeOperands => {
                operands::legalize_operands(cx, module);
                Ok(false)
            }
            _ => Ok(false),
        }
    }

    fn check_legal(&self, cx: &Context, module: &Module) -> Result<(), Error> {
        leftovers::check(self, cx, module)
    }
}
