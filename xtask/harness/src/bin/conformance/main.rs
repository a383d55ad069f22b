//! The checks that `cargo xtask conformance` runs. Each is a module with a `run` function.

mod built;
mod derive;
mod dxc;
mod editing;
mod examples;
mod layouts;
mod linking;
mod listing;
mod ops;
mod packing;
mod passes;
mod patch;
mod pdb;
mod rebuild;
mod reencode;
mod resources;
mod rootsig_preprocessor;
mod rootsig_shaders;
mod rootsig_text;
mod runner_compute;
mod runner_draw;
mod sign;
mod spirv_run;
mod text;
mod validate_edits;
mod validate_random;
mod wgsl_debug;
mod wgsl_interface;
mod wgsl_run;
mod wgsl_valid;

#[rustfmt::skip]
const CHECKS: &[(&str, harness::suite::Check)] = &[
    ("derive-files", derive::run),
    ("derive-random", derive::run_random),
    ("derive-validators", derive::run_validators),
    ("built", built::run),
    ("dxc", dxc::run),
    ("layouts", layouts::run),
    ("link", linking::links),
    ("retarget", linking::retargets),
    ("specialize", linking::specializations),
    ("listing", listing::run),
    ("ops", ops::run),
    ("passes", passes::run),
    ("patch", patch::run),
    ("pdb", pdb::run),
    ("editing", editing::run),
    ("examples", examples::run),
    ("rebuild", rebuild::run),
    ("reencode", reencode::run),
    ("resources", resources::run),
    ("rootsig-preprocessor", rootsig_preprocessor::run),
    ("rootsig-shaders", rootsig_shaders::run),
    ("rootsig-text", rootsig_text::run),
    ("runner-compute", runner_compute::run),
    ("runner-draw", runner_draw::run),
    ("sign", sign::run),
    ("spirv-compute", spirv_run::compute),
    ("spirv-draw", spirv_run::draw),
    ("spirv-random", spirv_run::random),
    ("validate-edits", validate_edits::run),
    ("validate-random", validate_random::run),
    ("packing", packing::run),
    ("text", text::run),
    ("wgsl-compute", wgsl_run::compute),
    ("wgsl-debug", wgsl_debug::run),
    ("wgsl-draw", wgsl_run::draw),
    ("wgsl-external", wgsl_run::external),
    ("wgsl-mesh", wgsl_run::mesh),
    ("wgsl-rays", wgsl_run::rays),
    ("wgsl-interface", wgsl_interface::run),
    ("wgsl-pix", wgsl_debug::run_pix),
    ("wgsl-random", wgsl_run::random::run),
    ("wgsl-translate", wgsl_run::random::translate_only),
    ("wgsl-valid", wgsl_valid::run),
    ("wgsl-variables", wgsl_run::variables::run),
];

fn main() -> std::process::ExitCode {
    harness::start(|options| harness::suite::run(CHECKS, options))
}
