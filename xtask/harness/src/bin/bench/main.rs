//! The rows that `cargo xtask bench` prints. Each job is a module with a `run` function.

mod bitcode;
mod builder;
mod emit;
mod linking;
mod passes;
mod pdb;
mod pipeline;
mod quality;
mod rootsig;
mod run;
mod sign;
mod spirv;
mod text;
mod validate;
mod wgpu;
mod wgsl;

#[rustfmt::skip]
const BENCHES: &[(&str, harness::bench::Rows)] = &[
    ("bitcode", bitcode::run),
    ("validate", validate::run),
    ("text", text::run),
    ("rootsig", rootsig::run),
    ("pipeline", pipeline::run),
    ("wgsl", wgsl::run),
    ("debug-info", wgsl::run_debug),
    ("wgpu", wgpu::run),
    ("builder", builder::run),
    ("passes", passes::run),
    ("link", linking::link),
    ("specialize", linking::specialization),
    ("emit", emit::run),
    ("run", run::run),
    ("pdb", pdb::run),
    ("sign", sign::run),
    // Last, since they print tables of their own.
    ("spirv", spirv::run),
    ("quality", quality::run),
];

#[global_allocator]
static ALLOCATOR: harness::heap::Metered = harness::heap::Metered;

fn main() -> std::process::ExitCode {
    harness::start(|options| harness::bench::run(BENCHES, options))
}
