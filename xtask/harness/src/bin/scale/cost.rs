//! What one job costs in a process of its own, as a command pays it: with cold caches and fresh pages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use cpu_time::ThreadTime;

use crate::commands;
use crate::growth::FAMILIES;
use samples::jobs::{self, Input, Job};

/// The first argument of the child, which a family, a job and a [`Saved`] folder follow.
pub(crate) const MEASURE: &str = "--measure";

/// Below these, a figure is mostly noise or the pages of code, and is rounded up.
const LEAST: Cost = Cost { seconds: 1e-4, bytes: 1e6 };
pub(crate) const STACK_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// CPU time, the kernel's included.
    pub(crate) seconds: f64,
    /// The most resident memory. For a pass, that includes the module and not its file.
    pub(crate) bytes: f64,
}

impl Cost {
    pub(crate) fn mean(all: &[Self]) -> Self {
        let mean = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
        Self { seconds: mean(|it| it.seconds), bytes: mean(|it| it.bytes) }
    }
}

/// An input in a temporary folder.
pub(crate) struct Saved {
    folder: PathBuf,
    /// The size of its container, or else of its text.
    pub(crate) bytes: usize,
}

impl Saved {
    pub(crate) fn new(input: &Input, name: &str) -> Result<Self> {
        let saved = Self {
            folder: env::temp_dir().join(format!("dxil-scale-{}-{name}", std::process::id())),
            bytes: if input.bytes.is_empty() { input.text.len() } else { input.bytes.len() },
        };
        fs::create_dir(&saved.folder)?;
        fs::write(saved.folder.join("text"), &input.text)?;
        fs::write(saved.folder.join("bytes"), &input.bytes)?;
        fs::write(saved.folder.join("is-valid"), input.is_valid.to_string())?;
        Ok(saved)
    }

    pub(crate) fn cost(&self, family: &str, job: &str) -> Result<Cost> {
        let output = Command::new(env::current_exe()?)
            .args([MEASURE, family, job])
            .arg(&self.folder)
            .output()?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}: {}", output.status, stderr.trim());
        let (seconds, bytes) =
            str::from_utf8(&output.stdout)?.trim().split_once(' ').context("no figures")?;
        Ok(Cost {
            seconds: LEAST.seconds.max(seconds.parse()?),
            bytes: LEAST.bytes.max(bytes.parse()?),
        })
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

/// The child's side of [`Saved::cost`].
pub(crate) fn measure(family: &str, job: &str, folder: &Path) -> Result<()> {
    let family = FAMILIES.iter().find(|it| it.name == family).context("there is no such family")?;
    let is_valid = fs::read_to_string(folder.join("is-valid"))?.parse()?;
    let cost = match family.calls.iter().find(|it| it.0 == job) {
        Some(call) => commands::measure(call, folder, is_valid)?,
        None => {
            let job = family.jobs.iter().find(|it| it.0 == job).context("there is no such job")?;
            measure_in_process(job, folder, is_valid)?
        }
    };
    println!("{} {}", cost.seconds, cost.bytes);
    Ok(())
}

fn measure_in_process((_, job): &Job, folder: &Path, is_valid: bool) -> Result<Cost> {
    let input = Input {
        text: fs::read_to_string(folder.join("text"))?,
        bytes: fs::read(folder.join("bytes"))?,
        is_valid,
    };
    let (before, mut seconds) = (peak_resident_bytes()?, 0.0);
    let run = || {
        job(&input, &mut |work| {
            let start = ThreadTime::now();
            let outcome = measured(work);
            seconds = start.elapsed().as_secs_f64();
            outcome
        })
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run)?;
        worker.join().map_err(|_| anyhow!("it panicked"))?.map_err(|error| anyhow!(error))
    })?;
    Ok(Cost { seconds, bytes: peak_resident_bytes()?.saturating_sub(before) as f64 })
}

fn peak_resident_bytes() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let field = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(field.context("the kernel tells no peak of memory")?.trim().parse::<u64>()? << 10)
}

/// A function of its own, so that a profile can count what runs inside it.
#[inline(never)]
fn measured(work: &mut dyn FnMut() -> jobs::Result) -> jobs::Result {
    std::hint::black_box(work())
}
