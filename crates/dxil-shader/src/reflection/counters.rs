//! `!dx.counters`: the statistics of the code that Direct3D's reflection reports.
//!
//! They are counted as by `CountInstructions` in DXC's `DxilCounters.cpp`.

use std::ops::RangeInclusive;

use dxil_core::{limits, names};
use dxil_ir::record::Field;
use dxil_ir::{
    AddressSpace, BinaryOp, Body, CastOp, ConstantKind, Context, DataLayout, GlobalVariable,
    InstKind, Linkage, Metadata, Module, Type, TypeKind, Value, passes,
};
use dxil_ops::{Op, OpCall};

macro_rules! counters {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy)]
        enum Counter { $($variant),* }

        /// In the order of the metadata.
        const NAMES: &[&str] = &[$($name),*];
    };
}

counters! {
    LocalBytes "array_local_bytes", LocalAccesses "array_local_ldst",
    StaticBytes "array_static_bytes", StaticAccesses "array_static_ldst",
    SharedBytes "array_tgsm_bytes", SharedAccesses "array_tgsm_ldst",
    Atomics "atomic", Barriers "barrier", Branches "branches", Fences "fence", Floats "floats",
    Cuts "gs_cut", Emits "gs_emit", Instructions "insts", Ints "ints",
    SignatureLoads "sig_ld", SignatureStores "sig_st",
    BiasedSamples "tex_bias", Comparisons "tex_cmp", GradientSamples "tex_grad",
    Loads "tex_load", Samples "tex_norm", Stores "tex_store", Uints "uints",
}

macro_rules! ops {
    (@last $first:ident) => { Op::$first };
    (@last $first:ident $last:ident) => { Op::$last };
    ($($first:ident $(..= $last:ident)?),*) => { &[$(Op::$first..=ops!(@last $first $($last)?)),*] };
}

/// The ops that each counter counts. Some are in two.
#[rustfmt::skip]
const OPS: &[(Counter, &[RangeInclusive<Op>])] = &[
    (Counter::Atomics, ops![BUFFER_UPDATE_COUNTER, ATOMIC_BIN_OP, ATOMIC_COMPARE_EXCHANGE]),
    (Counter::Barriers, ops![BARRIER, BARRIER_BY_MEMORY_TYPE..=BARRIER_BY_NODE_RECORD_HANDLE]),
    (Counter::Floats, ops![FABS..=ROUND_Z, FMAX, FMIN, FMA, DOT2..=DOT4, DOT2_ADD_HALF, FDOT]),
    (Counter::Cuts, ops![CUT_STREAM, EMIT_THEN_CUT_STREAM]),
    (Counter::Emits, ops![EMIT_STREAM, EMIT_THEN_CUT_STREAM]),
    (Counter::Ints, ops![IMAX, IMIN, IMUL, IMAD, IBFE, DOT4_ADD_I8_PACKED, VECTOR_REDUCE_AND, VECTOR_REDUCE_OR]),
    (Counter::SignatureLoads, ops![LOAD_INPUT, LOAD_OUTPUT_CONTROL_POINT, LOAD_PATCH_CONSTANT]),
    (Counter::SignatureStores, ops![STORE_OUTPUT, STORE_PATCH_CONSTANT, STORE_VERTEX_OUTPUT, STORE_PRIMITIVE_OUTPUT]),
    (Counter::BiasedSamples, ops![SAMPLE_BIAS]),
    (Counter::Comparisons, ops![
        SAMPLE_CMP, SAMPLE_CMP_LEVEL_ZERO, TEXTURE_GATHER_CMP, SAMPLE_CMP_LEVEL, SAMPLE_CMP_GRAD, SAMPLE_CMP_BIAS
    ]),
    (Counter::GradientSamples, ops![SAMPLE_GRAD]),
    (Counter::Loads, ops![TEXTURE_LOAD, BUFFER_LOAD, RAW_BUFFER_LOAD, RAW_BUFFER_VECTOR_LOAD]),
    (Counter::Samples, ops![SAMPLE, SAMPLE_LEVEL, TEXTURE_GATHER, TEXTURE_GATHER_RAW]),
    (Counter::Stores, ops![
        TEXTURE_STORE, BUFFER_STORE, RAW_BUFFER_STORE, WRITE_SAMPLER_FEEDBACK..=WRITE_SAMPLER_FEEDBACK_GRAD,
        TEXTURE_STORE_SAMPLE, RAW_BUFFER_VECTOR_STORE
    ]),
    (Counter::Uints, ops![
        BFREV..=FIRSTBIT_SHI, UMAX, UMIN, UMUL..=USUBB, UMAD, MSAD, UBFE, BFI, DOT4_ADD_U8_PACKED,
        VECTOR_REDUCE_AND, VECTOR_REDUCE_OR
    ]),
];

/// The statistics of a shader's code that `D3D12_SHADER_DESC` has. They are static counts, over all functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// All instructions, but for the calls that hold debug info.
    pub instructions: u32,
    /// Arithmetic on floats.
    pub floats: u32,
    /// Arithmetic on signed integers.
    pub ints: u32,
    /// Arithmetic on unsigned integers, and bitwise operations.
    pub uints: u32,
    /// Conditional branches.
    pub branches: u32,
    /// The size of the local, static and groupshared arrays.
    pub array_bytes: u32,
    /// Loads from those arrays, and stores to them.
    pub array_accesses: u32,
    /// Samples and gathers with no comparison, bias or gradient.
    pub samples: u32,
    /// Samples and gathers with a comparison.
    pub comparison_samples: u32,
    /// Samples with a bias.
    pub biased_samples: u32,
    /// Samples with gradients.
    pub gradient_samples: u32,
    /// Loads from textures and buffers, but not from constant buffers.
    pub loads: u32,
    /// Stores to textures and buffers.
    pub stores: u32,
    /// Atomic operations, and updates of counters.
    pub atomics: u32,
    /// Barriers.
    pub barriers: u32,
    /// The places where a geometry shader emits a vertex.
    pub emits: u32,
    /// The places where it ends a strip.
    pub cuts: u32,
}

impl Statistics {
    /// Counts a module's code.
    pub fn count(cx: &Context, module: &Module) -> Self {
        Self::from_counts(count(cx, module))
    }

    /// What the module of a `STAT` part states, which is what Direct3D's reflection reports. A malformed count is 0.
    pub fn stated(cx: &Context, module: &Module) -> Option<Self> {
        let node = *module.named_metadata(names::COUNTERS)?.first()?;
        let mut counts = [0; NAMES.len()];
        for pair in Field::new(cx, node, "the counters").operands().ok()?.chunks_exact(2) {
            let name = Field::new(cx, pair[0], "a name").string().unwrap_or_default();
            if let Some(position) = NAMES.iter().position(|&known| known == name) {
                counts[position] = Field::new(cx, pair[1], "a count").u32().unwrap_or(0);
            }
        }
        Some(Self::from_counts(counts))
    }

    fn from_counts(counts: [u32; NAMES.len()]) -> Self {
        let one = |counter: Counter| counts[counter as usize];
        let sum = |counters: [Counter; 3]| counters.map(one).into_iter().fold(0, u32::wrapping_add);
        Self {
            instructions: one(Counter::Instructions),
            floats: one(Counter::Floats),
            ints: one(Counter::Ints),
            uints: one(Counter::Uints),
            branches: one(Counter::Branches),
            array_bytes: sum([Counter::LocalBytes, Counter::StaticBytes, Counter::SharedBytes]),
            array_accesses: sum([
                Counter::LocalAccesses,
                Counter::StaticAccesses,
                Counter::SharedAccesses,
            ]),
            samples: one(Counter::Samples),
            comparison_samples: one(Counter::Comparisons),
            biased_samples: one(Counter::BiasedSamples),
            gradient_samples: one(Counter::GradientSamples),
            loads: one(Counter::Loads),
            stores: one(Counter::Stores),
            atomics: one(Counter::Atomics),
            barriers: one(Counter::Barriers),
            emits: one(Counter::Emits),
            cuts: one(Counter::Cuts),
        }
    }
}

/// The node of `!dx.counters` for a module without debug info, unless there is nothing to count.
pub(super) fn of(cx: &Context, module: &Module) -> Option<Metadata> {
    let pairs = NAMES.iter().zip(count(cx, module)).filter(|&(_, count)| count != 0);
    let operands =
        Vec::from_iter(pairs.flat_map(|(name, count)| [cx.md_string(name), cx.md_constant(count)]));
    (!operands.is_empty()).then(|| cx.md_tuple(operands))
}

fn count(cx: &Context, module: &Module) -> [u32; NAMES.len()] {
    let mut counts = [0u32; NAMES.len()];
    let mut add = |counter: Counter, amount: u32| {
        counts[counter as usize] = counts[counter as usize].wrapping_add(amount);
    };
    let layout = DataLayout::new(cx, module.data_layout()).ok();
    let size_of = |ty| layout.as_ref().and_then(|layout| layout.size_of(ty)).unwrap_or(0) as u32;
    for (variable, def) in module.variables() {
        if let Some([bytes, _]) = global_array(cx, module, variable) {
            add(bytes, size_of(def.ty()));
        }
    }
    for (_, body) in module.bodies() {
        for inst in body.all_insts() {
            if passes::is_debug_call(cx, module, body.kind(inst)) {
                continue;
            }
            add(Counter::Instructions, 1);
            let counter = match body.kind(inst) {
                InstKind::Alloca { ty, .. } if is_array(cx, ty) => {
                    add(Counter::LocalBytes, size_of(ty));
                    None
                }
                InstKind::Load { pointer, .. } | InstKind::Store { pointer, .. } => {
                    array_access(cx, module, body, pointer)
                }
                kind if let Some(call) = OpCall::of(cx, module, kind) => {
                    for &(counter, ops) in OPS {
                        if ops.iter().any(|ops| ops.contains(&call.op())) {
                            add(counter, 1);
                        }
                    }
                    None
                }
                kind => plain_counter(kind),
            };
            if let Some(counter) = counter {
                add(counter, 1);
            }
        }
    }
    counts
}

fn plain_counter(kind: InstKind<'_>) -> Option<Counter> {
    use BinaryOp::*;
    use CastOp::*;
    Some(match kind {
        InstKind::Binary { op: FAdd | FSub | FMul | FDiv | FRem, .. }
        | InstKind::Cast { op: FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt, .. }
        | InstKind::FCmp { .. } => Counter::Floats,
        InstKind::Binary { op: Add | Sub | Mul | SDiv | SRem | AShr, .. }
        | InstKind::Cast { op: Trunc | SExt, .. }
        | InstKind::ICmp { .. } => Counter::Ints,
        InstKind::Binary { .. } | InstKind::Cast { op: ZExt, .. } => Counter::Uints,
        InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => Counter::Atomics,
        InstKind::Fence { .. } => Counter::Fences,
        InstKind::Branch { .. } => Counter::Branches,
        _ => return None,
    })
}

fn is_array(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_kind(ty), TypeKind::Array { .. })
}

/// The counters of a global array's bytes and of its accesses. A constant table has none.
fn global_array(cx: &Context, module: &Module, variable: GlobalVariable) -> Option<[Counter; 2]> {
    let def = module.variable(variable).filter(|def| is_array(cx, def.ty()))?;
    match cx.address_space(cx.constant_type(variable))? {
        AddressSpace::GROUP_SHARED => Some([Counter::SharedBytes, Counter::SharedAccesses]),
        AddressSpace::DEFAULT if !def.is_constant && def.linkage == Linkage::Internal => {
            Some([Counter::StaticBytes, Counter::StaticAccesses])
        }
        _ => None,
    }
}

/// The counter of accesses to the array that `pointer` leads into.
fn array_access(cx: &Context, module: &Module, body: &Body, mut pointer: Value) -> Option<Counter> {
    for _ in 0..limits::MAX_INDEX_STEPS {
        let step = match pointer.as_constant().map(|constant| cx.constant_kind(constant)) {
            Some(ConstantKind::Variable(variable)) => {
                return Some(global_array(cx, module, variable)?[1]);
            }
            Some(ConstantKind::Expr(expr)) => expr.kind(),
            _ => body.definition(pointer)?,
        };
        pointer = match step {
            InstKind::Alloca { ty, .. } => {
                return is_array(cx, ty).then_some(Counter::LocalAccesses);
            }
            InstKind::GetElementPtr { pointer, .. } => pointer,
            InstKind::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value, .. } => value,
            _ => return None,
        };
    }
    None
}
