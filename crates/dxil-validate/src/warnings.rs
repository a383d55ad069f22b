//! What Microsoft's validator lets pass, and Direct3D or a driver does not.

use dxil_container::{Container, DigestStatus};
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
    // The code of an invalid shader has no right table.
    if let Some(entry) = checker.shader.sole_entry().filter(|_| checker.is_valid())
        && !has_right_view_id_state(checker)
    {
        report!(
            checker,
            RuntimeViewIdState,
            entry,
            "`!dx.viewIdState` is not what the code gives; rebuild the shader to derive it"
        );
    }
}

fn has_right_view_id_state(checker: &Checker<'_>) -> bool {
    let (stated, derived) =
        (&checker.shader.view_id_state, derive::view_id_state(checker.cx, checker.shader));
    // A state of zeros is the same as none.
    *stated == derived || stated.iter().chain(&derived).all(|&word| word == 0)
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
