//! The tables that `cargo xtask scale` prints. docs/scale.md explains them.

mod commands;
mod growth;
mod memory;
mod shapes;
mod shared_context;

use std::process::ExitCode;
use std::thread;

use anyhow::{Result, anyhow};
use harness::{Options, callgrind};

use self::growth::Table;
use self::shapes::Row;

/// The size of the main thread's stack on Windows.
const STACK_BYTES: usize = 1 << 20;

#[global_allocator]
static ALLOCATOR: harness::heap::Metered = harness::heap::Metered;

enum Check {
    Memory,
    Shape(Row),
    SharedContext,
}

fn main() -> ExitCode {
    harness::start(|options| {
        thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            worker
                .spawn_scoped(scope, || run(options))?
                .join()
                .map_err(|_| anyhow!("a job panicked"))?
        })
    })
}

fn run(options: &Options) -> Result<bool> {
    let rows = shapes::rows();
    let names = Vec::from_iter(rows.iter().map(Row::name));
    let mut checks = vec![("memory", Check::Memory), (shared_context::NAME, Check::SharedContext)];
    checks.extend(names.iter().map(String::as_str).zip(rows.into_iter().map(Check::Shape)));
    let mut selected = options.select(&checks)?;

    // The memory check counts no instructions, so it runs first, at full speed.
    if let [(_, Check::Memory), ..] = selected[..] {
        selected.remove(0);
        if !callgrind::is_running() && !memory::run(options)? {
            return Ok(false);
        }
    }
    if selected.is_empty() {
        return Ok(true);
    }
    callgrind::enter()?;
    let mut table = Table::new(options);
    for (_, check) in selected {
        match check {
            Check::Memory => unreachable!("it was removed above"),
            Check::Shape(row) => row.run(&mut table)?,
            Check::SharedContext => shared_context::run(&mut table)?,
        }
    }
    Ok(table.finish())
}
