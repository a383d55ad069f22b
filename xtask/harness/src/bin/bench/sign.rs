//! Signing a container, which DXC 1.8 cannot do.

use anyhow::Result;

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    bench.alone("sign", "B", &bench.samples(Ok)?, |bytes| {
        Ok(dxil::container::sign(&mut bytes.to_vec())?)
    })
}
