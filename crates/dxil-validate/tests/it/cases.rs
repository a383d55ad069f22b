//! Whole folders: what DXC accepts, and a container that breaks each rule.

use dxil_validate::validate;

use crate::containers;

#[test]
fn what_dxc_accepts_has_no_error() {
    for (name, bytes) in ["corpus", "mesa", "resources"].into_iter().flat_map(containers) {
        let report = validate(&bytes);
        assert!(report.is_valid(), "{name}: {report}");
    }
}

#[test]
fn each_case_is_refused_for_the_rule_in_its_name() {
    for (name, bytes) in containers("invalid") {
        let report = validate(&bytes);
        assert!(report.errors().any(|error| error.rule().name() == name), "{name}: {report}");
    }
}
