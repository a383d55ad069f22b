//! What the checks and the benchmark share: Microsoft's compiler, the shader runner and the inputs.
//!
//! A check is a file in `bin/conformance/` that is given a [`suite::Suite`]; a job of the benchmark
//! is a file in `bin/bench/` that is given a [`bench::Bench`]. They are separate programs, so that an
//! edit to a check rebuilds little, and no check is ever built optimised.

pub mod bench;
pub mod callgrind;
pub mod child;
pub mod dxc;
pub mod edits;
pub mod heap;
pub mod inputs;
pub mod linking;
mod options;
pub mod programs;
pub mod runner;
pub mod suite;
pub mod wgsl;

use std::env;
use std::process::ExitCode;

pub use options::Options;
pub use protocol::job;

/// The `main` of each program. The task returns whether everything passed.
pub fn start(task: impl FnOnce(&Options) -> anyhow::Result<bool>) -> ExitCode {
    let args: Vec<_> = env::args().skip(1).collect();
    let outcome = if args == [dxc::SERVE] {
        dxc::serve().map(|()| true)
    } else {
        match Options::parse(args) {
            Ok(options) => task(&options),
            Err(error) => {
                eprintln!("error: {error}; `cargo xtask` shows the usage");
                return ExitCode::from(2);
            }
        }
    };
    match outcome.inspect_err(|error| eprintln!("error: {error:#}")) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) | Err(_) => ExitCode::FAILURE,
    }
}
