//! Takes a container's modules through the IR, and leaves its other parts alone.

use dxil_container::{Container, ContainerBuilder, PartKind, Program};
use dxil_ir::{Context, bitcode};
use dxil_shader::Error;

/// Decodes each module of a container, encodes it again, and copies the other parts.
///
/// Nothing is derived, and what DXC wrote comes back byte for byte. The result is signed if the input was, or if
/// it validates.
///
/// # Errors
///
/// If the container is not [intact](Container::check_intact) or holds no DXIL, or a module cannot be read.
pub fn reencode(container: &[u8]) -> Result<Vec<u8>, Error> {
    let container = Container::parse(container)?;
    let mut builder = ContainerBuilder::edit(&container)?;
    container.program()?;
    let cx = Context::new();
    let kinds = [PartKind::DXIL, PartKind::ILDB, PartKind::STAT];
    for part in kinds.into_iter().filter_map(|kind| container.part(kind)) {
        let program = part.parse(Program::parse)?;
        let bitcode = bitcode::read(&cx, program.bitcode())
            .and_then(|module| bitcode::write(&cx, &module))
            .map_err(|error| Error::from(error).within(format_args!("part `{}`", part.kind())))?;
        builder.set(part.kind(), program.with_bitcode(&bitcode).to_bytes()?);
    }
    Ok(crate::sign_if_valid(builder.finish()?))
}
