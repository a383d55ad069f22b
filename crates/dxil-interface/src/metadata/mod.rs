//! The metadata form of entry points and of payload qualifiers, for the crates that read and write whole modules.
//!
//! The layouts are those of DXC's `lib/DXIL/DxilMetadataHelper.cpp`.

mod entry;
mod node;
mod payload;

use dxil_core::{ShaderModel, ValidatorVersion};
use dxil_ir::record::Field;
use dxil_ir::{Context, Metadata, Module};

pub use self::entry::{ModuleRecord, read_entry_points, read_root_signature, write_entry_points};
pub use self::payload::{read_payloads, write_payloads};
use crate::{Error, Result, malformed};

/// What decides which optional metadata a module gets.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_structs, reason = "the `dxil` facade does not export it")]
pub struct Dialect {
    /// The shader model.
    pub model: ShaderModel,
    /// The validator version.
    pub validator: ValidatorVersion,
    /// Whether the module is a library.
    pub is_library: bool,
}

impl Dialect {
    /// Whether the metadata and the parts state which columns of an element the code uses.
    pub fn records_usage(self) -> bool {
        !self.is_library && self.validator.at_least(ValidatorVersion::V1_5)
    }

    /// The first validator that has the shader model. DXC leaves out optional metadata that came later, since a
    /// driver of that time may not know it: see `GetMinValidatorVersion` in its `DxilShaderModel.cpp`.
    pub fn oldest_validator(self) -> ValidatorVersion {
        match self.validator {
            ValidatorVersion::UNBOUND => ValidatorVersion::UNBOUND,
            _ => ValidatorVersion::new(1, self.model.minor()),
        }
    }
}

/// Calls `read` on each node under a name.
///
/// # Errors
///
/// The first error of `read`, with the node's position.
pub fn read_each(
    cx: &Context,
    module: &Module,
    name: &str,
    mut read: impl FnMut(Field<'_>) -> Result<()>,
) -> Result<()> {
    for (position, &node) in module.named_metadata(name).unwrap_or_default().iter().enumerate() {
        read(Field::new(cx, node, "node"))
            .map_err(|error| error.within(format_args!("node {position} of `!{name}`")))?;
    }
    Ok(())
}

/// The error for named metadata that a module must have.
pub fn missing(name: &str) -> Error {
    malformed!("the module has no `!{name}`")
}

type Pair = [Option<Metadata>; 2];

/// Reads a list of annotations: a tag, and then pairs of a subject and its annotation.
pub(crate) fn tag_and_pairs(list: Field<'_>) -> Result<(u32, &[Pair])> {
    if let Some((&tag, rest)) = list.operands()?.split_first()
        && let (pairs, []) = rest.as_chunks()
    {
        return Ok((Field::new(list.cx, tag, "tag").u32()?, pairs));
    }
    Err(list.is_not("a tag followed by pairs").into())
}
