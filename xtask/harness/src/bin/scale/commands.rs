//! The jobs that run the `dxil` command itself, with its start-up, its allocator and its input and output.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{Resource, UsageWho, getrusage, setrlimit};
use nix::sys::time::TimeValLike;

use crate::cost::{Cost, STACK_BYTES};

/// A job's name, its arguments in a [`Saved`](crate::cost::Saved) folder, and whether it refuses invalid input.
pub(crate) type Call = (&'static str, &'static str, bool);

pub(crate) const MODULE_CALLS: &[Call] = &[
    ("dis", "dis bytes", false),
    ("as", "as text -o -", true),
    ("rebuild", "rebuild bytes -o -", true),
    ("keep-parts", "rebuild --keep-parts bytes -o -", false),
    ("validate", "validate bytes", true),
    ("validate-json", "validate --json bytes", true),
    ("info", "info bytes", false),
    ("info-json", "info --json bytes", false),
    ("strip", "strip --all bytes -o -", false),
    ("remap", "remap --ignore-missing bytes t+3 b+1 -o -", false),
    ("extract", "extract --bitcode bytes -o -", false),
    ("sign", "sign --no-validate bytes -o -", false),
];

pub(crate) const ROOT_SIGNATURE_CALLS: &[Call] =
    &[("compile", "rootsig compile --define RS text -o -", true)];

pub(crate) const RTS0_CALLS: &[Call] =
    &[("dump", "rootsig dump bytes", false), ("dump-json", "rootsig dump --json bytes", false)];

/// The caller must be a small process with no other children: a child's peak starts at its parent's.
pub(crate) fn measure(&(_, args, validates): &Call, folder: &Path, is_valid: bool) -> Result<Cost> {
    let command = env::var_os("DXIL_COMMAND").context("DXIL_COMMAND is not set")?;
    setrlimit(Resource::RLIMIT_STACK, STACK_BYTES as _, STACK_BYTES as _)?;
    let output = Command::new(command)
        .args(args.split(' '))
        .current_dir(folder)
        .stdout(Stdio::null())
        .output()?;
    let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
    let expected = i32::from(validates && !is_valid);
    ensure!(status.code() == Some(expected), "`dxil {args}` ends with {status}: {stderr:.400}");
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let microseconds = (usage.user_time() + usage.system_time()).num_microseconds();
    Ok(Cost { seconds: microseconds as f64 / 1e6, bytes: usage.max_rss() as f64 * 1024.0 })
}
