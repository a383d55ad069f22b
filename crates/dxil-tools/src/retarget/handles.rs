//! Gives each handle the form that the shader's target takes.
//!
//! | Target | A handle is |
//! | --- | --- |
//! | a shader | `createHandle` of a resource's id, or from 6.6 `createHandleFromBinding` of its registers |
//! | a library | `createHandleForLib` of what is loaded from the resource's global |
//!
//! From 6.6 each is then given to `annotateHandle`. Annotations that the code has are kept, as they say more than
//! a record.

use dxil_core::ShaderModel;
use dxil_interface::{Result, invalid};
use dxil_ir::{Body, Context, Function, Inst, Module, Value};
use dxil_ops::{BuilderExt, Op, OpCall};
use dxil_resources::{Resource, ResourceInfo, ResourceTable, UavFlags};
use dxil_shader::Shader;
use hashbrown::HashSet;

use super::addresses::{Globals, remove_old_globals};
use super::choices::choose_indices;
use super::global_handles::convert_global_handles;
use super::has_annotated_handles;
use crate::edits::Edits;
use crate::link::function_name;

/// Converts the handles of a shader whose table has its new target already.
///
/// Handles to registers name the resources of `old_table`, which has the same ones in the same order. Handles that
/// are loaded name `globals`.
pub(crate) fn convert_handles(
    cx: &Context,
    shader: &mut Shader,
    old_table: &ResourceTable,
    globals: &Globals,
) -> Result<()> {
    let Shader { module, resources, .. } = shader;
    let model = resources.target().shader_model();
    for function in Vec::from_iter(module.bodies().map(|(function, _)| function)) {
        let mut convert = || {
            if resources.target().is_library() && model != ShaderModel::OFFLINE {
                choose_indices(cx, module, function, globals)?;
            }
            convert_global_handles(cx, module, function, globals, resources.target())?;
            if !old_table.target().is_library() {
                convert_bound_handles(cx, module, function, old_table, model)?;
            }
            if !has_annotated_handles(model) {
                remove_annotations(cx, module, function, resources)?;
            }
            Result::Ok(())
        };
        let outcome: Result<()> = convert();
        outcome.map_err(|error| error.within(function_name(module[function].name())))?;
    }
    remove_old_globals(cx, shader, globals)
}

/// The calls of an op in a function.
pub(super) fn calls_of<'a>(
    cx: &'a Context,
    module: &'a Module,
    body: &'a Body,
    op: Op,
) -> impl Iterator<Item = (Inst, &'a [Value])> {
    body.blocks().flat_map(|block| body.walk(block)).filter_map(move |inst| {
        let call = OpCall::at(cx, module, inst).filter(|call| call.op() == op)?;
        Some((inst.inst(), call.operands()))
    })
}

/// The handles that `annotateHandle` is given.
pub(super) fn annotated_handles(cx: &Context, module: &Module, body: &Body) -> HashSet<Value> {
    let calls = calls_of(cx, module, body, Op::ANNOTATE_HANDLE);
    calls.filter_map(|(_, operands)| operands.first().copied()).collect()
}

/// Turns `createHandle` into `createHandleFromBinding`, or back. Both take the register itself.
fn convert_bound_handles(
    cx: &Context,
    module: &mut Module,
    function: Function,
    table: &ResourceTable,
    model: ShaderModel,
) -> Result<()> {
    let Some(body) = module.body(function) else { return Ok(()) };
    let annotates = has_annotated_handles(model);
    let old_op = if annotates { Op::CREATE_HANDLE } else { Op::CREATE_HANDLE_FROM_BINDING };
    let mut handles: Vec<(Inst, &Resource, Value, bool)> = Vec::new();
    for (inst, _) in calls_of(cx, module, body, old_op) {
        let origin = table.trace(cx, module, body, inst.into());
        let Some((resource, register)) = origin.resource().zip(origin.index()) else {
            return Err(invalid!("a handle names no resource of the shader"));
        };
        handles.push((inst, resource, register, origin.is_non_uniform()));
    }

    let mut edits = Edits::new(cx, module, function);
    for (inst, resource, register, non_uniform) in handles {
        let b = edits.before(inst);
        let handle = if annotates {
            let range = resource.binding().to_constant(cx, resource.class());
            let handle = b.dx().create_handle_from_binding(range, register, non_uniform);
            b.dx().annotate_handle(handle, resource.info().to_constant(cx))
        } else {
            b.dx().create_handle(resource.class(), resource.id(), register, non_uniform)
        };
        edits.replace(inst, handle);
    }
    edits.finish()
}

fn remove_annotations(
    cx: &Context,
    module: &mut Module,
    function: Function,
    table: &ResourceTable,
) -> Result<()> {
    let Some(body) = module.body(function) else { return Ok(()) };
    let is_coherent = |info: &ResourceInfo| info.uav_flags().contains(UavFlags::GLOBALLY_COHERENT);
    let mut annotations = Vec::new();
    for (inst, operands) in calls_of(cx, module, body, Op::ANNOTATE_HANDLE) {
        let origin = table.trace(cx, module, body, inst.into());
        if let Some(resource) = origin.resource().filter(|it| !is_coherent(it.info()))
            && origin.annotation().as_ref().is_some_and(is_coherent)
        {
            return Err(invalid!(
                "op `AnnotateHandle` makes a handle to {resource} `globallycoherent`, which needs shader model 6.6"
            ));
        }
        annotations.extend(operands.first().map(|&handle| (inst, handle)));
    }
    let mut edits = Edits::new(cx, module, function);
    for (inst, handle) in annotations {
        edits.replace(inst, handle);
    }
    edits.finish()
}
