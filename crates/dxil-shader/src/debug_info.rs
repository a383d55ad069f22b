//! How a shader with debug info, as in an `ILDB` part, relates to the program that runs.

use dxil_container::ShaderHash;
use dxil_ir::{Context, bitcode, passes};

use crate::Shader;
use crate::annotations::TypeAnnotations;

/// The named metadata that only the `ILDB` part has: the sources and the compiler's arguments.
const SOURCE_PREFIX: &[u8] = b"dx.source.";
const BINDING_TABLE: &[u8] = b"dx.binding.table";

/// The name that DXC gives the file with a shader's debug info.
pub(crate) fn default_debug_name(hash: ShaderHash) -> String {
    format!("{}.pdb", hash.digest())
}

/// A hash that DXC's `-Zss` took of a module with its source, which no part need hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceHash {
    pub(crate) stated: ShaderHash,
    /// That of the program which it stands for.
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
            !name.starts_with(SOURCE_PREFIX) && name != BINDING_TABLE
        });
        self.strip_value_names();
    }

    /// Whether two shaders differ at most in debug info, reflection and what nothing uses.
    pub(crate) fn runs_like(&self, cx: &Context, other: &Self) -> bool {
        let own = self.clone().into_bare_bitcode(cx);
        own.is_some() && own == other.clone().into_bare_bitcode(cx)
    }

    /// What [`runs_like`](Self::runs_like) compares.
    pub(crate) fn into_bare_bitcode(mut self, cx: &Context) -> Option<Vec<u8>> {
        self.strip_debug_info(cx);
        self.annotations = TypeAnnotations::new();
        self.strip_reflection(cx);
        self.remove_unused(cx);
        bitcode::write(cx, &self.into_module(cx).ok()?).ok()
    }
}
