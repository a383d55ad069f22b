//! The `dxil` command.

#![forbid(unsafe_code)]

mod batch;
mod commands;
mod diagnostic;
mod emitting;
mod io;
mod json;
mod module;
mod parallel;
mod pdb;

use std::process::ExitCode;

use clap::Parser;

/// Inspect, edit, validate and sign DXIL shaders, and compile WGSL to them.
#[derive(Debug, Parser)]
#[command(
    name = "dxil",
    version,
    max_term_width = 120,
    after_help = "\
A file named `-` is standard input or output. An output file is replaced atomically,
and may overwrite an input only if both are the same kind of file.
The exit code is 0 on success, 1 on bad input and 2 on a usage error.
`dxil help COMMAND` shows examples."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let Err(error) = Cli::parse().command.run() else { return ExitCode::SUCCESS };
    if !error.is::<diagnostic::Reported>() {
        diagnostic::print_line(&diagnostic::describe(&error).to_string());
    }
    ExitCode::FAILURE
}
