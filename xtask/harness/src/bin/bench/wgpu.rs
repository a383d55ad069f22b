//! A pipeline's bytecode from a module that is already parsed. dxil-wgpu derives and checks the layout, assigns the
//! registers, compiles, validates and signs. wgpu applies the overrides, writes HLSL and calls DXC at `-O3`; its own
//! checks are not timed.

use anyhow::Result;
use cases::{Entry, wgpu_layout};
use dxil::ShaderModel;
use dxil_naga::v31::naga::back::hlsl;
use dxil_wgpu::{Pipeline, Stage};

use harness::bench::{Bench, Sample};
use harness::dxc::IsolatedDxc;
use harness::wgsl::{entries, peer_build};

/// With the position of the entry point in its module.
type Job = (Entry, usize, hlsl::Options, ShaderModel);

fn ours(&(ref entry, index, ..): &Job) -> Result<Vec<Vec<u8>>> {
    let constants = Vec::from_iter(entry.overrides.iter().map(|(key, &value)| (key, value)));
    let stage = Stage::new(&entry.source.module, &entry.source.info, index);
    Ok(Pipeline::new([stage.with_constants(&constants)], None)?.compile()?)
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let theirs = |(entry, _, layout, model): &Job| {
        let (text, args) = entry.hlsl(layout, *model)?;
        Ok(bench.dxc.compile(&text, &args)?)
    };
    let (mut samples, isolated) = (Vec::new(), IsolatedDxc::new()?);
    for entry in entries(&bench.inputs)? {
        let (name, size, module) =
            (entry.name.clone(), entry.source.text.len(), &entry.source.module);
        let mut all = module.entry_points.iter();
        let Some(index) = all.position(|it| (it.stage, &*it.name) == entry.stage_and_name()) else {
            continue;
        };
        let (layout, model) = (wgpu_layout(module), entry.lowest_model()?);
        if peer_build(&entry, &isolated, &layout, model).is_none() {
            continue;
        }
        let data = (entry, index, layout, model);
        match ours(&data) {
            Err(error)
                if error.downcast_ref().map(dxil_wgpu::Error::kind)
                    == Some(dxil_wgpu::ErrorKind::Layout) =>
            {
                eprintln!("left out {name}: {error}");
            }
            _ => samples.push(Sample { name, size, data }),
        }
    }
    bench.compare("a parsed module to a pipeline's bytecode", &samples, ours, theirs)
}
