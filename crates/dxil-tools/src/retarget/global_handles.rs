//! Replaces each load of a resource from a library's global with a handle in the target's form.

use dxil_interface::{Result, invalid};
use dxil_ir::{Body, Builder, Context, Function, Inst, InstKind, Module, Value};
use dxil_ops::{DxType, Op, OpCall};
use dxil_resources::Target;
use hashbrown::{HashMap, HashSet};

use super::addresses::{Address, Globals};
use super::handles::{annotated_handles, calls_of};
use super::has_annotated_handles;
use crate::edits::Edits;

/// How a function reaches the resources of the old globals.
#[derive(Default)]
struct Accesses {
    loads: Vec<(Inst, Address)>,
    addresses: Vec<Inst>,
    /// Each `createHandleForLib`, with its operand.
    creations: Vec<(Inst, Value)>,
}

impl Accesses {
    fn find(cx: &Context, module: &Module, body: &Body, globals: &Globals) -> Result<Self> {
        let mut found = Self::default();
        let address = |pointer: Value| {
            cx.pointee(body.value_type(cx, pointer))?;
            Address::of(cx, body, globals, pointer)
        };
        for inst in body.blocks().flat_map(|block| body.walk(block)).filter(|it| !it.is_binary()) {
            match inst.kind() {
                InstKind::Load { pointer, .. } => {
                    found.loads.extend(address(pointer).map(|it| (inst.inst(), it)));
                }
                _ if address(inst.inst().into()).is_some() => found.addresses.push(inst.inst()),
                _ => {
                    if let Some(escaped) = inst.operands().iter().find_map(|&it| address(it)) {
                        return Err(globals.misuse(escaped.global));
                    }
                }
            }
        }
        let creations = calls_of(cx, module, body, Op::CREATE_HANDLE_FOR_LIB);
        found.creations.extend(creations.filter_map(|(inst, it)| Some((inst, *it.first()?))));
        Ok(found)
    }

    /// Checks that the loads for which `is_fixed` holds are used only to create handles.
    fn check_uses(
        &self,
        cx: &Context,
        module: &Module,
        body: &Body,
        globals: &Globals,
        is_fixed: impl Fn(Inst) -> bool,
    ) -> Result<()> {
        let loads = self.loads.iter().filter(|(load, _)| is_fixed(*load));
        let loads: HashMap<Value, _> =
            loads.map(|(load, it)| ((*load).into(), it.global)).collect();
        if loads.is_empty() {
            return Ok(());
        }
        for inst in body.blocks().flat_map(|block| body.walk(block)).filter(|it| !it.is_binary()) {
            if OpCall::at(cx, module, inst).is_none_or(|it| it.op() != Op::CREATE_HANDLE_FOR_LIB)
                && let Some(&global) = inst.operands().iter().find_map(|it| loads.get(it))
            {
                return Err(globals.misuse(global));
            }
        }
        Ok(())
    }
}

/// The values that a new handle is made through. A target may lack the first or the last.
struct Layers {
    loaded: Value,
    created: Value,
    annotated: Value,
}

impl Layers {
    fn emit(b: &mut Builder<'_>, address: &Address, target: Target) -> Self {
        let index = address.index(b);
        let handle = match address.non_uniform {
            true => address.resource.non_uniform_handle_at(b, index),
            false => address.resource.handle_at(b, index),
        };
        let inner = |outer: Value, has_layer: bool| {
            let call = b.body().definition(outer).filter(|_| has_layer);
            let call = call.and_then(|call| OpCall::of(b.context(), b.module(), call));
            call.and_then(|call| call.operands().first().copied()).unwrap_or(outer)
        };
        let annotated = handle.value();
        let created = inner(annotated, has_annotated_handles(target.shader_model()));
        Self { loaded: inner(created, target.is_library()), created, annotated }
    }
}

pub(super) fn convert_global_handles(
    cx: &Context,
    module: &mut Module,
    function: Function,
    globals: &Globals,
    target: Target,
) -> Result<()> {
    let Some(body) = module.body(function) else { return Ok(()) };
    let accesses = Accesses::find(cx, module, body, globals)?;
    // From 6.6 a global holds handles, which code may move around before it creates a usable one.
    let handle_type = DxType::Handle.ty(cx);
    let moves_handles = !target.is_library() || has_annotated_handles(target.shader_model());
    accesses.check_uses(cx, module, body, globals, |load| {
        !moves_handles || body.inst_type(load) != handle_type
    })?;
    let annotated = annotated_handles(cx, module, body);

    let mut edits = Edits::new(cx, module, function);
    let mut layers = HashMap::new();
    for (load, address) in &accesses.loads {
        let made = Layers::emit(edits.before(*load), address, target);
        edits.replace(*load, made.loaded);
        layers.insert(Value::from(*load), made);
    }
    let mut used = HashSet::new();
    for (creation, operand) in accesses.creations {
        let handle = match layers.get(&operand) {
            Some(made) if annotated.contains(&Value::from(creation)) => made.created,
            Some(made) => made.annotated,
            None if !target.is_library() && edits.b.type_of(operand) == handle_type => operand,
            None if target.is_library() && moves_handles => continue,
            None => return Err(invalid!("a handle is made from a value that is not one resource")),
        };
        used.insert(handle);
        edits.replace(creation, handle);
    }
    for (load, _) in &accesses.loads {
        let made = &layers[&Value::from(*load)];
        for (layer, inner) in [(made.annotated, made.created), (made.created, made.loaded)] {
            if used.contains(&layer) {
                break;
            }
            if let Some(inst) = layer.as_inst().filter(|_| layer != inner) {
                edits.remove(inst);
            }
        }
    }
    for inst in accesses.addresses {
        edits.remove(inst);
    }
    edits.finish()
}
