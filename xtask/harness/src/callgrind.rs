//! Counts the instructions that a job executes, with Valgrind's Callgrind.
//!
//! A program calls [`enter`], which starts it again under Callgrind. That counts only inside
//! [`counted`], and writes a profile each time the function returns, which [`count`] reads.

use std::hint::black_box;
use std::path::Path;
use std::process::{self, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use anyhow::{Context, Result};

/// Set under Callgrind, to the path of the profiles without their number.
const PROFILE: &str = "DXIL_CALLGRIND_PROFILE";
const COUNTED: &str = "harness::callgrind::counted";

/// Whether this process runs under Callgrind.
pub fn is_running() -> bool {
    env::var_os(PROFILE).is_some()
}

/// Runs this program again under Callgrind and exits, unless it is already running there.
pub fn enter() -> Result<()> {
    if is_running() {
        return Ok(());
    }
    let profile = env::temp_dir().join(format!("dxil-callgrind-{}", process::id()));
    let status = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind"])
        .arg(format!("--callgrind-out-file={}", profile.display()))
        .args([format!("--toggle-collect={COUNTED}"), format!("--dump-after={COUNTED}")])
        .arg(env::current_exe()?)
        .args(env::args_os().skip(1))
        .env(PROFILE, &profile)
        .status()
        .context("cannot run valgrind")?;
    // Callgrind writes one more profile at exit.
    let _ = fs::remove_file(profile);
    process::exit(status.code().unwrap_or(1))
}

/// Runs a job, and returns its output and its instruction count. Needs [`enter`].
pub fn count<T>(job: impl FnOnce() -> T) -> Result<(T, u64)> {
    static DUMPS: AtomicUsize = AtomicUsize::new(0);
    let profile = env::var(PROFILE).context("not under Callgrind")?;
    let (mut job, mut output) = (Some(job), None);
    counted(&mut || output = job.take().map(|job| job()));
    let number = DUMPS.fetch_add(1, Ordering::Relaxed) + 1;
    let instructions = take_total(format!("{profile}.{number}").as_ref())?;
    Ok((output.expect("the job has run"), instructions))
}

#[inline(never)]
fn counted(job: &mut dyn FnMut()) {
    // The barriers keep the compiler from specializing this function, or ending it with a jump.
    black_box(job)();
    black_box(());
}

/// Reads a profile's instruction count, and deletes the file.
fn take_total(profile: &Path) -> Result<u64> {
    let text = fs::read_to_string(profile).context("Callgrind wrote no profile")?;
    fs::remove_file(profile)?;
    let total = text.lines().rev().find_map(|line| line.strip_prefix("totals: "));
    Ok(total.context("the profile has no total")?.trim().parse()?)
}
