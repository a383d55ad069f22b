//! What Direct3D checks when it makes a pipeline. The shaders are DXC's, and the verdicts follow Microsoft's specifications.

use dxil::container::rdat::SubobjectData;
use dxil::ir::Context;
use dxil::pipeline::{Pipeline, Report};
use dxil::rootsig::{Location, RootSignature};
use dxil::shader::Shader;
use dxil::{EmitOptions, HitGroupType};
use fixtures::read;

use crate::container;

/// The variants of a source of `testdata/pipelines`, which DXC 1.8 leaves unsigned.
fn pipeline(source: &str, variants: &str) -> Pipeline {
    let mut pipeline = Pipeline::new();
    for variant in variants.split_whitespace() {
        let mut bytes = read(&format!("pipelines/{source}.{variant}.dxil"));
        dxil::sign(&mut bytes).unwrap();
        pipeline.add_shader(variant, &container(&bytes)).unwrap();
    }
    pipeline
}

fn signature(text: &str) -> RootSignature {
    text.parse().unwrap()
}

/// Each finding must start and go on as its line of `expected` says.
#[track_caller]
fn assert_findings(report: &Report, expected: &[(&str, &str)]) {
    let found = Vec::from_iter(report.findings().iter().map(ToString::to_string));
    let is_like = |(found, (start, text)): (&String, &(&str, &str))| {
        found.starts_with(start) && found.contains(text)
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_like),
        "{found:#?}\n{expected:#?}"
    );
    assert_eq!(report.is_valid(), !expected.iter().any(|it| it.0.starts_with("error")));
}

#[test]
fn every_set_of_stages_gets_direct3ds_verdict() {
    let stages = ["ps", "ms", "gs", "vs", "ds", "as", "hs"];
    let complete = [
        "vs",
        "ps vs",
        "gs vs",
        "ps gs vs",
        "vs ds hs",
        "ps vs ds hs",
        "gs vs ds hs",
        "ps gs vs ds hs",
        "ms as",
        "ps ms as",
    ];
    let incomplete = [
        "ps",
        "ms",
        "gs",
        "ds",
        "as",
        "hs",
        "ps ms",
        "ps gs",
        "ps ds",
        "gs ds",
        "ps gs ds",
        "vs hs",
        "ds hs",
        "ps ds hs",
        "gs ds hs",
        "ps gs ds hs",
    ];
    for set in 1..1 << stages.len() {
        let chosen = stages.iter().enumerate().filter(|(bit, _)| set >> bit & 1 != 0);
        let chosen = Vec::from_iter(chosen.map(|it| *it.1)).join(" ");
        let report = pipeline("stages", &chosen).check().unwrap();
        let rule = report.findings().first().map(|it| it.rule().name());
        let expected = match &chosen.as_str() {
            chosen if complete.contains(chosen) => (true, None),
            chosen if incomplete.contains(chosen) => (true, Some("incomplete")),
            _ => (false, Some("stages")),
        };
        assert_eq!((report.is_valid(), rule), expected, "{chosen}");
    }
}

#[test]
fn each_fault_between_stages_is_named() {
    let cases: [(_, &[_]); 9] = [
        ("vs vs", &[("error[stages]", "both vertex shaders")]),
        ("vs ps-swapped", &[("error[linkage]: vs to ps-swapped", "`UV0`")]),
        ("as ms ps-swapped", &[]),
        (
            "vs-no-position ps-swapped",
            &[("error[linkage]", "`SV_Position0`"), ("error[position]", "")],
        ),
        ("vs-half-written ps", &[("warning[never-written]", ".y of `UV0`")]),
        (
            "vs hs ds-four-points",
            &[("error[tessellation]", "writes 3 control points, and the domain stage reads 4")],
        ),
        (
            "vs hs ds-quad",
            &[("error[linkage]", "SV_TessFactor"), ("error[tessellation]", "domain")],
        ),
        ("vs hs ds gs-lines", &[("error[tessellation]: hs to gs-lines", "Triangle")]),
        ("as ms-wide", &[("error[mesh-payload]", "4 bytes, and the mesh stage takes 8")]),
    ];
    for (variants, expected) in cases {
        assert_findings(&pipeline("stages", variants).check().unwrap(), expected);
    }
}

#[test]
fn the_root_signature_is_the_given_one_or_else_that_of_any_stage() {
    let suits = "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), CBV(b0), DescriptorTable(SRV(t3))";
    let hidden = suits.replace("SRV(t3)", "SRV(t3), visibility=SHADER_VISIBILITY_VERTEX");
    let cases: [(_, _, &[_]); 6] = [
        ("vs-rooted ps-rooted", None, &[]),
        ("vs-rooted ps-other-root", None, &[("error[root-signature-mismatch]", "")]),
        ("vs-rooted ps-other-root", Some(suits), &[]),
        (
            "vs ps-other-root",
            None,
            &[("error[unbound]: vs", "`Camera`: CBV b0"), ("error[input-layout]", "`POSITION0`")],
        ),
        ("vs ps", Some(&hidden), &[("error[unbound]: ps", "`albedo`")]),
        (
            "vs-half-written",
            Some("RootConstants(num32BitConstants=65, b0)"),
            &[("error[root-cost]", "")],
        ),
    ];
    for (variants, given, expected) in cases {
        let mut pipeline = pipeline("stages", variants);
        if let Some(text) = given {
            pipeline.set_root_signature(signature(text));
        }
        assert_findings(&pipeline.check().unwrap(), expected);
    }
}

#[test]
fn a_digest_and_a_heap_flag_are_needed() {
    let mut bytes = read("corpus/cs-root-signature-heaps.dxil");
    let check = |bytes: &[u8], given: Option<&str>| {
        let mut pipeline = Pipeline::new();
        pipeline.add_shader("cs", &container(bytes)).unwrap();
        if let Some(text) = given {
            pipeline.set_root_signature(signature(text));
        }
        pipeline.check().unwrap()
    };
    assert_findings(&check(&bytes, None), &[]);
    assert!(check(&bytes, Some("")).errors().any(|it| it.rule().name() == "heap-flag"));
    bytes[4] ^= 1;
    assert_findings(&check(&bytes, None), &[("error[digest]", "")]);
    bytes[4..20].fill(0);
    assert_findings(&check(&bytes, None), &[("warning[digest]", "")]);
}

#[test]
fn subobjects_reach_shaders_by_hit_group_and_by_default() {
    let report = pipeline("rays", "helper subobjects").check().unwrap();
    assert_findings(&report, &[]);
    let shader = |name: &str| report.shaders().iter().find(|it| it.name == name).unwrap();
    let locals = ["start", "cutout", "lit", "sky"]
        .map(|name| shader(name).local_root_signature.clone().unwrap());
    assert_eq!(
        locals,
        ["perMiss", "perObject", "perObject", "perMiss"].map(|it| format!("`{it}` of subobjects"))
    );
    let [material, palette] = &shader("lit").resources[..] else { panic!("{report:?}") };
    assert!(
        material.is_local
            && matches!(material.location, Some(Location::Constants { parameter: 0, .. }))
    );
    assert!(
        !palette.is_local
            && matches!(palette.location, Some(Location::Descriptor { parameter: 2, .. }))
    );
}

#[test]
fn the_application_overrides_a_librarys_root_signatures() {
    let global = "DescriptorTable(UAV(u0)), SRV(t0), SRV(t5)";
    let (material, gradient) = ("CBV(b1)", "SRV(t1)");
    let sampler = |filter| format!("StaticSampler(s0, filter=FILTER_MIN_MAG_MIP_{filter})");
    let (point, linear) =
        (format!("{material}, {}", sampler("POINT")), format!("{gradient}, {}", sampler("LINEAR")));
    let cases: [(_, _, &[(&str, &str)], &[_]); 9] = [
        ("bare", global, &[(material, "lit cutout"), (gradient, "")], &[]),
        (
            "bare",
            global,
            &[(material, "lit cutout")],
            &[("error[unbound]: `sky` of bare", "`gradient`")],
        ),
        (
            "bare",
            global,
            &[(&point, "lit cutout"), (&linear, "sky")],
            &[("error[static-sampler]", "s0")],
        ),
        (
            "subobjects",
            "DescriptorTable(UAV(u0)), SRV(t0)",
            &[],
            &[("error[unbound]: `lit`", "`palette`")],
        ),
        (
            "subobjects",
            &format!("{global}, CBV(b1)"),
            &[],
            &[("error[overlap]: `perObject`", "b1")],
        ),
        (
            "subobjects",
            global,
            &[(material, "lit")],
            &[("error[association]", "hit group `solid`")],
        ),
        (
            "subobjects",
            global,
            &[("RootConstants(num32BitConstants=1, b1)", "solid")],
            &[("error[constants-overrun]: `lit`", "`Material`")],
        ),
        (
            "subobjects",
            global,
            &[(gradient, "sky"), ("SRV(t1), SRV(t2)", "sky")],
            &[("error[association]: `sky`", "")],
        ),
        ("subobjects", global, &[(gradient, "typo")], &[("error[unresolved]", "`typo`")]),
    ];
    for (variant, global, locals, expected) in cases {
        let mut pipeline = pipeline("rays", &format!("{variant} helper"));
        pipeline.set_root_signature(signature(global));
        for (text, exports) in locals {
            pipeline.add_local_root_signature("given", signature(text), exports.split_whitespace());
        }
        assert_findings(&pipeline.check().unwrap(), expected);
    }
}

#[test]
fn a_state_object_needs_each_name_once() {
    let cases: [(_, &[_]); 3] = [
        ("bare", &[("error[unresolved]: `lit` of bare", "`tint`")]),
        (
            "helper helper",
            &[("error[duplicate-export]", "`tint`"), ("error[duplicate-export]", "`other`")],
        ),
        ("no-register", &[("error[no-register]", "`floating`")]),
    ];
    for (variants, expected) in cases {
        assert_findings(&pipeline("rays", variants).check().unwrap(), expected);
    }
}

#[test]
fn hit_groups_and_configs_must_suit_their_shaders() {
    let group = |geometry, closest_hit: &str| SubobjectData::HitGroup {
        geometry,
        any_hit: String::new(),
        closest_hit: closest_hit.into(),
        intersection: String::new(),
    };
    let sizes = |max_payload_bytes, max_attribute_bytes| SubobjectData::ShaderConfig {
        max_payload_bytes,
        max_attribute_bytes,
    };
    let give = |subobject: &str| SubobjectData::Association {
        subobject: subobject.into(),
        exports: vec!["sky".into()],
    };
    let cases: [(&[_], &[_]); 9] = [
        (&[group(HitGroupType::TRIANGLE, "sky")], &[("error[hit-group]", "`sky`")]),
        (&[group(HitGroupType::TRIANGLE, "gone")], &[("error[unresolved]", "`gone`")]),
        (
            &[group(HitGroupType::PROCEDURAL_PRIMITIVE, "lit")],
            &[("error[hit-group]", "intersection")],
        ),
        (&[sizes(12, 8), give("s0")], &[("error[config]: `sky`", "payload of 16 bytes")]),
        (
            &[sizes(16, 4)],
            &[("error[config]: `cutout`", "8 bytes"), ("error[config]: `lit`", "8 bytes")],
        ),
        (&[sizes(16, 36)], &[("error[config]", "36 bytes")]),
        (&[sizes(16, 8), sizes(32, 8), give("s1")], &[("error[config]", "differ")]),
        (&[SubobjectData::PipelineConfig { max_recursion_depth: 32 }], &[("error[config]", "32")]),
        (&[give("gone")], &[("error[unresolved]", "`gone`")]),
    ];
    for (subobjects, expected) in cases {
        let cx = Context::new();
        let mut library =
            Shader::from_container(&cx, &container(&read("pipelines/rays.bare.dxil"))).unwrap();
        for (position, data) in subobjects.iter().enumerate() {
            library.add_subobject(&format!("s{position}"), data.clone());
        }
        let bytes = dxil::emit(&cx, library, &EmitOptions::default()).unwrap();
        let mut pipeline = pipeline("rays", "helper");
        pipeline.add_shader("edited", &container(&bytes)).unwrap();
        assert_findings(&pipeline.check().unwrap(), expected);
    }
}

#[test]
fn a_derived_global_root_signature_leaves_out_what_is_local_or_unreached() {
    let derive = |variants| pipeline("rays", variants).derive_root_signature();
    let all = "DescriptorTable(SRV(t0, numDescriptors=2), SRV(t5), UAV(u0), CBV(b1))";
    assert_eq!(derive("bare helper").unwrap(), signature(all));
    assert_eq!(
        derive("subobjects helper").unwrap(),
        signature("DescriptorTable(SRV(t0), SRV(t5), UAV(u0))")
    );
    assert_eq!(derive("helper").unwrap(), signature("DescriptorTable(SRV(t5, numDescriptors=2))"));
    assert!(derive("no-register").unwrap_err().to_string().contains("`floating`"));

    // The other hit shader would need the same register in the global one.
    let mut clash = pipeline("rays", "bare helper");
    clash.add_local_root_signature("material", signature("CBV(b1)"), ["lit"]);
    assert!(clash.derive_root_signature().unwrap_err().to_string().contains("overlaps"));
}
