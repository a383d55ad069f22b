//! A container whose modules went through the IR disassembles, under DXC, to what it did before.

use anyhow::{Result, ensure};
use dxil::container::Container;

use harness::suite::Suite;

pub(super) fn run(suite: &Suite) -> Result<()> {
    for input in suite.inputs.containers()? {
        if Container::parse(&input.bytes).and_then(|container| container.program()).is_err() {
            continue;
        }
        suite.case(&input.name, || {
            let again = dxil::reencode(&input.bytes)?;
            // The digest comes first, and DXC 1.8 writes none.
            if again[20..] != input.bytes[20..] {
                // Where DXC refuses the module, its error message is compared instead.
                let [before, after] = [&input.bytes, &again].map(|bytes| {
                    suite.dxc.disassemble(bytes).unwrap_or_else(|failure| failure.to_string())
                });
                let difference =
                    before.lines().zip(after.lines()).find(|(before, after)| before != after);
                ensure!(before == after, "the listings differ, first at {difference:?}");
            }
            Ok(())
        });
    }
    Ok(())
}
