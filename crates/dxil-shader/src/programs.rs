//! Reads and compares the modules in a container's `DXIL`, `ILDB` and `STAT` parts.

use dxil_container::{Container, PartKind, Program, ShaderHash};
use dxil_interface::{Error, Result};
use dxil_ir::{Context, Module, bitcode};

use crate::EncodedShader;
use crate::annotations::TypeAnnotations;

/// The module that a driver runs.
///
/// # Errors
///
/// If the container holds no DXIL, or its bitcode cannot be read.
pub fn read_program(cx: &Context, container: &Container<'_>) -> Result<Module> {
    read(cx, container.program()?, PartKind::DXIL)
}

/// The part that stands for the shader: `DXIL`, or in a PDB or a reflection file `ILDB`, or else `STAT`.
pub fn main_part(container: &Container<'_>) -> PartKind {
    let has = |&kind: &PartKind| container.part(kind).is_some() && !container.is_shader_model_5();
    [PartKind::DXIL, PartKind::ILDB, PartKind::STAT].into_iter().find(has).unwrap_or(PartKind::DXIL)
}

/// The module of the [main part](main_part).
///
/// # Errors
///
/// If the container has none of the three, or the bitcode cannot be read.
pub fn read_main_part(cx: &Context, container: &Container<'_>) -> Result<Module> {
    match read_part(cx, container, main_part(container))? {
        Some(module) => Ok(module),
        None => read_program(cx, container),
    }
}

/// The module of one of the three parts, if the container has that.
///
/// # Errors
///
/// If the part or its bitcode is malformed.
pub fn read_part(
    cx: &Context,
    container: &Container<'_>,
    kind: PartKind,
) -> Result<Option<Module>> {
    let program = match kind {
        PartKind::STAT => container.reflection_program()?,
        _ => container.part(kind).map(|part| part.parse(Program::parse)).transpose()?,
    };
    program.map(|program| read(cx, program, kind)).transpose()
}

/// The shader in one of the three parts, if the container has that.
///
/// # Errors
///
/// As for [`read_part`] and [`EncodedShader::read`].
pub fn read_shader(
    cx: &Context,
    container: &Container<'_>,
    kind: PartKind,
) -> Result<Option<EncodedShader>> {
    let shader = read_part(cx, container, kind)?.map(|module| EncodedShader::read(cx, module));
    shader.transpose().map_err(|error| error.within(format_args!("part `{kind}`")))
}

/// Whether two shaders differ at most in debug info, reflection and unused globals.
pub fn same_program(cx: &Context, first: EncodedShader, second: EncodedShader) -> bool {
    let stripped_bitcode = |shader: EncodedShader| {
        let mut shader = shader.into_inner();
        shader.strip_debug_info(cx);
        shader.annotations = TypeAnnotations::new();
        shader.strip_reflection(cx);
        shader.remove_unused(cx);
        // Debug info may bring a kind of attachment, which stays listed when it is stripped.
        shader.module.copy_attachment_kinds(&Module::new());
        bitcode::write(cx, &shader.into_module(cx).ok()?).ok()
    };
    stripped_bitcode(first).is_some_and(|first| Some(first) == stripped_bitcode(second))
}

/// The name that DXC gives the file with a shader's debug info.
pub fn default_debug_name(hash: ShaderHash) -> String {
    format!("{}.pdb", hash.digest())
}

fn read(cx: &Context, program: Program<'_>, kind: PartKind) -> Result<Module> {
    bitcode::read(cx, program.bitcode())
        .map_err(|error| Error::from(error).within(format_args!("part `{kind}`")))
}
