//! Wipes all that can be derived from one of DXC's containers, derives it again, and compares.
//!
//! The conformance harness shares this file.

use std::error::Error;

use dxil_container::{Container, PartKind};
use dxil_ir::Context;
use dxil_shader::signature::Packing;
use dxil_shader::{Shader, ShaderFlags};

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
        (element.location, element.usage_mask, element.dynamic_mask) = (None, 0, 0);
    }
}

/// What comes out otherwise than DXC has it: the names of parts, and of what the module says.
pub(crate) fn differences(bytes: &[u8], packing: Packing) -> Result<Vec<String>, Box<dyn Error>> {
    let cx = Context::new();
    let theirs = Container::parse(bytes)?;
    let original = Shader::from_container(&cx, &theirs)?;
    let mut shader = original.clone();
    wipe(&mut shader, packing);
    shader.complete(&cx)?;

    let signatures = |shader: &Shader| -> Vec<_> {
        let entries = shader.entries().iter();
        entries.map(|entry| entry.signatures.to_metadata(&cx, shader.validator)).collect()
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
    let differs = |&kind: &PartKind| {
        ours.part(kind).map(|part| part.data()) != theirs.part(kind).map(|part| part.data())
    };
    let parts = DERIVED_PARTS.into_iter().filter(differs).map(|kind| kind.to_string());
    Ok(in_module.chain(parts).collect())
}
