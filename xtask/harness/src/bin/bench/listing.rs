//! From a container to the whole listing, as `dxil dis` prints it.

use anyhow::Result;

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    bench.compare(
        "disassemble",
        &bench.samples(Ok)?,
        |bytes| Ok(dxil::disassemble(bytes)?),
        |bytes| Ok(bench.dxc.disassemble(bytes)?),
    )
}
