//! Strips debug info, and computes the hash that ties a program to it.

use dxil_container::ShaderHash;
use dxil_core::names;
use dxil_ir::{Context, passes};

use crate::Shader;

/// A hash that DXC's `-Zss` took of a module with its source, which the container need not hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceHash {
    pub(crate) stated: ShaderHash,
    /// The hash of the program that it was read with.
    pub(crate) program: ShaderHash,
}

impl Shader {
    /// The hash of the shader whose parts hold this bitcode. It is of the kind that the shader was read with.
    pub(crate) fn hash(&self, program: &[u8], debug_module: Option<&[u8]>) -> ShaderHash {
        let hash = ShaderHash::of_bitcode(program);
        match (self.source_hash, debug_module) {
            (Some(source), _) if source.program == hash => source.stated,
            (Some(_), Some(bitcode)) => ShaderHash::of_debug_bitcode(bitcode),
            _ => hash,
        }
    }

    /// Removes the debug info, the embedded sources and the names of values.
    pub fn strip_debug_info(&mut self, cx: &Context) {
        passes::strip_debug_info(cx, &mut self.module);
        self.module.retain_named_metadata(|name| {
            !name.starts_with(names::SOURCE_PREFIX.as_bytes())
                && name != names::BINDING_TABLE.as_bytes()
        });
        self.strip_value_names();
    }
}
