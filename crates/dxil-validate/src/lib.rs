//! A validator for DXIL whose verdict is that of Microsoft's. It reports every finding, with its place.
//!
//! ```
//! use dxil_ir::{Context, Module};
//! use dxil_validate::{Rule, validate_module};
//!
//! let report = validate_module(&Context::new(), Module::new());
//! assert!(!report.is_valid());
//! assert_eq!(report.findings()[0].rule(), Rule::MetaWellFormed);
//! ```

#![forbid(unsafe_code)]

mod checker;
mod code;
mod metadata;
mod place;
mod report;
mod rule;

use dxil_container::Container;
use dxil_ir::{Context, Module};
use dxil_shader::{ErrorKind, Shader};

use crate::checker::Checker;
use crate::place::{Locator, Place};
pub use crate::report::{Finding, Report, SourceLocation};
pub use crate::rule::{Rule, Severity};

/// Validates a container. Any bytes get a report: what cannot be read is a finding like any other.
pub fn validate(bytes: &[u8]) -> Report {
    let program = match Container::parse(bytes).and_then(|container| container.program()) {
        Ok(program) => program,
        Err(error) => return Finding::new(Rule::ContainerContentInvalid, error).into(),
    };
    let cx = Context::new();
    match dxil_ir::bitcode::read(&cx, program.bitcode()) {
        Ok(module) => validate_module(&cx, module),
        Err(error) => Finding::new(Rule::BitcodeValid, error).into(),
    }
}

/// Validates a module that has its `!dx.*` metadata, by every rule but those on a container's parts.
pub fn validate_module(cx: &Context, module: Module) -> Report {
    match Shader::from_module(cx, module) {
        Ok(shader) => validate_shader(cx, &shader),
        Err(error) if error.kind() == ErrorKind::UnknownProfile => {
            Finding::new(Rule::SmName, error).into()
        }
        Err(error) => Finding::new(Rule::MetaWellFormed, error).into(),
    }
}

/// Validates a shader as it stands, by every rule but those on a container's parts.
///
/// Nothing is derived, so its flags and its module's metadata must be up to date, as they are after reading.
pub fn validate_shader(cx: &Context, shader: &Shader) -> Report {
    if let Err(error) = dxil_ir::verify(cx, &shader.module) {
        let place = match (error.function(), error.inst()) {
            (Some(function), Some(inst)) => Place::Inst(function, inst),
            (function, _) => function.map_or(Place::Module, Place::Function),
        };
        let finding = Finding::new(Rule::BitcodeValid, error.message());
        return Locator::new(cx, &shader.module).locate(finding, place).into();
    }
    let checker = Checker::new(cx, shader);
    metadata::check(&checker);
    code::check(&checker);
    checker.finish()
}
