//! Our listing of a container is DXC's, except where DXC 1.8 and 1.9 print differently.

use anyhow::{Result, bail};

use harness::suite::Suite;

/// The prefixes of lines that 1.8 does not print.
const LATER_LINES: [&str; 8] = [
    ";PSVRuntimeInfo:",
    "; MinimumExpectedWaveLaneCount:",
    "; MaximumExpectedWaveLaneCount:",
    "; UsesViewID:",
    "; SigInput",
    "; SigOutput",
    "; SigPatchConstOrPrimElements:",
    "; EntryFunctionName:",
];

/// Wave matrices were a preview in 1.8, and their opcodes are now reserved.
const WITHDRAWN_OPS: &str = "@dx.op.waveMatrix_";

fn comparable(listing: &str) -> Vec<String> {
    let is_later = |line: &str| LATER_LINES.iter().any(|start| line.starts_with(start));
    let lines = listing.lines().filter(|line| !is_later(line) && !line.contains(WITHDRAWN_OPS));
    lines
        .map(|line| {
            line.replace("; Patch Constant signature signature:", "; Patch Constant signature:")
        })
        .collect()
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.valid_containers()? {
        suite.case(&input.name, || {
            let ours = comparable(&dxil::disassemble(&input.bytes)?);
            let theirs = comparable(&suite.dxc.disassemble(&input.bytes)?);
            match (0..ours.len().max(theirs.len())).find(|&line| ours.get(line) != theirs.get(line))
            {
                Some(line) => {
                    bail!("we print {:?}, and DXC {:?}", ours.get(line), theirs.get(line))
                }
                None => Ok(()),
            }
        });
    }
    Ok(())
}
