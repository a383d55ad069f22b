//! Turns an op on vectors into one for each component. SROA then removes the vectors.

use dxil_core::Escaped;
use dxil_core::limits::MAX_CODE_GROWTH;
use dxil_ir::{BinaryOp, Builder, Context, Error, ErrorKind, Function, Inst, Module, Type, Value};
use dxil_ops::{BuilderExt, Op, OpCall, is_op_name};

/// Scalarizes the calls with a vector overload. With `native_vectors`, only those with one component.
pub(super) fn scalarize_ops(
    cx: &Context,
    module: &mut Module,
    native_vectors: bool,
) -> Result<(), Error> {
    let is_refused = |ty| cx.vector_len(ty).is_some_and(|len| len == 1 || !native_vectors);
    let has_vectors = |ty| cx.type_kind(ty).parts().any(is_refused);
    if !module.functions().any(|(_, def)| is_op_name(def.name()) && has_vectors(def.ty())) {
        return Ok(());
    }
    let functions: Vec<Function> = module.bodies().map(|entry| entry.0).collect();
    let mut budget = MAX_CODE_GROWTH;
    for function in functions {
        let Some(body) = module.body(function) else { continue };
        let calls = body.all_insts().filter_map(|inst| {
            let call = OpCall::of(cx, module, body.kind(inst))?;
            // These have no scalar form.
            let is_access =
                matches!(call.op(), Op::RAW_BUFFER_VECTOR_LOAD | Op::RAW_BUFFER_VECTOR_STORE);
            let overload = call.overload(cx).filter(|&ty| is_refused(ty) && !is_access)?;
            (!call.op().is_experimental())
                .then(|| (inst, call.op(), overload, call.operands().to_vec()))
        });
        let calls: Vec<_> = calls.collect();
        for (_, op, overload, operands) in &calls {
            let components = cx.vector_len(*overload).unwrap_or(0) as usize;
            let added = components.saturating_mul(instructions_per_component(*op, operands));
            budget = budget.checked_sub(added).ok_or_else(|| {
                let (name, ty) = (Escaped(module[function].name()), overload.display(cx));
                let message = format!(
                    "@{name}: scalarizing ops on vectors such as `{ty}` would add more than {MAX_CODE_GROWTH} instructions"
                );
                Error::new(ErrorKind::Limit, message)
            })?;
        }
        let mut b = Builder::new(cx, module, function);
        let mut results = Vec::new();
        for (inst, op, overload, operands) in calls {
            b.position_before(inst);
            b.set_location(b.body().location(inst));
            results.push((inst.into(), split(&mut b, inst, op, overload, &operands)));
            b.body_mut().remove(inst);
        }
        b.body_mut().replace_uses(cx, results);
        b.finish()?;
    }
    Ok(())
}

/// At most one for each operand, the call, and those that join its result to the others'.
fn instructions_per_component(op: Op, operands: &[Value]) -> usize {
    operands.len() + if op == Op::WAVE_MATCH { 17 } else { 2 }
}

fn split(b: &mut Builder<'_>, call: Inst, op: Op, overload: Type, operands: &[Value]) -> Value {
    let (cx, ty) = (b.context(), b.type_of(call));
    let mut whole: Option<Value> = None;
    for component in 0..cx.vector_len(overload).unwrap_or(0) {
        let mut component_of = |&operand| match cx.vector_len(b.type_of(operand)) {
            Some(_) => b.extract_element(operand, component),
            None => operand,
        };
        let components: Vec<Value> = operands.iter().map(&mut component_of).collect();
        let scalar = |b: &mut Builder<'_>, op, operands: &[Value]| {
            let result = b.dx().call(op, &[], operands);
            for (kind, node) in b.body().attachments(call).to_vec() {
                b.attach(cx.attachment_name(kind), node);
            }
            result
        };
        whole = Some(match (op, whole, &components[..]) {
            (Op::VECTOR_REDUCE_AND | Op::VECTOR_REDUCE_OR, None, &[x]) => x,
            (Op::VECTOR_REDUCE_AND, Some(so_far), &[x]) => b.and(so_far, x),
            (Op::VECTOR_REDUCE_OR, Some(so_far), &[x]) => b.or(so_far, x),
            (Op::FDOT, None, &[x, y]) => b.fmul(x, y),
            (Op::FDOT, Some(sum), &[x, y]) => scalar(b, Op::FMAD, &[x, y, sum]),
            (Op::WAVE_MATCH, None, _) => scalar(b, op, &components),
            (Op::WAVE_MATCH, Some(so_far), _) => {
                let mask = scalar(b, op, &components);
                common_bits(b, so_far, mask)
            }
            _ => {
                let result = scalar(b, op, &components);
                b.insert_element(whole.unwrap_or_else(|| cx.undef(ty).into()), result, component)
            }
        });
    }
    whole.unwrap_or_else(|| cx.undef(ty).into())
}

/// The intersection of two wave masks.
fn common_bits(b: &mut Builder<'_>, first: Value, second: Value) -> Value {
    let ty = b.type_of(first);
    let word = |index| {
        let words = [first, second].map(|mask| b.extract_value(mask, index));
        b.binary(BinaryOp::And, words[0], words[1])
    };
    let words = [0, 1, 2, 3].map(word);
    b.aggregate(ty, &words)
}
