//! Builds and starts the harness, a workspace of its own that holds the checks and the benchmark.

use std::path::PathBuf;
use std::{env, process};

use anyhow::{Context, Result};

use crate::{cargo, dxc, workspace_root};

pub(crate) fn conformance(args: &[String]) -> Result<()> {
    start("conformance", "dev", args)
}

pub(crate) fn bench(args: &[String]) -> Result<()> {
    start("bench", "release", args)
}

fn start(task: &str, profile: &str, args: &[String]) -> Result<()> {
    let cache = cache()?;
    let status = cargo()
        .env("DXC_LIB", dxc::library(&cache)?)
        .env("DXIL_XTASK_CACHE", cache)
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
