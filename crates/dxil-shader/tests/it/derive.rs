//! Flags, masks, packing, view-ID state and parts come out as DXC has them.

use dxil_container::Container;
use dxil_ir::Context;
use dxil_shader::Shader;
use dxil_shader::signature::Packing;
use samples::rederive::differences;

use crate::containers;

#[test]
fn the_corpus_is_derived_again_byte_for_byte() {
    for (name, bytes) in containers("corpus") {
        let packing =
            if name.ends_with("packed") { Packing::Optimized } else { Packing::PrefixStable };
        assert_eq!(differences(&bytes, packing).unwrap(), [""; 0], "{name}");
    }
}

#[test]
fn the_pitfalls_are_derived_again_and_a_stale_flag_is_dropped() {
    for (name, bytes) in containers("pitfalls") {
        if !name.starts_with("rootsig-") {
            let expected: &[_] = if name == "flags-stale" { &["flags", "SFI0"] } else { &[] };
            assert_eq!(differences(&bytes, Packing::PrefixStable).unwrap(), expected, "{name}");
        }
    }
}

#[test]
fn deriving_ends_well_or_in_an_error_on_invalid_shaders() {
    let mut derived = 0;
    for (name, bytes) in containers("invalid") {
        let cx = Context::new();
        let shader = Container::parse(&bytes).ok().map(|it| Shader::from_container(&cx, &it));
        let Some(Ok(mut shader)) = shader else { continue };
        if shader.complete(&cx).is_ok() {
            let once = (shader.flags, shader.view_id_state.clone());
            shader.complete(&cx).unwrap();
            assert_eq!((shader.flags, shader.view_id_state.clone()), once, "{name}");
            derived += usize::from(shader.into_container(&cx).is_ok());
        }
    }
    assert!(derived > 200, "{derived}");
}

#[test]
fn no_field_of_an_element_makes_deriving_panic() {
    use dxil_shader::signature::{Element, Location};
    let edits: [fn(&mut Element); 8] = [
        |it| it.rows = u32::MAX,
        |it| it.rows = 0,
        |it| it.columns = u8::MAX,
        |it| it.columns = 0,
        |it| it.stream = u32::MAX,
        |it| it.indices.clear(),
        |it| it.location = Some(Location { row: u32::MAX - 1, column: 0 }),
        |it| it.location = Some(Location { row: 31, column: u8::MAX - 1 }),
    ];
    let mut outcomes = [0, 0];
    let is_graphics = |name: &str| !name.starts_with("cs") && !name.starts_with("lib");
    for (_, bytes) in containers("corpus").iter().filter(|it| is_graphics(&it.0)).step_by(3) {
        let cx = Context::new();
        let original = Shader::from_container(&cx, &Container::parse(bytes).unwrap()).unwrap();
        for edit in edits {
            for packing in [None, Some(Packing::PrefixStable), Some(Packing::Optimized)] {
                let mut shader = original.clone();
                shader.options.packing = packing.unwrap_or_default();
                for element in shader.entries_mut()[0].signatures.elements_mut() {
                    element.location = element.location.filter(|_| packing.is_none());
                    edit(element);
                }
                let parts = shader.complete(&cx).and_then(|()| shader.into_container(&cx));
                outcomes[usize::from(parts.is_ok())] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
}
