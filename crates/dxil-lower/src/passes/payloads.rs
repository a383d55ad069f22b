//! Replaces the vectors in a mesh payload with arrays, and its `i1`s with `i32`s, as DXC does.
//!
//! An op takes or gives the payload's address, so SROA leaves its type, and only splits its loads and stores. The
//! same indices reach the same scalars in the new type.

use dxil_ir::{
    AddressSpace, Body, Builder, Cfg, ConstantKind, Context, Error, Function, Inst, InstKind,
    IntPredicate, Module, Type, TypeKind, Value,
};
use dxil_ops::{BuilderExt, Op, OpCall};
use hashbrown::{HashMap, HashSet};

/// Returns whether there was such a payload.
pub(super) fn legalize_payloads(cx: &Context, module: &mut Module) -> Result<bool, Error> {
    let mut types = Types { cx, known: HashMap::new() };
    let is_payload_op = |name: &[u8]| {
        let class = name.strip_prefix(dxil_core::names::OP_PREFIX.as_bytes()).unwrap_or_default();
        [Op::DISPATCH_MESH, Op::GET_MESH_PAYLOAD]
            .iter()
            .filter_map(|op| op.info())
            .any(|it| class.starts_with(it.class().as_bytes()))
    };
    if !module.functions().any(|(_, def)| is_payload_op(def.name())) {
        return Ok(false);
    }
    let (mut globals, mut has_changed) = (HashMap::new(), false);
    for function in Vec::from_iter(module.bodies().map(|(function, _)| function)) {
        has_changed |= merge_geps(cx, module, function)?;
        has_changed |= retype(&mut types, &mut globals, module, function)?;
    }
    Ok(has_changed)
}

struct Types<'a> {
    cx: &'a Context,
    known: HashMap<Type, Type>,
}

impl Types<'_> {
    /// The verifier limits how deep types nest.
    fn legal(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let cx = self.cx;
        let new = match cx.type_kind(ty) {
            _ if ty == cx.i1() => cx.i32(),
            TypeKind::Vector { element, len, .. } => cx.array(self.legal(element), len.into()),
            TypeKind::Array { element, len, .. } => cx.array(self.legal(element), len),
            TypeKind::Struct { name, fields, .. } => {
                let new = Vec::from_iter(fields.iter().map(|&field| self.legal(field)));
                match name {
                    _ if new == fields => ty,
                    Some(name) => cx.named_struct([name, b".flat"].concat(), &new),
                    None => cx.literal_struct(&new),
                }
            }
            _ => ty,
        };
        *self.known.entry(ty).or_insert(new)
    }
}

fn retype(
    types: &mut Types<'_>,
    globals: &mut HashMap<Value, Value>,
    module: &mut Module,
    function: Function,
) -> Result<bool, Error> {
    let cx = types.cx;
    let mut b = Builder::new(cx, module, function);
    let insts = in_order(b.body());
    let mut pointers = globals.clone();
    for &inst in &insts {
        let payload = match OpCall::at(cx, b.module(), b.body().at(inst))
            .map(|call| (call.op(), call.operands()))
        {
            Some((Op::DISPATCH_MESH, &[.., payload])) => payload,
            Some((Op::GET_MESH_PAYLOAD, _)) => inst.into(),
            _ => continue,
        };
        let (pointer, space) = (
            b.type_of(payload),
            cx.address_space(b.type_of(payload)).unwrap_or(AddressSpace::DEFAULT),
        );
        let Some(new) = cx.pointee(pointer).map(|old| types.legal(old)) else { continue };
        if cx.pointer_in(new, space) == pointer || pointers.contains_key(&payload) {
            continue;
        }
        let new = match (cx.as_variable(payload), b.body().definition(payload)) {
            (Some(old), _) => {
                let (old, module) = (b.module()[old].clone(), b.module_mut());
                let variable = module.add_variable(cx, old.name(), new, space);
                let def = &mut module[variable];
                (def.linkage, def.align) = (old.linkage, cx.natural_align(new));
                def.initializer = old
                    .initializer
                    .map(|it| if cx.is_zero(it) { cx.zero(new) } else { cx.undef(new) });
                *globals.entry(payload).or_insert(variable.into())
            }
            (_, Some(InstKind::Alloca { .. })) => b.alloca(new),
            _ if payload == inst.into() => {
                b.position_before(inst);
                b.dx().call(Op::GET_MESH_PAYLOAD, &[cx.pointer_in(new, space)], &[])
            }
            _ => continue,
        };
        pointers.insert(payload, new);
    }

    let has_changed = !pointers.is_empty();
    let mut bools = Vec::<(Value, Value)>::new();
    for inst in insts.into_iter().filter(|_| has_changed) {
        let old = b.body().operands(inst).to_vec();
        let new = Vec::from_iter(old.iter().map(|&it| mapped(cx, &pointers, it)));
        if new == old {
            continue;
        }
        b.position_before(inst);
        b.set_location(b.body().location(inst));
        match (
            b.body().kind(inst),
            OpCall::at(cx, b.module(), b.body().at(inst)).map(|call| call.op()),
        ) {
            (InstKind::GetElementPtr { .. }, _) => {
                _ = pointers.insert(inst.into(), b.gep(new[0], &new[1..]))
            }
            (_, Some(Op::DISPATCH_MESH)) => {
                b.dx().call(Op::DISPATCH_MESH, &[], &new[1..new.len() - 1]);
                b.body_mut().remove(inst);
            }
            (InstKind::Load { .. }, _) if b.type_of(inst) == cx.i1() => {
                let word = b.load(new[0]);
                bools.push((inst.into(), b.icmp(IntPredicate::Ne, word, 0u32)));
            }
            (InstKind::Store { pointer, value, .. }, _) if b.type_of(value) == cx.i1() => {
                let word = b.zext(value, cx.i32());
                b.store(mapped(cx, &pointers, pointer), word);
                b.body_mut().remove(inst);
            }
            _ if old.iter().zip(&new).all(|(&old, &new)| b.type_of(old) == b.type_of(new)) => {
                b.body_mut().operands_mut(inst).copy_from_slice(&new);
            }
            _ => {
                _ = b.fail(
                    cx.void(),
                    "a mesh payload with vectors may only be loaded, stored and dispatched",
                )
            }
        }
    }
    b.body_mut().replace_uses(cx, bools.iter().copied());
    for old in pointers.keys().chain(bools.iter().map(|(old, _)| old)).filter_map(|it| it.as_inst())
    {
        b.body_mut().remove(old);
    }
    b.finish().map(|()| has_changed)
}

/// Gives each address one `getelementptr`, as DXC does, and drops the steps on the way. The validator refuses a pointer to an array of arrays, and
/// dxil-spirv crashes on a step from a constant address.
fn merge_geps(cx: &Context, module: &mut Module, function: Function) -> Result<bool, Error> {
    let mut b = Builder::new(cx, module, function);
    let mut merged = HashMap::<Value, Value>::new();
    for inst in in_order(b.body()) {
        let InstKind::GetElementPtr { pointer, indices: [first, inner @ ..], .. } =
            b.body().kind(inst)
        else {
            continue;
        };
        let base = merged.get(&pointer).copied().unwrap_or(pointer);
        let kind = match base.as_constant().map(|it| cx.constant_kind(it)) {
            Some(ConstantKind::Expr(expr)) => Some(expr.kind()),
            _ => b.body().definition(base),
        };
        if let Some(InstKind::GetElementPtr { pointer: root, indices: outer, .. }) = kind
            && cx.as_uint(*first) == Some(0)
        {
            let path = [outer, inner].concat();
            b.position_before(inst);
            b.set_location(b.body().location(inst));
            merged.insert(inst.into(), b.gep(root, &path));
        }
    }
    b.body_mut().replace_uses(cx, merged.iter().map(|(&old, &new)| (old, new)));
    let mut used = HashSet::<Value>::new();
    for inst in in_order(b.body()) {
        used.extend(
            b.body().operands(inst).iter().filter(|_| !merged.contains_key(&Value::from(inst))),
        );
    }
    for inst in in_order(b.body()) {
        if matches!(b.body().kind(inst), InstKind::GetElementPtr { .. })
            && !used.contains(&Value::from(inst))
        {
            b.body_mut().remove(inst);
        }
    }
    b.finish().map(|()| !merged.is_empty())
}

/// The instructions, each after those that it uses unless it is a phi.
fn in_order(body: &Body) -> Vec<Inst> {
    Cfg::new(body).reverse_postorder().iter().flat_map(|&block| body.insts(block)).collect()
}

/// The context limits how deep constants nest.
fn mapped(cx: &Context, pointers: &HashMap<Value, Value>, value: Value) -> Value {
    if let Some(ConstantKind::Expr(expr)) = value.as_constant().map(|it| cx.constant_kind(it))
        && let InstKind::GetElementPtr { pointer, indices, .. } = expr.kind()
        && let Some(base) =
            mapped(cx, pointers, pointer).as_constant().filter(|&it| pointer != it.into())
    {
        let indices = Vec::from_iter(indices.iter().filter_map(|index| index.as_constant()));
        return cx.const_gep(base, &indices).map_or(value, Value::from);
    }
    pointers.get(&value).copied().unwrap_or(value)
}
