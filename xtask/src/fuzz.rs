//! Builds the fuzzer, a workspace of its own, and keeps one target running under caps on memory, time and stack.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::{cargo, run, workspace_root};

const TARGETS: [&str; 6] = ["container", "bitcode", "text", "pdb", "rootsig", "spirv"];

/// The coverage instrumentation that guides libFuzzer. A sanitizer would need nightly Rust, and safe code needs none.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";

/// A stack of 1 MB, 4 GB of address space of which 2 GB may be in use, and 40 seconds for an input.
const CAPPED: &str = "ulimit -s 1024 && ulimit -v 4000000 && exec \"$0\" -rss_limit_mb=2000 -timeout=40 \
    -max_len=32768 -mutate_depth=3 -artifact_prefix=findings/ -max_total_time=$1 corpus seeds";

pub(crate) fn fuzz(args: &[String]) -> Result<()> {
    let [target, minutes, folders @ ..] = args else { bail!("`cargo xtask` shows the usage") };
    ensure!(TARGETS.contains(&target.as_str()), "the targets are {}", TARGETS.join(", "));
    let minutes: u32 = minutes.parse().context("MINUTES is a whole number")?;
    let mut seeds = folders.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
    if let Some(missing) = seeds.iter().find(|folder| !folder.is_dir()) {
        bail!("{} is not a folder", missing.display());
    }
    seeds.push(workspace_root().join("testdata"));

    let target_dir = workspace_root().join("xtask/fuzz/target");
    let (program, folder) = (build(&target_dir)?, target_dir.join("runs").join(target));
    for name in ["seeds", "corpus", "findings"] {
        fs::create_dir_all(folder.join(name))?;
    }
    let (findings, end) =
        (folder.join("findings"), Instant::now() + Duration::from_mins(minutes.into()));
    // The fuzzer survives a panic. Any other crash ends it, so it is restarted.
    while let seconds @ 1.. = end.saturating_duration_since(Instant::now()).as_secs() {
        let status = Command::new("sh")
            .args(["-c", CAPPED])
            .arg(&program)
            .arg(seconds.to_string())
            .current_dir(&folder)
            .env("DXIL_FUZZ_TARGET", target)
            .env("DXIL_FUZZ_SEEDS", env::join_paths(&seeds)?)
            .status()
            .context("cannot run sh")?;
        if status.code().is_none() {
            fs::rename(folder.join("last-input"), findings.join(format!("signal-{seconds}")))
                .with_context(|| format!("the fuzzer did not start ({status})"))?;
        }
    }
    ensure!(
        fs::read_dir(&findings)?.next().is_none(),
        "there are findings in {}",
        findings.display()
    );
    Ok(())
}

fn build(target_dir: &Path) -> Result<PathBuf> {
    let output = Command::new("rustc").args(["--print", "host-tuple"]).output()?;
    let host = str::from_utf8(&output.stdout)?.trim();
    // With `--target`, RUSTFLAGS does not apply to build scripts.
    run(cargo()
        .env("RUSTFLAGS", COVERAGE)
        .current_dir(workspace_root().join("xtask/fuzz"))
        .args(["build", "--release", "--target", host, "--target-dir"])
        .arg(target_dir))?;
    Ok(target_dir.join(host).join("release/fuzz"))
}
