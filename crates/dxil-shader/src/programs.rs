//! Reading the modules in a container's `DXIL`, `ILDB` and `STAT` parts.

use dxil_container::{Container, PartKind, Program};
use dxil_ir::{Context, Module, bitcode};

use crate::Shader;
use crate::error::{Error, Result};

/// The module that a driver runs.
pub(crate) fn read_program(cx: &Context, container: &Container<'_>) -> Result<Module> {
    read(cx, container.program()?, PartKind::DXIL)
}

/// The module of one of the three parts, if the container has that.
pub(crate) fn read_part(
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
pub(crate) fn read_shader(
    cx: &Context,
    container: &Container<'_>,
    kind: PartKind,
) -> Result<Option<Shader>> {
    let shader =
        read_part(cx, container, kind)?.map(|module| Shader::from_module_as_written(cx, module));
    shader.transpose().map_err(|error| error.within(format_args!("part `{kind}`")))
}

fn read(cx: &Context, program: Program<'_>, kind: PartKind) -> Result<Module> {
    bitcode::read(cx, program.bitcode())
        .map_err(|error| Error::from(error).within(format_args!("part `{kind}`")))
}
