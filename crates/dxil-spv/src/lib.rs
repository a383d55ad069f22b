//! A SPIR-V front end: from the output of rust-gpu, glslang or Slang to a signed Direct3D 12 shader, with no
//! SPIRV-Cross and no DXC.
//!
//! ```
//! use dxil_spv::{Module, Options, compile};
//!
//! # let spirv = fixtures::read("spirv/halve.comp.spv");
//! let module = Module::parse(&spirv)?;
//! let compiled = compile(&module, &Options::new())?;
//! assert!(compiled.container.starts_with(b"DXBC"));
//! for bound in &compiled.bindings {
//!     println!("{bound}"); // set 0, binding 1: u1, space0
//! }
//! # Ok::<(), dxil_spv::Error>(())
//! ```
//!
//! The repository's docs/spirv.md is its guide.

#![forbid(unsafe_code)]

mod bindings;
mod capabilities;
mod error;
mod globals;
mod interface;
mod lower;
mod module;
mod operators;
mod options;
mod resources;
mod stage;

pub use dxil;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::{EmitOptions, ShaderModel};

pub use self::bindings::{Bound, Source};
use self::error::Result;
pub use self::error::{Error, ErrorKind};
use self::globals::Globals;
pub use self::module::{EntryPoint, Module, is_spirv};
pub use self::options::{DrawOffsets, Options};
use self::stage::Properties;

/// A compiled entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compiled {
    /// The validated, signed container. That of a ray tracing stage is a library.
    pub container: Vec<u8>,
    /// The registers that the shader uses, in the order of their sources.
    pub bindings: Vec<Bound>,
}

/// Compiles one entry point to a validated, signed container.
///
/// # Errors
///
/// As for [`lower`], or if the shader goes past what Direct3D allows.
pub fn compile(module: &Module, options: &Options<'_>) -> Result<Compiled> {
    let cx = Context::new();
    let (shader, bindings) = lower(&cx, module, options)?;
    let container = dxil::emit(&cx, shader, &EmitOptions::default()).map_err(Error::of_toolkit)?;
    Ok(Compiled { container, bindings })
}

/// Compiles one entry point to a legal [`Shader`], to edit or to give a root signature before [`dxil::emit`].
/// Also gives the registers that it uses.
///
/// # Errors
///
/// If the module is malformed, the options select no entry point, or the shader needs a later shader model, a
/// neighbouring stage or a feature that Direct3D lacks.
pub fn lower(cx: &Context, module: &Module, options: &Options<'_>) -> Result<(Shader, Vec<Bound>)> {
    let entry = module.find_entry(options.entry_point, options.stage.as_slice())?;
    globals::check_overrides(module, options)?;
    let (mut shader, mut bindings) = translate(cx, module, entry, options)?;
    let outcome =
        if options.skips_optimization { shader.legalize(cx) } else { shader.optimize(cx) };
    outcome.map_err(Error::of_toolkit)?;
    if !options.keeps_unused_bindings {
        shader.resources.remove_unused(cx, &mut shader.module);
    }
    bindings::keep_used(&mut bindings, &shader.resources);
    Ok((shader, bindings))
}

/// The shader before any pass, at the lowest shader model that the options and its instructions allow.
fn translate(
    cx: &Context,
    module: &Module,
    entry: &EntryPoint,
    options: &Options<'_>,
) -> Result<(Shader, Vec<Bound>)> {
    let explain = |error: Error| match error.kind() {
        ErrorKind::Malformed | ErrorKind::Unsupported => {
            capabilities::explain(module, error.or_at(entry.offset))
        }
        _ => error,
    };
    let mut model = options.model.unwrap_or(ShaderModel::V6_0);
    if !(ShaderModel::V6_0..=ShaderModel::V6_9).contains(&model) {
        let message = format_args!("DXIL has the shader models 6.0 to 6.9, not {model}");
        return Err(Error::new(ErrorKind::ShaderModel, message));
    }
    let globals = &Globals::new(cx, module, options).map_err(explain)?;
    let mut properties = Properties::new(globals, entry).map_err(explain)?;
    let next = stage::meet_neighbours(globals, entry, &mut properties, options)?;
    loop {
        let input = lower::Input { globals, entry, properties: &properties, options, model };
        let lowered = lower::lower_entry(input, next.as_ref());
        match lowered.as_ref().err().and_then(Error::needed_shader_model) {
            Some(needed) if options.model.is_none() => model = needed,
            _ => return lowered.map_err(explain),
        }
    }
}
