//! Builds and starts the harness, a workspace of its own that holds the checks and the benchmark.

use std::path::PathBuf;
use std::process::Command;
use std::{env, process};

use anyhow::{Context, Result, ensure};

use crate::{cargo, dxc, workspace_root};

pub(crate) fn conformance(args: &[String]) -> Result<()> {
    start(with_dxc()?, "conformance", "dev", args)
}

pub(crate) fn bench(args: &[String]) -> Result<()> {
    start(with_dxc()?, "bench", "release", args)
}

pub(crate) fn scale(args: &[String]) -> Result<()> {
    let target = workspace_root().join("target");
    let status = cargo()
        .args(["build", "--quiet", "--release", "--package", "dxil-cli", "--manifest-path"])
        .arg(workspace_root().join("Cargo.toml"))
        .arg("--target-dir")
        .arg(&target)
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "cannot build the command");
    let mut cargo = cargo();
    cargo.env("DXIL_COMMAND", target.join("release/dxil"));
    start(cargo, "scale", "release", args)
}

fn with_dxc() -> Result<Command> {
    let (cache, mut cargo) = (cache()?, cargo());
    cargo.env("DXC_LIB", dxc::library(&cache)?).env("DXIL_XTASK_CACHE", cache);
    Ok(cargo)
}

fn start(mut cargo: Command, task: &str, profile: &str, args: &[String]) -> Result<()> {
    let status = cargo
        .args(["run", "--quiet", "--bin", task, "--profile", profile, "--manifest-path"])
        .arg(workspace_root().join("xtask/harness/Cargo.toml"))
        .arg("--")
        .args(args)
        .status()
        .context("cannot run cargo")?;
    // The harness or Cargo has said what went wrong, and the count stays the last line.
    if !status.success() {
        process::exit(status.code().unwrap_or(1));
    }
    Ok(())
}

/// Where the tools that are slow to get are kept, for every checkout to share.
fn cache() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let base = base.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("neither XDG_CACHE_HOME nor HOME is set")?.join("dxil-xtask"))
}
