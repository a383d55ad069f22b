//! Validating a container from its bytes. Ours also checks the digest and the view-ID state, which DXC skips.

use anyhow::{Result, ensure};

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let ours = |bytes: &&[u8]| {
        let report = dxil::validate::validate(bytes);
        ensure!(report.is_valid(), report);
        Ok(())
    };
    bench.compare("validate", &bench.samples(Ok)?, ours, |bytes| Ok(bench.dxc.validate(bytes)?))
}
