//! From a container to its results, in `dxil-run` and through dxil-spirv on lavapipe.

use std::time::Instant;

use anyhow::{Context, Result};
use cases::{Case, Entry, wgpu_layout};
use dxil_run::Options;

use harness::bench::{Bench, Sample};
use harness::job::{Buffer, Job, Output, u};

/// Each has 64 threads in a group, and writes a word for each thread.
const KERNELS: [(&str, &str); 3] = [
    ("Mandelbrot", include_str!("kernels/mandelbrot.wgsl")),
    ("tiled product", include_str!("kernels/product.wgsl")),
    ("hash table", include_str!("kernels/hash.wgsl")),
];
const THREADS: u32 = 64;
/// The size of a kernel's dispatch when instructions are counted.
const COUNTED_GROUPS: u32 = 16;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let runner = (!bench.counts).then(harness::runner::start).transpose()?;
    let lavapipe = |job: &Job| -> Result<Output> {
        Ok(runner.as_ref().context("no peer runs while instructions are counted")?.ask(job)?)
    };

    let mut samples = Vec::new();
    for file in bench.inputs.files("wgsl")? {
        if file.name.starts_with("testdata/wgsl/compute/") && bench.selects(&file.name) {
            let case = Case::parse(file.text()?)?;
            let shader = case.entries[0].compile(Some(&wgpu_layout(case.module())), None)?;
            cases::run(&case, &[shader], |job| {
                samples.push(Sample { name: file.name.clone(), size: 1, data: job.clone() });
                cases::execute(job)
            })?;
        }
    }
    bench.beside_process("run the cases", &samples, cases::execute, lavapipe)?;

    for (name, source) in KERNELS.into_iter().filter(|kernel| bench.selects(kernel.0)) {
        let shader = Entry::all(name, source)?[0].compile(None, None)?;
        let job = |groups: u32| {
            Job::dispatch(&shader, [groups, 1, 1])
                .bind(u(0), Buffer::zeroed((4 * THREADS * groups) as usize))
        };
        let groups = match bench.counts {
            true => COUNTED_GROUPS,
            false => groups_per_second(|groups| lavapipe(&job(groups)))?,
        };
        let sample = [Sample { name: name.into(), size: 1, data: job(groups) }];
        let unchecked = |job: &Job| cases::execute_with(job, Options::new().without_checks());
        bench.beside_process(&format!("run {name}"), &sample, unchecked, lavapipe)?;
    }
    Ok(())
}

/// The size of a dispatch that takes about a second.
fn groups_per_second(dispatch: impl Fn(u32) -> Result<Output>) -> Result<u32> {
    let mut groups = 256;
    for _ in 0..3 {
        let start = Instant::now();
        dispatch(groups)?;
        groups = (f64::from(groups) / start.elapsed().as_secs_f64()).clamp(1.0, 65535.0) as u32;
    }
    Ok(groups)
}
