//! Rewrites the ops that a shader model lacks with older ones that do the same, as DXC's linker does.

use dxil_core::{ShaderModel, ValidatorVersion};
use dxil_interface::{Result, invalid};
use dxil_ir::{BinaryOp, Builder, Context, Function, Inst, InstKind, Module, Type, Value};
use dxil_ops::{
    BarrierMode, BarrierSemantics, BuilderExt, MemoryTypes, Op, OpCall, QuadOpKind, QuadVoteOpKind,
};
use dxil_resources::{Operands, ResourceHandle, ResourceInfo, UavFlags};
use dxil_shader::Shader;
use hashbrown::HashMap;

use crate::edits::Edits;
use crate::link::function_name;

struct Call {
    inst: Inst,
    op: Op,
    overload: Option<Type>,
    operands: Vec<Value>,
}

pub(crate) fn lower_ops(cx: &Context, shader: &mut Shader) -> Result<()> {
    let (model, module) = (shader.shader_model(), &shader.module);
    let mut work = Vec::new();
    for (function, body) in module.bodies() {
        let mut calls = Vec::new();
        for inst in body.blocks().flat_map(|block| body.walk(block)) {
            if let Some(call) = OpCall::at(cx, module, inst).filter(|it| is_lowered(cx, it, model))
            {
                let (op, overload, operands) =
                    (call.op(), call.overload(cx), call.operands().into());
                calls.push(Call { inst: inst.inst(), op, overload, operands });
            }
        }
        if !calls.is_empty() {
            work.push((function, calls));
        }
    }
    // A library's function may run in any stage, and so in one with a group.
    let has_group = shader.sole_entry().is_none_or(|entry| entry.stage.num_threads().is_some());
    let module = &mut shader.module;
    for (function, calls) in work {
        lower_calls(cx, module, function, calls, model, has_group)
            .map_err(|error| error.within(function_name(module[function].name())))?;
    }
    Ok(())
}

fn is_lowered(cx: &Context, call: &OpCall<'_>, model: ShaderModel) -> bool {
    let can_be_older = || {
        let since = call.availability(cx, ValidatorVersion::UNBOUND);
        since.is_some_and(|it| it.shader_model > model && it.linked_shader_model <= model)
    };
    match call.op() {
        Op::RAW_BUFFER_LOAD | Op::RAW_BUFFER_STORE => {
            can_be_older() || (model < ShaderModel::V6_3 && is_wide(cx, call.overload(cx)))
        }
        Op::RAW_BUFFER_VECTOR_LOAD | Op::RAW_BUFFER_VECTOR_STORE => model < ShaderModel::V6_9,
        Op::IS_NAN | Op::IS_INF | Op::IS_FINITE | Op::IS_NORMAL => {
            model < ShaderModel::V6_9
                && call.overload(cx).is_some_and(|it| cx.scalar_type(it) == cx.f16())
        }
        Op::QUAD_VOTE | Op::BARRIER_BY_MEMORY_TYPE => can_be_older(),
        _ => false,
    }
}

fn is_wide(cx: &Context, ty: Option<Type>) -> bool {
    ty.and_then(|ty| cx.number_bits(ty)) == Some(64)
}

fn lower_calls(
    cx: &Context,
    module: &mut Module,
    function: Function,
    calls: Vec<Call>,
    model: ShaderModel,
    has_group: bool,
) -> Result<()> {
    let mut edits = Edits::new(cx, module, function);
    // The members of the result of each load that became several.
    let mut split_loads = HashMap::<Value, Vec<Value>>::new();
    for Call { inst, op, overload, operands } in calls {
        let b = edits.before(inst);
        let number = |value: Value| cx.as_uint(value).unwrap_or(0) as u32;
        let ty = overload.unwrap_or(cx.i32());
        let mut result = None;
        match (op, &operands[..]) {
            (Op::RAW_BUFFER_LOAD, &[handle, x, y, _, _]) if !is_wide(cx, overload) => {
                result = Some(b.dx().buffer_load(ty, handle, x, y));
            }
            (Op::RAW_BUFFER_LOAD, &[handle, x, y, mask, _]) => {
                let count = u32::BITS - (number(mask) & 0xf).leading_zeros();
                let mut members = Buffer::new(cx, handle, [x, y], model).load(b, ty, count);
                members.resize(4, cx.undef(ty).into());
                split_loads.insert(inst.into(), members);
            }
            (Op::RAW_BUFFER_VECTOR_LOAD, &[handle, x, y, _]) => {
                let (scalar, len) = (cx.scalar_type(ty), cx.vector_len(ty));
                let loaded =
                    Buffer::new(cx, handle, [x, y], model).load(b, scalar, len.unwrap_or(1));
                let vector = if len.is_some() { vec![b.aggregate(ty, &loaded)] } else { loaded };
                split_loads.insert(inst.into(), vector);
            }
            (Op::RAW_BUFFER_STORE, &[handle, x, y, v0, v1, v2, v3, mask, _]) => {
                if is_wide(cx, overload) {
                    let values = &[v0, v1, v2, v3][..(number(mask) & 0xf).trailing_ones() as usize];
                    Buffer::new(cx, handle, [x, y], model).store(b, values);
                } else {
                    b.dx().buffer_store(handle, x, y, v0, v1, v2, v3, mask);
                }
            }
            (Op::RAW_BUFFER_VECTOR_STORE, &[handle, x, y, vector, _]) => {
                Buffer::new(cx, handle, [x, y], model).store(b, vector);
            }
            (Op::IS_NAN | Op::IS_INF | Op::IS_FINITE | Op::IS_NORMAL, &[half]) => {
                result = Some(classify_half(b, op, half));
            }
            (Op::QUAD_VOTE, &[condition, kind]) => {
                let is_all = number(kind) == u32::from(QuadVoteOpKind::ALL.raw());
                result = Some(quad_vote(b, condition, is_all));
            }
            (Op::BARRIER_BY_MEMORY_TYPE, &[memory, semantics]) => {
                let memory = MemoryTypes::from_bits_retain(number(memory));
                let semantics = BarrierSemantics::from_bits_retain(number(semantics));
                b.dx().barrier(barrier_mode(memory, semantics, has_group));
            }
            // The validator reports a call with the wrong operands.
            _ => continue,
        }
        match result {
            Some(result) => edits.replace(inst, result),
            None => edits.remove(inst),
        }
    }
    if !split_loads.is_empty() {
        replace_members(&mut edits, &split_loads, model)?;
    }
    edits.finish()
}

fn replace_members(
    edits: &mut Edits<'_>,
    split_loads: &HashMap<Value, Vec<Value>>,
    model: ShaderModel,
) -> Result<()> {
    for inst in Vec::from_iter(edits.b.body().all_insts()) {
        let body = edits.b.body();
        let Some(members) = body.operands(inst).iter().find_map(|it| split_loads.get(it)) else {
            continue;
        };
        match body.kind(inst) {
            InstKind::ExtractValue { indices: &[index], .. }
                if let Some(&member) = members.get(index as usize) =>
            {
                edits.replace(inst, member);
            }
            _ => {
                return Err(invalid!(
                    "op `RawBufferLoad` cannot give the status of a load of 64-bit numbers or of a vector at shader model {model}"
                ));
            }
        }
    }
    Ok(())
}

/// A place in a raw or a structured buffer, whose accesses are split as the shader model demands.
struct Buffer {
    handle: ResourceHandle,
    address: Vec<Value>,
}

impl Buffer {
    fn new(cx: &Context, handle: Value, [x, y]: [Value; 2], model: ShaderModel) -> Self {
        // Only the form of the address matters, and a raw buffer's has no second part.
        let (info, address) = match cx.is_undef(y) {
            true => (ResourceInfo::rw_raw_buffer(UavFlags::empty()), vec![x]),
            false => (ResourceInfo::rw_structured_buffer(4, 1, UavFlags::empty()), vec![x, y]),
        };
        Self { handle: ResourceHandle::new(handle, info, model), address }
    }

    fn load(&self, b: &mut Builder<'_>, ty: Type, count: u32) -> Vec<Value> {
        self.handle.load(b, &self.address[..], ty, count).to_vec()
    }

    fn store(&self, b: &mut Builder<'_>, values: impl Operands) {
        self.handle.store(b, &self.address[..], values);
    }
}

/// Asks of a `float` what is asked of a `half`, or of a vector of them.
fn classify_half(b: &mut Builder<'_>, op: Op, half: Value) -> Value {
    let cx = b.context();
    let len = cx.vector_len(b.type_of(half));
    let wide = b.fpext(half, len.map_or(cx.f32(), |len| cx.vector(cx.f32(), len)));
    let answer = b.dx().call(op, &[], &[wide]);
    if op != Op::IS_NORMAL {
        return answer;
    }
    // A denormal `half` is a normal `float`.
    let mut least = b.value(dxil_ir::f16::MIN_POSITIVE.to_f32());
    if let Some(len) = len {
        least = b.aggregate(b.type_of(wide), &vec![least; len as usize]);
    }
    let magnitude = b.dx().call(Op::FABS, &[], &[wide]);
    let is_large = b.fcmp(dxil_ir::FloatPredicate::Oge, magnitude, least);
    b.and(answer, is_large)
}

fn quad_vote(b: &mut Builder<'_>, condition: Value, is_all: bool) -> Value {
    use QuadOpKind as Q;
    let own = b.zext(condition, b.context().i32());
    let mut votes = own;
    for direction in [Q::READ_ACROSS_X, Q::READ_ACROSS_Y, Q::READ_ACROSS_DIAGONAL] {
        let other = b.dx().quad_op(own, direction);
        votes = b.binary(if is_all { BinaryOp::And } else { BinaryOp::Or }, votes, other);
    }
    b.icmp(dxil_ir::IntPredicate::Ne, votes, 0u32)
}

/// Follows `TranslateToBarrierMode` in DXC's `DxilOperations.cpp`.
fn barrier_mode(memory: MemoryTypes, semantics: BarrierSemantics, has_group: bool) -> BarrierMode {
    // `ALL` means whatever memory the stage has.
    let is_shared = memory.contains(MemoryTypes::GROUP_SHARED);
    let is_shared = is_shared && (has_group || memory != MemoryTypes::ALL);
    let mut mode = BarrierMode::empty();
    mode.set(BarrierMode::SYNC_THREAD_GROUP, semantics.contains(BarrierSemantics::GROUP_SYNC));
    mode.set(BarrierMode::GROUP_SHARED_FENCE, is_shared);
    if memory.contains(MemoryTypes::UAV) {
        if semantics.contains(BarrierSemantics::DEVICE_SCOPE) {
            mode |= BarrierMode::UAV_FENCE_GLOBAL;
        } else if semantics.contains(BarrierSemantics::GROUP_SCOPE) {
            mode |= BarrierMode::UAV_FENCE_THREAD_GROUP;
        }
    }
    mode
}
