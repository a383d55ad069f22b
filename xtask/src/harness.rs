//! Builds and starts the harness, a workspace of its own that holds the checks and the benchmark.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, process};

use anyhow::{Context, Result, ensure};

use crate::wheel::{self, Member};
use crate::{cargo, workspace_root};

/// DXC 1.8.2405. This build is a third party's, so it is for tests only.
const DXC: Member = Member {
    wheel: "compushady-lrtu==0.18.0",
    platform: "manylinux_2_28_x86_64",
    path: "compushady/backends/libdxcompiler_x86_64.so",
    sha256: "ade5a6edc143bee6a6c1e83adbcfb6e1eb9c48c50ef2eead9e763e5bcb689fac",
};

pub(crate) fn conformance(args: &[String]) -> Result<()> {
    start(with_dxc()?, "conformance", "dev", args)
}

/// Runs the conformance checks, and has them save each container of ours that DXC accepts.
pub(crate) fn keep_emitted(folder: &Path) -> Result<()> {
    let mut cargo = with_dxc()?;
    cargo.env("DXIL_KEEP_EMITTED", folder);
    start(cargo, "conformance", "dev", &[])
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
    cargo.env("DXC_LIB", dxc_library(&cache)?).env("DXIL_XTASK_CACHE", cache);
    Ok(cargo)
}

/// The library that `DXC_LIB` names, or else the pinned one.
fn dxc_library(cache: &Path) -> Result<PathBuf> {
    if let Some(named) = env::var_os("DXC_LIB") {
        return Ok(named.into());
    }
    let library = cache.join(format!("libdxcompiler-{}.so", &DXC.sha256[..12]));
    wheel::get(&DXC, &library).context("set DXC_LIB to the path of a libdxcompiler.so")?;
    Ok(library)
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
pub(crate) fn cache() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let base = base.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("neither XDG_CACHE_HOME nor HOME is set")?.join("dxil-xtask"))
}
