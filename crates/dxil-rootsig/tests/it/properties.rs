//! Seeded random signatures, through each form and back.

use dxil_core::{ResourceClass, ShaderKind};
use dxil_rootsig::{
    AddressMode, BorderColor, ComparisonFunc, DescriptorFlags, DescriptorRange, DescriptorTable,
    Filter, Parsed, RangeFlags, RootConstants, RootDescriptor, RootElement, RootFlags,
    RootSignature, Rule, SamplerFlags, ShaderBinding, ShaderBindings, StaticSampler, Version,
    Visibility, verify_part,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use proptest::{num, option};

pub(crate) fn config() -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0x5254_5330);
    ProptestConfig { cases: 512, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn number() -> impl Strategy<Value = u32> {
    prop_oneof![8 => 0..6u32, 3 => any::<u32>(), 1 => u32::MAX - 1..]
}

fn range() -> impl Strategy<Value = DescriptorRange> {
    let flags = option::of(any::<u32>().prop_map(RangeFlags::from_bits_truncate));
    (select(ResourceClass::KNOWN), [number(), number(), number(), number()], flags).prop_map(
        |(class, [register, space, count, offset], flags)| {
            let range = DescriptorRange::new(class, register).with_space(space);
            let range = range.with_count(count).with_offset(offset);
            flags.map_or(range, |flags| range.with_flags(flags))
        },
    )
}

fn sampler() -> impl Strategy<Value = StaticSampler> {
    use num::f32::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    let lod = || POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO;
    let address = || select(AddressMode::KNOWN);
    let mut filters = Filter::KNOWN.to_vec();
    filters.retain(|filter| !filter.to_string().ends_with("ANISOTROPIC_MIP_POINT"));
    let modes = (select(filters), select(ComparisonFunc::KNOWN), select(BorderColor::KNOWN));
    let flags = prop_oneof![Just(0), 0..4u32].prop_map(SamplerFlags::from_bits_retain);
    (modes, [address(), address(), address()], (-17f32..17.0, lod(), lod()), 0..18u32, flags)
        .prop_map(
            |((filter, comparison, color), [u, v, w], (bias, min, max), anisotropy, flags)| {
                StaticSampler::new(0)
                    .with_filter(filter)
                    .with_comparison(comparison)
                    .with_border_color(color)
                    .with_address_u(u)
                    .with_address_v(v)
                    .with_address_w(w)
                    .with_mip_lod_bias(bias)
                    .with_min_lod(min)
                    .with_max_lod(max)
                    .with_max_anisotropy(anisotropy)
                    .with_flags(flags)
            },
        )
}

fn element() -> impl Strategy<Value = RootElement> {
    let binding = || (number(), number(), select(Visibility::KNOWN));
    let classes = &[ResourceClass::CBUFFER, ResourceClass::SRV, ResourceClass::UAV][..];
    let flags = option::of(any::<u32>().prop_map(DescriptorFlags::from_bits_truncate));
    prop_oneof![
        (binding(), number()).prop_map(|((register, space, visibility), count)| {
            RootConstants::new(register, count).with_space(space).with_visibility(visibility).into()
        }),
        (binding(), select(classes), flags).prop_map(
            |((register, space, visibility), class, flags)| {
                let descriptor = RootDescriptor::new(class, register).with_space(space);
                let descriptor = descriptor.with_visibility(visibility);
                flags.map_or(descriptor, |flags| descriptor.with_flags(flags)).into()
            }
        ),
        (vec(range(), 0..4), select(Visibility::KNOWN)).prop_map(|(ranges, visibility)| {
            DescriptorTable::new(ranges).with_visibility(visibility).into()
        }),
        (binding(), sampler()).prop_map(|((register, space, visibility), mut sampler)| {
            sampler.register = register;
            sampler.with_space(space).with_visibility(visibility).into()
        }),
    ]
}

/// A signature of known values, which may break any rule.
fn any_signature() -> impl Strategy<Value = RootSignature> {
    let flags = option::of((any::<u32>(), any::<Index>()));
    (select(Version::KNOWN), vec(element(), 0..12), flags).prop_map(
        |(version, mut elements, flags)| {
            if let Some((bits, at)) = flags {
                elements.insert(
                    at.index(elements.len() + 1),
                    RootFlags::from_bits_truncate(bits).into(),
                );
            }
            elements.into_iter().fold(RootSignature::new(version), RootSignature::with)
        },
    )
}

/// A signature with whatever breaks a rule taken out.
pub(crate) fn valid_signature() -> impl Strategy<Value = RootSignature> {
    any_signature().prop_map(|mut signature| {
        while let Err(error) = signature.to_rts0() {
            let place = error.findings()[0].place().unwrap();
            match (&mut signature.elements_mut()[place.element], place.range) {
                (RootElement::Table(table), Some(range)) => _ = table.ranges.remove(range),
                _ => _ = signature.elements_mut().remove(place.element),
            }
        }
        signature
    })
}

fn shader() -> impl Strategy<Value = ShaderBindings> {
    let binding = (select(ResourceClass::KNOWN), 0..3u32, number(), number()).prop_map(
        |(class, space, first, more)| {
            ShaderBinding::new(class, space, first..=first.saturating_add(more)).needing_table()
        },
    );
    (select(ShaderKind::KNOWN), vec(binding, 0..8))
        .prop_map(|(stage, bindings)| ShaderBindings::new(stage, bindings))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn text_comes_back(signature in any_signature()) {
        let text = signature.to_text()?;
        let parsed = Parsed::from_text(&text, signature.version())?.into_signature();
        prop_assert_eq!(parsed.to_text()?, text);
        prop_assert_eq!(parsed.to_rts0(), signature.to_rts0());
        // In 1.0 the implied flags come back as omitted.
        prop_assert!(parsed == signature || signature.version() == Version::V1_0);
    }

    #[test]
    fn a_part_comes_back(signature in valid_signature()) {
        let part = signature.to_rts0()?;
        let read = RootSignature::from_rts0(&part)?;
        prop_assert_eq!(read.to_rts0()?, part);
        prop_assert_eq!((read.cost(), read.flags()), (signature.cost(), signature.flags()));
        prop_assert!(read.static_samplers().eq(signature.static_samplers()));
    }

    #[test]
    fn a_later_version_converts_back(signature in valid_signature()) {
        let back = signature.convert(Version::V1_2)?.convert(signature.version())?;
        prop_assert_eq!(back.to_rts0(), signature.to_rts0());
    }

    #[test]
    fn a_damaged_part_is_refused_or_reads_as_a_signature(
        signature in valid_signature(),
        edits in vec((any::<Index>(), prop_oneof![number(), 0..200u32]), 1..4),
    ) {
        let mut part = signature.to_rts0()?;
        for (at, word) in edits {
            *at.get_mut(part.as_chunks_mut().0) = word.to_le_bytes();
        }
        let _ = verify_part(&part, None);
        if let Ok(read) = RootSignature::from_rts0(&part) {
            let is_valid = read.validate().iter().all(|found| found.severity() == dxil_core::Severity::Warning);
            prop_assert_eq!(read.to_rts0().is_ok(), is_valid);
        }
    }

    #[test]
    fn an_error_in_damaged_text_has_a_span(
        signature in any_signature(),
        edits in vec((any::<Index>(), select(&["", "\"", "\\\n", "é", "(", ")", ",", "\" A \"", "/*", "1e"][..])), 1..4),
    ) {
        let mut pieces: Vec<_> = format!("\"{signature}\"").chars().map(String::from).collect();
        for (at, piece) in edits { *at.get_mut(&mut pieces) = piece.to_owned(); }
        let source = format!("#define A \"é\"\n#define RS {}", pieces.concat());
        let found = match Parsed::from_hlsl(&source, "RS", signature.version()) {
            Ok(parsed) => parsed.validate(),
            Err(error) => error.findings().to_vec(),
        };
        for span in found.iter().filter(|it| it.rule() != Rule::Missing).map(|it| it.span()) {
            prop_assert!(span.and_then(|span| source.get(span)).is_some(), "{source}");
        }
    }

    #[test]
    fn a_derived_signature_suits_its_shaders(shaders in vec(shader(), 1..4)) {
        let signature = RootSignature::derive(&shaders)?;
        prop_assert_eq!(signature.validate(), []);
        for shader in &shaders {
            prop_assert_eq!(signature.check(shader).findings().to_vec(), []);
        }
    }
}
