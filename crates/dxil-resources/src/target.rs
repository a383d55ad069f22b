//! What decides the form of handles.

use dxil_core::ShaderModel;

/// The shader model of a module, and whether it is a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    model: ShaderModel,
    is_library: bool,
}

impl Target {
    /// A shader of one stage, whose handles name their registers.
    pub const fn shader(model: ShaderModel) -> Self {
        Self { model, is_library: false }
    }

    /// A library, whose handles are loaded from a global variable for each resource.
    pub const fn library(model: ShaderModel) -> Self {
        Self { model, is_library: true }
    }

    /// The shader model.
    pub const fn shader_model(self) -> ShaderModel {
        self.model
    }

    /// Whether it is a library.
    pub const fn is_library(self) -> bool {
        self.is_library
    }

    /// Whether handles carry their resource's properties.
    pub(crate) fn annotates(self) -> bool {
        self.model >= ShaderModel::V6_6
    }
}
