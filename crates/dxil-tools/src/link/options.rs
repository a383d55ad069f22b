//! What a link makes, and for which target.

use dxil_core::{ShaderModel, ValidatorVersion};

/// The options of [`link`](super::link).
#[derive(Clone, Debug)]
pub struct LinkOptions {
    pub(super) entry: Option<String>,
    /// Each export's new name, and the name that it has in its library.
    pub(super) exports: Vec<(String, String)>,
    pub(super) shaders_only: bool,
    pub(super) model: Option<ShaderModel>,
    pub(super) validator: Option<ValidatorVersion>,
}

impl LinkOptions {
    /// Makes a shader of the entry point with this name. Every function that it calls must be defined.
    pub fn shader(entry: impl Into<String>) -> Self {
        Self { entry: Some(entry.into()), ..Self::library() }
    }

    /// Makes a library, which by default exports all that its inputs do. It imports what none of them defines.
    pub fn library() -> Self {
        Self { entry: None, exports: Vec::new(), shaders_only: false, model: None, validator: None }
    }

    /// Has a library export this function, with all its overloads, and none that is not named so.
    #[must_use]
    pub fn with_export(self, name: &str) -> Self {
        self.with_renamed_export(name, name)
    }

    /// Like [`with_export`](Self::with_export), under another name. A function may be given several.
    #[must_use]
    pub fn with_renamed_export(mut self, new_name: &str, name: &str) -> Self {
        self.exports.push((new_name.into(), name.into()));
        self
    }

    /// Has a library export its entry points, and no other function that is not named as an export.
    #[must_use]
    pub fn with_shaders_only(self, shaders_only: bool) -> Self {
        Self { shaders_only, ..self }
    }

    /// The result's shader model. By default it is the highest of the libraries'. If all are `lib_6_x`, a library
    /// is so too, and a shader gets 6.6.
    #[must_use]
    pub fn with_shader_model(self, model: ShaderModel) -> Self {
        Self { model: Some(model), ..self }
    }

    /// The result's validator. By default it is the highest of the libraries', if that knows the shader model.
    #[must_use]
    pub fn with_validator_version(self, validator: ValidatorVersion) -> Self {
        Self { validator: Some(validator), ..self }
    }

    pub(super) fn is_library(&self) -> bool {
        self.entry.is_none()
    }
}
