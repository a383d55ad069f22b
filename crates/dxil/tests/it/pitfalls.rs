//! A test for each row of `testdata/pitfalls/README.md`, under its name. The values are that table's.

use dxil::container::{PartKind, psv};
use dxil::ir::{Context, bitcode, text};
use dxil::resources::Binding;
use dxil::rootsig::{Parsed, Version};
use dxil::shader::ShaderFlags;
use dxil::validate::{Rule, validate};
use dxil::{EmitOptions, FeatureFlags, ResourceClass, SamplerKind};

use crate::{container, emit, listing, part, read, read_text, shader, testdata, unchecked};

fn original(name: &str) -> Vec<u8> {
    read(&format!("pitfalls/{name}.dxil"))
}

/// DXC's file with all that can be derived wiped, and then emitted. It must come out as DXC made it.
fn derived(name: &str) -> Vec<u8> {
    let (cx, original) = (Context::new(), original(name));
    let mut shader = shader(&cx, &original);
    shader.flags = ShaderFlags::empty();
    shader.view_id_state.clear();
    for element in shader.entries_mut()[0].signatures.elements_mut() {
        (element.location, element.usage_mask) = (None, 0);
    }
    let bytes = emit(&cx, shader);
    for expected in container(&original).parts().filter(|part| part.kind() != PartKind::STAT) {
        assert_eq!(part(&bytes, expected.kind()), Some(expected.data()), "{}", expected.kind());
    }
    bytes
}

/// The row's text, assembled as it stands. Its bitcode must be what DXC's assembler wrote.
fn assembled(name: &str) -> Vec<u8> {
    let bytes = dxil::assemble(&read_text(&format!("pitfalls/{name}.ll")), &unchecked()).unwrap();
    assert_eq!(part(&bytes, PartKind::DXIL), part(&original(name), PartKind::DXIL));
    bytes
}

#[track_caller]
fn assert_refused(name: &str, rule: Rule) {
    let report = validate(&assembled(name));
    assert!(
        !report.is_valid() && report.findings().iter().any(|finding| finding.rule() == rule),
        "{report}"
    );
    assert!(
        dxil::assemble(&read_text(&format!("pitfalls/{name}.ll")), &EmitOptions::default())
            .is_err()
    );
}

#[track_caller]
fn assert_lists(bytes: &[u8], lines: &[&str]) {
    let listing = listing(bytes);
    lines.iter().for_each(|line| assert!(listing.contains(line), "no `{line}` in {listing}"));
}

fn rebuilt(name: &str) -> Vec<u8> {
    let cx = Context::new();
    emit(&cx, shader(&cx, &original(name)))
}

fn flags(bytes: &[u8]) -> (u64, u64) {
    let features = container(bytes).features().unwrap().unwrap_or(FeatureFlags::empty());
    (shader(&Context::new(), bytes).flags.bits(), features.bits())
}

fn pipeline_state(bytes: &[u8]) -> psv::PipelineState {
    container(bytes).pipeline_state().unwrap().unwrap()
}

fn words(data: &[u8]) -> Vec<u32> {
    data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The `RTS0` part of the row's macro, which must be DXC's.
fn root_signature(name: &str, version: Version) -> Vec<u8> {
    let source = read_text(&format!("pitfalls/{name}.hlsl"));
    let text = source.split('"').nth(1).unwrap();
    let rts0 = Parsed::from_text(text, version).unwrap().signature().to_rts0().unwrap();
    assert_eq!(Some(&rts0[..]), part(&original(name), PartKind::RTS0));
    rts0
}

#[test]
fn every_row_has_a_test() {
    let table = std::fs::read_to_string(testdata("pitfalls/README.md")).unwrap();
    let names =
        Vec::from_iter(table.lines().filter_map(|row| row.strip_prefix("| `")?.split('.').next()));
    assert_eq!(names.len(), crate::containers("pitfalls").len());
    for name in names {
        assert!(
            include_str!("pitfalls.rs").contains(&format!("fn {}()", name.replace('-', "_"))),
            "{name}"
        );
    }
}

#[test]
fn psv0_old_validator() {
    let psv0 = words(part(&derived("psv0-old-validator"), PartKind::PSV0).unwrap());
    // The runtime record's size, then after the record the count of resources and the size of one.
    assert_eq!((psv0[0], psv0[10], psv0[11]), (36, 1, 16));
}

#[test]
fn psv0_resource_order() {
    let resources = pipeline_state(&derived("psv0-resource-order")).resources;
    assert_eq!(Vec::from_iter(resources.iter().map(|resource| resource.lower_bound)), [7, 1, 5, 3]);
}

#[test]
fn psv0_unbounded_range() {
    let bytes = derived("psv0-unbounded-range");
    let resource = &pipeline_state(&bytes).resources[0];
    assert_eq!((resource.lower_bound, resource.upper_bound), (9, u32::MAX));
    let cx = Context::new();
    let constant = Binding::new(2, 9).unbounded().to_constant(&cx, ResourceClass::SRV);
    assert_eq!(cx.constant_member(constant, 1), Some(cx.constant(u32::MAX)));
    assert_lists(&bytes, &["%dx.types.ResBind { i32 9, i32 -1, i32 2, i8 0 }"]);
}

#[test]
fn flags_uav_array() {
    assert_eq!(flags(&derived("flags-uav-array")), (0x8010, 0x8));
}

#[test]
fn flags_native_16_bit() {
    assert_eq!(flags(&derived("flags-native-16-bit")), (0x80_0020, 0x4_0000));
}

#[test]
fn flags_stale() {
    assert_refused("flags-stale", Rule::MetaFlagsUsage);
    assert_eq!(flags(&assembled("flags-stale")).0, 33_554_448);
    assert_eq!(flags(&rebuilt("flags-stale")).0, 16);
}

#[test]
fn parts_unaligned() {
    let bytes = derived("parts-unaligned");
    assert_eq!(part(&bytes, PartKind::ISG1).unwrap().len(), 123);
    assert_eq!(container(&bytes).part(PartKind::OSG1).unwrap().offset() % 2, 1);
}

#[test]
fn handle_index_base() {
    assert_lists(&derived("handle-index-base"), &["i8 0 }, i32 22, i1 false)", ", 20\n"]);
    let cx = Context::new();
    let mut moved = shader(&cx, &original("handle-index-base"));
    let place = |resource: &dxil::resources::Resource| match resource.class() {
        ResourceClass::SRV => Binding::new(1, 50),
        _ => resource.binding(),
    };
    moved.resources.rebind(&cx, &mut moved.module, place).unwrap();
    assert_lists(
        &emit(&cx, moved),
        &["{ i32 50, i32 55, i32 1, i8 0 }, i32 52, i1 false)", ", 50\n"],
    );
}

#[test]
fn unused_declaration() {
    assert_refused("unused-declaration", Rule::DeclUsedExternalFunction);
    assert!(!listing(&rebuilt("unused-declaration")).contains("dx.op.groupId"));
}

#[test]
fn undef_operand() {
    assert_refused("undef-operand", Rule::InstrNoReadingUninitialized);
}

#[test]
fn groupshared_atomics() {
    assert_lists(
        &derived("groupshared-atomics"),
        &["= atomicrmw xor i32 addrspace(3)*", "= cmpxchg i32 addrspace(3)*"],
    );
}

#[test]
fn constant_gep() {
    let [first, second] =
        [3, 11].map(|element| format!("@\"\\01?ring@@3PAMA\", i32 0, i32 {element})"));
    assert_lists(
        &derived("constant-gep"),
        &["getelementptr inbounds ([12 x float]", &first, &second],
    );
}

#[test]
fn forward_references() {
    let bytes = assembled("forward-references");
    assert!(validate(&bytes).is_valid());
    let cx = Context::new();
    let parsed = text::parse(&cx, &read_text("pitfalls/forward-references.ll")).unwrap();
    let read = bitcode::read(&cx, container(&bytes).program().unwrap().bitcode()).unwrap();
    assert_eq!(text::print(&cx, &read).unwrap(), text::print(&cx, &parsed).unwrap());
}

#[test]
fn odd_integer_width() {
    assert_refused("odd-integer-width", Rule::TypesIntWidth);
    assert_lists(&assembled("odd-integer-width"), &["i13 ", "-1234"]);
}

#[test]
fn half_constants() {
    let table = "[half 0xH3555, half 0xHC100, half 0xH7BFF, half 0xH0001, half 0xH3C00]";
    assert_lists(&derived("half-constants"), &[table, "0xH3A00"]);
}

#[test]
fn integer_extremes() {
    let bytes = assembled("integer-extremes");
    assert!(validate(&bytes).is_valid());
    assert_lists(&bytes, &["-2147483648", "-9223372036854775808", "true"]);
}

#[test]
fn viewid_control_dependence() {
    let state = shader(&Context::new(), &derived("viewid-control-dependence")).view_id_state;
    // The counts of inputs and outputs, the outputs that depend on the view, then those of each input.
    assert_eq!(state, [5, 6, 1 << 4, 1 << 0, 1 << 1, 1 << 2, 1 << 3, 1 << 5]);
}

#[test]
fn signature_shared_row() {
    let shader = shader(&Context::new(), &derived("signature-shared-row"));
    let locations =
        shader.entries()[0].signatures.input().elements().iter().map(|it| it.location.unwrap());
    let locations = Vec::from_iter(locations.map(|at| (at.row, at.column)));
    assert_eq!(locations, [(0, 0), (1, 0), (0, 1), (0, 3), (2, 0)]);
    let by_input = &shader.view_id_state[2..];
    assert_eq!([2, 3, 4, 8].map(|input| by_input[input]), [1, 2, 4, 8]);
}

#[test]
fn rootsig_range_layout() {
    let rts0 = root_signature("rootsig-range-layout", Version::V1_1);
    assert_eq!((rts0.len(), &words(&rts0)[11..17]), (92, &[1, 5, 3, 7, 2, 11][..]));
}

#[test]
fn rootsig_version_1_0() {
    assert_eq!(root_signature("rootsig-version-1-0", Version::V1_0).len(), 176);
}

#[test]
fn strip_keeps_rootsig() {
    let bytes = derived("strip-keeps-rootsig");
    assert_eq!(
        (part(&bytes, PartKind::STAT), part(&bytes, PartKind::RTS0).unwrap().len()),
        (None, 48)
    );
    assert!(!listing(&bytes).contains("dx.rootSignature"));
}

#[test]
fn no_producer_ident() {
    let bytes = assembled("no-producer-ident");
    assert!(validate(&bytes).is_valid() && !listing(&bytes).contains("!llvm.ident"));
    assert_lists(&rebuilt("no-producer-ident"), &["!llvm.ident"]);
}

#[test]
fn loop_without_exit() {
    assert_refused("loop-without-exit", Rule::FlowDeadLoop);
}

#[test]
fn comparison_sampler() {
    let shader = shader(&Context::new(), &derived("comparison-sampler"));
    let samplers = shader.resources.of_class(ResourceClass::SAMPLER).iter();
    let samplers =
        Vec::from_iter(samplers.map(|it| (it.binding(), it.info().sampler_kind().unwrap())));
    let range = |first| Binding::new(0, first).array(2048);
    assert_eq!(
        samplers,
        [(range(0), SamplerKind::DEFAULT), (range(2048), SamplerKind::COMPARISON)]
    );
}
