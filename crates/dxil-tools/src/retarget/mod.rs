//! Moving a compiled shader to another shader model or validator. The linker ends with the same steps.

mod addresses;
mod check;
mod choices;
mod global_handles;
mod handles;
mod host_layout;
mod ops;

use dxil_core::{ShaderModel, ValidatorVersion, names};
use dxil_interface::{Result, invalid};
use dxil_ir::passes::Pass;
use dxil_ir::{Context, FunctionDef};
use dxil_ops::is_op_name;
use dxil_resources::{ResourceTable, Target};
use dxil_shader::Shader;

pub(crate) use self::addresses::Globals;
pub(crate) use self::check::check_code;
pub(crate) use self::handles::convert_handles;
pub(crate) use self::ops::lower_ops;

/// The newest shader model that code can be moved to.
const LATEST_MODEL: ShaderModel = ShaderModel::V6_9;

/// Moves a shader or a library to another shader model, up or down, and to another validator.
///
/// Handles take the form of the new model, and ops that it lacks are rewritten where older ones do the same.
/// With no `validator`, the shader keeps its own if that knows the model. `ResourceRef`s that were made before
/// no longer apply.
///
/// # Errors
///
/// If the validator is too old for the model, or the model lacks an op, a stage or a feature that the shader uses.
/// The shader may then be half converted.
pub fn retarget(
    cx: &Context,
    shader: &mut Shader,
    model: ShaderModel,
    validator: Option<ValidatorVersion>,
) -> Result<()> {
    let old_model = shader.shader_model();
    let own = Some(shader.validator_version).filter(|&it| is_fit(it, model));
    let validator = validator.or(own).unwrap_or(model.default_validator());
    let target = checked_target(shader.is_library(), model, validator)?;
    shader.validator_version = validator;
    if model == old_model {
        return lower_ops(cx, shader);
    }
    assign_registers(cx, shader)?;
    if old_model == ShaderModel::OFFLINE {
        resolve_resource_arguments(cx, shader)?;
    }
    if model != ShaderModel::OFFLINE {
        shader.dxil_version = model.dxil_version();
    }

    let old_table = std::mem::replace(&mut shader.resources, ResourceTable::new(target));
    let converts = has_annotated_handles(old_model) != has_annotated_handles(model)
        || old_model == ShaderModel::OFFLINE;
    let mut globals = Globals::default();
    for resource in old_table.iter() {
        match resource.global(cx).filter(|_| converts && target.is_library()) {
            Some(global) => globals.add(cx, shader, resource, &[global])?,
            None => shader.add_resource(cx, resource.clone()),
        };
    }
    if converts {
        convert_handles(cx, shader, &old_table, &globals)?;
    }
    lower_ops(cx, shader)?;
    if old_model >= ShaderModel::V6_9 && model < ShaderModel::V6_9 && has_vectors(cx, shader) {
        shader.legalize(cx)?;
    }
    if !has_annotated_handles(model) {
        shader.payload_qualifiers.clear();
        // Lifetime markers came with the same model.
        if shader.module.functions().any(|(_, def)| def.name().starts_with(b"llvm.lifetime.")) {
            shader.run_pass(cx, Pass::LowerMemcpy)?;
        }
    }
    check_code(cx, shader)
}

/// Gives a shader's resources the registers that they lack, and their handles too.
pub(crate) fn assign_registers(cx: &Context, shader: &mut Shader) -> Result<()> {
    shader.resources.finish(cx, &mut shader.module)?;
    // The table is the truth, and this copy would go stale.
    shader.module.remove_named_metadata(names::RESOURCES);
    Ok(())
}

pub(crate) fn has_annotated_handles(model: ShaderModel) -> bool {
    model >= ShaderModel::V6_6
}

/// Whether a validator can judge a shader of this model. Only an offline library goes with none.
pub(crate) fn is_fit(validator: ValidatorVersion, model: ShaderModel) -> bool {
    match model {
        ShaderModel::OFFLINE => validator == ValidatorVersion::UNBOUND,
        _ => validator >= ValidatorVersion::new(1, model.minor()),
    }
}

/// The target, if there is such a model for a shader or a library, and the validator knows it.
pub(crate) fn checked_target(
    is_library: bool,
    model: ShaderModel,
    validator: ValidatorVersion,
) -> Result<Target> {
    let (what, first) =
        if is_library { ("a library", ShaderModel::V6_3) } else { ("a shader", ShaderModel::V6_0) };
    let is_offline = is_library && model == ShaderModel::OFFLINE;
    if !is_offline && !(first..=LATEST_MODEL).contains(&model) {
        return Err(invalid!(
            "{what} takes a shader model from {first} to {LATEST_MODEL}, not {model}"
        ));
    }
    if validator > ValidatorVersion::V1_10 {
        return Err(invalid!("there is no validator {validator}"));
    }
    if validator != ValidatorVersion::UNBOUND && !is_fit(validator, model) {
        return Err(invalid!("validator {validator} does not know shader model {model}"));
    }
    Ok(if is_library { Target::library(model) } else { Target::shader(model) })
}

/// An offline library passes resources to functions, through memory. This leaves each loaded where it is used.
pub(crate) fn resolve_resource_arguments(cx: &Context, shader: &mut Shader) -> Result<()> {
    // In a shader the optimiser follows handles through memory, so only their addresses are in the way.
    let takes_pointers = |def: &FunctionDef| {
        !is_op_name(def.name()) && cx.type_kind(def.ty()).parts().any(|it| cx.pointee(it).is_some())
    };
    if !shader.is_library() && !shader.module.functions().any(|(_, def)| takes_pointers(def)) {
        return Ok(());
    }
    for pass in [Pass::Inline, Pass::LowerMemcpy, Pass::Sroa] {
        shader.run_pass(cx, pass)?;
    }
    Ok(())
}

fn has_vectors(cx: &Context, shader: &Shader) -> bool {
    let holds_vector = |mut ty| {
        ty = cx.pointee(ty).unwrap_or(ty);
        cx.vector_len(ty).is_some()
    };
    let mut bodies = shader.module.bodies();
    bodies.any(|(_, body)| {
        let mut operands = body.all_insts().flat_map(|inst| body.operands(inst));
        operands.any(|&operand| holds_vector(body.value_type(cx, operand)))
    })
}
