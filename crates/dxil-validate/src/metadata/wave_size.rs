//! Rules on an entry point's wave size.
//!
//! Follows `ValidateWaveSize` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use std::ops::RangeInclusive;

use dxil_core::{Escaped, ShaderKind, ShaderModel, names};
use dxil_ir::Metadata;
use dxil_shader::{Entry, PropertyTag, WaveSize};

use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

const LANES: RangeInclusive<u32> = 4..=128;

/// Checks how the property is written, which the model of an entry point does not keep.
pub(super) fn check_records(checker: &Checker<'_>) {
    let cx = checker.cx;
    for &record in checker.module.named_metadata(names::ENTRY_POINTS).unwrap_or_default() {
        let Some(&[_, name, _, _, properties]) = cx.as_md_tuple(record) else { continue };
        let name = Escaped(cx.as_md_string(name).unwrap_or_default());
        let subject = format_args!("entry point `{name}`");
        let place = Place::Subject(&subject);
        let (pairs, _) = cx.as_md_tuple(properties).unwrap_or_default().as_chunks();
        let sizes = pairs.iter().filter_map(|&[tag, value]| {
            let tag = PropertyTag::from_raw(cx.as_md_uint(tag)? as u32);
            is_wave_size(tag).then(|| (tag, cx.as_md_tuple(value).unwrap_or_default()))
        });
        for (position, (tag, operands)) in sizes.enumerate() {
            if position == 1 {
                let message = "it has two wave sizes; keep one";
                checker.report(Rule::SmWaveSizeTagDuplicate, place, message);
            }
            check_property(checker, place, tag, operands);
        }
    }
}

fn is_wave_size(tag: PropertyTag) -> bool {
    matches!(tag, PropertyTag::WAVE_SIZE | PropertyTag::WAVE_SIZE_RANGE)
}

fn check_property(
    checker: &Checker<'_>,
    place: Place<'_>,
    tag: PropertyTag,
    operands: &[Option<Metadata>],
) {
    let (model, count) = (checker.model, operands.len());
    if operands.iter().any(|&operand| checker.cx.as_md_uint(operand).is_none()) {
        let message = format_args!("the {tag} must hold integers");
        checker.report(Rule::SmWaveSizeNeedsConstantOperands, place, message);
    }
    if tag == PropertyTag::WAVE_SIZE {
        if count != 1 {
            let message = format_args!("the {tag} has {count} numbers, not 1");
            checker.report(Rule::SmWaveSizeExpectsOneParam, place, message);
        }
        if !(ShaderModel::V6_6..ShaderModel::V6_8).contains(&model) {
            let message = format_args!(
                "shader model {model} has no single {tag}: 6.6 and 6.7 do, and later ones take a range"
            );
            checker.report(Rule::SmWaveSizeNeedsSM66or67, place, message);
        }
    } else {
        if count != 3 {
            let message = format_args!(
                "the {tag} has {count} numbers; give the minimum, the maximum and the preferred"
            );
            checker.report(Rule::SmWaveSizeRangeExpectsThreeParams, place, message);
        }
        if model < ShaderModel::V6_8 {
            let message = format_args!("a {tag} needs shader model 6.8");
            checker.report(Rule::SmWaveSizeRangeNeedsSM68Plus, place, message);
        }
    }
}

pub(super) fn check(checker: &Checker<'_>, entry: &Entry) {
    let (cx, kind) = (checker.cx, entry.kind());
    let asks =
        |value| cx.metadata_kind(value).operands().iter().any(|&it| cx.as_md_uint(it) != Some(0));
    if !matches!(kind, ShaderKind::COMPUTE | ShaderKind::NODE)
        && entry.other_properties.iter().any(|&(tag, value)| is_wave_size(tag) && asks(value))
    {
        let message = format_args!("the {kind} stage has no wave size; remove it");
        checker.report(Rule::SmWaveSizeOnComputeOrNode, entry, message);
    }
    let Some(WaveSize { min, max, preferred, .. }) = entry.stage.wave_size() else { return };
    let is_size = |which: &str, lanes: u32| {
        let is_size = lanes.is_power_of_two() && LANES.contains(&lanes);
        if !is_size {
            let (least, most) = LANES.into_inner();
            let message = format_args!(
                "the {which} wave size is {lanes}; make it a power of two from {least} to {most}"
            );
            checker.report(Rule::SmWaveSizeValue, entry, message);
        }
        is_size
    };
    match (min, max, preferred) {
        (0, 0, 0) => {}
        (0, ..) => {
            let message = "the wave size has no minimum; give one, or make all three numbers 0";
            checker.report(Rule::SmWaveSizeAllZeroWhenUndefined, entry, message);
        }
        _ if !is_size("minimum", min) => {}
        (_, 0, 0) => {}
        (_, 0, _) => {
            let message = "a single wave size has no preferred size; give a maximum, or make it 0";
            checker.report(Rule::SmWaveSizeMaxAndPreferredZeroWhenNoRange, entry, message);
        }
        _ if !is_size("maximum", max) || min == max => {}
        _ if max < min => {
            let message =
                format_args!("the wave sizes run from {min} down to {max}; put the minimum first");
            checker.report(Rule::SmWaveSizeMaxGreaterThanMin, entry, message);
        }
        _ if preferred == 0 || !is_size("preferred", preferred) => {}
        _ if (min..=max).contains(&preferred) => {}
        _ => {
            let message =
                format_args!("the preferred wave size is {preferred}; keep it from {min} to {max}");
            checker.report(Rule::SmWaveSizePreferredInRange, entry, message);
        }
    }
}
