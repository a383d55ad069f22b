//! `Shader::optimize`, on random naive programs and on DXC's own output. The figures include cloning the shader.

use anyhow::Result;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use fastrand::Rng;

use harness::bench::{Bench, Sample};
use harness::programs::naive_shader;

fn sample(
    name: String,
    make: impl FnOnce(&Context) -> Result<Shader>,
) -> Result<Sample<(Context, Shader)>> {
    let cx = Context::new();
    let shader = make(&cx)?;
    let size = shader.module.bodies().map(|(_, body)| body.all_insts().count()).sum();
    Ok(Sample { name, size, data: (cx, shader) })
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let naive = (0..100).map(|seed| {
        sample(format!("random-{seed}"), |cx| {
            naive_shader(cx, &mut Rng::with_seed(seed), seed as usize % 4)
        })
    });
    let compiled = bench.containers.iter().map(|input| {
        sample(input.name.clone(), |cx| {
            Ok(Shader::from_container(cx, &Container::parse(&input.bytes)?)?)
        })
    });
    let jobs: [(_, Result<Vec<_>>); 2] =
        [("optimize naive", naive.collect()), ("optimize DXC's", compiled.collect())];
    for (job, samples) in jobs {
        bench.alone(job, "inst", &samples?, |(cx, shader)| Ok(shader.clone().optimize(cx)?))?;
    }
    Ok(())
}
