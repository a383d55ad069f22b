//! Reading bitcode into a fresh context and writing it again. DXC also runs LLVM's verifier as it does so.

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::{Context, bitcode, verify};

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let samples = bench.samples(|bytes| Ok(Container::parse(bytes)?.program()?.bitcode()))?;
    for (job, verifies) in [("read and write", false), ("read, verify and write", true)] {
        let ours = |bytes: &&[u8]| {
            let cx = Context::new();
            let module = bitcode::read(&cx, bytes)?;
            if verifies {
                verify(&cx, &module)?;
            }
            Ok(bitcode::write(&cx, &module)?)
        };
        bench.compare(job, &samples, ours, |bytes| Ok(bench.dxc.rewrite(bytes)?))?;
    }
    Ok(())
}
