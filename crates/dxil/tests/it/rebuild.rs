//! DXC's shaders go through the model, and come out as DXC wrote them.

use dxil::container::{ContainerBuilder, PartKind};
use dxil::ir::{Context, bitcode};
use dxil::shader::Shader;
use dxil::shader::patch::{Remapping, remap};
use dxil::{EmitOptions, ResourceClass};

use crate::{container, containers, emit, listing, part, read, read_text, shader, testdata};

#[test]
fn the_model_writes_the_metadata_that_it_read() {
    for (name, bytes) in containers("corpus") {
        let cx = Context::new();
        let original = container(&bytes).program().unwrap().bitcode();
        let shader = Shader::from_module(&cx, bitcode::read(&cx, original).unwrap()).unwrap();
        assert!(
            bitcode::write(&cx, &shader.into_module(&cx).unwrap()).unwrap() == original,
            "{name}"
        );
    }
}

#[test]
fn a_rebuild_has_the_same_parts_and_the_same_program() {
    let kinds = |bytes| Vec::from_iter(container(bytes).parts().map(|part| part.kind()));
    let originals = containers("corpus");
    let rebuild = |(_, bytes): &(_, Vec<u8>)| {
        let cx = Context::new();
        emit(&cx, shader(&cx, bytes))
    };
    let rebuilt = Vec::from_iter(originals.iter().map(rebuild));
    for ((name, original), rebuilt) in originals.iter().zip(&rebuilt) {
        assert_eq!(kinds(rebuilt), kinds(original), "{name}");
        for expected in container(original).parts() {
            // Type annotations are merged with those of `STAT`, so the debug module may differ in them.
            let may_differ = expected.kind() == PartKind::ILDB;
            let is_same = part(rebuilt, expected.kind()) == Some(expected.data());
            assert!(is_same || may_differ, "{name} {}", expected.kind());
        }
    }
}

#[test]
fn text_assembles_to_the_parts_that_dxc_derived() {
    for (name, original) in containers("corpus") {
        let path = format!("corpus/{name}.ll");
        if !testdata(&path).exists() {
            continue;
        }
        let bytes =
            dxil::assemble(&read_text(&path), &EmitOptions::default().with_parts_dropped(true));
        let bytes = bytes.unwrap_or_else(|error| panic!("{name}: {error}"));
        for kind in [PartKind::SFI0, PartKind::ISG1, PartKind::OSG1, PartKind::PSG1, PartKind::PSV0]
        {
            assert_eq!(part(&bytes, kind), part(&original, kind), "{name} {kind}");
        }
        assert_eq!(
            part(&bytes, PartKind::ILDB).is_some(),
            part(&original, PartKind::ILDB).is_some(),
            "{name}"
        );
    }
}

#[test]
fn another_producers_shaders_can_be_rebuilt() {
    for (name, original) in containers("mesa") {
        let cx = Context::new();
        let bytes = emit(&cx, shader(&cx, &original));
        assert_eq!(part(&bytes, PartKind::SFI0), part(&original, PartKind::SFI0), "{name}");
    }
}

#[test]
fn debug_info_can_be_left_out() {
    let (_, original) =
        containers("corpus").into_iter().find(|(name, _)| name.ends_with(".debug")).unwrap();
    let cx = Context::new();
    let bytes =
        dxil::emit(&cx, shader(&cx, &original), &EmitOptions::default().with_debug_info(false))
            .unwrap();
    assert_eq!(part(&bytes, PartKind::ILDB), None);
    assert_eq!(listing(&bytes), listing(&original));
}

#[test]
fn private_data_and_a_chosen_debug_name_stay() {
    let cx = Context::new();
    let mut edited = shader(&cx, &read("corpus/cs-thread-ids.dxil"));
    edited.private_data = Some(b"odd".to_vec());
    edited.debug_name = Some("threads.pdb".into());
    let bytes = emit(&cx, shader(&cx, &emit(&cx, edited)));
    assert_eq!(container(&bytes).parts().last().unwrap().data(), b"odd");
    assert_eq!(container(&bytes).debug_name().unwrap().unwrap().as_str(), "threads.pdb");
}

#[test]
fn a_patch_to_the_program_alone_outranks_the_debug_info() {
    let original = read("corpus/ps-textured.debug.dxil");
    let text = listing(&original).replacen("fmul fast", "fadd fast", 1);
    let other_code = dxil::assemble(&text, &EmitOptions::default()).unwrap();
    let shift = Remapping::new().shift(ResourceClass::SRV, 3);
    let other_bindings = remap(&container(&original), &shift).unwrap();
    for patched in [other_code, other_bindings] {
        assert_ne!(listing(&patched), listing(&original));
        let mut parts = ContainerBuilder::from(&container(&original));
        parts.set(PartKind::DXIL, part(&patched, PartKind::DXIL).unwrap());
        let cx = Context::new();
        let bytes = emit(&cx, shader(&cx, &parts.finish().unwrap()));
        assert_eq!(listing(&bytes), listing(&patched));
        assert_eq!(part(&bytes, PartKind::ILDB), None);
    }
}

/// Microsoft's `dxil.dll` takes this order, and refuses that of the Linux build which made the file.
#[test]
fn the_order_that_a_windows_build_gives_to_tied_rows_is_valid_and_stays() {
    let linux = read("patching/tied-rows.dxil");
    let reordered = |order: fn(&mut [[u8; 32]])| {
        let mut data = part(&linux, PartKind::OSG1).unwrap().to_vec();
        order(&mut data[8..].as_chunks_mut().0[..21]);
        ContainerBuilder::from(&container(&linux)).set(PartKind::OSG1, data).finish().unwrap()
    };
    // By register, and then by semantic index.
    let windows = reordered(|rows| rows.sort_by_key(|row| (row[20], row[8])));
    assert!(part(&windows, PartKind::OSG1) != part(&linux, PartKind::OSG1));
    assert!(dxil::validate::validate(&windows).is_valid());
    let cx = Context::new();
    assert!(emit(&cx, shader(&cx, &windows)) == windows);
    assert!(!dxil::validate::validate(&reordered(|rows| rows.swap(0, 20))).is_valid());
}
