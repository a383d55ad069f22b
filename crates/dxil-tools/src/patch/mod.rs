//! Edits to a compiled shader that leave all else in it as it is: stripping parts, and moving bindings.
//!
//! ```
//! use dxil_container::Container;
//! use dxil_core::ResourceClass;
//! use dxil_tools::patch::{Remapping, Strip, remap, strip};
//!
//! fn prepare(bytes: &[u8]) -> Result<Vec<u8>, dxil_shader::Error> {
//!     let moved = remap(&Container::parse(bytes)?, &Remapping::new().shift(ResourceClass::SRV, 16))?;
//!     strip(&Container::parse(&moved)?, Strip::DEBUG_INFO | Strip::REFLECTION)
//! }
//! ```
//!
//! Nothing is derived again: a valid shader stays valid, and unknown parts and metadata are kept. The result is
//! signed if the input was, or if it validates. Otherwise it keeps the input's
//! [placeholder](dxil_container::Digest::is_placeholder) digest. For any other edit, go through a
//! [`Shader`](dxil_shader::Shader).

mod anonymize;
mod remap;
mod root_signature;
mod rules;
mod strip;

use dxil_container::{Container, ContainerBuilder, DebugName, PartKind, Program, ShaderHash};
use dxil_interface::Result;
use dxil_ir::{Context, Module, bitcode};
use dxil_shader::programs::default_debug_name;

pub use self::remap::remap;
pub use self::rules::Remapping;
pub use self::strip::{Strip, strip};

/// A container that is being edited.
struct Patch<'a> {
    original: &'a Container<'a>,
    parts: ContainerBuilder<'a>,
}

impl<'a> Patch<'a> {
    fn new(original: &'a Container<'a>) -> Result<Self> {
        Ok(Self { original, parts: ContainerBuilder::edit(original)? })
    }

    /// Puts another module under the header of a part that the container has.
    fn set_module(&mut self, cx: &Context, kind: PartKind, module: &Module) -> Result<()> {
        self.set_bitcode(kind, &bitcode::write(cx, module)?)
    }

    fn set_bitcode(&mut self, kind: PartKind, bitcode: &[u8]) -> Result<()> {
        if let Some(program) = self.program(kind)? {
            let part = program.with_bitcode(bitcode).to_bytes()?;
            self.parts.set(kind, part);
        }
        Ok(())
    }

    fn program(&self, kind: PartKind) -> Result<Option<Program<'_>>> {
        Ok(self.parts.get(kind).map(Program::parse).transpose()?)
    }

    /// Builds the container. Caches identify a shader by its hash, so that is updated if the code changed.
    fn finish(mut self) -> Result<Vec<u8>> {
        let is_edited = self.parts.get(PartKind::DXIL)
            != self.original.part(PartKind::DXIL).map(|part| part.data());
        if is_edited && let Some(old) = self.original.shader_hash()? {
            let debug_program = self.program(PartKind::ILDB)?;
            let new = match debug_program.filter(|_| old.includes_source()) {
                Some(program) => ShaderHash::of_debug_bitcode(program.bitcode()),
                None => ShaderHash::of_bitcode(
                    self.program(PartKind::DXIL)?.map_or(&[], |it| it.bitcode()),
                ),
            };
            // Without embedded debug info, the name refers to an existing PDB file, and must stay.
            if debug_program.is_some()
                && let Some(name) = self.parts.get(PartKind::ILDN)
                && DebugName::parse(name)?.as_str() == default_debug_name(old)
            {
                self.parts
                    .set(PartKind::ILDN, DebugName::new(&default_debug_name(new)).to_bytes()?);
            }
            self.parts.set(PartKind::HASH, new.to_bytes());
        }
        Ok(crate::sign_if_valid(self.parts.finish()?))
    }
}
