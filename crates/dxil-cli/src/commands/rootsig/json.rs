//! A root signature as JSON. docs/json.md is its schema: keys may only be added.

use dxil::ResourceClass;
use dxil::rootsig::{DescriptorRange, RootElement, RootSignature, StaticSampler};
use serde_json::{Value, json};

use super::source::Subobject;
use crate::json::{Object, SCHEMA, names};

pub(super) fn document(it: &RootSignature) -> Object<'_> {
    Object::from(json!({ "schema": SCHEMA })).and(signature(it))
}

fn signature(signature: &RootSignature) -> Object<'_> {
    let head = json!({
        "version": signature.version().name(),
        "flags": names!(signature.flags()),
        "cost": signature.cost(),
    });
    Object::from(head)
        .with_list("parameters", signature.parameters().map(parameter))
        .with_list("static_samplers", signature.static_samplers().map(sampler))
}

pub(super) fn subobjects(subobjects: &[Subobject]) -> Object<'_> {
    let subobjects = subobjects.iter().map(|it| {
        Object::from(json!({"name": it.name, "kind": it.keyword}))
            .with_object("root_signature", signature(&it.signature))
    });
    Object::from(json!({ "schema": SCHEMA })).with_list("subobjects", subobjects)
}

fn parameter(parameter: &RootElement) -> Object<'_> {
    let object = match parameter {
        RootElement::Constants(it) => Object::from(json!({
            "type": "RootConstants",
            "register": it.register,
            "space": it.space,
            "count": it.count,
        })),
        RootElement::Descriptor(it) => Object::from(json!({
            "type": class(it.class),
            "register": it.register,
            "space": it.space,
            "flags": names!(it.flags.unwrap_or_default()),
        })),
        RootElement::Table(it) => Object::from(json!({ "type": "DescriptorTable" }))
            .with_list("ranges", it.ranges.iter().map(range)),
        other => Object::from(json!({ "text": other.to_string() })),
    };
    object.and(json!({ "visibility": parameter.visibility().and_then(|it| it.name()) }))
}

fn range(range: &DescriptorRange) -> Value {
    json!({
        "type": class(range.class),
        "register": range.register,
        "space": range.space,
        "count": (!range.is_unbounded()).then_some(range.count),
        "offset": (range.offset != DescriptorRange::APPEND).then_some(range.offset),
        "flags": names!(range.flags.unwrap_or_default()),
    })
}

fn sampler(sampler: &StaticSampler) -> Value {
    json!({
        "register": sampler.register,
        "space": sampler.space,
        "filter": sampler.filter.name(),
        "address_u": sampler.address_u.name(),
        "address_v": sampler.address_v.name(),
        "address_w": sampler.address_w.name(),
        "mip_lod_bias": float(sampler.mip_lod_bias),
        "max_anisotropy": sampler.max_anisotropy,
        "comparison": sampler.comparison.name(),
        "border_color": sampler.border_color.name(),
        "min_lod": float(sampler.min_lod),
        "max_lod": float(sampler.max_lod),
        "flags": names!(sampler.flags),
        "visibility": sampler.visibility.name(),
    })
}

fn class(class: ResourceClass) -> Option<&'static str> {
    if class == ResourceClass::CBUFFER { Some("CBV") } else { class.name() }
}

/// JSON has no number for an infinity.
fn float(value: f32) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}
