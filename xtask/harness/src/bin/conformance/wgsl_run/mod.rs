//! WGSL shaders compute what they should: those of `testdata/wgsl` what their comments state, and random
//! programs what DXC's build of naga's HLSL computes.

mod control_flow;
mod generator;
mod job;
pub(super) mod random;
pub(super) mod variables;

use anyhow::{Context, Result};
use cases::Case;
use dxil::ShaderModel;

use harness::suite::Suite;

use self::job::Compiler;

pub(super) fn compute(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/compute/")
}

pub(super) fn draw(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/draw/")
}

pub(super) fn external(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/external/")
}

pub(super) fn mesh(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/mesh/")
}

pub(super) fn rays(suite: &Suite) -> Result<()> {
    folder(suite, "testdata/wgsl/rays/")
}

fn folder(suite: &Suite, folder: &str) -> Result<()> {
    for file in suite.inputs.files("wgsl")? {
        let Some(name) = file.name.strip_prefix(folder) else { continue };
        suite.case(name, || {
            let case = Case::parse(file.text()?)?;
            let lowest = case.lowest_model()?;
            let check = |compiler, model| {
                let shaders = job::build(suite, &case, compiler, model)?;
                case.check(&job::on_lavapipe(suite, &case, &shaders)?)?;
                // The executor has no rasterizer and traces no rays.
                if shaders.len() > 1 || case.module().special_types.ray_desc.is_some() {
                    return Ok(());
                }
                (cases::run(&case, &shaders, cases::execute).and_then(|it| case.check(&it)))
                    .context("the executor")
            };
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
