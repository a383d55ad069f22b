//! Reading a container and checking it as a pipeline, which DXC cannot do.

use anyhow::Result;
use dxil::container::Container;
use dxil::pipeline::Pipeline;

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut shaders = bench.samples(Ok)?;
    shaders.retain(|it| Container::parse(it.data).is_ok_and(|it| it.program().is_ok()));
    bench.alone("check a pipeline", "B", &shaders, |bytes| {
        let mut pipeline = Pipeline::new();
        pipeline.add_shader("input", &Container::parse(bytes)?)?;
        Ok(pipeline.check()?)
    })
}
