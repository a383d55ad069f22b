//! SPIR-V to a container, beside Mesa's `spirv-to-dxil`, on the modules that both turn into DXIL that DXC accepts.
//! We validate and sign, and Mesa does neither.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use dxil::container::Container;
use dxil::shader::Shader;
use dxil_spv::{Module, Options};

use harness::bench::{Bench, Sample};
use harness::dxc::IsolatedDxc;
use harness::inputs::{Input, root};

/// Each side's time for a module is the best of this many, in its own process.
const PASSES: u32 = 15;

/// Seconds or instructions: ours, and Mesa's.
type Pair = [f64; 2];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut inputs = bench.inputs.files("spv")?;
    inputs.retain(|input| bench.selects(&input.name) && ours(&input.bytes).is_ok());
    if inputs.is_empty() {
        return Ok(());
    }
    let samples = inputs.iter().map(|it| Sample {
        name: it.name.clone(),
        size: it.bytes.len(),
        data: &it.bytes[..],
    });
    bench.alone("SPIR-V to a container", "B", &Vec::from_iter(samples), |bytes| ours(bytes))?;
    if bench.counts {
        return Ok(());
    }

    let (mesa, dxc, folder) = (build_mesa()?, IsolatedDxc::new()?, tempfile::tempdir()?);
    let (mut times, mut sizes) = (Vec::new(), Vec::new());
    for input in &inputs {
        let Some((seconds, container)) = theirs(&mesa, input, &folder.path().join("mesa.dxil"))?
        else {
            continue;
        };
        if dxc.validate(&container).is_ok() {
            times.push([best_time(&input.bytes)?, seconds]);
            sizes.push([instructions(&ours(&input.bytes)?)?, instructions(&container)?]);
        }
    }
    println!(
        "\n| SPIR-V, {} modules | Ours | Mesa's | Ratio | Geomean | Worst | Ours is larger |",
        times.len()
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    print_row("ms", 1e3, &times);
    print_row("instructions", 1.0, &sizes);
    println!();
    Ok(())
}

fn ours(spirv: &[u8]) -> Result<Vec<u8>> {
    Ok(dxil_spv::compile(&Module::parse(spirv)?, &Options::new())?.container)
}

fn best_time(spirv: &[u8]) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..PASSES {
        let start = Instant::now();
        black_box(ours(black_box(spirv))?);
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(best)
}

fn build_mesa() -> Result<PathBuf> {
    let target = PathBuf::from(env::var_os("DXIL_XTASK_CACHE").context("run `cargo xtask`")?)
        .join("mesa-target");
    let status = Command::new(env!("CARGO"))
        .current_dir(root().join("xtask/harness/mesa"))
        .args(["build", "--quiet", "--locked", "--release", "--target-dir"])
        .arg(&target)
        .status()?;
    ensure!(status.success(), "cannot build Mesa's translator, which needs a C and a C++ compiler");
    Ok(target.join("release/mesa"))
}

/// Mesa's time and container, unless it refuses the module or aborts.
fn theirs(mesa: &Path, input: &Input, output: &Path) -> Result<Option<(f64, Vec<u8>)>> {
    let module = Module::parse(&input.bytes)?;
    let entry = &module.entry_points()[0];
    let stage = entry.stage().context("the entry point has no stage")?.to_string();
    let mut command = Command::new(mesa);
    command.arg(&input.path).args([&stage, entry.name()]).arg(output).arg(PASSES.to_string());
    let outcome = command.stderr(Stdio::null()).output()?;
    let printed = String::from_utf8_lossy(&outcome.stdout);
    match printed.lines().last().filter(|_| outcome.status.success()) {
        Some(seconds) => Ok(Some((seconds.parse()?, fs::read(output)?))),
        None => Ok(None),
    }
}

fn instructions(container: &[u8]) -> Result<f64> {
    let shader = Shader::from_container(&dxil::ir::Context::new(), &Container::parse(container)?)?;
    Ok(shader.module.bodies().map(|(_, body)| body.all_insts().count()).sum::<usize>() as f64)
}

/// The ratios are Mesa's figure over ours.
fn print_row(unit: &str, scale: f64, pairs: &[Pair]) {
    let [ours, theirs] =
        [0, 1].map(|side| scale * pairs.iter().map(|pair| pair[side]).sum::<f64>());
    let ratios = || pairs.iter().map(|[ours, theirs]| theirs / ours);
    let geomean = (ratios().map(f64::ln).sum::<f64>() / pairs.len() as f64).exp();
    let (worst, larger) =
        (ratios().fold(f64::INFINITY, f64::min), ratios().filter(|&ratio| ratio < 1.0).count());
    println!(
        "| {unit} | {ours:.1} | {theirs:.1} | {:.2}x | {geomean:.2}x | {worst:.2}x | {larger} |",
        theirs / ours
    );
}
