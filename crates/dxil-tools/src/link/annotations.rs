//! Merges type annotations, and drops those of what a link left out.

use dxil_ir::{Context, Type};
use dxil_shader::Shader;
use dxil_shader::annotations::{TemplateArgument, TypeAnnotations};
use hashbrown::HashSet;

pub(super) fn merge(all: &mut TypeAnnotations, more: &TypeAnnotations) {
    for (ty, annotation) in more.structs() {
        if all.of_struct(ty).is_none() {
            all.set_struct(ty, annotation.clone());
        }
    }
    for (function, annotation) in more.functions() {
        all.set_function(function, annotation.clone());
    }
}

/// Keeps the annotations of the module's functions, and of the types that those and the resources have.
pub(super) fn remove_unused(cx: &Context, shader: &mut Shader) {
    let Shader { module, resources, annotations, .. } = shader;
    annotations.retain_functions(|function, _| module.function(function).is_some());
    let mut waiting: Vec<Type> = resources.iter().filter_map(|it| it.hlsl_type(cx)).collect();
    waiting.extend(module.functions().map(|(_, def)| def.ty()));
    let mut used = HashSet::new();
    while let Some(ty) = waiting.pop() {
        if !used.insert(ty) {
            continue;
        }
        waiting.extend(cx.type_kind(ty).parts());
        for argument in annotations.of_struct(ty).iter().flat_map(|it| &it.template_arguments) {
            if let TemplateArgument::Type(ty) = *argument {
                waiting.push(ty);
            }
        }
    }
    annotations.retain_structs(|ty, _| used.contains(&ty));
}
