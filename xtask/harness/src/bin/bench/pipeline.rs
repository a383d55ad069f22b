//! Reading a container and checking it as a pipeline, which DXC cannot do.

use anyhow::Result;
use dxil::container::Container;
use dxil::pipeline::Pipeline;

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    bench.alone("check a pipeline", "B", &bench.samples(Ok)?, |bytes| {
        let mut pipeline = Pipeline::new();
        pipeline.add_shader("input", &Container::parse(bytes)?)?;
        Ok(pipeline.check()?)
    })
}
