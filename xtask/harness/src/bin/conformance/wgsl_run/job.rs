//! Compiles a case, and runs it on lavapipe and in the executor.

use anyhow::{Context, Result, ensure};
use cases::{Case, Entry, Results, wgpu_layout};
use dxil::ShaderModel;

use harness::suite::Suite;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compiler {
    Ours,
    Dxc,
    UnoptimizedDxc,
}

/// A container for each of the case's entry points.
pub(super) fn build(
    suite: &Suite,
    case: &Case<'_>,
    compiler: Compiler,
    model: ShaderModel,
) -> Result<Vec<Vec<u8>>> {
    let layout = wgpu_layout(case.module());
    let build = |entry: &Entry| -> Result<_> {
        if compiler != Compiler::Ours {
            let (text, mut args) = entry.hlsl(&layout, model)?;
            if compiler == Compiler::UnoptimizedDxc {
                args.retain(|arg| arg != "-O3");
                args.push("-Od".into());
            }
            return Ok(suite.dxc.compile(&text, &args)?);
        }
        let container = entry.compile(Some(&layout), Some(model))?;
        suite.dxc.validate(&container)?;
        Ok(container)
    };
    case.entries.iter().map(build).collect()
}

pub(super) fn on_lavapipe(suite: &Suite, case: &Case<'_>, shaders: &[Vec<u8>]) -> Result<Results> {
    cases::run(case, shaders, |job| suite.execute(job))
}

/// Runs a compute shader whose results are exact. The executor must agree, and find no undefined behaviour.
pub(super) fn on_both(suite: &Suite, case: &Case<'_>, shader: Vec<u8>) -> Result<Results> {
    let shaders = &[shader];
    let results = on_lavapipe(suite, case, shaders)?;
    let executed = cases::run(case, shaders, cases::execute).context("the executor")?;
    ensure!(executed == results, "the executor gives {executed:?}, and lavapipe {results:?}");
    Ok(results)
}
