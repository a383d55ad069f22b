//! The rules on the module as a whole: its target, its versions and its named metadata.

use dxil_core::Escaped;

use crate::checker::{Checker, report};
use crate::place::Place;

const TRIPLE: &str = "dxil-ms-dx";

pub(crate) fn check(checker: &Checker<'_>) {
    let triple = checker.module.triple();
    if triple != TRIPLE {
        let triple = Escaped(triple.as_bytes());
        report!(checker, MetaTarget, Place::Module, "the triple is `{triple}`, not `{TRIPLE}`");
    }
    let (found, wanted) = (checker.shader.dxil_version, checker.model.dxil_version());
    if found != wanted {
        let model = checker.model;
        report!(
            checker,
            SmDxilVersion,
            Place::Module,
            "shader model {model} needs DXIL {wanted}, not {found}"
        );
    }
    if checker.validator > dxil_core::ValidatorVersion::new(1, 10) {
        report!(
            checker,
            MetaVersionSupported,
            Place::Module,
            "validator {} is unknown",
            checker.validator
        );
    }
}
