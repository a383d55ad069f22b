//! The `dxil` command.

mod allocator;
mod commands;
mod diagnostic;
mod emitting;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod heap {
    pub(crate) fn prepare_for(_files: usize) {}
}
mod io;
mod json;
mod module;
mod parallel;

use std::process::ExitCode;

use clap::Parser;

/// Inspect, edit, validate and sign DXIL shaders, and compile WGSL to them.
#[derive(Debug, Parser)]
#[command(
    name = "dxil",
    version,
    max_term_width = 120,
    after_help = "\
A file named `-` is standard input or output. An output file is written whole or not at all,
and replaces an input only if it is of the same kind.
The exit code is 0 on success, 1 on bad input and 2 on a usage error.
`dxil help COMMAND` shows examples."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

#[global_allocator]
static ALLOCATOR: allocator::Cached = allocator::Cached;

fn main() -> ExitCode {
    let Err(error) = Cli::parse().command.run() else { return ExitCode::SUCCESS };
    if !error.is::<diagnostic::Reported>() {
        diagnostic::print_line(&diagnostic::describe(&error).to_string());
    }
    ExitCode::FAILURE
}
