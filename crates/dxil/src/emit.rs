//! From a shader, or from its text, to signed bytes.

use dxil_ir::{Context, Module};
use dxil_shader::{Error, ErrorKind, Reflection, Shader};

/// How [`emit`] and [`assemble_module`] go about it. By default they validate, and keep any debug info.
#[derive(Clone, Debug)]
pub struct EmitOptions {
    validation: bool,
    debug_info: bool,
    reflection: Option<Reflection>,
}

impl Default for EmitOptions {
    fn default() -> Self {
        Self { validation: true, debug_info: true, reflection: None }
    }
}

impl EmitOptions {
    /// Whether to refuse a shader that Microsoft's validator would refuse.
    ///
    /// A signature tells Direct3D that a shader is valid, so a driver may crash on one that is not.
    #[must_use]
    pub fn with_validation(self, validation: bool) -> Self {
        Self { validation, ..self }
    }

    /// Whether a module's debug info goes into an `ILDB` part, or is dropped.
    #[must_use]
    pub fn with_debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Where names and buffer layouts go. By default that is for the shader to say: one that was read keeps
    /// them where it had them, and a new one keeps them in its program.
    #[must_use]
    pub fn with_reflection(self, reflection: Reflection) -> Self {
        Self { reflection: Some(reflection), ..self }
    }
}

/// Derives all that follows from a shader's interface and code, validates it, and gives a signed container.
///
/// The same shader gives the same bytes on any machine. Code that has vectors, calls or other things that
/// DXIL lacks goes through [`Shader::optimize`] first.
///
/// # Errors
///
/// As for [`Shader::complete`] and [`Shader::into_container`], or if the shader is not valid: the error's
/// [cause](Error::cause) is then a [`Report`](crate::validate::Report) with every finding.
pub fn emit(cx: &Context, mut shader: Shader, options: &EmitOptions) -> Result<Vec<u8>, Error> {
    shader.complete(cx)?;
    package(cx, shader, options)
}

/// Like [`emit`] for a module that has its `!dx.*` metadata already, which is taken as it stands: flags,
/// masks and view-ID state are not derived, and nothing is dropped.
///
/// # Errors
///
/// As for [`Shader::from_module`] and [`Shader::into_container`], or if the module is not valid.
pub fn assemble_module(
    cx: &Context,
    module: Module,
    options: &EmitOptions,
) -> Result<Vec<u8>, Error> {
    package(cx, Shader::from_module(cx, module)?, options)
}

/// [`assemble_module`] for text, such as DXC's disassembly.
///
/// # Errors
///
/// As for that, or if the text does not parse: the error's [cause](Error::cause) then has the span.
#[cfg(feature = "text")]
pub fn assemble(text: &str, options: &EmitOptions) -> Result<Vec<u8>, Error> {
    let cx = Context::new();
    assemble_module(&cx, dxil_ir::text::parse(&cx, text)?, options)
}

fn package(cx: &Context, mut shader: Shader, options: &EmitOptions) -> Result<Vec<u8>, Error> {
    shader.options.reflection = options.reflection.unwrap_or(shader.options.reflection);
    if !options.debug_info && dxil_ir::passes::has_debug_info(cx, &shader.module) {
        shader.strip_debug_info(cx);
    }
    if options.validation {
        dxil_validate::ensure_valid(cx, &shader)
            .map_err(|report| Error::caused_by(ErrorKind::Validation, report))?;
    }
    Ok(shader.into_container(cx)?.finish()?)
}
