//! WGSL text to a validated, signed container, beside naga's HLSL back end and DXC at `-O3`. Both sides parse
//! and validate the text with naga, and use wgpu's bindings and safety rules.

use anyhow::Result;
use cases::{Build, Entry, wgpu_layout};
use dxil::ShaderModel;
use dxil_naga::v31::naga::back::hlsl;
use dxil_naga::v31::parse_wgsl;

use harness::bench::{Bench, Sample};
use harness::dxc::IsolatedDxc;
use harness::wgsl::{entries, peer_build};

type Job = (Entry, hlsl::Options, ShaderModel);

pub(super) fn run(bench: &Bench) -> Result<()> {
    compare(bench, "WGSL to a container", Build::Optimized)
}

/// The peer has `-Zi -Qembed_debug`, and in the second row `-Od`.
pub(super) fn run_debug(bench: &Bench) -> Result<()> {
    compare(bench, "WGSL with -g", Build::WithDebugInfo)?;
    compare(bench, "WGSL with -g, not optimised", Build::DebugLevel)
}

fn compare(bench: &Bench, job: &str, build: Build) -> Result<()> {
    let ours = |(entry, layout, model): &Job| {
        let (module, info) = parse_wgsl(&entry.source.text)?;
        Ok(entry.compile_module(&module, &info, Some(layout), Some(*model))?)
    };
    let theirs = |(entry, layout, model): &Job| {
        let (module, info) = parse_wgsl(&entry.source.text)?;
        let (text, args) = entry.hlsl_of_module(&module, &info, layout, *model)?;
        Ok(bench.dxc.compile(&text, &args)?)
    };
    let (mut samples, isolated) = (Vec::new(), IsolatedDxc::new()?);
    for entry in entries(&bench.inputs)? {
        let entry = entry.with_build(build);
        let (name, size) = (entry.name.clone(), entry.source.text.len());
        let (layout, model) = (wgpu_layout(&entry.source.module), entry.lowest_model()?);
        if peer_build(&entry, &isolated, &layout, model).is_some() {
            samples.push(Sample { name, size, data: (entry, layout, model) });
        }
    }
    bench.compare(job, &samples, ours, theirs)
}
