//! The rules within one function that a reader checks too: every operand exists and has the right type.

use super::Used;
use super::function::at_inst;
use crate::error::{Result, ensure};
use crate::inst::Operation;
use crate::{Body, Context, Function, Inst, Module, Type, TypeKind, ValueKind, typing};

pub(super) fn check(
    cx: &Context,
    module: &Module,
    function: Function,
    body: &Body,
    used: &mut Used,
) -> Result<()> {
    let ty = module[function].ty();
    let fits = matches!(cx.type_kind(ty), TypeKind::Function { result, params, .. }
        if result == body.result_type() && body.params().map(|p| body.value_type(cx, p)).eq(params.iter().copied()));
    ensure!(fits, Type, "the body is that of a function of another type");
    ensure!(body.blocks().next().is_some(), Invalid, "the body has no blocks");
    let are_nodes =
        body.function_attachments().iter().all(|entry| cx.metadata_kind(entry.1).is_node());
    ensure!(are_nodes, Invalid, "an attachment must be a node");
    let mut types = Vec::new();
    for block in body.blocks() {
        for inst in body.insts(block) {
            check_operands(cx, body, inst, used, &mut types)
                .and_then(|()| check_annotations(cx, body, inst))
                .map_err(|error| at_inst(error, cx, module, function, inst))?;
        }
    }
    Ok(())
}

#[inline]
fn check_operands(
    cx: &Context,
    body: &Body,
    inst: Inst,
    used: &mut Used,
    types: &mut Vec<Type>,
) -> Result<()> {
    let (op, ty, operands) = (body.operation(inst), body.inst_type(inst), body.operands(inst));
    ensure!(
        body.block_operands(inst).iter().all(|&block| body.contains_block(block)),
        Invalid,
        "a block is not in the function"
    );
    types.clear();
    for (position, &operand) in operands.iter().enumerate() {
        ensure!(body.owns(operand), Invalid, "operand {position} is another function's");
        types.push(body.value_type(cx, operand));
        match operand.kind() {
            ValueKind::Constant(constant) => used.constants.add(constant),
            ValueKind::Inst(def) => {
                ensure!(
                    body.block_of(def).is_some(),
                    Invalid,
                    "operand {position} has been removed"
                );
            }
            _ => {}
        }
    }
    let stated = if matches!(op, Operation::Return) { body.result_type() } else { ty };
    let result = typing::result_type(cx, op, operands, types, body.indices(inst), Some(stated))?;
    ensure!(
        result == ty,
        Type,
        "the operands now give `{}`, not `{}`",
        result.display(cx),
        ty.display(cx)
    );
    used.types.add(ty);
    Ok(())
}

#[inline]
fn check_annotations(cx: &Context, body: &Body, inst: Inst) -> Result<()> {
    let is_location = |node| cx.as_md_location(node).is_some();
    ensure!(body.location(inst).is_none_or(is_location), Invalid, "`!dbg` must be a DILocation");
    let are_nodes = body.attachments(inst).iter().all(|entry| cx.metadata_kind(entry.1).is_node());
    ensure!(are_nodes, Invalid, "an attachment must be a node");
    Ok(())
}
