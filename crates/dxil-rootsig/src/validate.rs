//! The rules on a root signature alone, without a shader.
//!
//! Follows `RootSignatureVerifier::VerifyRootSignature` in DXC's
//! `lib/DxilRootSignature/DxilRootSignatureValidator.cpp`.

use std::ops::RangeInclusive;

use dxil_core::ResourceClass;

use crate::field::{Field, Record, class_keyword};
use crate::slot::Slot;
use crate::text::Value;
use crate::{
    AddressMode, BorderColor, ComparisonFunc, DescriptorFlags, DescriptorRange, DescriptorTable,
    Filter, Finding, Place, RangeFlags, RootDescriptor, RootElement, RootFlags, RootSignature,
    Rule, SamplerFlags, StaticSampler, Version, Visibility,
};

const FIRST_RESERVED_SPACE: u32 = 0xFFFF_FFF0;
const LOD_BIAS: RangeInclusive<f32> = -16.0..=15.99;
const LAST_INDEX: u64 = u32::MAX as u64;
pub(crate) const MAX_COST: u64 = 64;
/// A shader record of 4096 bytes, less its 32-byte shader identifier.
const MAX_LOCAL_BYTES: u64 = 4064;
/// A root flag of the system's own, which Microsoft's validator lets pass.
const ALLOW_LOW_TIER_RESERVED_HW_CB_LIMIT: u32 = 0x8000_0000;

impl RootSignature {
    /// Every rule that the signature breaks, warnings included, in the order of the elements.
    ///
    /// [`Parsed::validate`](crate::Parsed::validate) also gives the place in the text.
    pub fn validate(&self) -> Vec<Finding> {
        let mut checker = Checker { version: self.version, found: self.unknown_values() };
        let mut first_flags = None;
        for (index, element) in self.elements.iter().enumerate() {
            let place = Place::of(index);
            checker.space(place, element.record());
            match element {
                RootElement::Flags(_) => match first_flags {
                    None => first_flags = Some(place),
                    Some(first) => {
                        checker.conflict(Rule::Repeated, place, first, "`RootFlags` is given twice")
                    }
                },
                RootElement::Constants(_) => {}
                RootElement::Descriptor(descriptor) => checker.descriptor(place, descriptor),
                RootElement::Table(table) => checker.table(place, table),
                RootElement::StaticSampler(sampler) => checker.sampler(place, sampler),
            }
        }
        checker.overlaps(&self.sorted_slots());
        if self.flags().contains(RootFlags::LOCAL_ROOT_SIGNATURE) {
            checker.local(self);
        } else {
            checker.size(self, MAX_COST, "DWORDs", |size, it| size.saturating_add(it.cost()));
        }
        dxil_core::sort_by_key(&mut checker.found, Finding::place);
        checker.found
    }

    /// The values that no form may hold: unknown numbers and bits, and NaN.
    pub(crate) fn unknown_values(&self) -> Vec<Finding> {
        let mut found = Vec::from_iter(unknown_version(self.version));
        for (index, element) in self.elements.iter().enumerate() {
            let place = Place::of(index);
            let unknown = |message| Finding::new(Rule::UnknownValue, message);
            unknown_fields(place, element.record(), &mut found);
            if let RootElement::Descriptor(RootDescriptor { class, .. }) = element
                && (*class == ResourceClass::SAMPLER || class.name().is_none())
            {
                found.push(unknown(format!("a root descriptor cannot be a {class}")).at(place));
            }
            for (index, range) in element.ranges().iter().enumerate() {
                let place = place.with_range(index);
                if range.class.name().is_none() {
                    found.push(
                        unknown(format!("unknown range type {}", range.class.raw())).at(place),
                    );
                }
                unknown_fields(place, range, &mut found);
            }
        }
        found
    }
}

pub(crate) fn unknown_version(version: Version) -> Option<Finding> {
    version.name().is_none().then(|| {
        let message = format!(
            "unknown root signature version {}: 1.0, 1.1 and 1.2 are stored as 1, 2 and 3",
            version.raw()
        );
        Finding::new(Rule::UnknownValue, message)
    })
}

fn unknown_fields(place: Place, record: &dyn Record, found: &mut Vec<Finding>) {
    for &field in record.fields() {
        let Some(word) = record.get(field) else { continue };
        let Some(message) = field.fault(word) else { continue };
        let passes_dxc = match field {
            Field::BorderColor => true,
            Field::Comparison => {
                !record.get(Field::Filter).is_some_and(|raw| Filter::from_raw(raw).is_comparison())
            }
            Field::RootFlags => field.fault(word & !ALLOW_LOW_TIER_RESERVED_HW_CB_LIMIT).is_none(),
            _ => false,
        };
        found.push(Finding::new(Rule::UnknownValue, message).at(place).passing_dxc(passes_dxc));
    }
}

struct Checker {
    version: Version,
    found: Vec<Finding>,
}

impl Checker {
    fn report(&mut self, rule: Rule, place: Place, message: impl Into<String>) {
        self.found.push(Finding::new(rule, message).at(place));
    }

    fn conflict(&mut self, rule: Rule, place: Place, other: Place, message: impl Into<String>) {
        self.found.push(Finding::new(rule, message).at(place).against(other));
    }

    fn space(&mut self, place: Place, record: &dyn Record) {
        if let Some(space @ FIRST_RESERVED_SPACE..) = record.get(Field::Space) {
            let message = format!(
                "space {space} is reserved for the system, as all from {FIRST_RESERVED_SPACE} are"
            );
            self.report(Rule::ReservedSpace, place, message);
        }
    }

    fn register(&mut self, place: Place, register: u32) {
        if register == u32::MAX {
            let message = format!("LLVM and vkd3d refuse register {register}; use a lower one");
            self.report(Rule::ReservedRegister, place, message);
        }
    }

    fn descriptor(&mut self, place: Place, descriptor: &RootDescriptor) {
        self.register(place, descriptor.register);
        let Some(flags) = descriptor.flags else { return };
        if self.version == Version::V1_0 {
            let implied = DescriptorFlags::default_for(descriptor.class, self.version);
            if flags != implied {
                let message = only_in_1_0(Field::DescriptorFlags, implied.bits());
                self.report(Rule::DescriptorFlags, place, message);
            }
        } else if (flags & DescriptorFlags::all()).bits().count_ones() > 1 {
            self.report(Rule::DescriptorFlags, place, "at most one DATA_ flag may be set");
        }
    }

    fn table(&mut self, place: Place, table: &DescriptorTable) {
        let is_sampler = |range: &DescriptorRange| range.class == ResourceClass::SAMPLER;
        let mixed =
            table.ranges.windows(2).position(|two| is_sampler(&two[0]) != is_sampler(&two[1]));
        if let Some(index) = mixed {
            let message = "a table cannot hold both samplers and other ranges";
            let (at, other) = (place.with_range(index + 1), place.with_range(index));
            self.conflict(Rule::SamplerMix, at, other, message);
        }
        for (index, (range, start)) in table.placed_ranges().enumerate() {
            let at = place.with_range(index);
            self.space(at, range);
            self.range_flags(at, range);
            if range.count == 0 {
                self.report(Rule::ZeroDescriptors, at, "`numDescriptors` cannot be 0");
            }
            let extent = if range.is_unbounded() { 0 } else { range.count.saturating_sub(1) };
            let last_register = u64::from(range.register) + u64::from(extent);
            if last_register > LAST_INDEX {
                let message =
                    format!("the range reaches register {last_register}, past {LAST_INDEX}");
                self.report(Rule::RegisterOverflow, at, message);
            }
            match start.map(|start| start.saturating_add(extent.into())) {
                None => {
                    let message = "a range that follows an unbounded one needs an `offset`";
                    let previous = place.with_range(index - 1);
                    self.conflict(Rule::AppendAfterUnbounded, at, previous, message);
                }
                Some(last) if last > LAST_INDEX => {
                    let message = format!("the range reaches table slot {last}, past {LAST_INDEX}");
                    self.report(Rule::OffsetOverflow, at, message);
                }
                Some(_) => {}
            }
        }
    }

    fn range_flags(&mut self, place: Place, range: &DescriptorRange) {
        let Some(flags) = range.flags else { return };
        if self.version == Version::V1_0 {
            let implied = RangeFlags::default_for(range.class, self.version);
            if flags != implied {
                let message = only_in_1_0(Field::RangeFlags, implied.bits());
                self.report(Rule::RangeFlags, place, message);
            }
            return;
        }
        let data_flags = (flags & RangeFlags::DATA).bits().count_ones();
        if range.class == ResourceClass::SAMPLER && data_flags > 0 {
            self.report(Rule::RangeFlags, place, "samplers have no data, so no DATA_ flag applies");
        } else if data_flags > 1 {
            self.report(Rule::RangeFlags, place, "at most one DATA_ flag may be set");
        }
        let bounds_checks = RangeFlags::DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS;
        for (other, passes_dxc) in [(RangeFlags::DATA_STATIC, false), (bounds_checks, true)] {
            if flags.contains(RangeFlags::DESCRIPTORS_VOLATILE | other) {
                let other = Value(Field::RangeFlags, other.bits());
                let message = format!("DESCRIPTORS_VOLATILE contradicts {other}");
                let finding = Finding::new(Rule::RangeFlags, message).at(place);
                self.found.push(finding.passing_dxc(passes_dxc));
            }
        }
    }

    fn sampler(&mut self, place: Place, sampler: &StaticSampler) {
        let StaticSampler { filter, mip_lod_bias: bias, max_anisotropy, flags, .. } = *sampler;
        self.register(place, sampler.register);
        if !bias.is_nan() && !LOD_BIAS.contains(&bias) {
            let (min, max) = LOD_BIAS.into_inner();
            let message = format!("`mipLODBias` is {bias:?}, outside {min} to {max}");
            self.report(Rule::LodBias, place, message);
        }
        if max_anisotropy > StaticSampler::MAX_ANISOTROPY {
            let max = StaticSampler::MAX_ANISOTROPY;
            let message = format!("`maxAnisotropy` is {max_anisotropy}, above {max}");
            self.report(Rule::Anisotropy, place, message);
        }
        if filter.is_comparison() && sampler.comparison == ComparisonFunc::NONE {
            let message = format!("{filter} needs a `comparisonFunc` other than COMPARISON_NONE");
            self.report(Rule::Comparison, place, message);
        }
        if self.version < Version::V1_2 {
            if !flags.is_empty() {
                let message =
                    format!("static sampler flags need version 1.2, not {}", self.version);
                self.report(Rule::SamplerFlags, place, message);
            }
            return;
        }
        let color = sampler.border_color;
        if flags.contains(SamplerFlags::UINT_BORDER_COLOR)
            && matches!(color, BorderColor::OPAQUE_BLACK | BorderColor::OPAQUE_WHITE)
        {
            let message = format!("UINT_BORDER_COLOR needs an integer colour, not {color}");
            self.report(Rule::UintBorder, place, message);
        }
        if flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES) {
            self.non_normalized(place, sampler);
        }
    }

    fn non_normalized(&mut self, place: Place, sampler: &StaticSampler) {
        let one_level = [Filter::MIN_MAG_MIP_POINT, Filter::MIN_MAG_LINEAR_MIP_POINT];
        let stops = |mode| matches!(mode, AddressMode::CLAMP | AddressMode::BORDER);
        let needs = [
            (
                one_level.contains(&sampler.filter.plain()) && !sampler.filter.is_comparison(),
                "a MIN_MAG_MIP_POINT or MIN_MAG_LINEAR_MIP_POINT filter with no comparison",
            ),
            (sampler.min_lod == 0.0 && sampler.max_lod == 0.0, "`minLOD` and `maxLOD` of 0"),
            (
                stops(sampler.address_u) && stops(sampler.address_v),
                "`addressU` and `addressV` of CLAMP or BORDER",
            ),
        ];
        for (_, need) in needs.iter().filter(|(met, _)| !met) {
            let message = format!("NON_NORMALIZED_COORDINATES needs {need}");
            self.report(Rule::NonNormalized, place, message);
        }
    }

    /// A sweep line over the sorted slots, which keeps for each visibility the slot that ends last.
    fn overlaps(&mut self, slots: &[Slot]) {
        for space in slots.chunk_by(|a, b| a.registers.same_space(b.registers)) {
            let mut furthest = [None::<&Slot>; Visibility::KNOWN.len()];
            for slot in space {
                let clash = furthest.iter().flatten().find(|other| {
                    let both = [slot.visibility, other.visibility];
                    other.registers.last >= slot.registers.first
                        && (both[0] == both[1] || both.contains(&Visibility::ALL))
                });
                if let Some(&other) = clash {
                    let (old, new) =
                        if other.place < slot.place { (other, slot) } else { (slot, other) };
                    let class = class_keyword(new.registers.class);
                    let message = format!("{class} {} overlaps {}", new.registers, old.registers);
                    self.conflict(Rule::Overlap, new.place, old.place, message);
                }
                if let Some(kept) = furthest.get_mut(slot.visibility.raw() as usize)
                    && kept.is_none_or(|kept| kept.registers.last < slot.registers.last)
                {
                    *kept = Some(slot);
                }
            }
        }
    }

    fn local(&mut self, signature: &RootSignature) {
        for (index, element) in signature.elements.iter().enumerate() {
            if matches!(element, RootElement::Flags(flags) if *flags != RootFlags::LOCAL_ROOT_SIGNATURE)
            {
                let message = "LOCAL_ROOT_SIGNATURE cannot be combined with other root flags";
                self.report(Rule::LocalFlags, Place::of(index), message);
            }
            if let Some(visibility) = element.visibility().filter(|it| *it != Visibility::ALL) {
                let message = format!("a local root signature cannot use {visibility}");
                self.report(Rule::LocalVisibility, Place::of(index), message);
            }
        }
        self.size(signature, MAX_LOCAL_BYTES, "bytes", |size, element| match element {
            RootElement::Descriptor(_) | RootElement::Table(_) => size.saturating_add(8 + size % 8),
            _ => size.saturating_add(4 * element.cost()),
        });
    }

    /// Reports the first element that takes the root arguments past `limit`.
    fn size(
        &mut self,
        signature: &RootSignature,
        limit: u64,
        unit: &str,
        add: fn(u64, &RootElement) -> u64,
    ) {
        let (mut size, mut first_past) = (0, None);
        for (index, element) in signature.elements.iter().enumerate() {
            size = add(size, element);
            first_past = first_past.or((size > limit).then_some(index));
        }
        if let Some(index) = first_past {
            let message = format!("the root arguments take {size} {unit}, and only {limit} fit");
            self.report(Rule::RootCost, Place::of(index), message);
        }
    }
}

fn only_in_1_0(field: Field, implied: u32) -> String {
    format!("in version 1.0 these flags are always {}; others need 1.1", Value(field, implied))
}
