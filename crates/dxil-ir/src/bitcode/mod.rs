//! LLVM 3.7 bitcode, read into a [`Module`] and written as DXC writes it.
//!
//! ```
//! use dxil_ir::{Context, Module, bitcode};
//!
//! let cx = Context::new();
//! let mut module = Module::new();
//! module.set_named_metadata("llvm.ident", [cx.md_tuple([cx.md_string("my compiler")])]);
//! let bytes = bitcode::write(&cx, &module)?;
//!
//! let again = bitcode::read(&cx, &bytes)?;
//! assert_eq!(again.named_metadata("llvm.ident"), module.named_metadata("llvm.ident"));
//! # Ok::<(), dxil_ir::Error>(())
//! ```

mod abbreviation;
mod bits;
mod codes;
mod read;
mod shared;
mod stream_reader;
mod stream_writer;
#[cfg(test)]
mod tests;
mod write;

use dxil_core::limits;

use crate::error::ensure;
use crate::{Context, Error, Module, Type, passes};

/// Whether `bytes` start as bitcode does.
pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&codes::MAGIC) || bytes.starts_with(&codes::WRAPPER_MAGIC)
}

/// Reads a module. Every operand's type is checked, and the rest is left to [`verify`](crate::verify).
///
/// # Errors
///
/// With a [bit offset](Error::bit_offset), if the bitcode is malformed, goes past a limit, or holds what
/// DXIL never does: exceptions, inline assembly, aliases, or anything of a later LLVM.
pub fn read(cx: &Context, bytes: &[u8]) -> Result<Module, Error> {
    read::read(cx, bytes, read::Detail::All)
}

/// Checks that bitcode can be read, in less time than [`read`] takes.
///
/// # Errors
///
/// As for that.
pub fn check(bytes: &[u8]) -> Result<(), Error> {
    read::read(&Context::new(), bytes, read::Detail::Outline).map(drop)
}

/// Like [`check`], for the module of a debug part.
///
/// # Errors
///
/// As for that, or if it has debug info and no `Debug Info Version` flag.
pub fn check_debug_module(bytes: &[u8]) -> Result<(), Error> {
    let cx = Context::new();
    if passes::states_version(&cx, &read::read(&cx, bytes, read::Detail::Outline)?) {
        return Ok(());
    }
    passes::check_debug_info_version(&cx, &read(&cx, bytes)?)
}

/// Writes a module. One that was read from DXC's bitcode gives the same bytes again.
///
/// # Errors
///
/// If the module refers to a global, an instruction, a block or a node that it does not hold, or the bitcode
/// would be over [`MAX_BITCODE_BYTES`](limits::MAX_BITCODE_BYTES). Other faults are written as they are: see
/// [`verify`](crate::verify).
pub fn write(cx: &Context, module: &Module) -> Result<Vec<u8>, Error> {
    write::write(cx, module, &|_| None)
}

/// Like [`write()`], with the name that `names` returns for a struct in place of its own. A context cannot
/// rename a struct.
///
/// # Errors
///
/// As for that.
pub fn write_with_struct_names<'a>(
    cx: &Context,
    module: &Module,
    names: &dyn Fn(Type) -> Option<&'a [u8]>,
) -> Result<Vec<u8>, Error> {
    write::write(cx, module, names)
}

/// The types that a module uses, in the order of its bitcode's type table.
///
/// # Errors
///
/// As for [`write()`].
pub fn types(cx: &Context, module: &Module) -> Result<Vec<Type>, Error> {
    write::types(cx, module)
}

/// Within the limit, the length of every block fits its 32 bits.
fn check_size(bytes: usize) -> Result<(), Error> {
    let limit = limits::MAX_BITCODE_BYTES;
    ensure!(bytes <= limit, Limit, "the bitcode has more than {limit} bytes");
    Ok(())
}
