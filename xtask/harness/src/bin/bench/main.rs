//! The rows that `cargo xtask bench` prints. Each job is a module with a `run` function.

mod bitcode;
mod builder;
mod derive;
mod emit;
mod ops;
mod passes;
mod rootsig;
mod sign;
mod text;
mod validate;
mod wgsl;

#[rustfmt::skip]
const BENCHES: &[(&str, harness::bench::Rows)] = &[
    ("bitcode", bitcode::run),
    ("builder", builder::run),
    ("derive", derive::run),
    ("emit", emit::run),
    ("ops", ops::run),
    ("passes", passes::run),
    ("rootsig", rootsig::run),
    ("sign", sign::run),
    ("text", text::run),
    ("wgsl", wgsl::run),
    ("validate", validate::run),
];

#[global_allocator]
static ALLOCATOR: harness::heap::Metered = harness::heap::Metered;

fn main() -> std::process::ExitCode {
    harness::start(|options| harness::bench::run(BENCHES, options))
}
