//! Merges neighbouring loads, and neighbouring stores, of a raw or structured buffer, and narrows a load's mask to
//! the components that are used.
//!
//! Direct3D checks the bounds of each component by itself, so a wider access gives the same, unless the address
//! wraps round inside it. Accesses are therefore merged only within a span that is known to be aligned.

use dxil_core::ResourceKind;
use dxil_ir::passes::{CallSite, Effect, Intrinsics};
use dxil_ir::{
    BinaryOp, Block, Body, Builder, Context, Error, Function, Inst, InstKind, Module, Type, Uses,
    Value,
};
use dxil_ops::{BuilderExt, Op, OpCall};
use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

use super::DxIntrinsics;

/// The most components of one access. A load's result has its status after them.
const COMPONENTS: u32 = 4;
/// How many additions, shifts and products of an address are looked through.
const MAX_DEPTH: usize = 4;

/// What accesses must share to be merged. The address is `base * scale` plus a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Type,
    handle: Value,
    /// The element of a structured buffer.
    element: Option<Value>,
    base: Option<Value>,
    scale: u32,
    /// Which aligned span the constant is in.
    span: u32,
}

#[derive(Clone, Copy)]
struct Access {
    inst: Inst,
    /// Its place in the block.
    order: usize,
    offset: u32,
    /// How many components it stores, or has uses of.
    count: u32,
}

/// Accesses that become one, in the order of their addresses.
struct Run {
    key: Key,
    accesses: Vec<Access>,
    count: u32,
}

type Groups = IndexMap<Key, Vec<Access>, DefaultHashBuilder>;

/// Returns whether it left dead code.
pub(super) fn merge_accesses(
    intrinsics: &DxIntrinsics<'_>,
    cx: &Context,
    module: &mut Module,
) -> Result<bool, Error> {
    let is_buffer = |it: &dxil_resources::Resource| {
        matches!(it.info().kind(), ResourceKind::RAW_BUFFER | ResourceKind::STRUCTURED_BUFFER)
    };
    let has_heaps = intrinsics.resources.target().shader_model() >= dxil_core::ShaderModel::V6_6;
    if !has_heaps && !intrinsics.resources.iter().any(is_buffer) {
        return Ok(false);
    }
    let mut has_changed = false;
    for function in Vec::from_iter(module.bodies().map(|(function, _)| function)) {
        let Some(body) = module.body(function) else { continue };
        let mut finder =
            Finder { intrinsics, cx, module, body, used: body.inst_map(), runs: Vec::new() };
        if !finder.find_used_components() {
            continue;
        }
        for block in body.blocks() {
            finder.scan(block);
        }
        let runs = finder.runs;
        if !runs.is_empty() {
            rewrite(cx, module, function, &runs)?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}

struct Finder<'a> {
    intrinsics: &'a DxIntrinsics<'a>,
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    /// One more than the last member of each result that is used.
    used: dxil_ir::HandleMap<Inst, u32>,
    runs: Vec<Run>,
}

fn is_buffer_access(op: Op) -> bool {
    matches!(op, Op::BUFFER_LOAD | Op::RAW_BUFFER_LOAD) || is_store(op)
}

fn is_store(op: Op) -> bool {
    matches!(op, Op::BUFFER_STORE | Op::RAW_BUFFER_STORE)
}

fn bytes_of(cx: &Context, ty: Type) -> u32 {
    cx.number_bits(ty).unwrap_or(0) / 8
}

impl Finder<'_> {
    /// Returns whether there is any buffer access.
    fn find_used_components(&mut self) -> bool {
        let is_access = |inst| {
            OpCall::at(self.cx, self.module, inst).is_some_and(|call| is_buffer_access(call.op()))
        };
        let mut has_any = false;
        for inst in
            self.body.blocks().flat_map(|block| self.body.walk(block)).filter(|it| !it.is_binary())
        {
            has_any = has_any || is_access(inst);
            let end = match inst.kind() {
                InstKind::ExtractValue { indices: &[index], .. } => index + 1,
                _ => u32::MAX,
            };
            for def in inst.operands().iter().filter_map(|operand| operand.as_inst()) {
                self.used[def] = self.used[def].max(end);
            }
        }
        has_any
    }

    fn scan(&mut self, block: Block) {
        let (cx, body) = (self.cx, self.body);
        let (mut fixed, mut loads, mut stores) =
            (Groups::default(), Groups::default(), Groups::default());
        for (order, inst) in body.walk(block).filter(|it| !it.is_binary()).enumerate() {
            let (call, inst) = (OpCall::at(cx, self.module, inst), inst.inst());
            let access = call.and_then(|call| self.access(call, inst, order));
            if access.is_none() && loads.is_empty() && stores.is_empty() {
                continue;
            }
            let effect = match body.kind(inst) {
                InstKind::Call { .. } => {
                    self.intrinsics.effect(CallSite::new(cx, self.module, body, inst))
                }
                InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. } => None,
                _ => continue,
            };
            // Two UAVs may be the same memory, so stores wait only for the next one of their own group.
            let goes_on = access.is_some_and(|(key, _)| stores.contains_key(&key));
            if effect != Some(Effect::Pure) && !goes_on {
                self.finish(&mut stores);
            }
            if effect.is_none_or(Effect::is_observable) {
                self.finish(&mut loads);
            }
            if let Some((key, access)) = access {
                let groups = match effect {
                    Some(Effect::Pure) => &mut fixed,
                    Some(Effect::Reads) => &mut loads,
                    _ => &mut stores,
                };
                groups.entry(key).or_default().push(access);
            }
        }
        for groups in [&mut fixed, &mut loads, &mut stores] {
            self.finish(groups);
        }
    }

    fn access(&self, call: OpCall<'_>, inst: Inst, order: usize) -> Option<(Key, Access)> {
        let (cx, op) = (self.cx, call.op());
        let (true, &[handle, x, y, ..]) = (is_buffer_access(op), call.operands()) else {
            return None;
        };
        let count = if is_store(op) {
            cx.as_uint(call.operand("mask")?)?.trailing_ones()
        } else {
            self.used[inst]
        };
        let ty = call.overload(cx).filter(|&ty| {
            bytes_of(cx, ty) >= 4 || self.intrinsics.has_native_16_bits(self.module)
        })?;
        if !(1..=COMPONENTS).contains(&count) || !self.body.attachments(inst).is_empty() {
            return None;
        }
        // A load may have uses of components that its mask leaves undefined.
        let count = count.min(
            call.operand("mask")
                .map_or(Some(COMPONENTS), |it| Some(cx.as_uint(it)?.trailing_ones()))?,
        );
        let (element, address) = match self
            .intrinsics
            .resource(CallSite::new(cx, self.module, self.body, inst), handle)?
            .kind()
        {
            ResourceKind::RAW_BUFFER => (None, x),
            ResourceKind::STRUCTURED_BUFFER => (Some(x), y),
            _ => return None,
        };
        let (base, scale, offset) = self.split_address(address);
        let span = offset.checked_shr(scale.trailing_zeros()).unwrap_or(0);
        (count > 0).then_some((
            Key { op, ty, handle, element, base, scale, span },
            Access { inst, order, offset, count },
        ))
    }

    fn split_address(&self, mut base: Value) -> (Option<Value>, u32, u32) {
        let (mut scale, mut offset) = (1u32, 0u32);
        for _ in 0..MAX_DEPTH {
            let Some(InstKind::Binary { op, lhs, rhs, .. }) = self.body.definition(base) else {
                break;
            };
            match (op, self.cx.as_uint(rhs).map(|it| it as u32)) {
                (BinaryOp::Add, Some(added)) => {
                    offset = offset.wrapping_add(added.wrapping_mul(scale))
                }
                (BinaryOp::Shl, Some(shift @ ..32)) => scale <<= shift,
                (BinaryOp::Mul, Some(factor)) => scale = scale.wrapping_mul(factor),
                _ => break,
            }
            base = lhs;
        }
        match self.cx.as_uint(base) {
            Some(constant) => (None, 0, offset.wrapping_add((constant as u32).wrapping_mul(scale))),
            None => (Some(base), scale, offset),
        }
    }

    fn finish(&mut self, groups: &mut Groups) {
        for (key, mut accesses) in std::mem::take(groups) {
            let bytes = bytes_of(self.cx, key.ty);
            accesses.sort_by_key(|access| access.offset);
            // Stores that overlap must keep their order.
            let overlaps =
                |pair: &[Access]| pair[1].offset - pair[0].offset < pair[0].count * bytes;
            if is_store(key.op) && accesses.windows(2).any(overlaps) {
                continue;
            }
            let mut rest = &accesses[..];
            while let Some(first) = rest.first() {
                let (mut count, mut len) = (first.count, 1);
                while let Some(next) = rest.get(len)
                    && let (distance, 0) =
                        ((next.offset - first.offset) / bytes, (next.offset - first.offset) % bytes)
                    && distance + next.count <= COMPONENTS
                    && (distance == count || !is_store(key.op))
                {
                    (count, len) = (count.max(distance + next.count), len + 1);
                }
                let mask = || self.cx.as_uint(self.body.operands(first.inst)[4]);
                if len > 1 || (key.op == Op::RAW_BUFFER_LOAD && mask() != Some((1 << count) - 1)) {
                    self.runs.push(Run { key, accesses: rest[..len].to_vec(), count });
                }
                rest = &rest[len..];
            }
        }
    }
}

fn rewrite(
    cx: &Context,
    module: &mut Module,
    function: Function,
    runs: &[Run],
) -> Result<(), Error> {
    let mut b = Builder::new(cx, module, function);
    let (uses, mut results) = (Uses::new(b.body()), Vec::new());
    for Run { key, accesses, count } in runs {
        let (lowest, mask) = (accesses[0], b.value(((1 << count) - 1) as u8));
        if accesses.len() == 1 {
            b.body_mut().operands_mut(lowest.inst)[4] = mask;
            continue;
        }
        // Loads move up to the first of them, and stores down to the last.
        let in_order = accesses.iter().copied();
        let anchor = if is_store(key.op) {
            in_order.max_by_key(|it| it.order)
        } else {
            in_order.min_by_key(|it| it.order)
        };
        let anchor = anchor.unwrap_or(lowest);
        b.position_before(anchor.inst);
        b.set_location(b.body().location(anchor.inst));
        let operands_of = |b: &Builder<'_>, inst| {
            b.body().operands(inst).split_last().map_or(Vec::new(), |it| it.1[1..].to_vec())
        };
        let mut operands = operands_of(&b, lowest.inst);
        let address = if key.element.is_some() { 2 } else { 1 };
        if anchor.order < lowest.order && operands[address].as_constant().is_none() {
            operands[address] = b.add(
                operands_of(&b, anchor.inst)[address],
                lowest.offset.wrapping_sub(anchor.offset),
            );
        }
        let position = |access: &Access| (access.offset - lowest.offset) / bytes_of(cx, key.ty);
        if is_store(key.op) {
            for access in accesses {
                let values = &operands_of(&b, access.inst)[3..][..access.count as usize];
                operands[3 + position(access) as usize..][..values.len()].copy_from_slice(values);
            }
            operands[3 + COMPONENTS as usize] = mask;
        } else if key.op == Op::RAW_BUFFER_LOAD {
            operands[3] = mask;
        }
        let merged = b.dx().call(key.op, &[key.ty], &operands);
        let mut components = [None; COMPONENTS as usize];
        for access in accesses {
            for &user in uses.users(access.inst) {
                let InstKind::ExtractValue { indices: &[index], .. } = b.body().kind(user) else {
                    continue;
                };
                let index = (position(access) + index).min(count - 1);
                let value = *components[index as usize]
                    .get_or_insert_with(|| b.extract_value(merged, index));
                results.push((user.into(), value));
            }
        }
        for access in accesses {
            for &user in uses.users(access.inst) {
                b.body_mut().remove(user);
            }
            b.body_mut().remove(access.inst);
        }
    }
    b.body_mut().replace_uses(cx, results);
    b.finish()
}
