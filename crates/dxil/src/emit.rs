//! From a shader, or from its text, to signed bytes.

use dxil_container::Digest;
use dxil_core::ShaderModel;
use dxil_ir::{Context, Module};
use dxil_shader::derive::Analysis;
use dxil_shader::{EncodedShader, Error, ErrorKind, Reflection, Shader};
use dxil_tools::sign_if_valid;
use dxil_validate::{Report, Rule};

/// Microsoft gives a shader of a model that is not released the preview digest, and never a real one.
const PREVIEW_MODEL: ShaderModel = ShaderModel::new(6, 10);

/// The rules that a front end's code breaks until `Shader::optimize` or `Shader::legalize` has run.
const REPAIRED_BY_LEGALIZING: [Rule; 8] = [
    Rule::InstrAllowed,
    Rule::InstrDxilStructUser,
    Rule::InstrExtractValue,
    Rule::InstrNoReadingUninitialized,
    Rule::TypesI8,
    Rule::TypesIntWidth,
    Rule::TypesNoMultiDim,
    Rule::TypesNoVector,
];

/// The options of [`emit`] and [`assemble_module`]. By default they validate, and keep any debug info.
#[derive(Clone, Debug)]
pub struct EmitOptions {
    validation: bool,
    debug_info: bool,
    reflection: Option<Reflection>,
    #[cfg_attr(not(feature = "text"), expect(dead_code, reason = "only `assemble` reads it"))]
    parts_dropped: bool,
}

impl Default for EmitOptions {
    fn default() -> Self {
        Self { validation: true, debug_info: true, reflection: None, parts_dropped: false }
    }
}

impl EmitOptions {
    /// Whether to refuse a shader that Microsoft's validator would refuse, or whose root signature does not
    /// [match](crate::rootsig::RootSignature::check) its code.
    ///
    /// A digest tells Direct3D that a shader is valid, so a driver may crash on one that is not. Without
    /// validation a shader is signed all the same, unless it was read from a container that was not signed and
    /// is not valid, or is of a preview shader model.
    #[must_use]
    pub fn with_validation(self, validation: bool) -> Self {
        Self { validation, ..self }
    }

    /// Whether a module's debug info goes into an `ILDB` part, or is dropped.
    #[must_use]
    pub fn with_debug_info(self, debug_info: bool) -> Self {
        Self { debug_info, ..self }
    }

    /// Where names and buffer layouts go. By default the shader decides: one that was read keeps
    /// them where it had them, and a new one keeps them in its program.
    #[must_use]
    pub fn with_reflection(self, reflection: Reflection) -> Self {
        Self { reflection: Some(reflection), ..self }
    }

    /// Whether `assemble` takes a listing whose comments show subobjects that its module does not hold.
    #[must_use]
    pub fn with_parts_dropped(self, parts_dropped: bool) -> Self {
        Self { parts_dropped, ..self }
    }
}

/// Derives a shader's flags, masks and parts, validates it, and returns a signed container.
///
/// The same shader gives the same bytes on any machine. Code that has vectors, calls or other things that
/// DXIL lacks goes through `Shader::optimize` first; if that was forgotten, the error says so.
///
/// # Errors
///
/// As for [`Shader::complete`] and [`Shader::into_container`], or if the shader is not valid: the error's
/// [cause](Error::cause) is then a [`Report`] with every finding. If the root
/// signature does not match the code, it is a [`rootsig::Error`](crate::rootsig::Error).
pub fn emit(cx: &Context, mut shader: Shader, options: &EmitOptions) -> Result<Vec<u8>, Error> {
    if let Some(reflection) = options.reflection {
        shader.set_reflection(reflection);
    }
    shader.complete(cx)?;
    let is_legalized = shader.is_legalized();
    let result = package(cx, shader.encode(cx)?, options);
    if is_legalized { result } else { result.map_err(suggest_optimize) }
}

/// Code that was not legalized breaks a rule at nearly every instruction. This sums those findings up.
fn suggest_optimize(error: Error) -> Error {
    let Some(report) = error.cause::<Report>() else { return error };
    let Some(first) = report.errors().find(|it| REPAIRED_BY_LEGALIZING.contains(&it.rule())) else {
        return error;
    };
    let message = format!(
        "the code is not legal DXIL yet, as it breaks `{}`: call `Shader::optimize` before `emit`",
        first.rule()
    );
    Error::new(ErrorKind::Validation, message).with_source(report.clone())
}

/// Like [`emit`] for a module that has its `!dx.*` metadata already, which is taken as written: flags,
/// masks and view-ID state are not derived, and nothing is dropped.
///
/// # Errors
///
/// As for [`Shader::from_module`] and [`Shader::into_container`], if the module is not valid, or if a handle
/// disagrees with its resource's record.
pub fn assemble_module(
    cx: &Context,
    module: Module,
    options: &EmitOptions,
) -> Result<Vec<u8>, Error> {
    package_as_stated(cx, EncodedShader::read(cx, module)?, options)
}

/// [`assemble_module`] for text, such as DXC's disassembly.
///
/// # Errors
///
/// As for that, or if the text does not parse: the error's [cause](Error::cause) then has the span. A listing
/// that shows subobjects needs [`EmitOptions::with_parts_dropped`], or [`Shader::read_parts`] and
/// [`assemble_shader`].
#[cfg(feature = "text")]
pub fn assemble(text: &str, options: &EmitOptions) -> Result<Vec<u8>, Error> {
    let cx = Context::new();
    let shader = EncodedShader::read(&cx, dxil_ir::text::parse(&cx, text)?)?;
    if !options.parts_dropped {
        dxil_tools::listing::Header::of(text).check_subobjects(&shader)?;
    }
    package_as_stated(&cx, shader, options)
}

/// Like [`emit`] for a shader that is taken as written, as by [`assemble_module`].
///
/// # Errors
///
/// As for [`Shader::into_container`], or if the shader is not valid.
pub fn assemble_shader(
    cx: &Context,
    shader: Shader,
    options: &EmitOptions,
) -> Result<Vec<u8>, Error> {
    package_as_stated(cx, shader.encode(cx)?, options)
}

/// [`package`] for a shader that was not completed, so that its handles are not yet checked against its records.
fn package_as_stated(
    cx: &Context,
    mut shader: EncodedShader,
    options: &EmitOptions,
) -> Result<Vec<u8>, Error> {
    if let Some(reflection) = options.reflection {
        shader.set_reflection(reflection);
    }
    if options.validation && shader.shader_model() >= ShaderModel::V6_6 {
        Analysis::new(cx, &shader).check_handles(cx, &shader)?;
    }
    package(cx, shader, options)
}

/// Validates, builds the container and signs it.
fn package(
    cx: &Context,
    mut shader: EncodedShader,
    options: &EmitOptions,
) -> Result<Vec<u8>, Error> {
    let origin = shader.origin_digest()?;
    if !options.debug_info && dxil_ir::passes::has_debug_info(cx, &shader.module) {
        shader.strip_debug_info(cx);
    }
    if options.validation {
        dxil_validate::ensure_encoded_valid(cx, &shader)
            .map_err(|report| Error::caused_by(ErrorKind::Validation, report))?;
        // Microsoft's validator does not look at what the code does with a root parameter.
        if let Some(signature) = shader.root_signature.as_ref().filter(|_| !shader.is_library()) {
            signature.check(&shader.root_bindings(cx)?).into_result()?;
        }
    }
    let preview = (shader.shader_model() == PREVIEW_MODEL).then_some(Digest::PREVIEW_BYPASS);
    let placeholder = origin.or(preview).filter(|it| it.is_placeholder() && !options.validation);
    let parts = shader.into_container(cx)?;
    Ok(match placeholder {
        Some(digest) => sign_if_valid(parts.finish_with_digest(digest)?),
        None => parts.finish()?,
    })
}
