//! DXC gives each edit in `testdata/invalid/edits.tsv` the verdict that the validator's tests expect.

use anyhow::{Result, bail, ensure};
use dxil::EmitOptions;

use harness::suite::Suite;

const BASE: &str = include_str!("../../../../../testdata/invalid/base.ll");
const EDITS: &str = include_str!("../../../../../testdata/invalid/edits.tsv");

pub(super) fn run(suite: &Suite) -> Result<()> {
    for line in EDITS.lines().skip(1) {
        let [rule, edit, from, to] = Vec::from_iter(line.split('\t'))[..] else {
            bail!("`{line}` does not have four columns");
        };
        suite.case(edit, || {
            let text = BASE.replacen(from, &to.replace("\\n", "\n"), 1);
            let theirs = suite.dxc.assemble(text.as_bytes());
            let verdict = theirs.and_then(|container| suite.dxc.validate(&container));
            if rule != "-" {
                ensure!(verdict.is_err(), "DXC accepts it");
                return Ok(());
            }
            verdict?;
            Ok(suite.dxc.validate(&dxil::assemble(&text, &EmitOptions::default())?)?)
        });
    }
    Ok(())
}
