//! Bitcode from DXC and Mesa, whole and damaged.

use std::fs;
use std::path::Path;

use dxil_container::Container;
use dxil_ir::{Context, Error, bitcode, text, verify, verify_as_read};

use crate::{files, testdata};

/// The bitcode of each part that holds some.
fn modules(path: &Path) -> Vec<Vec<u8>> {
    let bytes = fs::read(path).unwrap();
    let container = Container::parse(&bytes).unwrap();
    let programs = [
        container.program().ok(),
        container.debug_program().unwrap(),
        container.reflection_program().unwrap(),
    ];
    programs.iter().flatten().map(|program| program.bitcode().to_vec()).collect()
}

#[test]
fn what_dxc_wrote_is_well_formed_and_comes_back_byte_for_byte() {
    // One context for all, so that no module may depend on having it to itself.
    let cx = Context::new();
    for path in ["corpus", "bitcode", "pitfalls"].iter().flat_map(|folder| files(folder, "dxil")) {
        for bytes in modules(&path) {
            let module = bitcode::read(&cx, &bytes).unwrap();
            verify(&cx, &module).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            verify_as_read(&cx, &module).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            assert!(bitcode::write(&cx, &module.clone()).unwrap() == bytes, "{path:?}");
        }
    }
}

#[test]
fn what_mesa_wrote_keeps_its_meaning() {
    for path in files("mesa", "dxil") {
        let (cx, other) = (Context::new(), Context::new());
        let module = bitcode::read(&cx, &modules(&path)[0]).unwrap();
        verify(&cx, &module).unwrap();
        verify_as_read(&cx, &module).unwrap();
        let again = bitcode::read(&other, &bitcode::write(&cx, &module).unwrap()).unwrap();
        assert_eq!(
            text::print(&other, &again).unwrap(),
            text::print(&cx, &module).unwrap(),
            "{path:?}"
        );
    }
}

#[test]
fn an_edit_drops_the_use_list_orders_and_nothing_else() {
    let (cx, bytes) = (Context::new(), &modules(&testdata("bitcode/use-lists.dxil"))[1]);
    let mut module = bitcode::read(&cx, bytes).unwrap();
    module.set_triple("dxil-ms-dx");
    let written = bitcode::write(&cx, &module).unwrap();
    assert!(written.len() < bytes.len());
    assert_eq!(
        text::print(&cx, &bitcode::read(&cx, &written).unwrap()).unwrap(),
        text::print(&cx, &module).unwrap()
    );
}

#[test]
fn every_truncation_is_an_error_with_an_offset() {
    let bytes = &modules(&testdata("corpus/ps-textured.dxil"))[0];
    for len in 0..bytes.len() {
        let error = bitcode::read(&Context::new(), &bytes[..len]).unwrap_err();
        assert!(error.bit_offset().unwrap() <= len as u64 * 8, "{len}: {error}");
    }
}

#[test]
fn flipped_bits_give_an_error_with_an_offset_or_a_module_that_can_be_used() {
    let mut random = fastrand::Rng::with_seed(0xb17c0de);
    let all: Vec<_> = files("corpus", "dxil")
        .iter()
        .flat_map(|path| modules(path))
        .filter(|bytes| bytes.len() < 8000)
        .collect();
    let (mut modules, mut errors) = (0, 0);
    for round in 0..6000 {
        let mut bytes = all[round % all.len()].clone();
        for _ in 0..random.usize(1..3) {
            let bit = random.usize(..bytes.len() * 8);
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        let cx = Context::new();
        let outcome = bitcode::read(&cx, &bytes);
        assert_eq!(bitcode::check(&bytes).is_ok(), outcome.is_ok(), "round {round}");
        if let Ok(module) = &outcome {
            // Only a phi that takes an earlier phi of its block may pass the one and fail the other.
            let verdict = |result: Result<(), Error>| result.err().map(|error| error.to_string());
            let (strict, as_read) =
                (verdict(verify(&cx, module)), verdict(verify_as_read(&cx, module)));
            let is_lenient =
                strict.as_ref().is_some_and(|it| it.contains("does not dominate the edge"));
            assert!(strict == as_read || is_lenient, "round {round}: {strict:?}, {as_read:?}");
        }
        match outcome {
            Err(error) => {
                assert!(error.bit_offset().is_some(), "round {round}: {error}");
                errors += 1;
            }
            Ok(module) => {
                assert!(!text::print(&cx, &module).unwrap().is_empty());
                match (bitcode::write(&cx, &module), verify(&cx, &module)) {
                    (Ok(written), _) => _ = bitcode::read(&cx, &written).unwrap(),
                    (Err(error), verdict) => assert!(verdict.is_err(), "round {round}: {error}"),
                }
                modules += 1;
            }
        }
    }
    assert!(modules > 500 && errors > 500, "{modules} modules and {errors} errors");
}
