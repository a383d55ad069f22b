//! Legalization of what Microsoft's validator still refuses after SROA.

mod fills;
mod select_indices;
mod widths;

pub(super) use select_indices::select_indices;
pub(super) use widths::{widen_ints, wider_int};

use dxil_core::names;

use super::cursor::Cursor;
use super::dce::remove_dead_code;
use super::intrinsics::PassContext;
use super::loops::loops_of;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::error::{Result, error};
use crate::inst::Operation;
use crate::{
    AddressSpace, AttributeKind, BinaryOp, Block, Body, Cfg, Context, Function, HandleMap, Inst,
    InstKind, MemoryAccess, TypeKind, Value,
};

/// Whether some path leads from each block to the end of the function, so that no loop is infinite.
fn can_always_end(cfg: &Cfg) -> bool {
    let mut can_end = HandleMap::<Block, bool>::new();
    let blocks = cfg.reverse_postorder().iter().copied();
    let mut worklist: Vec<_> = blocks.filter(|&it| cfg.successors(it).is_empty()).collect();
    while let Some(block) = worklist.pop() {
        if !std::mem::replace(&mut can_end[block], true) {
            worklist.extend(cfg.predecessors(block));
        }
    }
    cfg.reverse_postorder().iter().all(|&block| can_end[block])
}

pub(super) fn legalize(
    pcx: PassContext<'_>,
    function: Function,
    body: &mut Body,
    cfg: &mut Cfg,
    budget: &mut usize,
) -> Result<()> {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    let cx = pcx.cx;
    let [mut zero_divisions, mut geps, mut aggregate_ops, mut unreachables, mut fills] =
        [const { Vec::new() }; 5];
    for inst in body.all_insts() {
        match body.operation(inst) {
            Operation::Binary(UDiv | SDiv | URem | SRem, _)
                if cx.as_uint(body.operands(inst)[1]) == Some(0) =>
            {
                zero_divisions.push(inst);
            }
            Operation::GetElementPtr { .. } => geps.push(inst),
            Operation::Store(_) if is_constant_array(cx, body.operands(inst)[0]) => {
                fills.push(inst)
            }
            Operation::InsertValue => aggregate_ops.push(inst),
            Operation::ExtractValue if !is_op_result(cx, body, body.operands(inst)[0]) => {
                aggregate_ops.push(inst)
            }
            Operation::Unreachable if !follows_no_return(pcx, body, inst) => {
                unreachables.push(inst)
            }
            Operation::Phi | Operation::Select => {
                check_phi_or_select(pcx, body, inst)
                    .map_err(|error| error.in_function(function, Some(inst)))?;
            }
            _ => {}
        }
    }
    drop_llvm_hints(cx, body);
    // Direct3D gives all ones for a division by zero.
    let mut values = Replacements::default();
    for inst in zero_divisions {
        values.insert(inst.into(), cx.const_int(body.inst_type(inst), -1).into());
        body.remove(inst);
    }
    values.apply(cx, body);
    let mut has_merged = false;
    for inst in geps {
        has_merged |= merge_geps(pcx, body, inst);
        clamp_indices(cx, body, inst);
    }
    for before in aggregate_ops {
        demote_to_memory(Cursor { cx, body, before });
    }
    for inst in unreachables {
        make_return(cx, body, inst);
    }
    if fills::expand_fills(cx, body, &fills, budget)? {
        *cfg = Cfg::new(body);
    }
    if !can_always_end(cfg)
        && let Some(loops) = loops_of(cfg)
    {
        for &header in loops.headers().iter().filter(|&&header| !loops.has_exit(header)) {
            add_exit(cx, body, header, cx.constant(false).into());
        }
        *cfg = Cfg::new(body);
    }
    // The start of a chain may point at an array of arrays, which the validator refuses even if it is unused.
    if has_merged {
        remove_dead_code(pcx, body);
    }
    Ok(())
}

/// Removes the attachments that LLVM has and DXIL lacks, such as `!prof` and `!fpmath`. None changes a result.
fn drop_llvm_hints(cx: &Context, body: &mut Body) {
    let is_legal = |name: &[u8]| {
        name.starts_with(names::PREFIX.as_bytes())
            || names::LLVM_ATTACHMENTS.iter().any(|kept| kept.as_bytes() == name)
    };
    let all =
        body.annotated().flat_map(|inst| body.attachments(inst).iter().map(move |it| (inst, it.0)));
    for (inst, kind) in Vec::from_iter(all.filter(|it| !is_legal(cx.attachment_name(it.1)))) {
        body.set_attachment(inst, kind, None);
    }
}

/// Whether a value is a constant array of numbers or vectors.
pub(super) fn is_constant_array(cx: &Context, value: Value) -> bool {
    value.as_constant().is_some_and(|constant| match cx.type_kind(cx.constant_type(constant)) {
        TypeKind::Array { element, .. } => {
            matches!(
                cx.type_kind(element),
                TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Vector { .. }
            )
        }
        _ => false,
    })
}

fn check_phi_or_select(pcx: PassContext<'_>, body: &Body, inst: Inst) -> Result<()> {
    let (ty, keyword) = (body.inst_type(inst), body.operation(inst).keyword());
    let between = if pcx.cx.address_space(ty) == Some(AddressSpace::GROUP_SHARED) {
        "groupshared pointers that are not to elements of one array"
    } else if pcx.pipeline.intrinsics.is_handle(pcx.cx, ty) {
        "handles that are not made from indices into one resource array or heap"
    } else {
        return Ok(());
    };
    Err(error!(
        Unsupported,
        "a `{keyword}` of {between} is not legal: branch around their uses instead"
    ))
}

/// A library's shader may end in an op such as `IgnoreHit` and then `unreachable`.
fn follows_no_return(pcx: PassContext<'_>, body: &Body, inst: Inst) -> bool {
    let Some(InstKind::Call { callee, .. }) = body.prev_inst(inst).map(|prev| body.kind(prev))
    else {
        return false;
    };
    let def = pcx.cx.as_function(callee).and_then(|function| pcx.module.function(function));
    def.is_some_and(|def| {
        def.body.is_none()
            && pcx.cx.has_function_attribute(def.attributes, AttributeKind::NO_RETURN)
    })
}

fn make_return(cx: &Context, body: &mut Body, terminator: Inst) {
    let ty = body.result_type();
    let value: Option<Value> = (ty != cx.void()).then(|| cx.zero(ty).into());
    body.rewrite(terminator, NewInst::new(Operation::Return, cx.void(), value.as_slice()));
}

/// Merges a chain of `getelementptr`s into groupshared memory that kept its type, such as a payload. Returns whether it did.
fn merge_geps(pcx: PassContext<'_>, body: &mut Body, inst: Inst) -> bool {
    let ty = body.inst_type(inst);
    if body.operands(inst)[0].as_inst().is_some()
        && pcx.cx.address_space(ty) == Some(AddressSpace::GROUP_SHARED)
        && let Some((op, operands)) = select_indices::derivation(pcx, body, inst.into())
    {
        body.rewrite(inst, NewInst::new(op, ty, &operands));
        return true;
    }
    false
}

/// Makes each constant index past the end of an array name its last element.
fn clamp_indices(cx: &Context, body: &mut Body, inst: Inst) {
    let mut ty = cx.pointee(body.value_type(cx, body.operands(inst)[0]));
    for index in body.operands_mut(inst).iter_mut().skip(2) {
        let (Some(outer), constant) = (ty, cx.as_uint(*index)) else { return };
        let is_struct = matches!(cx.type_kind(outer), TypeKind::Struct { .. });
        ty = cx.member_type(outer, constant.filter(|_| is_struct).unwrap_or(0));
        let last = cx.member_count(outer).and_then(|len| len.checked_sub(1));
        if let Some(last) = last.filter(|&last| constant > Some(last)) {
            *index = cx.constant(last as u32).into();
        }
    }
}

/// Whether a struct is one of those that `extractvalue` may take apart.
fn is_op_result(cx: &Context, body: &Body, whole: Value) -> bool {
    matches!(body.definition(whole), Some(InstKind::CmpXchg { .. }))
        || cx
            .struct_name(body.value_type(cx, whole))
            .is_some_and(|name| name.starts_with(names::TYPE_PREFIX.as_bytes()))
}

/// Replaces an `extractvalue` or an `insertvalue` that is left where a library's function takes or gives
/// an aggregate.
fn demote_to_memory(mut at: Cursor<'_>) {
    let (cx, inst, access) = (at.cx, at.before, MemoryAccess::default());
    let (whole, member) = (at.body.operands(inst)[0], at.body.operands(inst).get(1).copied());
    let (slot, ty) = (at.alloca(at.type_of(whole)).into(), at.body.inst_type(inst));
    at.add(Operation::Store(access), cx.void(), &[whole, slot]);
    let path = at.body.indices(inst).to_vec();
    let pointer = at.member_address(slot, &path, member.map_or(ty, |member| at.type_of(member)));
    if let Some(member) = member {
        at.add(Operation::Store(access), cx.void(), &[member, pointer]);
    }
    let source = [if member.is_some() { slot } else { pointer }];
    at.body.rewrite(inst, NewInst::new(Operation::Load(access), ty, &source));
}

/// Gives a loop an exit that returns from the function if `condition` holds at the end of its header.
pub(super) fn add_exit(cx: &Context, body: &mut Body, header: Block, condition: Value) {
    let Some(terminator) = body.last_inst(header) else { return };
    let (rest, exit) = (body.split_block_before(terminator), body.make_block());
    body.append_block(exit);
    let (condition, blocks) = (&[condition], &[exit, rest]);
    let branch =
        body.make_inst(NewInst { blocks, ..NewInst::new(Operation::Branch, cx.void(), condition) });
    let end = body.make_inst(NewInst::new(Operation::Unreachable, cx.void(), &[]));
    make_return(cx, body, end);
    body.place(branch, header, None);
    body.place(end, exit, None);
}
