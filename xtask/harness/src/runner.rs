//! Builds and starts the runner, the child process that executes DXIL.

use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::child::Child;

const LIMIT: Duration = Duration::from_secs(60);
const HARNESS: &str = env!("CARGO_MANIFEST_DIR");

/// A child that answers each `Job` with its `Output`.
pub fn start() -> Result<Child> {
    let (cache, driver) = (cache()?, driver()?);
    let program = match env::var_os("DXIL_RUNNER") {
        Some(named) => named.into(),
        None => build(&cache).context("cannot build the runner")?,
    };
    let mut command = Command::new(program);
    command.env("VK_ICD_FILENAMES", driver).env("MESA_SHADER_CACHE_DISABLE", "true");
    Ok(Child::new(command, LIMIT))
}

/// The folder in which `cargo xtask` and `.ci/install` keep the tools.
pub fn cache() -> Result<PathBuf> {
    Ok(env::var_os("DXIL_XTASK_CACHE").context("run `cargo xtask`")?.into())
}

/// The manifest of the Vulkan driver.
pub fn driver() -> Result<PathBuf> {
    if let Some(named) = env::var_os("VK_ICD_FILENAMES") {
        return Ok(named.into());
    }
    let manifest = format!("lavapipe/share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH);
    let driver = cache()?.join(manifest);
    ensure!(driver.exists(), "lavapipe is missing: run .ci/install, or set VK_ICD_FILENAMES");
    Ok(driver)
}

/// All checkouts share one target folder, so dxil-spirv's C++ is built once. Cargo cannot tell
/// their sources apart there, so each program is built afresh and kept under its sources' hash.
fn build(cache: &Path) -> Result<PathBuf> {
    let program = cache.join(format!("runner-{:016x}", hash_sources()?));
    if program.exists() {
        return Ok(program);
    }
    let lock = File::create(cache.join("runner.lock"))?;
    lock.lock()?;
    // Whoever held the lock may have built it.
    if !program.exists() {
        eprintln!("Building the runner. The first time, this takes a few minutes.");
        let target = cache.join("runner-target");
        for verb in ["clean", "build"] {
            let status = Command::new(env!("CARGO"))
                .current_dir(Path::new(HARNESS).join("runner"))
                .args([
                    verb,
                    "--quiet",
                    "--locked",
                    "--package=runner",
                    "--profile=runner",
                    "--target-dir",
                ])
                .arg(&target)
                .status()?;
            ensure!(status.success(), "`cargo {verb}` failed; .ci/install gets what it needs");
        }
        fs::rename(target.join("runner/runner"), &program)?;
    }
    Ok(program)
}

fn hash_sources() -> Result<u64> {
    let mut paths = vec![Path::new(HARNESS).join("runner/Cargo.lock")];
    for package in ["../protocol", "runner"].map(|name| Path::new(HARNESS).join(name)) {
        paths.push(package.join("Cargo.toml"));
        for entry in fs::read_dir(package.join("src"))? {
            paths.push(entry?.path());
        }
    }
    paths.sort();
    let mut hasher = DefaultHasher::new();
    for path in paths {
        fs::read(path)?.hash(&mut hasher);
    }
    Ok(hasher.finish())
}
