//! Project automation. It builds without the library crates, so that it can generate parts of them.

mod d3d12;
mod fuzz;
mod harness;
mod ops;
mod wheel;

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

/// A subcommand: its name, its arguments as the usage shows them, and what runs it.
type Task = (&'static str, &'static str, fn(&[String]) -> Result<()>);

const TASKS: &[Task] = &[
    ("conformance", "[FILTER] [--dir FOLDER]... [--full] [--seed FIRST]", harness::conformance),
    ("d3d12", "[FILTER] [--dir FOLDER]...", d3d12::d3d12),
    ("bench", "[FILTER] [--dir FOLDER]... [--count]", harness::bench),
    ("scale", "[FILTER] [--dir FOLDER]... [--full]", harness::scale),
    ("fuzz", "container|bitcode|text|pdb|rootsig|spirv MINUTES [FOLDER]...", fuzz::fuzz),
    ("bless", "[CARGO-TEST-ARGUMENTS]...", bless),
    ("gen-ops", "[--check]", ops::gen_ops),
    ("import-ops", "PATH", ops::import_ops),
];

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let Some((.., task)) = TASKS.iter().find(|task| args.first().is_some_and(|arg| arg == task.0))
    else {
        eprintln!("Usage:");
        for (name, arguments, _) in TASKS {
            eprintln!("  cargo xtask {name} {arguments}");
        }
        return ExitCode::from(2);
    };
    match task(&args[1..]) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Runs the tests, with `insta` writing over each golden that differs.
fn bless(args: &[String]) -> Result<()> {
    let mut test = cargo();
    test.current_dir(workspace_root()).env("INSTA_UPDATE", "always").arg("test");
    if args.is_empty() {
        test.arg("--workspace");
    }
    run(test.args(args))
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Runs a command to completion, and fails if it does.
fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
