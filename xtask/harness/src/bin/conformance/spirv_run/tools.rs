//! Runs glslang and `spirv-opt`, which `.ci/install` keeps in the cache.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use harness::job::values;

pub(super) fn to_bytes(module: &[u32]) -> Vec<u8> {
    module.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// `stage` is one of glslang's file extensions, such as `frag`.
pub(super) fn glslang(text: &str, stage: &str, args: &[&str]) -> Result<Vec<u32>> {
    run("glslang", &[&["-V", "--quiet"], args].concat(), stage, text.as_bytes())
}

pub(super) fn optimize(module: &[u32]) -> Result<Vec<u32>> {
    run("spirv-opt", &["-O", "--scalar-block-layout"], "spv", &to_bytes(module))
}

fn run(tool: &str, args: &[&str], extension: &str, input: &[u8]) -> Result<Vec<u32>> {
    let folder = tempfile::tempdir()?;
    let (from, to) =
        (folder.path().join("in").with_extension(extension), folder.path().join("out"));
    fs::write(&from, input)?;
    let mut command = Command::new(harness::runner::cache()?.join("glslang/bin").join(tool));
    let output = command.args(args).arg(from).arg("-o").arg(&to).output();
    let output = output.with_context(|| format!("cannot run {tool}; .ci/install gets it"))?;
    let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success(), "{tool} fails: {}", messages.trim());
    Ok(values(&fs::read(to)?))
}
