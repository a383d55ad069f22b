//! Finding the members of constant buffers that the code reads.

use std::ops::Range;

use dxil_core::hash::HashMap;
use dxil_core::{ResourceKind, limits};
use dxil_ir::{BinaryOp, Body, Context, InstKind, Module, Type, Value};
use dxil_ops::{Op, OpCall};
use dxil_resources::ResourceTable;

use super::ROW_BYTES;
use crate::annotations::{FieldAnnotation, TypeAnnotations};

/// Marks each member of a constant buffer or a `tbuffer` that `module` reads. No mark is taken away.
pub(crate) fn mark_used(
    cx: &Context,
    module: &Module,
    resources: &ResourceTable,
    annotations: &mut TypeAnnotations,
) {
    if annotations.structs().len() == 0 {
        return;
    }
    let mut reads: HashMap<Type, Vec<Range<u32>>> = HashMap::default();
    for (_, body) in module.bodies() {
        let code = Code { cx, module, body };
        let mut note = |read: Option<(Value, Range<u32>)>| {
            let (handle, bytes) = read?;
            let resource = resources.trace(cx, module, body, handle).resource()?;
            if matches!(resource.info().kind(), ResourceKind::CBUFFER | ResourceKind::TBUFFER) {
                reads.entry(resource.hlsl_type(cx)?).or_default().push(bytes);
            }
            Some(())
        };
        for inst in body.all_insts() {
            match body.kind(inst) {
                InstKind::ExtractValue { aggregate, indices: &[index], .. } => {
                    note(code.read_of_row(aggregate, Some(index)));
                }
                InstKind::Phi { .. } => body
                    .operands(inst)
                    .iter()
                    .for_each(|&row| _ = note(code.read_of_row(row, None))),
                _ => {}
            }
        }
    }
    annotations.retain_structs(|ty, annotation| {
        // A lone member is never marked: see `LayoutReader`.
        if let Some(reads) = reads.get_mut(&ty).filter(|_| annotation.fields.len() > 1) {
            mark_fields(&mut annotation.fields, reads);
        }
        true
    });
}

/// A field reaches up to the next one.
fn mark_fields(fields: &mut [FieldAnnotation], reads: &mut [Range<u32>]) {
    reads.sort_unstable_by_key(|read| read.start);
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|field| field.offset);
    let (mut reads, mut farthest) = (reads.iter().peekable(), 0);
    for index in 0..fields.len() {
        let start = fields[index].offset.unwrap_or(0);
        let end = fields.get(index + 1).map_or(u32::MAX, |next| next.offset.unwrap_or(0));
        while let Some(read) = reads.next_if(|read| read.start < end) {
            farthest = farthest.max(read.end);
        }
        fields[index].used |= start < end && start < farthest;
    }
}

struct Code<'a> {
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
}

impl Code<'_> {
    /// If `row` is loaded from a buffer: the handle, and the bytes of one component or of all.
    fn read_of_row(&self, row: Value, component: Option<u32>) -> Option<(Value, Range<u32>)> {
        let call = OpCall::of(self.cx, self.module, self.body.definition(row)?)?;
        let &[handle, index, ..] = call.operands() else { return None };
        let size = match call.op() {
            Op::CBUFFER_LOAD_LEGACY => {
                let count = self.cx.member_count(self.body.value_type(self.cx, row))?;
                u64::from(ROW_BYTES).checked_div(count)? as u32
            }
            Op::BUFFER_LOAD => ROW_BYTES / 4,
            _ => return None,
        };
        let base = self
            .least(index, &mut { limits::MAX_INDEX_STEPS })
            .and_then(|row| row.checked_mul(ROW_BYTES));
        let bytes = match (base, component) {
            (None, _) => 0..u32::MAX,
            (Some(base), None) => base..base.saturating_add(ROW_BYTES),
            (Some(base), Some(component)) => {
                let start = base.saturating_add(component.saturating_mul(size));
                start..start.saturating_add(size)
            }
        };
        Some((handle, bytes))
    }

    /// The constant part of an index, which is where the array that it runs through starts. It is `None`
    /// if `steps` run out, as they do along a cycle.
    fn least(&self, index: Value, steps: &mut u32) -> Option<u32> {
        *steps = steps.checked_sub(1)?;
        let Some(inst) = index.as_inst() else {
            return Some(self.cx.as_uint(index).unwrap_or(0) as u32);
        };
        let most_inputs = *steps as usize;
        let mut least = |value| self.least(value, steps);
        match self.body.kind(inst) {
            InstKind::Binary { op: BinaryOp::Add, lhs, rhs, .. } => {
                Some(least(lhs)?.wrapping_add(least(rhs)?))
            }
            InstKind::Binary { op: BinaryOp::Or, lhs, rhs, .. } => Some(least(lhs)? | least(rhs)?),
            InstKind::Binary { op: BinaryOp::LShr, lhs, rhs, .. }
                if let Some(bits) = self.cx.as_uint(rhs) =>
            {
                Some(least(lhs)?.unbounded_shr(bits as u32))
            }
            InstKind::Select { if_true, if_false, .. } => {
                Some(least(if_true)?.min(least(if_false)?))
            }
            // A constant input is where a loop starts.
            InstKind::Phi { .. } => {
                let inputs = self.body.operands(inst).iter().take(most_inputs);
                inputs
                    .filter_map(|&input| {
                        self.cx.as_uint(input).map(|it| it as u32).or_else(|| least(input))
                    })
                    .min()
            }
            _ => Some(0),
        }
    }
}
