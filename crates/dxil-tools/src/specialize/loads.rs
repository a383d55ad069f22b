//! Finds what the code loads from the buffers that are specialized.

use dxil_core::limits::MAX_CODE_GROWTH;
use dxil_interface::layout::ROW_BYTES;
use dxil_interface::{Error, ErrorKind, Result, invalid};
use dxil_ir::{Body, Context, Inst, InstKind, InstRef, TypeKind, Value};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Origin, Resource};
use dxil_shader::Shader;
use hashbrown::HashMap;

use super::bytes::{BufferId, KnownBytes, has_rows, id_of};
use super::patch::{Column, Patch, Table};
use crate::edits::Edits;

/// Which loads to replace: those of a constant row, or the others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    Constant,
    Dynamic,
}

/// A call that may read a constant buffer or a `tbuffer`, with the origin of its handle and its index.
fn as_load<'a>(
    cx: &Context,
    shader: &'a Shader,
    body: &Body,
    inst: InstRef<'_>,
) -> Option<(Op, Origin<'a>, Value)> {
    let call = OpCall::at(cx, &shader.module, inst)?;
    let (Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY | Op::BUFFER_LOAD, &[handle, index, ..]) =
        (call.op(), call.operands())
    else {
        return None;
    };
    let origin = shader.resources.trace(cx, &shader.module, body, handle);
    let may_have_rows = origin.info().is_none_or(|info| has_rows(info.kind()));
    let is_bound = origin.op() != Some(Op::CREATE_HANDLE_FROM_HEAP);
    (may_have_rows && is_bound).then_some((call.op(), origin, index))
}

/// Whether some load's handle comes through a parameter, a variable or a phi.
pub(super) fn has_unknown_handles(cx: &Context, shader: &Shader, known: &KnownBytes) -> bool {
    let is_unknown = |body: &Body| {
        let mut insts = body.blocks().flat_map(|block| body.walk(block));
        insts
            .any(|inst| as_load(cx, shader, body, inst).is_some_and(|it| it.1.resource().is_none()))
    };
    !known.0.is_empty() && shader.module.bodies().any(|(_, body)| is_unknown(body))
}

#[derive(Clone, Copy)]
pub(super) struct Load {
    buffer: BufferId,
    /// For an array of buffers: the handle's index, and that of the first buffer.
    pub(super) element: Option<(Value, u32)>,
    pub(super) index: Value,
}

/// An instruction whose result is one scalar of a buffer.
pub(super) struct Read {
    pub(super) inst: Inst,
    pub(super) load: Load,
    pub(super) column: Column,
}

/// Replaces some loads, and returns whether there are any of the other kind.
pub(super) fn replace(
    cx: &Context,
    shader: &mut Shader,
    known: &KnownBytes,
    rows: Rows,
) -> Result<bool> {
    let (mut has_others, mut tables, mut steps) = (false, HashMap::new(), 0);
    for function in Vec::from_iter(shader.module.bodies().map(|(function, _)| function)) {
        let Some(body) = shader.module.body(function) else { continue };
        let mut reads = find_reads(cx, shader, body, known)?;
        let count = reads.len();
        reads.retain(|it| cx.as_uint(it.load.index).is_some() == (rows == Rows::Constant));
        has_others |= reads.len() < count;

        let mut edits = Edits::new(cx, &mut shader.module, function);
        for read in reads {
            let mut patch = Patch::new(edits.before(read.inst), &read);
            for (&element, contents) in &known.0[&read.load.buffer] {
                match cx.as_uint(read.load.index) {
                    Some(index) => patch.constant_row(element, contents, index),
                    None => {
                        let key = (read.load.buffer, element, read.column);
                        if !tables.contains_key(&key) {
                            tables.insert(key, Table::new(patch.b, contents, read.column)?);
                        }
                        patch.dynamic_row(element, &tables[&key]);
                    }
                }
                steps += 1;
            }
            if steps > MAX_CODE_GROWTH {
                let message = format!("specializing would replace over {MAX_CODE_GROWTH} loads");
                return Err(Error::new(ErrorKind::Limit, message));
            }
            if let Some(value) = patch.value {
                edits.replace(read.inst, value);
            }
        }
        edits.finish()?;
    }
    Ok(has_others)
}

fn find_reads(cx: &Context, shader: &Shader, body: &Body, known: &KnownBytes) -> Result<Vec<Read>> {
    let insts = || body.blocks().flat_map(|block| body.walk(block)).filter(|it| !it.is_binary());
    let (mut reads, mut rows) = (Vec::new(), HashMap::new());
    for inst in insts().filter(|_| !known.0.is_empty()) {
        let Some((op, origin, index)) = as_load(cx, shader, body, inst) else { continue };
        let Some(resource) = origin.resource() else {
            return Err(invalid!(
                "a constant buffer is chosen at run time, or passed to an export"
            ));
        };
        if !known.0.contains_key(&id_of(resource)) {
            continue;
        }
        let element = element_of(cx, shader, resource, origin)?;
        let load = Load { buffer: id_of(resource), element, index };
        if op == Op::CBUFFER_LOAD {
            let column = Column::new(cx, shader.low_precision(), inst.ty(), 1, 0)?;
            reads.push(Read { inst: inst.inst(), load, column });
        } else {
            rows.insert(Value::from(inst.inst()), load);
        }
    }
    for inst in insts().filter(|_| !rows.is_empty()) {
        let Some(&load) = inst.operands().iter().find_map(|it| rows.get(it)) else { continue };
        let InstKind::ExtractValue { indices: &[position], .. } = inst.kind() else {
            return Err(invalid!("a row of a constant buffer is used whole"));
        };
        let column = Column::new(cx, shader.low_precision(), inst.ty(), ROW_BYTES, position)?;
        // A `tbuffer`'s row is followed by its status.
        if column.offset < ROW_BYTES {
            reads.push(Read { inst: inst.inst(), load, column });
        }
    }
    Ok(reads)
}

fn element_of(
    cx: &Context,
    shader: &Shader,
    resource: &Resource,
    origin: Origin<'_>,
) -> Result<Option<(Value, u32)>> {
    let Some(index) = origin.index().filter(|_| resource.binding().count() != Some(1)) else {
        return Ok(None);
    };
    if !shader.is_library() {
        return Ok(Some((index, resource.binding().register().unwrap_or(0))));
    }
    let array = cx.pointee(cx.constant_type(resource.symbol(cx)));
    match array.and_then(|it| cx.type_kind(it).parts().next()).map(|it| cx.type_kind(it)) {
        Some(TypeKind::Array { .. }) => {
            Err(invalid!("{resource} is an array of arrays: link the library first"))
        }
        _ => Ok(Some((index, 0))),
    }
}
