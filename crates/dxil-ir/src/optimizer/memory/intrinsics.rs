//! Turns `llvm.memcpy`, `llvm.memmove` and `llvm.memset` into loads and stores, and drops lifetime markers.
//!
//! Where the bytes are a whole value, that value is copied, which SROA can split. Any other range is copied as words
//! or bytes through casts, which leaves its objects to [`flatten_memory`](super::flatten_memory).

use super::definition;
use crate::error::Result;
use crate::inst::Operation;
use crate::optimizer::cursor::Cursor;
use crate::{
    AddressSpace, Align, BinaryOp, Body, CastOp, Cfg, Context, DataLayout, Inst, InstKind,
    IntPredicate, MemoryAccess, Module, Type, Value,
};

/// The most words or bytes that are moved without a loop.
const MAX_UNROLLED: u64 = 32;
/// The most bytes that are copied as one value.
const MAX_TYPED_COPY: u64 = 1 << 16;
/// How many casts and `getelementptr`s are looked through.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Copy,
    Move,
    Set,
    Marker,
}

fn kind_of(name: &[u8]) -> Option<Kind> {
    let kinds = [
        ("memcpy.", Kind::Copy),
        ("memmove.", Kind::Move),
        ("memset.", Kind::Set),
        ("lifetime.", Kind::Marker),
    ];
    let name = name.strip_prefix(b"llvm.")?;
    kinds.into_iter().find(|it| name.starts_with(it.0.as_bytes())).map(|it| it.1)
}

/// Returns whether there were any.
pub(in crate::optimizer) fn lower_memory_intrinsics(
    cx: &Context,
    module: &Module,
    body: &mut Body,
    cfg: &mut Cfg,
) -> Result<bool> {
    let mut calls = Vec::new();
    for inst in body.all_insts() {
        if let InstKind::Call { callee, .. } = body.kind(inst)
            && let Some(def) = cx.as_function(callee).and_then(|it| module.function(it))
            && let Some(kind) = kind_of(def.name()).filter(|_| body.inst_type(inst) == cx.void())
        {
            calls.push((inst, kind));
        }
    }
    if calls.is_empty() {
        return Ok(false);
    }
    let layout = DataLayout::for_memory(cx, module)?;
    // From the last, so that splitting a block moves each instruction once.
    for (call, kind) in calls.into_iter().rev() {
        let mut at = Cursor { cx, body, before: call };
        if kind == Kind::Marker || lower(&mut at, &layout, kind).is_some() {
            body.remove(call);
        }
    }
    *cfg = Cfg::new(body);
    Ok(true)
}

/// `None` for a call that does not have the intrinsic's type.
fn lower(at: &mut Cursor<'_>, layout: &DataLayout<'_>, kind: Kind) -> Option<()> {
    let (cx, call): (_, Inst) = (at.cx, at.before);
    let &[target, source, len, align, ..] = at.body.operands(call) else { return None };
    let is_pointer = |value| cx.pointee(at.type_of(value)).is_some();
    let has_source =
        if kind == Kind::Set { at.type_of(source) == cx.i8() } else { is_pointer(source) };
    if !is_pointer(target) || !has_source || cx.int_bits(at.type_of(len)).is_none() {
        return None;
    }
    let bytes = cx.as_uint(len);
    if let Some(bytes) = bytes.filter(|_| kind != Kind::Set || cx.is_zero(source)) {
        let targets = typed_views(at, layout, target, bytes);
        let sources = if kind == Kind::Set {
            targets.clone()
        } else {
            typed_views(at, layout, source, bytes)
        };
        for &(to, depth, ty) in
            targets.iter().filter(|_| kind == Kind::Set || bytes <= MAX_TYPED_COPY)
        {
            let Some(&(from, from_depth, _)) = sources.iter().find(|it| it.2 == ty) else {
                continue;
            };
            let mut value = cx.zero(ty).into();
            if kind != Kind::Set {
                let from = first_member(at, from, from_depth, ty);
                value = at.load(from);
            }
            let to = first_member(at, to, depth, ty);
            at.store(value, to);
            return Some(());
        }
    }

    let has_words = bytes.is_some_and(|it| it % 4 == 0) && cx.as_uint(align) >= Some(4);
    let (unit, size) = if has_words { (cx.i32(), 4) } else { (cx.i8(), 1) };
    let target = cast(at, target, unit);
    let source = match kind {
        Kind::Set if has_words => {
            let byte = at.resize(source, unit, CastOp::ZExt);
            at.with_constant(BinaryOp::Mul, byte, 0x0101_0101)
        }
        Kind::Set => source,
        _ => cast(at, source, unit),
    };
    let element = |at: &mut Cursor<'_>, pointer, index| {
        at.add(Operation::GetElementPtr { in_bounds: true }, at.type_of(pointer), &[pointer, index])
    };
    let access =
        MemoryAccess { align: Align::new(size).unwrap_or_default(), ..MemoryAccess::default() };
    let read = |at: &mut Cursor<'_>, index| {
        if kind == Kind::Set {
            return source;
        }
        let address = element(at, source, index);
        at.add(Operation::Load(access), unit, &[address])
    };
    let write = |at: &mut Cursor<'_>, index, value| {
        let address = element(at, target, index);
        at.add(Operation::Store(access), cx.void(), &[value, address]);
    };
    let count = bytes.map(|bytes| bytes / size);
    if let Some(count) = count.filter(|&count| count <= MAX_UNROLLED) {
        // All loads come first, since the ranges may overlap.
        let indices = (0..count as u32).map(|index| Value::from(cx.constant(index)));
        let values = Vec::from_iter(indices.clone().map(|index| read(at, index)));
        for (index, value) in indices.zip(values) {
            write(at, index, value);
        }
        return Some(());
    }
    let count = count
        .map_or_else(|| at.resize(len, cx.i32(), CastOp::ZExt), |it| cx.constant(it as u32).into());
    let may_overlap = kind == Kind::Move && at.type_of(source) == at.type_of(target);
    let goes_down =
        may_overlap.then(|| at.add(Operation::ICmp(IntPredicate::Ugt), cx.i1(), &[target, source]));
    at.repeat(count, |at, mut index| {
        if let Some(goes_down) = goes_down {
            let left = at.binary(BinaryOp::Sub, count, index);
            let from_end = at.with_constant(BinaryOp::Add, left, u32::MAX.into());
            index = at.select(goes_down, from_end, index);
        }
        let value = read(at, index);
        write(at, index, value);
    });
    Some(())
}

/// The values of `bytes` bytes that start at `pointer`: each a base, how many first members deep, and a type.
fn typed_views(
    at: &Cursor<'_>,
    layout: &DataLayout<'_>,
    mut pointer: Value,
    bytes: u64,
) -> Vec<(Value, usize, Type)> {
    let cx = at.cx;
    for _ in 0..MAX_STEPS {
        pointer = match definition(cx, at.body, pointer) {
            Some(InstKind::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value }) => value,
            Some(InstKind::GetElementPtr { pointer, indices, .. })
                if indices.iter().all(|&it| cx.is_zero(it)) =>
            {
                pointer
            }
            _ => break,
        };
    }
    let types = std::iter::successors(cx.pointee(at.type_of(pointer)), |&ty| cx.member_type(ty, 0));
    let views = types.enumerate().filter(|&(_, ty)| layout.size_of(ty) == Some(bytes));
    views.map(|(depth, ty)| (pointer, depth, ty)).collect()
}

fn first_member(at: &mut Cursor<'_>, base: Value, depth: usize, ty: Type) -> Value {
    if depth == 0 { base } else { at.member_address(base, &vec![0; depth], ty) }
}

fn cast(at: &mut Cursor<'_>, pointer: Value, pointee: Type) -> Value {
    let space = at.cx.address_space(at.type_of(pointer)).unwrap_or(AddressSpace::DEFAULT);
    at.bitcast(pointer, at.cx.pointer_in(pointee, space))
}
