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

impl Shader {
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

    fn into_bare_bitcode(mut self, cx: &Context) -> Option<Vec<u8>> {
        self.strip_debug_info(cx);
        self.annotations = TypeAnnotations::new();
        self.strip_reflection(cx);
        self.remove_unused(cx);
        bitcode::write(cx, &self.into_module(cx).ok()?).ok()
    }
}
