//! Our build of each WGSL entry point has the signatures, bindings and stage properties of naga's HLSL
//! compiled by DXC with the same options.

use std::collections::BTreeSet;

use anyhow::{Context as _, Result, ensure};
use cases::{Entry, wgpu_layout};
use dxil::ComponentType;
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil::shader::signature::Element;
use dxil_naga::v31::naga::ShaderStage;
use dxil_naga::v31::naga::back::hlsl;

use harness::suite::Suite;
use harness::wgsl::{entries, peer_build};

/// Marks a case whose uniform buffers do not have WGSL's layout in naga's HLSL, nor so their sizes.
const MISPLACED_UNIFORMS: &str = "unlike-hlsl: it misplaces";

/// Marks a case whose stages do not link in naga's HLSL, so that our rows between them must differ.
const UNLINKED: &str = "unlike-hlsl: it does not link";

pub(super) fn run(suite: &Suite) -> Result<()> {
    for entry in entries(&suite.inputs)? {
        let module = &entry.source.module;
        let layout = wgpu_layout(module);
        compare(suite, &entry.name, &entry, &layout)?;
        if entry.stage_and_name().0 == ShaderStage::Vertex {
            let plain = hlsl::Options { special_constants_binding: None, ..layout.clone() };
            compare(suite, &format!("{}:plain", entry.name), &entry, &plain)?;
            for fragment in
                module.entry_points.iter().filter(|it| it.stage == ShaderStage::Fragment)
            {
                let trimmed = Entry { fragment: Some(fragment.name.clone()), ..entry.clone() };
                compare(suite, &format!("{}:{}", entry.name, fragment.name), &trimmed, &layout)?;
            }
        }
    }
    Ok(())
}

fn compare(suite: &Suite, name: &str, entry: &Entry, layout: &hlsl::Options) -> Result<()> {
    if !suite.selects(name) {
        return Ok(());
    }
    let model = entry.lowest_model().context(name.to_owned())?;
    let Some(theirs) = peer_build(entry, &suite.dxc, layout, model) else { return Ok(()) };
    suite.case(name, || {
        let has_sizes = !entry.source.text.contains(MISPLACED_UNIFORMS);
        let mut ours = interface(&entry.compile(Some(layout), Some(model))?, has_sizes)?;
        let mut theirs = interface(&theirs, has_sizes)?;
        if entry.source.text.contains(UNLINKED) {
            let is_vertex = entry.stage_and_name().0 == ShaderStage::Vertex;
            let role = if is_vertex { "output" } else { "input" };
            for lines in [&mut ours, &mut theirs] {
                lines.retain(|line| !line.starts_with(role));
            }
        }
        let only = |these: &BTreeSet<_>, those| {
            Vec::from_iter(these.difference(those).cloned()).join("\n")
        };
        ensure!(
            ours == theirs,
            "only ours has\n{}\nonly DXC's has\n{}",
            only(&ours, &theirs),
            only(&theirs, &ours)
        );
        Ok(())
    });
    Ok(())
}

/// A line for each thing that a pipeline has to match. Which columns are read is up to the optimiser.
fn interface(bytes: &[u8], has_sizes: bool) -> Result<BTreeSet<String>> {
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
        // naga's HLSL swaps the signs of `rg32uint` and `rg32sint`.
        let element = info.element().map(|element| match element.component() {
            ComponentType::I32 if info.is_uav() => (ComponentType::U32, element.count()),
            component => (component, element.count()),
        });
        // A constant buffer is read by rows, and HLSL leaves out the padding of a last column of three.
        let size = info.size().filter(|_| has_sizes).map(|bytes| bytes.next_multiple_of(16));
        let details = (element, info.stride(), size, info.sampler_kind(), info.uav_flags());
        lines.insert(format!("{class} {kind} at {binding:?}: {details:?}"));
    }
    Ok(lines)
}
