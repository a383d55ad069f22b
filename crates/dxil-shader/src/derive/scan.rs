//! Scans one function's instructions for the flags that they set and the things that they access.
//!
//! The flags are those of `ShaderFlags::CollectShaderFlags` in DXC's `DxilShaderFlags.cpp`.

use dxil_core::{ResourceKind, ShaderModel, ValidatorVersion, limits};
use dxil_ir::{
    AddressSpace, BinaryOp, Body, CastOp, Constant, ConstantKind, Context, Function, HandleMap,
    Inst, InstKind, InstRef, Module, Type, TypeKind, Value,
};
use dxil_ops::{Op, OpCall, Stages};
use dxil_resources::{ResourceInfo, ResourceTable};
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::io::Access;
use crate::{Shader, ShaderFlags as F};

/// What one function's own instructions show.
#[derive(Clone, Debug)]
pub(super) struct Scan {
    /// `RESOURCES_MAY_NOT_ALIAS` here means that it uses a UAV.
    pub(super) flags: F,
    pub(super) model: ShaderModel,
    pub(super) stages: Stages,
    /// The functions that it calls, other than ops, each once.
    pub(super) callees: SmallVec<[Function; 4]>,
    pub(super) accesses: Vec<Access>,
    /// The calls that repeat a part of a resource's record.
    pub(super) handles: Vec<Inst>,
    /// In a library, the variables and functions that it refers to, each once.
    pub(super) globals: Globals,
}

type Globals = SmallVec<[Constant; 4]>;

pub(super) struct Scanner<'a> {
    cx: &'a Context,
    module: &'a Module,
    resources: &'a ResourceTable,
    validator: ValidatorVersion,
    /// The flags that the parameters of each op's declaration set.
    parameter_flags: HandleMap<Function, Option<F>>,
    /// The last function in which each constant was seen.
    seen_in: HandleMap<Constant, Option<Function>>,
    /// For each opcode, the caller and the callee of the last call whose operands did not matter. Another such
    /// call adds nothing, and is skipped. Every arm of `scan_op` but the last counts as reading its operands.
    scanned: HandleMap<Constant, Option<(Function, Value)>>,
    /// The ids of the UAVs that the 64-bit atomics of all functions so far act on.
    pub(super) atomic64: HashSet<u32>,
}

/// The positions of the offsets of a sample, counted after the opcode.
const SAMPLE_OFFSETS: &[usize] = &[6, 7, 8];
/// Likewise for `TextureLoad`, whose second offset DXC overlooks: its `DxilConstants.h` has the wrong index.
const LOAD_OFFSETS: &[usize] = &[5, 7];

impl<'a> Scanner<'a> {
    pub(super) fn new(cx: &'a Context, shader: &'a Shader) -> Self {
        Self {
            cx,
            module: &shader.module,
            resources: &shader.resources,
            validator: shader.validator_version,
            parameter_flags: HandleMap::new(),
            seen_in: HandleMap::new(),
            scanned: HandleMap::new(),
            atomic64: HashSet::new(),
        }
    }

    pub(super) fn scan(&mut self, function: Function, body: &Body) -> Scan {
        let cx = self.cx;
        let mut scan = Scan {
            flags: F::empty(),
            model: ShaderModel::V6_0,
            stages: Stages::ALL,
            callees: SmallVec::new(),
            accesses: Vec::new(),
            handles: Vec::new(),
            globals: Globals::new(),
        };
        let is_library = self.resources.target().is_library();
        for block in body.blocks() {
            for it in body.walk(block) {
                if is_library {
                    self.note_globals(function, it.operands(), &mut scan.globals);
                }
                if let Some((callee, args)) = it.call() {
                    let opcode = args.first().and_then(|opcode| opcode.as_constant());
                    if opcode.is_none_or(|opcode| self.scanned[opcode] != Some((function, callee)))
                        && self.scan_call(body, it, callee, &mut scan) == Operands::Ignored
                        && let Some(opcode) = opcode
                    {
                        self.scanned[opcode] = Some((function, callee));
                    }
                } else if !(it.is_binary() && is_32_bit(cx, it.ty())) {
                    self.scan_inst(body, it, &mut scan);
                }
            }
        }
        dxil_core::sort_by(&mut scan.callees, Ord::cmp);
        scan.callees.dedup();
        scan
    }

    #[inline(never)]
    fn scan_call(
        &mut self,
        body: &Body,
        it: InstRef<'_>,
        callee: Value,
        scan: &mut Scan,
    ) -> Operands {
        let Some(call) = OpCall::at(self.cx, self.module, it) else {
            scan.callees.extend(self.cx.as_function(callee));
            return Operands::Ignored;
        };
        let types = self.flags_of_type(it.ty()) | self.flags_of_parameters(call.callee());
        scan.flags |= types;
        if types.contains(F::DOUBLES) && call.op() == Op::FMA {
            scan.flags |= F::DOUBLE_EXTENSIONS;
        }
        self.scan_op(body, it.inst().into(), call, scan)
    }

    /// Any instruction but a call.
    #[inline]
    fn scan_inst(&self, body: &Body, it: InstRef<'_>, scan: &mut Scan) {
        let mut types = self.flags_of_type(it.ty());
        for &operand in it.operands() {
            types |= self.flags_of_type(body.value_type(self.cx, operand));
        }
        if !types.is_empty() {
            scan.flags |= Self::flags_of_inst(it.kind(), types);
        }
    }

    /// `types` are the flags of the types of its result and its operands.
    #[inline]
    fn flags_of_inst(kind: InstKind<'_>, types: F) -> F {
        use CastOp::{FpToSi, FpToUi, SiToFp, UiToFp};
        match kind {
            InstKind::ExtractElement { .. } | InstKind::InsertElement { .. } => F::empty(),
            InstKind::Binary { op: BinaryOp::FDiv, .. }
            | InstKind::Cast { op: UiToFp | SiToFp | FpToUi | FpToSi, .. } => {
                types | F::DOUBLE_EXTENSIONS.only_if(types.contains(F::DOUBLES))
            }
            InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => {
                types | F::ATOMIC_INT64_ON_GROUP_SHARED.only_if(types.contains(F::INT64_OPS))
            }
            _ => types,
        }
    }

    #[inline]
    fn note_globals(&mut self, user: Function, operands: &[Value], globals: &mut Globals) {
        for constant in operands.iter().filter_map(|it| it.as_constant()) {
            if self.seen_in[constant] != Some(user) {
                self.find_globals(user, constant, globals);
            }
        }
    }

    /// This recursion is bounded, since the context limits how deep constants nest.
    fn find_globals(&mut self, user: Function, constant: Constant, globals: &mut Globals) {
        if self.seen_in[constant].replace(user) != Some(user) {
            match self.cx.constant_kind(constant) {
                ConstantKind::Variable(_) | ConstantKind::Function(_) => globals.push(constant),
                kind => {
                    for part in kind.parts() {
                        self.find_globals(user, part, globals);
                    }
                }
            }
        }
    }

    fn flags_of_parameters(&mut self, callee: Function) -> F {
        if let Some(flags) = self.parameter_flags[callee] {
            return flags;
        }
        let types = self.cx.type_kind(self.module[callee].ty()).parts();
        let flags = types.skip(1).map(|ty| self.flags_of_type(ty)).collect();
        *self.parameter_flags[callee].insert(flags)
    }

    /// The flags that a value of a type sets. As in DXC, vectors and aggregates set none.
    #[inline]
    fn flags_of_type(&self, ty: Type) -> F {
        if is_32_bit(self.cx, ty) { F::empty() } else { self.flags_of_other_type(ty) }
    }

    fn flags_of_other_type(&self, ty: Type) -> F {
        match self.cx.type_kind(ty) {
            TypeKind::Int(16) | TypeKind::Float(16) => F::LOW_PRECISION,
            TypeKind::Int(64) => F::INT64_OPS,
            TypeKind::Float(64) => F::DOUBLES,
            TypeKind::Pointer { space: AddressSpace::GROUP_SHARED, .. } => F::REQUIRES_GROUP,
            _ => F::empty(),
        }
    }

    fn scan_op(
        &mut self,
        body: &Body,
        result: Value,
        call: OpCall<'_>,
        scan: &mut Scan,
    ) -> Operands {
        let cx = self.cx;
        let (Some(info), Some(fit)) = (call.info(), call.availability(cx, self.validator)) else {
            return Operands::Ignored;
        };
        let is_library = self.resources.target().is_library();
        let model = if is_library { fit.linked_shader_model } else { fit.shader_model };
        scan.model = scan.model.max(model);
        scan.stages = scan.stages & fit.stages;

        let first = call.operands().first().copied().unwrap_or(result);
        if matches!(call.op(), Op::CREATE_HANDLE_FROM_BINDING | Op::ANNOTATE_HANDLE) {
            scan.handles.extend(result.as_inst());
        }
        let flags = match call.op() {
            Op::CREATE_HANDLE_FROM_BINDING => F::empty(),
            _ if info.is_wave() => F::WAVE_OPS,
            _ if info.is_feedback() => F::SAMPLER_FEEDBACK,
            _ if info.is_barrier() => F::REQUIRES_GROUP.only_if(call.needs_thread_group(cx)),
            Op::CHECK_ACCESS_FULLY_MAPPED => F::TILED_RESOURCES,
            Op::MSAD => F::MSAD,
            Op::INNER_COVERAGE => F::INNER_COVERAGE,
            Op::VIEW_ID => F::VIEW_ID,
            Op::ATTRIBUTE_AT_VERTEX => F::BARYCENTRICS,
            Op::ALLOCATE_RAY_QUERY | Op::ALLOCATE_RAY_QUERY2 | Op::GEOMETRY_INDEX => {
                F::RAYTRACING_TIER_1_1
            }
            Op::START_VERTEX_LOCATION | Op::START_INSTANCE_LOCATION => F::EXTENDED_COMMAND_INFO,
            Op::DERIV_COARSE_X
            | Op::DERIV_COARSE_Y
            | Op::DERIV_FINE_X
            | Op::DERIV_FINE_Y
            | Op::CALCULATE_LOD => F::USES_DERIVATIVES,
            Op::SAMPLE_CMP_LEVEL | Op::TEXTURE_GATHER_RAW => F::ADVANCED_TEXTURE_OPS,
            Op::TEXTURE_STORE_SAMPLE => F::ADVANCED_TEXTURE_OPS | F::WRITEABLE_MSAA_TEXTURES,
            Op::SAMPLE_LEVEL | Op::SAMPLE_CMP_LEVEL_ZERO => offset_flags(call, SAMPLE_OFFSETS),
            Op::SAMPLE
            | Op::SAMPLE_BIAS
            | Op::SAMPLE_GRAD
            | Op::SAMPLE_CMP
            | Op::SAMPLE_CMP_BIAS
            | Op::SAMPLE_CMP_GRAD => {
                // In DXC the last of these ops overwrites the flag, and its validator refuses a flag that it does not set.
                scan.flags -= F::SAMPLE_CMP_GRADIENT_OR_BIAS;
                self.sample_flags(call)
            }
            Op::TEXTURE_LOAD => offset_flags(call, LOAD_OFFSETS) | self.load_flags(body, first),
            Op::BUFFER_LOAD => self.load_flags(body, first),
            Op::CREATE_HANDLE_FROM_HEAP => match call.constant(cx, 1) {
                Some(0) => F::RESOURCE_DESCRIPTOR_HEAP_INDEXING,
                _ => F::SAMPLER_DESCRIPTOR_HEAP_INDEXING,
            },
            Op::CREATE_HANDLE | Op::CREATE_HANDLE_FOR_LIB | Op::ANNOTATE_HANDLE => {
                self.info(body, result).filter(ResourceInfo::is_uav).map_or(F::empty(), |it| {
                    // Earlier validators go by the records alone, and so miss the heap.
                    let counts = self.validator.at_least(ValidatorVersion::V1_8);
                    F::RESOURCES_MAY_NOT_ALIAS
                        | F::WRITEABLE_MSAA_TEXTURES.only_if(counts && it.is_multisample())
                })
            }
            _ if call.is_atomic64(cx) => {
                let handle = self.handle(body, first);
                self.atomic64.extend(handle.annotated_uav);
                F::ATOMIC_INT64_ON_TYPED_RESOURCE.only_if(handle.info.is_some_and(is_typed))
                    | F::ATOMIC_INT64_ON_HEAP_RESOURCE.only_if(handle.annotated_uav.is_none())
            }
            op if Access::of_op(op).is_some() => {
                scan.accesses.extend(Access::of(cx, &call));
                F::empty()
            }
            _ => return Operands::Ignored,
        };
        scan.flags |= flags;
        Operands::Read
    }

    /// The flags of an op that samples and takes a clamp.
    fn sample_flags(&self, call: OpCall<'_>) -> F {
        let op = call.op();
        let is_clamp = |&clamp: &Value| {
            !self.cx.is_undef(clamp) && self.cx.as_float(clamp).is_none_or(|level| level != 0.0)
        };
        let is_clamped = self.validator.at_least(ValidatorVersion::V1_8)
            && call.operands().last().is_some_and(is_clamp);
        offset_flags(call, SAMPLE_OFFSETS)
            | F::TILED_RESOURCES.only_if(is_clamped)
            | F::USES_DERIVATIVES.only_if(!matches!(op, Op::SAMPLE_GRAD | Op::SAMPLE_CMP_GRAD))
            | F::SAMPLE_CMP_GRADIENT_OR_BIAS
                .only_if(matches!(op, Op::SAMPLE_CMP_BIAS | Op::SAMPLE_CMP_GRAD))
    }

    fn load_flags(&self, body: &Body, handle: Value) -> F {
        // Validator 1.0 takes every load from a UAV to have several components.
        let is_wide = |info: ResourceInfo| {
            self.validator == ValidatorVersion::V1_0
                || (is_typed(info) && info.element().is_some_and(|element| element.count() > 1))
        };
        let uav = self.info(body, handle).filter(ResourceInfo::is_uav);
        F::TYPED_UAV_LOAD_ADDITIONAL_FORMATS.only_if(uav.is_some_and(is_wide))
    }

    /// The handle and the properties that went into `annotateHandle`, if that gave `handle`.
    fn annotation(&self, body: &Body, handle: Value) -> Option<(Value, Value)> {
        let call = OpCall::at(self.cx, self.module, body.at(handle.as_inst()?))?;
        let (Op::ANNOTATE_HANDLE, &[inner, properties]) = (call.op(), call.operands()) else {
            return None;
        };
        Some((inner, properties))
    }

    /// The `info` of a [`handle`](Self::handle), which an annotation gives with no search.
    fn info(&self, body: &Body, handle: Value) -> Option<ResourceInfo> {
        (self.annotation(body, handle))
            .and_then(|(_, words)| ResourceInfo::from_constant(self.cx, words.as_constant()?))
            .or_else(|| self.handle(body, handle).info)
    }

    /// What DXC's `FindCallToCreateHandle` learns about a handle. It follows only the first operand of a phi or
    /// a select, and misses an element of a library's array and the record of a handle that is annotated twice.
    fn handle(&self, body: &Body, mut handle: Value) -> Handle {
        for _ in 0..limits::MAX_HANDLE_STEPS {
            handle = match body.definition(handle) {
                Some(InstKind::Phi { values: &[first, ..], .. }) => first,
                Some(InstKind::Select { if_true, .. }) => if_true,
                _ => break,
            };
        }
        let origin = self.resources.trace(self.cx, self.module, body, handle);
        let resource = origin.resource().filter(|_| match origin.op() {
            Some(Op::CREATE_HANDLE_FOR_LIB) => origin.index().is_none(),
            Some(Op::CREATE_HANDLE_FROM_BINDING) => origin.annotation().is_some(),
            _ => true,
        });
        let is_annotated_once = (self.annotation(body, handle))
            .is_some_and(|(inner, _)| self.annotation(body, inner).is_none());
        let uav = resource.filter(|it| it.info().is_uav() && is_annotated_once);
        Handle {
            info: origin.annotation().or(resource.map(|resource| *resource.info())),
            annotated_uav: uav.map(|uav| uav.id()),
        }
    }
}

/// Whether what a call shows may depend on its operands after the first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    Read,
    Ignored,
}

struct Handle {
    info: Option<ResourceInfo>,
    /// The id of the UAV that an annotated handle names.
    annotated_uav: Option<u32>,
}

fn is_typed(info: ResourceInfo) -> bool {
    (ResourceKind::TEXTURE_1D..=ResourceKind::TYPED_BUFFER).contains(&info.kind())
}

fn offset_flags(call: OpCall<'_>, positions: &[usize]) -> F {
    let mut offsets = positions.iter().filter_map(|&position| call.operands().get(position));
    F::ADVANCED_TEXTURE_OPS.only_if(offsets.any(|offset| offset.as_constant().is_none()))
}

/// Whether `ty` is `float` or `i32`, as that of most values is. Neither sets a flag.
#[inline]
fn is_32_bit(cx: &Context, ty: Type) -> bool {
    ty == cx.f32() || ty == cx.i32()
}
