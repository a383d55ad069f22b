//! Whole folders: what DXC accepts, and a container that breaks each rule.

use dxil_validate::{Rule, validate};

use crate::{containers, read};

#[test]
fn what_dxc_accepts_has_no_error() {
    for (name, bytes) in ["corpus", "mesa", "resources"].into_iter().flat_map(containers) {
        let report = validate(&bytes);
        assert!(report.is_valid(), "{name}: {report}");
    }
}

#[test]
fn a_module_that_is_not_well_formed_is_refused() {
    assert!(validate(&read("invalid/Bitcode.Valid")).breaks(Rule::BitcodeValid));
}
