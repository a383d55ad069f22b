//! Signatures against shaders: coverage, and deriving one.

use dxil_container::Container;
use dxil_core::{ResourceClass, ShaderKind};
use dxil_rootsig::{RootFlags, RootSignature, Rule, ShaderBinding, ShaderBindings};

use crate::{parse, read, rules};

fn srv(first: u32, last: u32) -> ShaderBinding {
    ShaderBinding::new(ResourceClass::SRV, 0, first..=last)
}

fn bindings_of(name: &str) -> Result<ShaderBindings, dxil_rootsig::Error> {
    ShaderBindings::from_container(&Container::parse(&read(name)).unwrap())
}

#[test]
fn a_fault_of_the_container_is_the_source_of_the_error() {
    let bytes = parse("CBV(b0)").to_container().unwrap();
    let error = ShaderBindings::from_container(&Container::parse(&bytes).unwrap()).unwrap_err();
    let source = std::error::Error::source(&error).and_then(|it| it.downcast_ref());
    assert_eq!(source.map(dxil_container::Error::kind), Some(dxil_container::ErrorKind::NoDxil));
}

#[test]
fn each_resource_is_located() {
    let signature = parse(
        "RootFlags(0), StaticSampler(s4), RootConstants(num32BitConstants=1, b0), StaticSampler(s0), \
         SRV(t9), DescriptorTable(UAV(u0, numDescriptors=3), SRV(t2, numDescriptors=4))",
    );
    let first = |class| ShaderBinding::new(class, 0, 0..=0);
    let bindings =
        [first(ResourceClass::CBUFFER), first(ResourceClass::SAMPLER), srv(9, 9), srv(3, 5)];
    let coverage = signature.check(&ShaderBindings::new(ShaderKind::PIXEL, bindings));
    assert!(coverage.is_valid());
    assert_eq!(
        Vec::from_iter(coverage.locations().iter().map(|location| location.unwrap().to_string())),
        [
            "parameter 0, root constants",
            "static sampler 1",
            "parameter 1, root descriptor",
            "parameter 2, table offset 4"
        ]
    );
}

#[test]
fn each_mismatch_has_its_rule() {
    let cases: [(_, _, &[_]); 8] = [
        ("DescriptorTable(SRV(t0), SRV(t1))", srv(0, 1), &["unbound"]),
        ("SRV(t0, space=1), UAV(u0)", srv(0, 0), &["unbound"]),
        ("SRV(t0, visibility=SHADER_VISIBILITY_VERTEX)", srv(0, 0), &["unbound"]),
        ("SRV(t0)", srv(0, 0).needing_table(), &["needs-table"]),
        ("RootFlags(DENY_PIXEL_SHADER_ROOT_ACCESS), SRV(t0)", srv(0, 0), &["stage-denied"]),
        ("RootFlags(LOCAL_ROOT_SIGNATURE), SRV(t0)", srv(0, 0), &["local-signature"]),
        ("RootFlags(DENY_HULL_SHADER_ROOT_ACCESS), SRV(t0)", srv(0, 0), &[]),
        ("DescriptorTable(SRV(t0))", srv(0, u32::MAX), &[]),
    ];
    for (text, binding, expected) in cases {
        let coverage = parse(text).check(&ShaderBindings::new(ShaderKind::PIXEL, [binding]));
        assert_eq!(rules(coverage.findings()), expected, "{text}");
    }
}

#[test]
fn what_dxc_compiled_together_matches() {
    for stage in ["cs", "ps", "vs"] {
        let bytes = read(&format!("corpus/{stage}-root-signature.dxil"));
        let container = Container::parse(&bytes).unwrap();
        let shader = ShaderBindings::from_container(&container).unwrap();
        let signature = RootSignature::from_container(&container).unwrap().unwrap();
        assert!(!shader.bindings.is_empty());
        assert_eq!(signature.check(&shader).findings(), []);
    }
}

#[test]
fn heap_accesses_need_their_flags() {
    let shader = bindings_of("corpus/cs-root-signature-heaps.dxil").unwrap();
    let mut derived = RootSignature::derive([&shader]).unwrap();
    assert!(derived.flags().contains(RootFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED));
    derived.elements_mut().retain(|element| element.is_parameter());
    let coverage = derived.check(&shader);
    assert!(coverage.is_valid());
    assert_eq!(coverage.findings()[0].rule(), Rule::HeapFlag);
}

#[test]
fn stages_get_their_own_tables() {
    let vertex = ShaderBindings::new(ShaderKind::VERTEX, [srv(0, 0), srv(1, 2)]);
    let pixel = ShaderBindings::new(ShaderKind::PIXEL, [srv(0, 0), srv(5, u32::MAX)]);
    let expected = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT),
        DescriptorTable(SRV(t0, numDescriptors=3), visibility=SHADER_VISIBILITY_VERTEX),
        DescriptorTable(SRV(t0), visibility=SHADER_VISIBILITY_PIXEL),
        DescriptorTable(SRV(t5, numDescriptors=unbounded), visibility=SHADER_VISIBILITY_PIXEL)";
    assert_eq!(RootSignature::derive([&vertex, &pixel]), Ok(parse(expected)));
}

#[test]
fn many_unbounded_arrays_still_fit() {
    let arrays = (0..100).map(|space| ShaderBinding::new(ResourceClass::SRV, space, 0..=u32::MAX));
    let shader = ShaderBindings::new(ShaderKind::COMPUTE, arrays);
    let signature = RootSignature::derive([&shader]).unwrap();
    assert!(signature.validate().is_empty() && signature.check(&shader).is_valid());
}

#[test]
fn a_container_with_no_shader_says_so() {
    let error = bindings_of("pitfalls/rootsig-range-layout.dxil").unwrap_err();
    assert!(error.to_string().contains("only a root signature"), "{error}");
}
