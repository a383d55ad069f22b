//! Our build of each WGSL entry point has the signatures, bindings and stage properties of naga's HLSL
//! compiled by DXC with the same options.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::shader::signature::Element;
use dxil_naga::v31::naga::ShaderStage;
use dxil_naga::v31::naga::back::hlsl;

use harness::suite::Suite;
use harness::wgsl::{Entry, entries, wgpu_layout};

pub(super) fn run(suite: &Suite) -> Result<()> {
    for entry in entries(&suite.inputs)? {
        let (module, stage) = (&entry.source.module, entry.stage_and_name().0);
        let layout = wgpu_layout(module);
        suite.case(&entry.name, || compare(suite, &entry, &layout));
        if stage == ShaderStage::Vertex {
            let plain = hlsl::Options { special_constants_binding: None, ..layout.clone() };
            suite.case(format_args!("{}:plain", entry.name), || compare(suite, &entry, &plain));
            for fragment in
                module.entry_points.iter().filter(|it| it.stage == ShaderStage::Fragment)
            {
                let trimmed = Entry { fragment: Some(fragment.name.clone()), ..entry.clone() };
                suite.case(format_args!("{}:{}", entry.name, fragment.name), || {
                    compare(suite, &trimmed, &layout)
                });
            }
        }
    }
    Ok(())
}

fn compare(suite: &Suite, entry: &Entry, layout: &hlsl::Options) -> Result<()> {
    let model = entry.lowest_model()?;
    let ours = interface(&entry.compile(Some(layout), Some(model))?)?;
    let (text, args) = entry.hlsl(layout, model)?;
    let theirs = interface(&suite.dxc.compile(&text, &args)?)?;
    let only =
        |these: &BTreeSet<_>, those| Vec::from_iter(these.difference(those).cloned()).join("\n");
    ensure!(
        ours == theirs,
        "only ours has\n{}\nonly DXC's has\n{}",
        only(&ours, &theirs),
        only(&theirs, &ours)
    );
    Ok(())
}

/// A line for each thing that a pipeline has to match. Which columns are read is up to the optimiser.
fn interface(bytes: &[u8]) -> Result<BTreeSet<String>> {
    let cx = Context::new();
    let shader = Shader::from_container(&cx, &Container::parse(bytes)?)?;
    let mut lines = BTreeSet::new();
    for entry in shader.entries() {
        lines.insert(format!("{:?}", entry.stage));
        for (role, signature) in
            [("input", entry.signatures.input()), ("output", entry.signatures.output())]
        {
            for (id, element) in signature.elements().iter().enumerate() {
                let Element { kind, component, interpolation, rows, columns, location, .. } =
                    element;
                lines.insert(format!("{role} {id}: {element} {kind} {component} {interpolation} {rows}x{columns} at {location:?}"));
            }
        }
    }
    for resource in shader.resources.iter() {
        let info = resource.info();
        let (class, kind, binding) = (info.class(), info.kind(), resource.binding());
        let details =
            (info.element(), info.stride(), info.size(), info.sampler_kind(), info.uav_flags());
        lines.insert(format!("{class} {kind} at {binding:?}: {details:?}"));
    }
    Ok(lines)
}
