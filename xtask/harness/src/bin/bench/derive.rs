//! Deriving a shader's flags, masks and view-ID state, and then its parts. DXC does neither alone.

use std::cell::RefCell;

use anyhow::Result;
use dxil::container::{Container, ContainerBuilder};
use dxil::ir::Context;
use dxil::shader::{Shader, derive};

use harness::bench::{Bench, Sample};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut samples = Vec::new();
    for input in &bench.containers {
        let cx = Context::new();
        let shader = Shader::from_container(&cx, &Container::parse(&input.bytes)?)?;
        let size = shader.module.bodies().map(|(_, body)| body.all_insts().count()).sum();
        samples.push(Sample { name: input.name.clone(), size, data: (cx, RefCell::new(shader)) });
    }
    bench.alone("derive flags, masks and view-ID state", "inst", &samples, |(cx, shader)| {
        Ok(derive::update(cx, &mut shader.borrow_mut())?)
    })?;
    bench.alone("derive parts", "inst", &samples, |(cx, shader)| {
        Ok(derive::add_parts(cx, &shader.borrow(), &mut ContainerBuilder::new())?)
    })
}
