//! The rules on containers and their parts, the warnings, and damaged bytes.

use dxil_container::{Container, ContainerBuilder, DigestStatus, PartKind};
use dxil_ir::{Context, bitcode};
use dxil_shader::Shader;
use dxil_validate::{Finding, Report, Rule, validate, validate_shader};

use crate::read;

const PIXEL: &str = "corpus/ps-textured";
const LIBRARY: &str = "corpus/lib-subobjects";

fn rules(report: &Report) -> Vec<Rule> {
    report.findings().iter().map(Finding::rule).collect()
}

/// The rules that a container breaks once a part is edited, or added, or with `None` removed.
fn with_part(
    name: &str,
    kind: PartKind,
    edit: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>,
) -> Vec<Rule> {
    let bytes = read(name);
    let container = Container::parse(&bytes).unwrap();
    let mut builder = ContainerBuilder::from(&container);
    match edit(container.part(kind).map_or(Vec::new(), |part| part.data().to_vec())) {
        Some(data) => _ = builder.set(kind, data),
        None => _ = builder.remove(kind),
    }
    rules(&validate(&builder.finish().unwrap()))
}

fn flip(at: usize, bits: u8) -> impl FnOnce(Vec<u8>) -> Option<Vec<u8>> {
    move |mut data| {
        data[at] ^= bits;
        Some(data)
    }
}

fn lengthen(data: Vec<u8>) -> Option<Vec<u8>> {
    Some([data, vec![0; 4]].concat())
}

#[test]
fn each_derived_part_is_needed_and_compared() {
    for (name, kind) in [
        (PIXEL, PartKind::SFI0),
        (PIXEL, PartKind::ISG1),
        (PIXEL, PartKind::OSG1),
        ("corpus/hs-view-id", PartKind::PSG1),
        (LIBRARY, PartKind::RDAT),
    ] {
        assert_eq!(with_part(name, kind, |_| None), [Rule::ContainerPartMissing], "{kind}");
        assert_eq!(with_part(name, kind, flip(0, 1)), [Rule::ContainerPartMatches], "{kind}");
        assert_eq!(with_part(name, kind, lengthen), [Rule::ContainerPartMatches], "{kind}");
    }
    assert_eq!(with_part(PIXEL, PartKind::DXIL, |_| None), [Rule::ContainerPartMissing]);
    assert_eq!(with_part(LIBRARY, PartKind::SFI0, |_| None), []);
}

#[test]
fn a_part_must_suit_its_container() {
    for (name, kind) in [
        (PIXEL, PartKind::RDAT),
        (PIXEL, PartKind::VERS),
        (PIXEL, PartKind::HASH),
        (PIXEL, PartKind::SRCI),
        (LIBRARY, PartKind::PSV0),
        (LIBRARY, PartKind::RTS0),
        (LIBRARY, PartKind::VERS),
    ] {
        assert_eq!(with_part(name, kind, lengthen), [Rule::ContainerPartInvalid], "{kind}");
    }
    for kind in [PartKind::STAT, PartKind::PRIV, PartKind::ILDN, PartKind::RDEF] {
        assert_eq!(with_part(PIXEL, kind, lengthen), [], "{kind}");
    }
}

#[test]
fn every_bit_of_the_pipeline_state_counts() {
    /// After the record's size, and the two flags that a pixel shader has.
    const SPARE_BYTE: usize = 4 + 2;
    assert_eq!(
        with_part(PIXEL, PartKind::PSV0, flip(SPARE_BYTE, 1)),
        [Rule::ContainerContentInvalid]
    );
    let len = Container::parse(&read(PIXEL)).unwrap().part(PartKind::PSV0).unwrap().data().len();
    let accepted =
        (0..len).filter(|&at| with_part(PIXEL, PartKind::PSV0, flip(at, 0x40)).is_empty());
    // The exception is the empty string that system values name, which is not compared.
    assert_eq!(accepted.count(), 1);
}

#[test]
fn parts_leave_no_gap() {
    const SIZE_FIELD: std::ops::Range<usize> = 24..28;
    let mut bytes = read(PIXEL);
    bytes.extend([0; 4]);
    assert!(validate(&bytes).to_string().contains("4 bytes are left over"));
    assert!(!validate(&bytes).is_valid());
    let size = bytes.len() as u32;
    bytes[SIZE_FIELD].copy_from_slice(&size.to_le_bytes());
    assert!(validate(&bytes).breaks(Rule::ContainerContentInvalid));
}

#[test]
fn a_debug_module_must_be_readable() {
    assert_eq!(
        with_part("corpus/ps-textured.debug", PartKind::ILDB, flip(24, 1)),
        [Rule::BitcodeValid]
    );
}

#[test]
fn a_root_signature_alone_is_judged_by_its_own_rules() {
    const VERSION: usize = 0;
    let found = with_part("pitfalls/rootsig-range-layout", PartKind::RTS0, flip(VERSION, 8));
    assert_eq!(found, [Rule::ContainerRootSignatureIncompatible]);
}

#[test]
fn warnings_leave_the_verdict_alone() {
    let mut bytes = read(PIXEL);
    assert_eq!(rules(&validate(&bytes)), []);
    bytes[4] ^= 1;
    assert_eq!(Container::parse(&bytes).unwrap().digest_status(), DigestStatus::Wrong);
    let report = validate(&bytes);
    assert!(report.is_valid());
    assert_eq!(rules(&report), [Rule::RuntimeDigest]);

    let report = validate(&read("pitfalls/no-producer-ident"));
    assert!(report.is_valid());
    assert_eq!(rules(&report), [Rule::RuntimeProducer, Rule::RuntimeDigest]);
}

#[test]
fn a_view_id_table_is_judged_by_what_it_says() {
    let (cx, bytes) = (Context::new(), read("pitfalls/viewid-control-dependence"));
    let mut shader = Shader::from_container(&cx, &Container::parse(&bytes).unwrap()).unwrap();
    assert_eq!(rules(&validate_shader(&cx, &shader)), []);
    *shader.view_id_state.last_mut().unwrap() ^= 1;
    assert_eq!(rules(&validate_shader(&cx, &shader)), [Rule::RuntimeViewIdState]);
    shader.view_id_state.clear();
    assert_eq!(rules(&validate_shader(&cx, &shader)), [Rule::RuntimeViewIdState]);
}

/// DXC compares `PSV0` with whatever lies past the end of such a table.
#[test]
fn a_view_id_table_that_is_cut_short_is_refused() {
    const NAME: &str = "pitfalls/viewid-control-dependence";
    let (cx, bytes) = (Context::new(), read(NAME));
    let container = Container::parse(&bytes).unwrap();
    let with_words = |words: &[u32]| {
        let program = container.program().unwrap();
        let mut module = bitcode::read(&cx, program.bitcode()).unwrap();
        let words: Vec<_> = words.iter().map(|&word| cx.constant(word)).collect();
        let array = cx.const_aggregate(cx.array(cx.i32(), words.len() as u64), &words).unwrap();
        module.set_named_metadata("dx.viewIdState", [cx.md_tuple([cx.md_constant(array)])]);
        let code = bitcode::write(&cx, &module).unwrap();
        with_part(NAME, PartKind::DXIL, |_| program.with_bitcode(&code).to_bytes().ok())
    };
    let mut words = Shader::from_container(&cx, &container).unwrap().view_id_state;
    assert_eq!(with_words(&words), []);
    words.pop();
    assert_eq!(with_words(&words)[0], Rule::MetaWellFormed);
}

/// A container's module skips the checks that the reader makes.
#[test]
fn bitcode_that_can_be_read_needs_no_more_than_the_short_verifier() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(7), 0);
    for name in [PIXEL, LIBRARY, "corpus/hs-view-id", "pitfalls/forward-references"] {
        let bytes = read(name);
        let code = Container::parse(&bytes).unwrap().program().unwrap().bitcode().to_vec();
        for _ in 0..1000 {
            let (cx, mut damaged, at) = (Context::new(), code.clone(), random.usize(..code.len()));
            damaged[at] ^= 1 << random.u8(..8);
            let Ok(module) = bitcode::read(&cx, &damaged) else { continue };
            let short = dxil_ir::verify_as_read(&cx, &module).map_err(|it| it.to_string());
            let whole = dxil_ir::verify(&cx, &module).map_err(|it| it.to_string());
            assert_eq!(short, whole, "{name} changed at {at}");
            refused += usize::from(whole.is_err());
        }
    }
    assert!(refused > 0);
}

#[test]
fn no_damage_causes_a_panic_and_no_cut_passes() {
    let mut random = fastrand::Rng::with_seed(7);
    for name in
        [PIXEL, LIBRARY, "corpus/hs-view-id", "corpus/gs-multi-stream", "corpus/lib-node-arrays"]
    {
        let bytes = read(name);
        for _ in 0..300 {
            let (mut damaged, at) = (bytes.clone(), random.usize(..bytes.len()));
            assert!(!validate(&bytes[..at]).is_valid(), "{name} cut at {at}");
            damaged[at] ^= 1 << random.u8(..8);
            assert!(!validate(&damaged).findings().is_empty(), "{name} changed at {at}");
        }
    }
}
