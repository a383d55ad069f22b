//! A validator for DXIL whose verdict is that of Microsoft's. It reports every finding, with its place.
//!
//! ```
//! use dxil_validate::{Rule, validate};
//!
//! # let cx = dxil_ir::Context::new();
//! # let mut shader = dxil_shader::Shader::new(dxil_core::ShaderModel::V6_0);
//! # let main = shader.add_entry(&cx, "main", dxil_shader::Compute::new([64, 64, 1]));
//! # let mut b = shader.define(&cx, main);
//! # b.ret_void();
//! # b.finish()?;
//! # shader.complete(&cx)?;
//! # let bytes = &shader.into_container(&cx)?.finish()?;
//! // A compute shader with 64 by 64 threads.
//! let report = validate(bytes);
//! assert!(!report.is_valid());
//! assert_eq!(report.errors().next().unwrap().rule(), Rule::SmMaxTheadGroup);
//! # Ok::<(), dxil_shader::Error>(())
//! ```
//!
//! The rules are those of DXC 1.9, applied under the validator version that the module names. [`Rule`] lists
//! them. No input makes the validator panic.

#![forbid(unsafe_code)]

mod checker;
mod code;
mod container;
mod metadata;
mod place;
mod report;
mod rule;
mod warnings;

use dxil_ir::{Context, Module};
use dxil_shader::{EncodedShader, ErrorKind, Shader};

use crate::checker::{Checker, Verify};
pub use dxil_ir::SourceLocation;

pub use crate::report::{Finding, Report};
pub use crate::rule::Rule;

/// Validates a container: a shader, a library, or a root signature alone.
///
/// Any bytes get a report. Unreadable input is a finding like any other, and stops validation.
pub fn validate(bytes: &[u8]) -> Report {
    container::validate(bytes).unwrap_or_else(|finding| Report::of([finding]))
}

/// Like [`validate_shader`], for a module that has its `!dx.*` metadata.
pub fn validate_module(cx: &Context, module: Module) -> Report {
    match read_shader(cx, module) {
        Ok(shader) => check_unpacked(cx, &shader, warnings::check),
        Err(finding) => Report::of([finding]),
    }
}

/// Validates the container that [`Shader::into_container`] would make, without making it.
///
/// It validates the shader's fields as they are. Nothing is derived, so after an edit to the code or the resources
/// [`Shader::complete`] comes first.
pub fn validate_shader(cx: &Context, shader: &Shader) -> Report {
    check_fields(cx, shader, warnings::check)
}

/// Like [`validate_shader`] without the warnings, which saves deriving the view-ID state again.
///
/// # Errors
///
/// If the shader is not valid.
pub fn ensure_valid(cx: &Context, shader: &Shader) -> Result<(), Report> {
    verdict(check_fields(cx, shader, |_| {}))
}

/// Like [`ensure_valid`] for a shader that is [encoded](Shader::encode) already, which saves copying it.
///
/// # Errors
///
/// If the shader is not valid.
pub fn ensure_encoded_valid(cx: &Context, shader: &EncodedShader) -> Result<(), Report> {
    verdict(check_unpacked(cx, shader, |_| {}))
}

fn verdict(report: Report) -> Result<(), Report> {
    if report.is_valid() { Ok(()) } else { Err(report) }
}

fn check_fields(cx: &Context, shader: &Shader, more: impl FnOnce(&Checker<'_>)) -> Report {
    match shader.clone().encode(cx) {
        Ok(shader) => check_unpacked(cx, &shader, more),
        Err(error) => Report::of([Finding::new(Rule::MetaWellFormed, error)]),
    }
}

fn read_shader(cx: &Context, module: Module) -> Result<EncodedShader, Finding> {
    EncodedShader::read(cx, module).map_err(|error| {
        let is_unknown = error.kind() == ErrorKind::UnknownProfile;
        Finding::new(if is_unknown { Rule::SmName } else { Rule::MetaWellFormed }, error)
    })
}

fn check_unpacked(cx: &Context, shader: &EncodedShader, more: impl FnOnce(&Checker<'_>)) -> Report {
    check(cx, &shader.as_shipped(cx), &shader.module, dxil_ir::verify, |checker| {
        container::root_signature::check_planned(checker);
        more(checker);
    })
}

/// Applies the rules on a module, and then `more`. Source lines come from `debug_module`.
fn check(
    cx: &Context,
    shader: &Shader,
    debug_module: &Module,
    verify: Verify,
    more: impl FnOnce(&Checker<'_>),
) -> Report {
    match Checker::new(cx, shader, debug_module, verify) {
        Ok(checker) => {
            metadata::check(&checker);
            code::check(&checker);
            more(&checker);
            checker.finish()
        }
        Err(finding) => Report::of([finding]),
    }
}
