//! Finding the members of constant buffers that the code may read.
//!
//! A row that is constant, or a choice between constants, marks the members that it holds. Any other row is
//! taken to stay inside an array, and marks each array that its [range](super::range) meets.

use std::ops::Range;

use dxil_core::ResourceKind;
use dxil_ir::{Body, Context, Inst, InstKind, Type, TypeKind, Value};
use dxil_ops::{DxType, Op, OpCall};
use dxil_resources::Resource;
use hashbrown::HashMap;

use super::range::{Ranges, ValueRange};
use crate::Shader;
use crate::annotations::{StructAnnotation, TypeAnnotations};
use crate::layout::ROW_BYTES;

const ROW: i64 = ROW_BYTES as i64;
const ALL_BYTES: Range<i64> = 0..i64::MAX;

/// What the code reads of one buffer.
#[derive(Default)]
struct Reads {
    bytes: Vec<Range<i64>>,
    /// The range of each dynamic row index, and the row that it starts at if that is known.
    rows: Vec<(ValueRange, Option<i64>)>,
}

impl Shader {
    /// Sets [`used`](crate::annotations::FieldAnnotation::used) on the members of constant buffers.
    pub(crate) fn mark_used_members(&mut self, cx: &Context) {
        let mut annotations = std::mem::take(&mut self.annotations);
        mark_used(cx, self, &mut annotations);
        self.annotations = annotations;
    }
}

/// Marks the members of constant buffers and `tbuffer`s that the shader may read, and no others. A module with
/// no code, such as that of a `STAT` part, keeps its marks.
pub(super) fn mark_used(cx: &Context, shader: &Shader, annotations: &mut TypeAnnotations) {
    // The member of a buffer that has only one is never marked: see `LayoutReader`.
    let has_members = |&ty: &Type| annotations.of_struct(ty).is_some_and(|it| it.fields.len() > 1);
    if annotations.structs().len() == 0 || shader.module.bodies().next().is_none() {
        return;
    }
    let types = shader.resources.iter().filter_map(|it| members_type(cx, it)).filter(has_members);
    let mut reads: HashMap<Type, Reads> = types.map(|ty| (ty, Reads::default())).collect();
    if reads.is_empty() {
        return;
    }
    for (_, body) in shader.module.bodies() {
        Code { cx, shader, body }.note_reads(&mut reads);
    }
    let mut arrays = HashMap::new();
    annotations.retain_structs(|ty, annotation| {
        if let Some(reads) = reads.remove(&ty) {
            mark_fields(cx, ty, annotation, reads, &mut arrays);
        }
        true
    });
}

/// The struct that a constant buffer or a `tbuffer` holds.
fn members_type(cx: &Context, resource: &Resource) -> Option<Type> {
    let has_rows = matches!(resource.info().kind(), ResourceKind::CBUFFER | ResourceKind::TBUFFER);
    has_rows.then(|| resource.hlsl_type(cx))?
}

struct Code<'a> {
    cx: &'a Context,
    shader: &'a Shader,
    body: &'a Body,
}

/// A load from a buffer.
struct Load {
    buffer: Type,
    index: Value,
    /// The bytes that the index counts in.
    unit: i64,
    /// The bytes of it that the code goes on to use.
    used: Vec<Range<i64>>,
}

impl Code<'_> {
    fn note_reads(&self, reads: &mut HashMap<Type, Reads>) {
        let Self { cx, shader, body } = *self;
        // Binary operators are most of the code, and take neither a handle nor a row.
        let insts =
            || body.blocks().flat_map(|block| body.walk(block)).filter(|it| !it.is_binary());
        // Find the loads.
        let (mut loads, mut positions) = (Vec::new(), body.inst_map::<Option<usize>>());
        let handle_type = DxType::Handle.ty(cx);
        for it in insts() {
            if let Some(call) = OpCall::at(cx, &shader.module, it) {
                if let Some(load) = self.load(it.inst(), call) {
                    positions[it.inst()] = (load.unit == ROW).then_some(loads.len());
                    loads.push((it.inst(), load));
                }
                continue;
            }
            // A handle that goes into a phi, a variable or another function may be read in any way.
            let handles =
                it.operands().iter().filter(|&&it| body.value_type(cx, it) == handle_type);
            for buffer in handles.filter_map(|&handle| self.buffer_of(handle)) {
                reads.entry(buffer).and_modify(|reads| reads.bytes.push(ALL_BYTES));
            }
        }
        // Find which components of each loaded row are used.
        for user in insts() {
            for row in user.operands().iter().filter_map(|operand| operand.as_inst()) {
                if let Some(position) = positions[row] {
                    loads[position].1.used.push(self.used_bytes(row, user.inst()));
                }
            }
        }
        // Combine those with the range of each index.
        let ranges = Ranges::new(cx, shader, body);
        for (inst, Load { buffer, index, unit, used }) in loads {
            let Some(reads) = reads.get_mut(&buffer).filter(|_| !used.is_empty()) else { continue };
            let range = ranges.of(index);
            for start in range.choices.iter().map(|choice| choice * unit) {
                reads.bytes.extend(used.iter().map(|used| start + used.start..start + used.end));
            }
            if !range.choices.is_empty() {
                continue;
            } else if unit == ROW {
                reads.rows.push((range, ranges.at_first(index, inst).constant()));
            } else {
                reads.bytes.push(range.min..range.max + ROW);
            }
        }
    }

    fn buffer_of(&self, handle: Value) -> Option<Type> {
        let Self { cx, shader, body } = *self;
        members_type(cx, shader.resources.trace(cx, &shader.module, body, handle).resource()?)
    }

    fn load(&self, inst: Inst, call: OpCall<'_>) -> Option<Load> {
        let (unit, used) = match call.op() {
            Op::CBUFFER_LOAD_LEGACY | Op::BUFFER_LOAD => (ROW, None),
            Op::CBUFFER_LOAD => {
                let ty = self.body.inst_type(inst);
                let bits = self.cx.number_bits(ty);
                (1, Some(0..bits.map_or(ROW, |bits| (bits / 8).into())))
            }
            _ => return None,
        };
        let &[handle, index, ..] = call.operands() else { return None };
        Some(Load { buffer: self.buffer_of(handle)?, index, unit, used: Vec::from_iter(used) })
    }

    /// The bytes of a loaded row that `user` takes.
    fn used_bytes(&self, row: Inst, user: Inst) -> Range<i64> {
        let InstKind::ExtractValue { indices: &[index], .. } = self.body.kind(user) else {
            return 0..ROW;
        };
        // A `tbuffer`'s four words are followed by a status.
        let size = match self.cx.member_count(self.body.inst_type(row)) {
            Some(count @ (2 | 8)) => ROW / count as i64,
            _ => ROW / 4,
        };
        let start = (i64::from(index) * size).min(ROW);
        start..(start + size).min(ROW)
    }
}

/// A member that a dynamic row index can address: an array, a matrix, or a struct that holds one.
struct Indexable {
    bytes: Range<i64>,
    /// The bytes from one element to the next.
    stride: i64,
}

fn mark_fields(
    cx: &Context,
    ty: Type,
    annotation: &mut StructAnnotation,
    Reads { mut bytes, rows }: Reads,
    arrays: &mut HashMap<Type, bool>,
) {
    let size = i64::from(annotation.size);
    let mut fields = Vec::from_iter(annotation.fields.iter_mut().zip(cx.type_kind(ty).parts()));
    dxil_core::sort_by_key(&mut fields, |(field, _)| field.offset);
    // A field extends up to the next one.
    let starts =
        Vec::from_iter(fields.iter().map(|(field, _)| i64::from(field.offset.unwrap_or(0))));
    let extent = |index: usize| starts[index]..starts.get(index + 1).copied().unwrap_or(i64::MAX);

    // Find the members that can be indexed dynamically.
    let mut indexables = Vec::new();
    let mut is_indexable = vec![false; fields.len()];
    for (index, &(_, ty)) in
        fields.iter().enumerate().filter(|(_, (_, ty))| holds_array(cx, *ty, arrays))
    {
        let Range { start, end } = extent(index);
        let end = if end == i64::MAX { size.max(start + 1) } else { end };
        let len = if let TypeKind::Array { len, .. } = cx.type_kind(ty) { len.max(1) } else { 1 };
        let stride = ((end - start) as u64).div_ceil(ROW as u64).div_ceil(len) as i64 * ROW;
        indexables.push(Indexable { bytes: start..end, stride });
        is_indexable[index] = true;
    }
    // Turn each dynamic row index into the bytes that it can reach.
    let mut indexed = Vec::new();
    for (range, first) in rows {
        let span = range.min * ROW..(range.max + 1) * ROW;
        if range.counts_bytes {
            // An offset in bytes can also pick a component of the vector that it starts in.
            bytes.push(span.start..span.start + ROW);
        }
        match narrow(&indexables, span.clone(), first) {
            // An index that starts outside every array may as well be negative as large.
            Some(span) if !range.has_max() && !is_inside(&indexables, span.start) => {
                indexed.push(ALL_BYTES)
            }
            Some(span) => indexed.push(span),
            // With no array in reach, the code picks among other members, or the assumptions do not hold.
            None => {
                indexed.extend((range.min < 0 || !range.has_max()).then_some(ALL_BYTES));
                bytes.push(span);
            }
        }
    }

    let extents = || (0..starts.len()).map(extent);
    let marks = overlaps(extents(), bytes).zip(overlaps(extents(), indexed)).zip(is_indexable);
    for ((field, _), ((is_read, is_indexed), is_indexable)) in fields.iter_mut().zip(marks) {
        field.used = is_read || (is_indexed && is_indexable);
    }
}

/// The first member that ends after `byte`.
fn first_past(indexables: &[Indexable], byte: i64) -> Option<&Indexable> {
    indexables.get(indexables.partition_point(|it| it.bytes.end <= byte))
}

/// Whether the row at `byte` holds a part of any of them.
fn is_inside(indexables: &[Indexable], byte: i64) -> bool {
    first_past(indexables, byte).is_some_and(|it| it.bytes.start < byte + ROW)
}

/// The bytes that a row within `span` can lead to, or `None` if they hold no array.
///
/// A loop that starts at an end of one array, and walks into it, stays in that one.
fn narrow(
    indexables: &[Indexable],
    span: Range<i64>,
    first_row: Option<i64>,
) -> Option<Range<i64>> {
    first_past(indexables, span.start).filter(|it| it.bytes.start < span.end)?;
    let walked = first_row.map(|row| row * ROW).and_then(|at| {
        let Indexable { bytes, stride } =
            first_past(indexables, at).filter(|it| it.bytes.start < at + ROW)?;
        let walks_up = at == span.start && at < bytes.start + stride;
        let walks_down = at + ROW == span.end && at >= bytes.end - stride;
        (walks_up || walks_down).then(|| bytes.clone())
    });
    Some(walked.unwrap_or(span))
}

/// Whether each of `extents`, which are sorted, shares a byte with any of `reads`.
fn overlaps(
    extents: impl Iterator<Item = Range<i64>>,
    mut reads: Vec<Range<i64>>,
) -> impl Iterator<Item = bool> {
    reads.retain(|read| !read.is_empty());
    dxil_core::sort_by_key(&mut reads, |read| read.start);
    let (mut reads, mut farthest) = (reads.into_iter().peekable(), 0);
    extents.map(move |extent| {
        while let Some(read) = reads.next_if(|read| read.start < extent.end) {
            farthest = farthest.max(read.end);
        }
        !extent.is_empty() && extent.start < farthest
    })
}

/// This recursion is bounded, since the context limits how deep types nest.
fn holds_array(cx: &Context, ty: Type, known: &mut HashMap<Type, bool>) -> bool {
    if let Some(&answer) = known.get(&ty) {
        return answer;
    }
    let answer = match cx.type_kind(ty) {
        TypeKind::Array { .. } => true,
        kind @ TypeKind::Struct { .. } => kind.parts().any(|part| holds_array(cx, part, known)),
        _ => false,
    };
    known.insert(ty, answer);
    answer
}
