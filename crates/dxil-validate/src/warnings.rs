//! Warnings: faults that Microsoft's validator accepts, but Direct3D or a driver rejects.

use dxil_container::{Container, DigestStatus};
use dxil_core::{ValidatorVersion, names};
use dxil_shader::derive;

use crate::checker::Checker;
use crate::container::root_signature;
use crate::place::Place;
use crate::{Finding, Rule};

pub(crate) fn check(checker: &Checker<'_>) {
    if checker.module.named_metadata(names::IDENT).is_none_or(<[_]>::is_empty) {
        let message = "there is no `!llvm.ident`; add one that names the compiler";
        checker.report(Rule::RuntimeProducer, Place::Module, message);
    }
    if let Some(signature) = &checker.shader.root_signature {
        root_signature::warn(checker, signature);
    }
    for (function, inst, error) in checker.analysis.mismatched_handles(checker.cx, checker.shader) {
        checker.report(Rule::RuntimeHandleRecord, Place::Inst(function, inst), error);
    }
    // The view-ID state is undefined for an invalid shader, and validator 1.0 has none.
    if let Some(entry) = checker.shader.sole_entry()
        && checker.validator > ValidatorVersion::V1_0
        && checker.is_valid()
        && !derive::has_right_view_id_state(checker.cx, checker.shader)
    {
        let message = "`!dx.viewIdState` does not match the code; rebuild the shader to derive it";
        checker.report(Rule::RuntimeViewIdState, entry, message);
    }
}

pub(crate) fn digest(container: &Container<'_>, is_valid: bool) -> Option<Finding> {
    let message = match container.digest_status() {
        DigestStatus::Valid => return None,
        DigestStatus::Unsigned if is_valid => "the container is not signed; sign it",
        DigestStatus::Unsigned => "the container is not signed",
        DigestStatus::Bypass => "the digest is the bypass value, which older runtimes refuse",
        DigestStatus::PreviewBypass => {
            "the digest is the preview value, which only a runtime with experimental shader models takes"
        }
        _ => {
            "the container is damaged: it has changed since it was signed; restore it or build it again"
        }
    };
    Some(Finding::new(Rule::RuntimeDigest, message))
}
