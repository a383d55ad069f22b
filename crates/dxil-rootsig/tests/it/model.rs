//! Building, printing, converting and validating.

use dxil_rootsig::{
    AddressMode, DescriptorRange, DescriptorTable, Filter, Parsed, RangeFlags, RootConstants,
    RootDescriptor, RootFlags, RootSignature, Rule, StaticSampler, Version, Visibility,
};

use crate::{parse, rules};

#[test]
fn what_is_built_prints_with_its_defaults_left_out() {
    let bindless = DescriptorRange::srv(0).unbounded().with_flags(RangeFlags::DESCRIPTORS_VOLATILE);
    let signature = RootSignature::default()
        .with(RootFlags::ALLOW_STREAM_OUTPUT)
        .with(RootConstants::new(1, 4).with_space(2))
        .with(RootDescriptor::uav(0).with_visibility(Visibility::PIXEL))
        .with(DescriptorTable::new([bindless]))
        .with(StaticSampler::new(3).with_address_u(AddressMode::CLAMP).with_min_lod(f32::MAX));
    let lines = [
        "RootFlags(ALLOW_STREAM_OUTPUT)",
        "RootConstants(num32BitConstants=4, b1, space=2)",
        "UAV(u0, visibility=SHADER_VISIBILITY_PIXEL)",
        "DescriptorTable(SRV(t0, numDescriptors=unbounded, flags=DESCRIPTORS_VOLATILE))",
        "StaticSampler(s3, addressU=TEXTURE_ADDRESS_CLAMP, minLOD=3.402823466e+38f)",
    ];
    assert_eq!(signature.to_string(), lines.join(", "));
    assert_eq!(format!("{signature:#}"), lines.join(",\n"));
    assert_eq!((signature.cost(), signature.parameters().count()), (7, 3));
}

#[test]
fn from_str_takes_the_version_that_the_text_needs() {
    assert_eq!(parse("UAV(u0)").version(), Version::V1_1);
    assert_eq!(parse("StaticSampler(s0, flags=UINT_BORDER_COLOR)").version(), Version::V1_2);
}

#[test]
fn what_text_cannot_spell_still_has_a_part() {
    let sampler = StaticSampler::new(0);
    for sampler in [
        sampler.with_filter(Filter::MIN_MAG_ANISOTROPIC_MIP_POINT),
        sampler.with_max_lod(f32::INFINITY),
    ] {
        let signature = RootSignature::default().with(sampler);
        assert_eq!(signature.to_text().unwrap_err().kind(), Rule::Inexpressible);
        assert_eq!(RootSignature::from_rts0(&signature.to_rts0().unwrap()).unwrap(), signature);
    }
}

#[test]
fn leaving_version_1_0_keeps_everything_volatile() {
    let text = "CBV(b0), DescriptorTable(SRV(t0)), DescriptorTable(Sampler(s0))";
    let old = Parsed::from_text(text, Version::V1_0).unwrap().into_signature();
    let new = old.convert(Version::V1_2).unwrap();
    assert_eq!(
        new.to_string(),
        "CBV(b0, flags=DATA_VOLATILE), \
         DescriptorTable(SRV(t0, flags=DESCRIPTORS_VOLATILE | DATA_VOLATILE)), \
         DescriptorTable(Sampler(s0, flags=DESCRIPTORS_VOLATILE))"
    );
    assert_eq!(new.convert(Version::V1_0).unwrap(), old);
}

#[test]
fn a_conversion_drops_defaults_but_no_other_flags() {
    let convert = |text, version| parse(text).convert(version).map_err(|error| error.kind());
    for text in ["SRV(t0)", "SRV(t0, flags=0)", "SRV(t0, flags=DATA_STATIC_WHILE_SET_AT_EXECUTE)"] {
        assert_eq!(convert(text, Version::V1_0).unwrap().to_string(), "SRV(t0)");
    }
    for (text, version, rule) in [
        ("SRV(t0, flags=DATA_STATIC)", Version::V1_0, Rule::DescriptorFlags),
        ("DescriptorTable(SRV(t0, flags=DATA_STATIC))", Version::V1_0, Rule::RangeFlags),
        ("StaticSampler(s0, flags=UINT_BORDER_COLOR)", Version::V1_1, Rule::SamplerFlags),
        ("", Version::from_raw(4), Rule::UnknownValue),
    ] {
        assert_eq!(convert(text, version), Err(rule));
    }
}

#[test]
fn every_broken_rule_has_its_spans() {
    let text = "SRV(t2), StaticSampler(s0, maxAnisotropy=17), \
                DescriptorTable(CBV(b0, numDescriptors=0), SRV(t0, numDescriptors=3))";
    let found = Parsed::from_text(text, Version::V1_1).unwrap().validate();
    assert_eq!(rules(&found), ["anisotropy", "zero-descriptors", "overlap"]);
    assert_eq!(&text[found[2].span().unwrap()], "SRV(t0, numDescriptors=3)");
    assert_eq!(&text[found[2].other_span().unwrap()], "SRV(t2)");
    assert_eq!(
        found[2].to_string(),
        "SRV t0 to t2 overlaps t2 (at element 2, range 1 and element 0)"
    );
}

#[test]
fn warnings_do_not_stop_a_part() {
    let signature = parse("RootConstants(num32BitConstants=65, b0)");
    assert_eq!(rules(&signature.validate()), ["root-cost"]);
    assert!(signature.to_rts0().is_ok());
}

/// A check of all pairs would not end.
#[test]
fn many_overlaps_are_reported_once_each() {
    let ranges = (0..100_000).map(|_| DescriptorRange::srv(0));
    let signature = RootSignature::default().with(DescriptorTable::new(ranges));
    assert_eq!(signature.validate().len(), 99_999);
}

#[test]
fn an_error_prints_one_finding_a_line() {
    let error = parse("CBV(b0), CBV(b0), DescriptorTable(SRV(t0, numDescriptors=0))").to_rts0();
    let error: Box<dyn std::error::Error> = error.unwrap_err().into();
    assert_eq!(
        error.to_string(),
        "CBV b0 overlaps b0 (at element 1 and element 0)\n\
         `numDescriptors` cannot be 0 (at element 2, range 0)"
    );
}

#[test]
fn every_field_can_be_printed() {
    let signature = parse(
        "RootConstants(num32BitConstants=2, b0), DescriptorTable(UAV(u1)), StaticSampler(s2)",
    );
    let all = "visibility=SHADER_VISIBILITY_ALL";
    let expected = format!(
        "RootConstants(num32BitConstants=2, b0, space=0, {all}),\n\
         DescriptorTable(UAV(u1, numDescriptors=1, space=0, offset=DESCRIPTOR_RANGE_OFFSET_APPEND, \
         flags=DATA_VOLATILE), {all}),\n\
         StaticSampler(s2, filter=FILTER_ANISOTROPIC, addressU=TEXTURE_ADDRESS_WRAP, \
         addressV=TEXTURE_ADDRESS_WRAP, addressW=TEXTURE_ADDRESS_WRAP, mipLODBias=0.0f, maxAnisotropy=16, \
         comparisonFunc=COMPARISON_LESS_EQUAL, borderColor=STATIC_BORDER_COLOR_OPAQUE_WHITE, minLOD=0.0f, \
         maxLOD=3.402823466e+38f, space=0, {all})"
    );
    assert_eq!(format!("{:#}", signature.display_all_fields()), expected);
    let later = signature.convert(Version::V1_2).unwrap().display_all_fields().to_string();
    assert!(later.ends_with(&format!("{all}, flags=0)")), "{later}");
}
