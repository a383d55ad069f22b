//! The metadata form, against Clang's.

use dxil_ir::{Context, Metadata, Module};
use dxil_rootsig::{Error, MetadataLayout, RootSignature, Rule, Version};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::cases::Case;
use crate::parse;
use crate::properties::{config, valid_signature};

/// Metadata from the notation of `cases.jsonl`. A number past 32 bits is an `i64`.
fn node(cx: &Context, value: &Value) -> Option<Metadata> {
    Some(match value {
        Value::Array(items) => cx.md_tuple(items.iter().map(|item| node(cx, item))),
        Value::String(text) => cx.md_string(text),
        Value::Object(float) => {
            let bits = u32::from_str_radix(&float["f32"].as_str()?[2..], 16).unwrap();
            cx.md_constant(f32::from_bits(bits))
        }
        _ => {
            let number = value.as_u64()?;
            u32::try_from(number).map_or(cx.md_constant(number), |word| cx.md_constant(word))
        }
    })
}

fn read(value: &Value, version: Version) -> Result<RootSignature, Error> {
    let cx = Context::new();
    RootSignature::from_metadata(&cx, node(&cx, value).unwrap(), version)
}

/// The default sampler at `s0`, with the 14 operands of earlier LLVM.
fn old_sampler() -> Value {
    let (zero, max) = (json!({"f32": "0x00000000"}), json!({"f32": "0x7f7fffff"}));
    json!(["StaticSampler", 85, 1, 1, 1, zero, 16, 4, 2, zero, max, 0, 0, 0])
}

#[test]
fn each_valid_case_has_its_metadata() {
    let cx = Context::new();
    for (case, signature) in Case::valid() {
        let expected = node(&cx, &case.answers["metadata"]).unwrap();
        assert_eq!(signature.to_metadata(&cx), Ok(expected), "{}", case.name);
        let read = RootSignature::from_metadata(&cx, expected, case.version).unwrap();
        let part = case.bytes("rts0_via_metadata").or(case.bytes("rts0"));
        assert_eq!(read.to_rts0().ok(), part, "{}", case.name);
    }
}

#[test]
fn a_sampler_may_lack_its_flags() {
    assert_eq!(read(&json!([old_sampler()]), Version::V1_1), Ok(parse("StaticSampler(s0)")));
}

#[test]
fn llvm_21_gets_a_sampler_without_flags() {
    let (cx, mut module, layout) = (Context::new(), Module::new(), MetadataLayout::Llvm21);
    parse("StaticSampler(s0)").add_to_module_for(&cx, &mut module, None, layout).unwrap();
    let entry = node(&cx, &json!([null, [old_sampler()], 2])).unwrap();
    assert_eq!(module.named_metadata("dx.rootsignatures").unwrap(), [entry]);

    let with_flags = parse("StaticSampler(s0, flags=UINT_BORDER_COLOR)");
    assert_eq!(with_flags.to_metadata_for(&cx, layout).unwrap_err().kind(), Rule::Inexpressible);
    let error = RootSignature::new(Version::V1_2).add_to_module_for(&cx, &mut module, None, layout);
    assert_eq!(error.unwrap_err().kind(), Rule::Inexpressible);
}

#[test]
fn version_1_0_ignores_the_flags_of_a_root_descriptor() {
    let expected = parse("SRV(t1, space=2)").convert(Version::V1_0);
    for flags in [json!(0), json!(2), json!(8), json!(u32::MAX), json!(null)] {
        assert_eq!(read(&json!([["RootSRV", 0, 1, 2, flags]]), Version::V1_0), expected);
    }
    assert!(read(&json!([["RootSRV", 0, 1, 2, u32::MAX]]), Version::V1_1).is_err());
}

#[test]
fn the_last_register_is_an_error_in_metadata_and_a_warning_elsewhere() {
    let mut sampler = old_sampler();
    sampler[11] = json!(u32::MAX);
    for (element, text) in [
        (json!(["RootUAV", 0, u32::MAX, 0, 2]), "UAV(u4294967295)"),
        (sampler, "StaticSampler(s4294967295)"),
    ] {
        assert_eq!(
            read(&json!([element]), Version::V1_1).unwrap_err().kind(),
            Rule::ReservedRegister
        );
        let stored = RootSignature::from_rts0(&parse(text).to_rts0().unwrap()).unwrap();
        assert_eq!(crate::rules(&stored.validate()), ["reserved-register"]);
        assert_eq!(stored.to_metadata(&Context::new()).unwrap_err().kind(), Rule::ReservedRegister);
    }
    let range = json!(["SRV", 1, u32::MAX, 0, 0, 0]);
    let others = json!([["RootConstants", 0, u32::MAX, 0, 1], ["DescriptorTable", 0, range]]);
    assert_eq!(read(&others, Version::V1_1).unwrap().validate(), []);
}

#[test]
fn text_with_all_fields_has_the_same_metadata() {
    let cx = Context::new();
    for (case, signature) in Case::valid() {
        let text = signature.display_all_fields().to_string();
        let parsed = dxil_rootsig::Parsed::from_text(&text, case.version).unwrap();
        assert_eq!(
            parsed.signature().to_metadata(&cx).ok(),
            node(&cx, &case.answers["metadata"]),
            "{text}"
        );
    }
}

#[test]
fn every_bad_element_is_reported_under_its_own_index_and_field() {
    let mut sampler = old_sampler();
    sampler[3] = json!("WRAP");
    let elements = json!([
        null,
        [],
        ["RootSampler"],
        ["RootCBV", 0, 0, 0],
        ["RootConstants", 0, 1u64 << 32, 0, 1],
        sampler,
        ["DescriptorTable", 0, ["SRV", 1, 0, 0, 0, 3], ["RootFlags", 0]],
        ["RootFlags", 0],
        ["RootFlags", 1],
        ["RootConstants", 9, 0, 0xFFFF_FFF0u32, 1],
        ["DescriptorTable", 0, ["SRV", 1, 0, 0, 0, 8]],
    ]);
    let expected = "\
expected a tuple that starts with a string (at element 0)
expected a tuple that starts with a string (at element 1)
`RootSampler` is not an element (at element 2)
`RootCBV` needs 5 operands, not 4 (at element 3)
`register` is not a constant of type `i32` (at element 4)
`addressV` is not a constant of type `i32` (at element 5)
`RootFlags` is not a range (at element 6, range 1)
`RootFlags` is given twice (at element 8 and element 7)
`visibility` has the unknown value 9 (at element 9)
space 4294967280 is reserved for the system, as all from 4294967280 are (at element 9)
in version 1.0 these flags are always DESCRIPTORS_VOLATILE | DATA_VOLATILE; others need 1.1 (at element 10, range 0)";
    assert_eq!(read(&elements, Version::V1_0).unwrap_err().to_string(), expected);
}

#[test]
fn shared_nodes_cannot_multiply() {
    let cx = Context::new();
    let range = node(&cx, &json!(["SRV", 1, 0, 0, 0, 0]));
    let head = [json!("DescriptorTable"), json!(0)].map(|value| node(&cx, &value));
    let table = cx.md_tuple(head.into_iter().chain(vec![range; 50_000]));
    let elements = cx.md_tuple(vec![table; 50_000]);
    let error = RootSignature::from_metadata(&cx, elements, Version::V1_1).unwrap_err();
    assert_eq!(error.kind(), Rule::Limit);
}

#[test]
fn a_module_keeps_a_signature_for_each_function() {
    let cx = Context::new();
    let mut module = Module::new();
    let main = module.add_function(&cx, "main", cx.function_type(cx.void(), &[]));
    let entries = [
        (Some(main), parse("UAV(u0, flags=DATA_STATIC)")),
        (None, RootSignature::new(Version::V1_2)),
    ];
    for (function, signature) in &entries {
        signature.add_to_module(&cx, &mut module, *function).unwrap();
    }
    assert_eq!(
        module.named_metadata("dx.rootsignatures").unwrap()[1],
        node(&cx, &json!([null, [], 3])).unwrap()
    );

    let mut broken = module.clone();
    assert_eq!(RootSignature::take_from_module(&cx, &mut module).unwrap(), entries);
    assert_eq!(module.named_metadata("dx.rootsignatures"), None);

    entries[0].1.add_to_module(&cx, &mut broken, Some(main)).unwrap();
    for entry in [json!([]), json!([1, [], 2]), json!([null, null, 2]), json!([null, [], 0])] {
        broken.extend_named_metadata("dx.rootsignatures", node(&cx, &entry));
    }
    let error = RootSignature::from_module(&cx, &broken).unwrap_err();
    let expected = ["repeated", "malformed", "malformed", "malformed", "unknown-value"];
    assert_eq!(crate::rules(error.findings()), expected);
    assert!(error.to_string().starts_with("entry 2 of !dx.rootsignatures: "), "{error}");
}

/// `tree` with the operand at the end of `path` replaced.
fn damaged(
    cx: &Context,
    tree: Option<Metadata>,
    path: &[Index],
    with: Option<Metadata>,
) -> Option<Metadata> {
    let (Some(operands @ [_, ..]), [step, rest @ ..]) = (cx.as_md_tuple(tree), path) else {
        return with;
    };
    let mut operands = operands.to_vec();
    let operand = step.get_mut(&mut operands);
    *operand = damaged(cx, *operand, rest, with);
    Some(cx.md_tuple(operands))
}

fn signature_for_llvm() -> impl Strategy<Value = RootSignature> {
    valid_signature().prop_filter("a reserved register", |signature| {
        signature.validate().iter().all(|it| it.rule() != Rule::ReservedRegister)
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn metadata_comes_back(signature in signature_for_llvm()) {
        let cx = Context::new();
        let metadata = signature.to_metadata(&cx)?;
        let read = RootSignature::from_metadata(&cx, metadata, signature.version())?;
        prop_assert_eq!(read.to_metadata(&cx)?, metadata);
        prop_assert_eq!((read.cost(), read.flags()), (signature.cost(), signature.flags()));
        prop_assert!(read.static_samplers().eq(signature.static_samplers()));
    }

    #[test]
    fn damaged_metadata_is_refused_or_valid(
        signature in signature_for_llvm(),
        path in proptest::collection::vec(any::<Index>(), 1..4),
        with in select(vec![json!(null), json!([]), json!("SRV"), json!(0), json!(u32::MAX), json!({"f32": "0x7fc00000"})]),
    ) {
        let cx = Context::new();
        let metadata = damaged(&cx, Some(signature.to_metadata(&cx)?), &path, node(&cx, &with));
        let metadata = metadata.unwrap_or(cx.md_empty());
        if let Ok(read) = RootSignature::from_metadata(&cx, metadata, signature.version()) {
            let written = read.to_metadata(&cx)?;
            // The damage may be to flags that are ignored.
            let is_ignored = signature.version() == Version::V1_0 && written == signature.to_metadata(&cx)?;
            prop_assert!(written == metadata || is_ignored);
        }
    }
}
