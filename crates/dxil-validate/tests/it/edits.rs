//! Small edits of one module, at the edges of the rules. The conformance suite has DXC confirm each verdict.

use std::fs;

use dxil_ir::{Context, text};
use dxil_validate::{Rule, validate_module};

use crate::testdata;

#[test]
fn each_edit_gets_dxcs_verdict() {
    let base = fs::read_to_string(testdata("invalid/base.ll")).unwrap();
    for line in fs::read_to_string(testdata("invalid/edits.tsv")).unwrap().lines().skip(1) {
        let [rule, edit, from, to] = Vec::from_iter(line.split('\t'))[..] else { panic!("{line}") };
        assert!(base.contains(from), "{edit}");
        let cx = Context::new();
        let module = text::parse(&cx, &base.replacen(from, &to.replace("\\n", "\n"), 1));
        let report = validate_module(&cx, module.expect(edit));
        match rule {
            "-" => assert!(report.is_valid(), "{edit}: {report}"),
            _ => assert!(report.breaks(Rule::from_name(rule).unwrap()), "{edit}: {report}"),
        }
    }
}
