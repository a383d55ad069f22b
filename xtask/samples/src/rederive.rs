//! Wipes all that can be derived from one of DXC's containers, derives it again, and compares.

use std::error::Error;

use dxil::ValidatorVersion;
use dxil::container::{Container, PartKind, psv, rdat};
use dxil::ir::Context;
use dxil::shader::signature::Packing;
use dxil::shader::{Shader, ShaderFlags};

const DERIVED_PARTS: [PartKind; 6] = [
    PartKind::SFI0,
    PartKind::ISG1,
    PartKind::OSG1,
    PartKind::PSG1,
    PartKind::PSV0,
    PartKind::RDAT,
];

fn wipe(shader: &mut Shader, packing: Packing) {
    shader.flags = ShaderFlags::empty();
    shader.view_id_state.clear();
    shader.resources.set_atomic64(|_| false);
    shader.options.packing = packing;
    for element in shader.entries_mut().iter_mut().flat_map(|it| it.signatures.elements_mut()) {
        (element.location, element.usage_mask, element.dynamic_index_mask) = (None, 0, 0);
    }
}

/// The names of the parts and metadata fields that differ from DXC's.
pub fn differences(bytes: &[u8], packing: Packing) -> Result<Vec<String>, Box<dyn Error>> {
    let cx = Context::new();
    let theirs = Container::parse(bytes)?;
    let original = Shader::from_container(&cx, &theirs)?;
    let mut shader = original.clone();
    wipe(&mut shader, packing);
    shader.complete(&cx)?;
    // We find dependencies that DXC misses, and keep a table that is just what DXC finds.
    let (ours, stated) = (&shader.view_id_state, &original.view_id_state);
    let lacks_none = ours.iter().zip(stated).all(|(ours, stated)| stated & !ours == 0);
    if ours != stated && ours.len() == stated.len() && lacks_none {
        shader = original.clone();
        wipe(&mut shader, packing);
        shader.view_id_state.clone_from(stated);
        shader.complete(&cx)?;
    }

    let signatures = |shader: &Shader| -> Vec<_> {
        let entries = shader.entries().iter();
        entries
            .map(|entry| {
                entry.signatures.to_metadata(
                    &cx,
                    shader.validator_version.at_least(dxil::ValidatorVersion::V1_5),
                )
            })
            .collect()
    };
    let atomics = |shader: &Shader| -> Vec<_> {
        shader.resources.iter().map(|resource| resource.info().has_atomic64()).collect()
    };
    let in_module = [
        ("flags", shader.flags == original.flags),
        ("signatures", signatures(&shader) == signatures(&original)),
        ("view-ID state", shader.view_id_state == original.view_id_state),
        ("atomics", atomics(&shader) == atomics(&original)),
    ];
    let in_module = in_module.into_iter().filter(|(_, same)| !same).map(|(name, _)| name.into());

    let bytes = shader.into_container(&cx)?.finish()?;
    let ours = Container::parse(&bytes)?;
    let mut found: Vec<_> = in_module.collect();
    for kind in DERIVED_PARTS {
        let expected = theirs.part(kind).map(|part| part.data());
        let mut part = ours.part(kind).map(|part| part.data().to_vec());
        if original.validator_version == ValidatorVersion::UNBOUND {
            part = in_older_layout(kind, &ours, &theirs)?.or(part);
        }
        if part.as_deref() != expected {
            found.push(kind.to_string());
        }
    }
    Ok(found)
}

/// A shader with validator version 0.0 gets the latest layouts, which in DXC 1.8 were the ones before ours.
fn in_older_layout(
    kind: PartKind,
    ours: &Container<'_>,
    theirs: &Container<'_>,
) -> Result<Option<Vec<u8>>, dxil::container::Error> {
    if kind == PartKind::PSV0
        && let (Some(mut state), Some(old)) = (ours.pipeline_state()?, theirs.pipeline_state()?)
        && old.version == psv::PsvVersion::V3
    {
        state.version = old.version;
        return state.to_bytes().map(Some);
    }
    if kind == PartKind::RDAT
        && let (Some(mut data), Some(old)) = (ours.runtime_data()?, theirs.runtime_data()?)
        && old.version == rdat::RdatVersion::V3
    {
        data.version = old.version;
        return data.to_bytes().map(Some);
    }
    Ok(None)
}
