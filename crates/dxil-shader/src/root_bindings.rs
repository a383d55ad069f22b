//! What a shader asks of a root signature.

use dxil_ir::Context;
use dxil_rootsig::ShaderBindings;

use crate::error::Result;
use crate::{Shader, derive};

impl Shader {
    /// The bindings of a shader that has been read or completed, with what its code does to each, to
    /// [check](dxil_rootsig::RootSignature::check) or [derive](dxil_rootsig::RootSignature::derive) a root
    /// signature.
    ///
    /// # Errors
    ///
    /// If it is a library, or gives no `PSV0` part.
    pub fn root_bindings(&self, cx: &Context) -> Result<ShaderBindings> {
        let state = derive::pipeline_state(cx, self)?;
        let mut bindings = ShaderBindings::from_pipeline_state(&state, self.flags.features());
        bindings.read_code(cx, &self.module, &self.resources);
        Ok(bindings)
    }
}
