//! Reading a container into a shader and emitting it with everything derived, which DXC cannot do.

use anyhow::Result;
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;

use harness::bench::Bench;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let options = EmitOptions::default();
    bench.alone("rebuild, validated", "B", &bench.samples(Ok)?, |bytes| {
        let cx = Context::new();
        let shader = Shader::from_container(&cx, &Container::parse(bytes)?)?;
        Ok(dxil::emit(&cx, shader, &options)?)
    })
}
