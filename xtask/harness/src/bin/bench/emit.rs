//! Making a container: from text beside DXC's assembler, and from a shader with everything derived.

use anyhow::Result;
use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;

use harness::bench::{Bench, Sample};

pub(super) fn run(bench: &Bench) -> Result<()> {
    // DXC's assembler does not validate either.
    let options = EmitOptions::default().with_validation(false);
    let containers = bench.samples(Ok)?;
    let listing = |sample: &Sample<&[u8]>| {
        let text = bench.dxc.disassemble(sample.data)?;
        Ok(Sample { name: sample.name.clone(), size: text.len(), data: text })
    };
    bench.compare(
        "assemble",
        &containers.iter().map(listing).collect::<Result<Vec<_>>>()?,
        |text| Ok(dxil::assemble(text, &options)?),
        |text| Ok(bench.dxc.assemble(text.as_bytes())?),
    )?;
    bench.alone("rebuild", "B", &containers, |bytes| {
        let cx = Context::new();
        let shader = Shader::from_container(&cx, &Container::parse(bytes)?)?;
        Ok(dxil::emit(&cx, shader, &options)?)
    })
}
