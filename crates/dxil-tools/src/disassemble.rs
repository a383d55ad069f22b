//! From a shader's bytes to its listing.

use dxil_container::pdb::side_file_container;
use dxil_container::{Container, Program};
use dxil_ir::{Context, bitcode};
use dxil_shader::Error;

use crate::listing;

/// What `dxc -dumpbin` prints for a container, a PDB, a reflection file, a part that holds a module, or bare bitcode. See [`listing`].
///
/// # Errors
///
/// If the bytes are none of these, the container holds no DXIL or bytes follow it, the bitcode cannot be read, or
/// the text would be out of all proportion to it.
pub fn disassemble(bytes: &[u8]) -> Result<String, Error> {
    let inner = side_file_container(bytes)?;
    let bytes = inner.as_deref().unwrap_or(bytes);
    let bitcode = match Program::parse(bytes) {
        _ if bitcode::has_magic(bytes) => bytes,
        Ok(program) if !Container::has_magic(bytes) => program.bitcode(),
        _ => {
            let container = Container::parse(bytes)?;
            container.check_no_trailing_bytes()?;
            return listing::of_container(&container);
        }
    };
    let cx = Context::new();
    listing::of_module(&cx, &bitcode::read(&cx, bitcode)?)
}
