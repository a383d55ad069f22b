//! Merges what libraries say beside their code: versions, options, subobjects and payload qualifiers.

use dxil_core::{Escaped, ResourceClass, ShaderModel, ValidatorVersion};
use dxil_interface::Result;
use dxil_shader::{Reflection, Shader, ShaderFlags};
use hashbrown::HashMap;

use super::symbols::Plan;
use super::{Library, LinkOptions, link_error};
use crate::retarget::{checked_target, has_annotated_handles, is_fit};

/// A shader or a library for the target, with no code yet.
pub(super) fn empty_result(
    libraries: &[Library],
    plan: &Plan,
    options: &LinkOptions,
) -> Result<Shader> {
    let Some(main) = libraries.get(plan.main_library) else {
        return Err(link_error!("there are no libraries to link"));
    };
    let used = libraries.iter().zip(&plan.is_used).filter(|it| *it.1).map(|it| it.0);
    let used = Vec::from_iter(used);
    let mut shader = with_versions(libraries, options)?;
    for library in libraries {
        shader.inherit_origin(&library.shader).map_err(|error| error.within(library))?;
    }
    shader.set_low_precision(precision_source(&used)?.unwrap_or(main).shader.low_precision());

    // A promise holds for the result only if every library makes it.
    let all = || used.iter().map(|library| &library.shader);
    let has_uavs = |it: &&Shader| !it.resources.of_class(ResourceClass::UAV).is_empty();
    let own = &mut shader.options;
    own.disable_optimizations = main.shader.options.disable_optimizations;
    own.all_resources_bound = !used.is_empty() && all().all(|it| it.options.all_resources_bound);
    own.resources_may_alias = all().filter(has_uavs).any(|it| it.options.resources_may_alias);
    own.bound_loops = all().any(|it| it.options.bound_loops);
    own.scalarize_vectors = main.shader.options.scalarize_vectors;
    own.packing = main.shader.options.packing;
    // DXC's linker reads only the program of an offline library.
    if shader.shader_model() != ShaderModel::OFFLINE && all().any(has_reflection_apart) {
        shader.options.reflection = Reflection::Separate;
    }

    if shader.is_library() {
        merge_subobjects(libraries, &mut shader)?;
        if has_annotated_handles(shader.shader_model()) {
            merge_payload_qualifiers(&used, &mut shader)?;
        }
        // DXC links only libraries that one build of it has made.
        let version = &main.shader.compiler_version;
        if libraries.iter().all(|it| it.shader.compiler_version == *version) {
            shader.compiler_version.clone_from(version);
        }
    }
    Ok(shader)
}

fn has_reflection_apart(library: &Shader) -> bool {
    library.options.reflection != Reflection::InProgram
        || library.shader_model() == ShaderModel::OFFLINE
}

fn with_versions(libraries: &[Library], options: &LinkOptions) -> Result<Shader> {
    let all = || libraries.iter().map(|library| &library.shader);
    let highest = all().map(Shader::shader_model).filter(|&it| it != ShaderModel::OFFLINE).max();
    let fallback = if options.is_library() { ShaderModel::OFFLINE } else { ShaderModel::V6_6 };
    let model = options.model.or(highest).unwrap_or(fallback);
    let own = all().map(|it| it.validator_version).max().filter(|&it| is_fit(it, model));
    let validator: ValidatorVersion =
        options.validator.or(own).unwrap_or(model.default_validator());

    let is_library = checked_target(options.is_library(), model, validator)?.is_library();
    let mut shader = if is_library { Shader::library(model) } else { Shader::new(model) };
    shader.validator_version = validator;
    if model == ShaderModel::OFFLINE {
        // An older DXC refuses a newer DXIL version.
        let versions = all().map(|it| it.dxil_version);
        let first = ShaderModel::V6_6.dxil_version();
        shader.dxil_version = versions.fold(first, Ord::max);
    }
    Ok(shader)
}

/// A library whose code has 16-bit types. All such must agree on what those are.
fn precision_source<'a>(libraries: &[&'a Library]) -> Result<Option<&'a Library>> {
    // The flags of a library that was built and not read are yet to be derived.
    let may_use = |library: &&Library| {
        let shader = &library.shader;
        shader.flags.contains(ShaderFlags::LOW_PRECISION)
            || (shader.flags.is_empty() && shader.low_precision() == dxil_ops::LowPrecision::Native)
    };
    let mut users = libraries.iter().copied().filter(may_use);
    let Some(first) = users.next() else { return Ok(None) };
    match users.find(|it| it.shader.low_precision() != first.shader.low_precision()) {
        Some(other) => Err(link_error!(
            "{first} and {other} use 16-bit types, which are native in one and minimum precisions in the other"
        )),
        None => Ok(Some(first)),
    }
}

fn merge_subobjects(libraries: &[Library], shader: &mut Shader) -> Result<()> {
    let mut by_name = HashMap::new();
    for library in libraries {
        for subobject in &library.shader.subobjects {
            match by_name.insert(&subobject.name, (library, subobject)) {
                None => shader.subobjects.push(subobject.clone()),
                Some((_, same)) if same == subobject => {}
                Some((first, _)) => {
                    let name = Escaped(&subobject.name);
                    return Err(link_error!(
                        "subobject `{name}` differs between {first} and {library}"
                    ));
                }
            }
        }
    }
    Ok(())
}

fn merge_payload_qualifiers(libraries: &[&Library], shader: &mut Shader) -> Result<()> {
    let mut by_type = HashMap::new();
    for library in libraries {
        for qualifiers in &library.shader.payload_qualifiers {
            match by_type.insert(qualifiers.ty, (library, qualifiers)) {
                None => shader.payload_qualifiers.push(qualifiers.clone()),
                Some((_, same)) if same == qualifiers => {}
                Some((first, _)) => {
                    return Err(link_error!(
                        "a ray payload has other access qualifiers in {first} than in {library}"
                    ));
                }
            }
        }
    }
    Ok(())
}
