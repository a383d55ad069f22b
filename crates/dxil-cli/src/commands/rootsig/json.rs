//! A root signature as JSON. docs/json.md is the schema of these structs: keys may only be added.

use dxil::ResourceClass;
use dxil::rootsig::{DescriptorRange, RootElement, RootSignature, StaticSampler};
use serde::Serialize;
use serde_json::{Value, json};

use super::source::Subobject;
use crate::json::{document, names};

#[derive(Serialize)]
struct Signature {
    version: Option<&'static str>,
    flags: Vec<&'static str>,
    cost: u64,
    parameters: Vec<Parameter>,
    static_samplers: Vec<Sampler>,
}

#[derive(Serialize)]
struct Parameter {
    #[serde(flatten)]
    kind: Kind,
    visibility: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Kind {
    Constants { r#type: &'static str, register: u32, space: u32, count: u32 },
    Descriptor { r#type: Option<&'static str>, register: u32, space: u32, flags: Vec<&'static str> },
    Table { r#type: &'static str, ranges: Vec<Range> },
    Other { text: String },
}

#[derive(Serialize)]
struct Range {
    r#type: Option<&'static str>,
    register: u32,
    space: u32,
    count: Option<u32>,
    offset: Option<u32>,
    flags: Vec<&'static str>,
}

#[derive(Serialize)]
struct Sampler {
    register: u32,
    space: u32,
    filter: Option<&'static str>,
    address_u: Option<&'static str>,
    address_v: Option<&'static str>,
    address_w: Option<&'static str>,
    mip_lod_bias: Value,
    max_anisotropy: u32,
    comparison: Option<&'static str>,
    border_color: Option<&'static str>,
    min_lod: Value,
    max_lod: Value,
    flags: Vec<&'static str>,
    visibility: Option<&'static str>,
}

pub(super) fn of_signature(it: &RootSignature) -> String {
    document(signature(it))
}

pub(super) fn of_subobjects(subobjects: &[Subobject]) -> String {
    let subobject = |it: &Subobject| json!({"name": it.name, "kind": it.keyword, "root_signature": signature(&it.signature)});
    document(json!({"subobjects": Vec::from_iter(subobjects.iter().map(subobject))}))
}

fn signature(signature: &RootSignature) -> Signature {
    Signature {
        version: signature.version().name(),
        flags: names!(signature.flags()),
        cost: signature.cost(),
        parameters: signature.parameters().map(parameter).collect(),
        static_samplers: signature.static_samplers().map(sampler).collect(),
    }
}

fn parameter(parameter: &RootElement) -> Parameter {
    let kind = match parameter {
        RootElement::Constants(it) => Kind::Constants {
            r#type: "RootConstants",
            register: it.register,
            space: it.space,
            count: it.count,
        },
        RootElement::Descriptor(it) => Kind::Descriptor {
            r#type: class(it.class),
            register: it.register,
            space: it.space,
            flags: names!(it.flags.unwrap_or_default()),
        },
        RootElement::Table(it) => {
            Kind::Table { r#type: "DescriptorTable", ranges: it.ranges.iter().map(range).collect() }
        }
        other => Kind::Other { text: other.to_string() },
    };
    Parameter { kind, visibility: parameter.visibility().and_then(|it| it.name()) }
}

fn range(range: &DescriptorRange) -> Range {
    Range {
        r#type: class(range.class),
        register: range.register,
        space: range.space,
        count: (!range.is_unbounded()).then_some(range.count),
        offset: (range.offset != DescriptorRange::APPEND).then_some(range.offset),
        flags: names!(range.flags.unwrap_or_default()),
    }
}

fn sampler(sampler: &StaticSampler) -> Sampler {
    Sampler {
        register: sampler.register,
        space: sampler.space,
        filter: sampler.filter.name(),
        address_u: sampler.address_u.name(),
        address_v: sampler.address_v.name(),
        address_w: sampler.address_w.name(),
        mip_lod_bias: float(sampler.mip_lod_bias),
        max_anisotropy: sampler.max_anisotropy,
        comparison: sampler.comparison.name(),
        border_color: sampler.border_color.name(),
        min_lod: float(sampler.min_lod),
        max_lod: float(sampler.max_lod),
        flags: names!(sampler.flags),
        visibility: sampler.visibility.name(),
    }
}

fn class(class: ResourceClass) -> Option<&'static str> {
    if class == ResourceClass::CBUFFER { Some("CBV") } else { class.name() }
}

/// JSON has no number for an infinity.
fn float(value: f32) -> Value {
    if value.is_finite() { value.into() } else { value.to_string().into() }
}
