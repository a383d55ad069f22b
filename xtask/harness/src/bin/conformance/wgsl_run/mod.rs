//! WGSL shaders compute what they should: those of `testdata/wgsl` what their comments state, and random
//! programs what DXC's build of naga's HLSL computes.

mod case;
mod generator;
mod job;
mod values;

use anyhow::{Context, Result};
use dxil::ShaderModel;

use harness::suite::{Suite, expect};

use self::case::Case;
use self::job::{Compiler, NotRun};

pub(super) fn compute(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/compute/")
}

pub(super) fn draw(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/draw/")
}

fn folder(suite: &Suite, folder: &str) -> Result<()> {
    for file in suite.inputs.files("wgsl")? {
        let Some(name) = file.name.strip_prefix(folder) else { continue };
        suite.case(name, || {
            let case = Case::parse(file.text()?)?;
            let lowest = case.lowest_model()?;
            let check = |compiler, model| case.check(&job::run(suite, &case, compiler, model)?);
            for model in [lowest, ShaderModel::V6_8] {
                check(Compiler::Ours, model).with_context(|| format!("at {model}"))?;
            }
            if case.has("unlike-hlsl") {
                return Ok(());
            }
            // A second opinion on the stated values.
            check(Compiler::Dxc, lowest).context("DXC's build")
        });
    }
    Ok(())
}

pub(super) fn random(suite: &Suite) -> Result<()> {
    let mut replaced = 0;
    let (ci, full) = (40, 2000);
    suite.random_cases("program", ci, full, |rng| {
        let seed = rng.get_seed();
        loop {
            let text = generator::program(rng);
            // dxil-spirv aborts or hangs on some valid control flow. That is no verdict, so the next
            // program takes this one's place, as long as that stays rare.
            match compare(suite, &text) {
                Err(error) if error.is::<NotRun>() && replaced < suite.count(ci, full) / 20 => {
                    eprintln!("replaced a program of seed {seed}: {error:#}");
                    replaced += 1;
                }
                verdict => return verdict.with_context(|| format!("\n{text}")),
            }
        }
    });
    Ok(())
}

fn compare(suite: &Suite, text: &str) -> Result<()> {
    let case = Case::parse(text)?;
    let run = |compiler| -> Result<Vec<u32>> {
        let results = job::run(suite, &case, compiler, ShaderModel::V6_0)?;
        Ok(harness::job::values(&results["results"]))
    };
    let theirs = run(Compiler::Dxc).context("DXC's build")?;
    let ours = run(Compiler::Ours).context("our build")?;
    // At -O3, DXC sometimes drops the zeros that a private array starts with.
    if ours != theirs && run(Compiler::UnoptimizedDxc).is_ok_and(|plain| plain == ours) {
        eprintln!("DXC agrees with us on a program at -Od, and not at -O3");
        return Ok(());
    }
    expect(ours, theirs)
}
