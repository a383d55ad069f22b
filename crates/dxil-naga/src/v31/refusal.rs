//! Puts what the validator refuses in terms of the WGSL.

use dxil::validate::{Finding, Report, Rule};
use naga::valid::FunctionInfo;
use naga::{AddressSpace, GlobalVariable, Module};

use crate::error::{Error, ErrorKind};

/// For a failure to emit an entry point that has these `uses`. The first broken rule is the message, and any
/// others are notes.
pub(super) fn explain(module: &Module, uses: &FunctionInfo, cause: &dxil::Error) -> Error {
    let mut findings = cause.cause::<Report>().into_iter().flat_map(Report::errors);
    let Some(first) = findings.next() else { return Error::of_toolkit(cause) };
    let globals = &module.global_variables;
    let at_fault = globals
        .iter()
        .filter(|&(handle, global)| !uses[handle].is_empty() && concerns(first, global));
    let notes = Vec::from_iter(findings.map(describe));
    Error::new(ErrorKind::Emit, format_args!("Direct3D does not allow {}", describe(first)))
        .with_labels(at_fault.map(|(handle, _)| (globals.get_span(handle).to_range(), "")))
        .with_notes(notes.iter().map(String::as_str))
}

fn describe(finding: &Finding) -> String {
    format!("{}: {}", finding.subject().unwrap_or("this shader"), finding.message())
}

fn concerns(finding: &Finding, global: &GlobalVariable) -> bool {
    match (global.space, &global.name, finding.subject()) {
        (AddressSpace::WorkGroup, ..) => finding.rule() == Rule::SmMaxTGSMSizeOnEntry,
        (AddressSpace::TaskPayload, ..) => matches!(
            finding.rule(),
            Rule::SmAmplificationShaderPayloadSize | Rule::SmMeshShaderPayloadSize
        ),
        (_, Some(name), Some(subject)) => subject.contains(&format!("`{name}`")),
        _ => false,
    }
}
