//! Rejects unknown tags in metadata, which the readers keep so that they round-trip.
//!
//! DXC detects these as it loads the module, in `lib/DXIL/DxilMetadataHelper.cpp`.

use dxil_core::names::{PAYLOAD_ANNOTATIONS, TYPE_ANNOTATIONS};
use dxil_core::{ResourceClass, ShaderKind, ShaderModel};
use dxil_shader::annotations::{FieldAnnotation, TemplateArgument, TypeAnnotations};
use dxil_shader::{Entry, PropertyTag, ShaderFlags, Stage};

use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

pub(super) fn check(checker: &Checker<'_>) {
    let shader = checker.shader;
    for (tag, value) in shader.other_properties.iter().filter(|(tag, _)| tag.name().is_none()) {
        report_unknown(checker, Place::Subject(&"the library's record"), &[(tag.raw(), value)]);
    }
    for entry in shader.entries() {
        check_entry(checker, entry);
    }
    // DXC does not read a sampler's tags.
    for resource in shader.resources.iter().filter(|it| it.class() != ResourceClass::SAMPLER) {
        report_unknown(checker, resource.into(), resource.unknown_tags());
    }
    check_payloads(checker);
    check_annotation_lists(checker);
    check_annotations(checker, &shader.annotations);
}

fn report_unknown<T>(checker: &Checker<'_>, place: Place<'_>, tags: &[(u32, T)]) {
    for (tag, _) in tags {
        let message = format_args!("no property has tag {tag} here; remove it");
        checker.report(Rule::MetaWellFormed, place, message);
    }
}

fn check_entry(checker: &Checker<'_>, entry: &Entry) {
    let kind = entry.kind();
    for &(tag, value) in &entry.other_properties {
        let number = checker.cx.as_md_uint(value).map(|number| number as u32);
        match tag {
            _ if tag.name().is_none() => {
                report_unknown(checker, entry.into(), &[(tag.raw(), value)])
            }
            PropertyTag::NODE_LAUNCH if number != Some(0) => {
                let message = format_args!(
                    "the {kind} stage has no launch type; remove it, or make the entry point a node"
                );
                checker.report(Rule::MetaComputeWithNode, entry, message);
            }
            PropertyTag::SHADER_KIND if number == Some(kind.raw()) => {}
            _ if overwrites_own_state(kind, tag) => {
                let message = format_args!("the {kind} stage has no {tag}; remove it");
                checker.report(Rule::MetaWellFormed, entry, message);
            }
            _ => {}
        }
    }
    let is_early = checker.shader.flags.contains(ShaderFlags::EARLY_DEPTH_STENCIL);
    if is_early && !checker.shader.is_library() && has_state(kind) {
        let message = "only a pixel shader tests depth early; clear the flag";
        checker.report(Rule::MetaFlagsUsage, entry, message);
    }

    let unknown = entry.signatures.elements().flat_map(|element| &element.unknown_tags);
    report_unknown(
        checker,
        entry.into(),
        &Vec::from_iter(unknown.copied().filter(|it| it.0 != SYMBOL_TAG)),
    );
    if let Stage::Node(node) = &entry.stage {
        for io in node.inputs.iter().chain(&node.outputs) {
            report_unknown(checker, entry.into(), &io.other_properties);
            if let Some(record) = &io.record {
                report_unknown(checker, entry.into(), &record.other_properties);
            }
        }
    }
}

/// A signature element's tag from before DXIL is generated, which DXC skips.
const SYMBOL_TAG: u32 = 1;

/// Whether the stage has properties in `DxilFunctionProps::ShaderProps`, the union that all stages share in DXC.
fn has_state(kind: ShaderKind) -> bool {
    use ShaderKind as K;
    !matches!(
        kind,
        K::VERTEX
            | K::PIXEL
            | K::COMPUTE
            | K::NODE
            | K::RAY_GENERATION
            | K::INTERSECTION
            | K::LIBRARY
    )
}

/// DXC accepts a property of another stage. That is harmless unless it overwrites one of the stage's own in
/// that union.
fn overwrites_own_state(kind: ShaderKind, tag: PropertyTag) -> bool {
    use PropertyTag as Tag;
    match tag {
        Tag::SHADER_KIND => true,
        Tag::NUM_THREADS => matches!(kind, ShaderKind::MESH | ShaderKind::AMPLIFICATION),
        Tag::MESH_STATE | Tag::AMPLIFICATION_STATE => {
            has_state(kind) || matches!(kind, ShaderKind::COMPUTE | ShaderKind::NODE)
        }
        Tag::RAY_ATTRIBUTE_SIZE if kind.is_ray_tracing() => false,
        Tag::GEOMETRY_STATE
        | Tag::DOMAIN_STATE
        | Tag::HULL_STATE
        | Tag::RAY_PAYLOAD_SIZE
        | Tag::RAY_ATTRIBUTE_SIZE => has_state(kind),
        _ => false,
    }
}

fn check_payloads(checker: &Checker<'_>) {
    let Some(nodes) = checker.module.named_metadata(PAYLOAD_ANNOTATIONS) else { return };
    let subject = format_args!("`!{PAYLOAD_ANNOTATIONS}`");
    let place = Place::Subject(&subject);
    if checker.model < ShaderModel::V6_6 {
        checker.report(Rule::MetaWellFormed, place, "payload qualifiers need shader model 6.6");
    }
    // DXC reads the first payload of each node, and no other.
    let mut first = 0;
    for &node in nodes {
        let count = checker.cx.metadata_kind(node).operands().len() / 2;
        let payload = checker.shader.payload_qualifiers.get(first).filter(|_| count > 0);
        first += count;
        let Some(payload) = payload else {
            checker.report(Rule::MetaWellFormed, place, "a node lists no payload; remove it");
            continue;
        };
        if payload.has_unknown_properties() {
            let ty = payload.ty.display(checker.cx);
            let message = format_args!("`{ty}` has an unknown tag or access bit; remove it");
            checker.report(Rule::MetaWellFormed, place, message);
        }
    }
}

/// Checks what DXC requires of the lists in `!dx.typeAnnotations`, beyond being readable.
fn check_annotation_lists(checker: &Checker<'_>) {
    /// One list of structs and one of functions, with tags 0 and 1.
    const LISTS: usize = 2;
    let lists = checker.module.named_metadata(TYPE_ANNOTATIONS).unwrap_or_default();
    let subject = format_args!("`!{TYPE_ANNOTATIONS}`");
    let place = Place::Subject(&subject);
    if lists.len() > LISTS {
        let message = format_args!("it has {} lists; merge them into two", lists.len());
        checker.report(Rule::MetaWellFormed, place, message);
    }
    for &list in lists {
        let Some((&tag, pairs)) = checker.cx.metadata_kind(list).operands().split_first() else {
            continue;
        };
        if pairs.iter().step_by(2).any(|&subject| checker.cx.as_md_constant(subject).is_none()) {
            let message = "a pair has no struct or function; remove it";
            checker.report(Rule::MetaWellFormed, place, message);
        }
        let is_known = checker.cx.as_md_uint(tag).is_some_and(|tag| tag < LISTS as u64);
        if checker.model >= ShaderModel::V6_2 && (pairs.is_empty() || !is_known) {
            let message = "a list needs tag 0 or 1, and at least one pair";
            checker.report(Rule::MetaWellFormed, place, message);
        }
    }
}

fn check_annotations(checker: &Checker<'_>, annotations: &TypeAnnotations) {
    for (ty, annotation) in annotations.structs() {
        let subject = format_args!("the annotation of `{}`", ty.display(checker.cx));
        let place = Place::Subject(&subject);
        if checker.cx.member_count(ty) != Some(annotation.fields.len() as u64) {
            checker.report(Rule::MetaWellFormed, place, "it needs one entry for each field");
        }
        report_unknown(checker, place, &annotation.unknown_tags);
        for field in &annotation.fields {
            check_field(checker, place, field);
        }
        if annotation.template_arguments.iter().any(|it| matches!(it, TemplateArgument::Unknown(_)))
        {
            let message = "a template argument must be a type or an integer";
            checker.report(Rule::MetaWellFormed, place, message);
        }
    }
    for (function, annotation) in annotations.functions() {
        // The annotation of a function that was removed is not written.
        let Some(def) = checker.module.function(function) else { continue };
        if checker.cx.type_kind(def.ty()).parts().count() != annotation.parameters.len() + 1 {
            let message = "its annotation needs one entry for each parameter";
            checker.report(Rule::MetaWellFormed, function, message);
        }
        for parameter in [&annotation.result].into_iter().chain(&annotation.parameters) {
            check_field(checker, function.into(), &parameter.field);
        }
    }
}

fn check_field(checker: &Checker<'_>, place: Place<'_>, field: &FieldAnnotation) {
    for field in [field].into_iter().chain(&field.bit_fields) {
        report_unknown(checker, place, &field.unknown_tags);
    }
}
