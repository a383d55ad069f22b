//! Direct3D gives groupshared memory no initial value. For a variable with a `zeroinitializer`, the threads of the
//! group clear a share each at the start of the shader, and then wait for each other.

use std::collections::BTreeMap;

use dxil_ir::{
    AddressSpace, Builder, Context, Error, Function, GlobalVariable, IntPredicate, Module, Type,
    TypeKind, Value,
};
use dxil_ops::{BarrierMode, BuilderExt};

#[derive(Clone, Copy)]
enum Step {
    Field(u32),
    /// Each of this many elements.
    Each(u32),
}

/// All the scalars of a variable that have one path.
struct Leaf {
    variable: GlobalVariable,
    path: Vec<Step>,
    ty: Type,
}

/// `groups` has the threads in a group of each entry point. Returns whether there was anything to clear.
pub(super) fn zero_shared(
    cx: &Context,
    module: &mut Module,
    groups: &[(Function, [u32; 3])],
) -> Result<bool, Error> {
    let mut by_count = BTreeMap::new();
    for (variable, def) in module.variables_mut().filter(|_| !groups.is_empty()) {
        if cx.address_space(cx.constant_type(variable)) == Some(AddressSpace::GROUP_SHARED)
            && def.initializer.is_some_and(|it| cx.is_zero(it))
        {
            def.initializer = def.linkage.is_local().then(|| cx.undef(def.ty()));
            add_leaves(cx, Leaf { variable, path: Vec::new(), ty: def.ty() }, 1, &mut by_count);
        }
    }
    for &(function, size) in groups.iter().filter(|_| !by_count.is_empty()) {
        let threads = size.into_iter().fold(1, u32::saturating_mul).max(1);
        let mut b = Builder::new(cx, module, function);
        // The code goes after the `alloca`s, which must stay in the entry block.
        let (entry, body) = (b.body().entry(), b.body());
        let (allocas, rest): (Vec<_>, Vec<_>) = body
            .insts(entry)
            .partition(|&it| matches!(body.kind(it), dxil_ir::InstKind::Alloca { .. }));
        for alloca in allocas {
            b.body_mut().move_before(alloca, rest[0]);
        }
        let rest = b.body_mut().split_block_before(rest[0]);
        b.switch_to(entry);
        let thread = b.dx().flattened_thread_id_in_group();
        for (&count, leaves) in &by_count {
            clear(&mut b, leaves, count, thread, threads);
        }
        b.dx().barrier(BarrierMode::GROUP_SHARED_FENCE | BarrierMode::SYNC_THREAD_GROUP);
        b.br(rest);
        b.finish()?;
    }
    Ok(!by_count.is_empty())
}

/// The verifier limits how deep types nest.
fn add_leaves(cx: &Context, leaf: Leaf, count: u32, by_count: &mut BTreeMap<u32, Vec<Leaf>>) {
    let inner =
        |step, ty| Leaf { variable: leaf.variable, path: [&leaf.path[..], &[step]].concat(), ty };
    match cx.type_kind(leaf.ty) {
        // Memory this large is refused later, and shared fields could make the walk exponential.
        _ if count == 0 || by_count.get(&count).is_some_and(|it| it.len() > 1 << 16) => {}
        TypeKind::Struct { fields, .. } => {
            for (index, &field) in (0..).zip(fields) {
                add_leaves(cx, inner(Step::Field(index), field), count, by_count);
            }
        }
        TypeKind::Array { element, len, .. } => {
            let len = len.try_into().unwrap_or(u32::MAX);
            add_leaves(cx, inner(Step::Each(len), element), count.saturating_mul(len), by_count);
        }
        _ => by_count.entry(count).or_default().push(leaf),
    }
}

/// Clears leaves of `count` scalars each.
fn clear(b: &mut Builder<'_>, leaves: &[Leaf], count: u32, thread: Value, threads: u32) {
    if count == threads {
        return store_zeros(b, leaves, thread);
    }
    let (before, body, done) = (b.current_block(), b.create_block(), b.create_block());
    if count < threads {
        let has_share = b.icmp(IntPredicate::Ult, thread, count);
        b.cond_br(has_share, body, done);
        b.switch_to(body);
        store_zeros(b, leaves, thread);
        b.br(done);
    } else {
        b.br(body);
        b.switch_to(body);
        let index = b.phi(b.context().i32(), &[(thread, before)]);
        store_zeros(b, leaves, index);
        let next = b.add(index, threads);
        b.add_phi_input(index, next, body);
        let has_more = b.icmp(IntPredicate::Ult, next, count);
        b.cond_br(has_more, body, done);
    }
    b.switch_to(done);
    b.body_mut().move_block_after(body, before);
    b.body_mut().move_block_after(done, body);
}

fn store_zeros(b: &mut Builder<'_>, leaves: &[Leaf], index: Value) {
    for leaf in leaves {
        let outermost = leaf.path.iter().position(|step| matches!(step, Step::Each(_)));
        let (mut rest, mut indices) = (index, Vec::new());
        for (level, &step) in leaf.path.iter().enumerate().rev() {
            indices.push(match step {
                Step::Field(field) => b.value(field),
                Step::Each(_) if Some(level) == outermost => rest,
                Step::Each(len) => {
                    let element = b.urem(rest, len);
                    rest = b.udiv(rest, len);
                    element
                }
            });
        }
        indices.push(b.value(0u32));
        indices.reverse();
        let address = if leaf.path.is_empty() {
            leaf.variable.into()
        } else {
            b.gep(leaf.variable, &indices)
        };
        b.store(address, b.context().zero(leaf.ty));
    }
}
