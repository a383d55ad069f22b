//! What Microsoft's validator lets pass, and Direct3D or a driver does not.

use dxil_container::{Container, DigestStatus};
use dxil_core::ValidatorVersion;
use dxil_shader::derive;

use crate::checker::{Checker, report};
use crate::place::Place;
use crate::{Finding, Rule};

pub(crate) fn check(checker: &Checker<'_>) {
    if checker.module.named_metadata("llvm.ident").is_none_or(<[_]>::is_empty) {
        report!(
            checker,
            RuntimeProducer,
            Place::Module,
            "there is no `!llvm.ident`; add one that names the compiler"
        );
    }
    // The code of an invalid shader has no right table, and validator 1.0 has none at all.
    if let Some(entry) = checker.shader.sole_entry()
        && checker.validator > ValidatorVersion::V1_0
        && checker.is_valid()
        && !derive::has_right_view_id_state(checker.cx, checker.shader)
    {
        report!(
            checker,
            RuntimeViewIdState,
            entry,
            "`!dx.viewIdState` is not what the code gives; rebuild the shader to derive it"
        );
    }
}

pub(crate) fn digest(container: &Container<'_>) -> Option<Finding> {
    let fault = match container.digest_status() {
        DigestStatus::Valid => return None,
        DigestStatus::Unsigned => "the container is not signed",
        DigestStatus::Bypass | DigestStatus::PreviewBypass => {
            "the digest is a bypass value, which older runtimes refuse"
        }
        _ => "the digest does not fit the container's bytes",
    };
    Some(Finding::new(Rule::RuntimeDigest, format_args!("{fault}; sign it")))
}
