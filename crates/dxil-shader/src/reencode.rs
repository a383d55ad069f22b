//! Takes a container's modules through the IR, and leaves its other parts alone.

use dxil_container::{Container, ContainerBuilder, PartKind, Program};
use dxil_ir::{Context, bitcode};

use crate::Error;

/// Decodes each module of a container, encodes it again, copies the other parts, and signs.
///
/// Nothing is derived or validated. What DXC wrote comes back byte for byte.
///
/// # Errors
///
/// If the container or one of its modules cannot be read, or it holds no DXIL.
pub fn reencode(container: &[u8]) -> Result<Vec<u8>, Error> {
    let container = Container::parse(container)?;
    container.program()?;
    let cx = Context::new();
    let mut builder = ContainerBuilder::new();
    for part in container.parts() {
        if ![PartKind::DXIL, PartKind::ILDB, PartKind::STAT].contains(&part.kind()) {
            builder.push(part.kind(), part.data());
            continue;
        }
        let program = part.parse(Program::parse)?;
        let bitcode = bitcode::read(&cx, program.bitcode())
            .and_then(|module| bitcode::write(&cx, &module))
            .map_err(|error| Error::from(error).within(format_args!("part `{}`", part.kind())))?;
        builder.push(part.kind(), program.with_bitcode(&bitcode).to_bytes()?);
    }
    Ok(builder.finish()?)
}
