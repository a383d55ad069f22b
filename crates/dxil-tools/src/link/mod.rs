//! Linking libraries into a shader, or into a library.
//!
//! The steps are: choose the exports, follow what they use through all libraries, move that into one module, lower
//! the handles and the ops for the target, and optimise.

mod annotations;
mod exports;
mod merge;
mod options;
mod resources;
mod settings;
mod shapes;
mod source_files;
mod symbols;

use std::fmt;

use dxil_core::{ComponentType, Escaped, SemanticKind, ShaderModel};
use dxil_interface::Result;
use dxil_ir::Context;
use dxil_resources::{ResourceTable, Target};
use dxil_shader::Shader;

pub use self::options::LinkOptions;
use self::symbols::Symbols;
use crate::retarget::{
    assign_registers, check_code, convert_handles, lower_ops, resolve_resource_arguments,
};

/// An [`ErrorKind::Linkage`](dxil_interface::ErrorKind::Linkage) error with a formatted message.
macro_rules! link_error {
    ($($message:tt)*) => {
        dxil_interface::Error::new(dxil_interface::ErrorKind::Linkage, format!($($message)*))
    };
}
use link_error;

/// One input. It prints as its name.
struct Library {
    name: String,
    shader: Shader,
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Escaped(&self.name).fmt(f)
    }
}

/// Links libraries of one context, each with the name that errors call it by. The result is ready for `emit`.
///
/// To link a library more than once, read it once and pass a clone each time.
///
/// # Errors
///
/// If an input is not a library or is damaged, a name is unresolved or defined twice, resources clash, the target
/// lacks what the code uses, or as for [`Shader::optimize`].
pub fn link(
    cx: &Context,
    libraries: impl IntoIterator<Item = (impl Into<String>, Shader)>,
    options: &LinkOptions,
) -> Result<Shader> {
    let libraries =
        libraries.into_iter().map(|(name, shader)| Library { name: name.into(), shader });
    link_libraries(cx, libraries.collect(), options)
}

fn link_libraries(
    cx: &Context,
    mut libraries: Vec<Library>,
    options: &LinkOptions,
) -> Result<Shader> {
    if let Some(library) = libraries.iter().find(|it| !it.shader.is_library()) {
        let kind = library.shader.kind();
        return Err(link_error!("{library} is a {kind} shader, and only libraries can be linked"));
    }
    let symbols = Symbols::new(cx, &libraries)?;
    let exports = exports::choose(&libraries, &symbols, options)?;
    let plan = symbols.plan(&exports, options.is_library())?;

    let mut shader = settings::empty_result(&libraries, &plan, options)?;
    let resources = resources::merge(cx, &libraries, &plan)?;
    let has_offline_code = libraries
        .iter()
        .zip(&plan.is_used)
        .any(|(it, &is_used)| is_used && it.shader.shader_model() == ShaderModel::OFFLINE);
    merge::merge_modules(cx, &mut libraries, &plan, &exports, &mut shader)?;
    // An offline library may hold what no shader can, and the next link optimises it.
    let is_final = shader.shader_model() != ShaderModel::OFFLINE;
    if has_offline_code && is_final {
        resolve_resource_arguments(cx, &mut shader)?;
    }

    let globals = resources.add_to(cx, &mut shader)?;
    let no_registers = ResourceTable::new(Target::library(shader.shader_model()));
    convert_handles(cx, &mut shader, &no_registers, &globals)?;
    lower_ops(cx, &mut shader)?;
    if is_final && shader.options.disable_optimizations {
        shader.legalize(cx)?;
    } else if is_final {
        shader.optimize(cx)?;
    }
    shader.resources.remove_unused(cx, &mut shader.module);
    resources.check_overlaps(&libraries, &shader)?;
    annotations::remove_unused(cx, &mut shader);
    fit_front_face(&mut shader);
    check_code(cx, &shader)?;
    assign_registers(cx, &mut shader)?;
    Ok(shader)
}

/// `SV_IsFrontFace` is a `bool` in a library, and a `uint` in a shader. The code is the same.
fn fit_front_face(shader: &mut Shader) {
    if shader.is_library() {
        return;
    }
    for element in shader.entries_mut().iter_mut().flat_map(|it| it.signatures.elements_mut()) {
        if element.kind == SemanticKind::IS_FRONT_FACE {
            element.component = ComponentType::U32;
        }
    }
}

/// A function as a message names it: as in the source, since the rest of a mangled name is only its type.
pub(crate) fn function_name(name: &[u8]) -> String {
    format!("function `{}`", source_name(name))
}

fn source_name(name: &[u8]) -> String {
    match str::from_utf8(name) {
        Ok(name) => Escaped(dxil_interface::unmangled(name)).to_string(),
        Err(_) => Escaped(name).to_string(),
    }
}
