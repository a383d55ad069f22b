//! dxil-wgpu's examples give the right results. They are built beside this program.

use std::env;
use std::process::Command;

use anyhow::{Error, Result, ensure};

use crate::suite::{Case, Outcome};

/// What a program prints on its two streams.
fn output(program: &str) -> Result<[String; 2]> {
    let program =
        env::current_exe()?.with_file_name(format!("{program}{}", env::consts::EXE_SUFFIX));
    let result = Command::new(program)
        .envs([("WGPU_BACKEND", "dx12"), ("WGPU_DX12_COMPILER", "fxc")])
        .output()?;
    let [out, error] = [result.stdout, result.stderr].map(|it| String::from_utf8_lossy(&it).into());
    ensure!(result.status.success(), "{error}");
    Ok([out, error])
}

pub(crate) fn cases() -> Vec<Case> {
    vec![
        Case::new("examples/textured-triangle".into(), |_| {
            let [picture, path] = output("examples/textured-triangle")?;
            ensure!(path.contains("Dx12, through DXIL: true"), "it ran on {path}");
            fixtures::example::check_textured_triangle(&picture).map_err(Error::msg)?;
            Ok(Outcome::Passed)
        }),
        Case::new("examples/ahead-of-time".into(), |_| {
            let [cubes, _] = output("ahead-of-time")?;
            ensure!(cubes.trim() == "[0, 1, 8, 27, 64, 125, 216, 343]", "it printed {cubes}");
            Ok(Outcome::Passed)
        }),
    ]
}
