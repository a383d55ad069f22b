//! Builds and starts the harness, a workspace of its own that holds the checks and the benchmark.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{cargo, dxc, run, workspace_root};

pub(crate) fn conformance(args: &[String]) -> Result<()> {
    start("conformance", "dev", args)
}

pub(crate) fn bench(args: &[String]) -> Result<()> {
    start("bench", "release", args)
}

fn start(task: &str, profile: &str, args: &[String]) -> Result<()> {
    let cache = cache()?;
    run(cargo()
        .env("DXC_LIB", dxc::library(&cache)?)
        .env("DXIL_XTASK_CACHE", cache)
        .args(["run", "--quiet", "--profile", profile, "--manifest-path"])
        .arg(workspace_root().join("xtask/harness/Cargo.toml"))
        .args(["--", task])
        .args(args))
}

/// Where the tools that are slow to get are kept, for every checkout to share.
fn cache() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let base = base.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("neither XDG_CACHE_HOME nor HOME is set")?.join("dxil-xtask"))
}
