//! The tables that `cargo xtask scale` prints. docs/scale.md explains them.

mod commands;
mod cost;
mod growth;
mod memory;

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use harness::Options;

use self::growth::Family;

#[global_allocator]
static ALLOCATOR: harness::heap::Metered = harness::heap::Metered;

fn main() -> ExitCode {
    match &env::args().collect::<Vec<_>>()[1..] {
        [first, family, job, folder] if first == cost::MEASURE => {
            let outcome = cost::measure(family, job, folder.as_ref());
            outcome
                .inspect_err(|error| eprintln!("{error:#}"))
                .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
        }
        _ => harness::start(run),
    }
}

fn run(options: &Options) -> Result<bool> {
    let shapes: Vec<_> = growth::FAMILIES.iter().flat_map(Family::shapes).collect();
    let mut rows: Vec<_> = shapes.iter().map(|it| (it.name.as_str(), Some(it))).collect();
    rows.push(("memory", None));
    let selected = options.select(&rows)?;
    let mut is_linear = growth::run(selected.iter().filter_map(|row| row.1), options)?;
    if selected.iter().any(|row| row.1.is_none()) {
        is_linear &= memory::run(options)?;
    }
    Ok(is_linear)
}
