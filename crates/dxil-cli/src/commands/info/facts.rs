//! What `dxil info` knows, as JSON. docs/json.md is its schema: keys may only be added.

use std::borrow::Cow;

use anyhow::Result;
use dxil::container::rdat::{Function, RuntimeData};
use dxil::container::{Container, Part};
use dxil::ir::{Context, passes};
use dxil::ops::LowPrecision;
use dxil::resources::Resource;
use dxil::rootsig::RootSignature;
use dxil::shader::layout::{Layout, LayoutKind, Member};
use dxil::shader::signature::{Element, Signature};
use dxil::shader::{Entry, NodeId, NodeIo, Shader, Stage, Subobject, SubobjectData};
use serde_json::{Value, json};

use crate::json::{Object, SCHEMA, names};

/// The document. Its long lists are made an item at a time.
pub(super) struct Facts<'a> {
    /// The keys before those lists.
    pub(super) head: Value,
    /// The keys after them.
    pub(super) tail: Value,
    shader: Option<&'a Shader>,
    library: Option<RuntimeData>,
    layouts: Vec<(&'a Resource, Layout)>,
}

impl<'a> Facts<'a> {
    pub(super) fn gather(
        cx: &Context,
        container: &Container<'_>,
        shader: Option<&'a Shader>,
    ) -> Result<Self> {
        let library = container.runtime_data()?;
        let root_signature = RootSignature::from_container(container)?;
        let head = json!({
            "schema": SCHEMA,
            "shader": shader.map(|shader| summary(cx, shader)),
            "features": names!(container.features()?.unwrap_or_default()),
        });
        let layouts = shader.map_or(Ok(Vec::new()), |shader| shader.layouts(cx))?;
        let tail = json!({
            "root_signature": root_signature.as_ref().map(|it| it.to_string()),
            "root_signature_version": root_signature.map(|it| it.version().to_string()),
            "subobjects": shader.iter().flat_map(|it| &it.subobjects).map(subobject).collect::<Result<Vec<_>>>()?,
            "container": parts(container)?,
        });
        Ok(Self { head, tail, shader, library, layouts })
    }

    pub(super) fn entry_points(&self) -> impl Iterator<Item = Value> {
        self.shader.iter().flat_map(|it| it.entries()).map(entry)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = Value> {
        self.library.iter().flat_map(|all| all.functions.iter().map(|it| function(it, all)))
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = Value> {
        // Both lists have one order.
        let mut layouts = self.layouts.iter().peekable();
        self.shader.iter().flat_map(|it| it.resources.iter()).map(move |it| {
            let own = layouts.next_if(|(owner, _)| std::ptr::eq(*owner, it));
            resource(it, own.map(|(_, layout)| layout))
        })
    }

    pub(super) fn into_json(mut self) -> String {
        let (head, tail) = (self.head.take(), self.tail.take());
        Object::from(head)
            .with_list("entry_points", self.entry_points())
            .with_list("functions", self.functions())
            .with_list("resources", self.resources())
            .and(tail)
            .into_text()
    }
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn parts(container: &Container<'_>) -> Result<Value> {
    let part = |it: Part<'_>| json!({"code": text(&it.kind().to_bytes()), "size": it.data().len(), "description": it.kind().description()});
    Ok(json!({
        "size": container.as_bytes().len(),
        "digest": container.digest().to_string(),
        "digest_status": container.digest_status().to_string(),
        "hash": container.shader_hash()?.map(|hash| hash.digest().to_string()),
        "debug_name": container.debug_name()?.map(|name| name.as_str()),
        "parts": Vec::from_iter(container.parts().map(part)),
    }))
}

fn summary(cx: &Context, shader: &Shader) -> Value {
    let (kind, model) = (shader.kind(), shader.shader_model());
    let producer = shader
        .module
        .named_metadata("llvm.ident")
        .and_then(|nodes| cx.as_md_string(*cx.as_md_tuple(*nodes.first()?)?.first()?));
    json!({
        "profile": kind.profile(model),
        "stage": kind.to_string(),
        "shader_model": model.to_string(),
        "dxil_version": shader.dxil_version.to_string(),
        "validator_version": shader.validator_version.to_string(),
        "producer": producer.map(text),
        "native_16_bit_types": shader.low_precision() == LowPrecision::Native,
        "debug_info": passes::has_debug_info(cx, &shader.module),
    })
}

fn entry(entry: &Entry) -> Value {
    let elements = |signature: &Signature| Vec::from_iter(signature.elements().iter().map(element));
    let wave_size = entry.stage.wave_size().map(|it| {
        json!({"min": it.min, "max": it.max.max(it.min), "preferred": (it.preferred != 0).then_some(it.preferred)})
    });
    json!({
        "name": entry.source_name(),
        "symbol": entry.name,
        "stage": entry.kind().to_string(),
        "num_threads": entry.stage.num_threads(),
        "wave_size": wave_size,
        "properties": properties(&entry.stage),
        "inputs": elements(entry.signatures.input()),
        "outputs": elements(entry.signatures.output()),
        "patch_or_primitive": elements(entry.signatures.patch_or_primitive()),
    })
}

fn properties(stage: &Stage) -> Value {
    match stage {
        Stage::Hull(it) => json!({
            "domain": it.domain.to_string(),
            "partitioning": it.partitioning.to_string(),
            "output_primitive": it.output_primitive.to_string(),
            "input_control_points": it.input_control_points,
            "output_control_points": it.output_control_points,
            "max_tess_factor": it.max_tess_factor,
        }),
        Stage::Domain(it) => {
            json!({"domain": it.domain.to_string(), "input_control_points": it.input_control_points})
        }
        Stage::Geometry(it) => json!({
            "input_primitive": it.input.control_points().map_or(it.input.to_string(), |count| format!("Patch{count}")),
            "output_topology": it.output.to_string(),
            "max_vertices": it.max_vertices,
            "stream_mask": it.stream_mask,
            "instances": it.instances,
        }),
        Stage::Pixel(it) => json!({"early_depth_stencil": it.early_depth_stencil}),
        Stage::Amplification(it) => json!({"payload_bytes": it.payload_bytes}),
        Stage::Mesh(it) => json!({
            "output_topology": it.topology.to_string(),
            "max_vertices": it.max_vertices,
            "max_primitives": it.max_primitives,
            "payload_bytes": it.payload_bytes,
        }),
        Stage::RayTracing(it) => {
            json!({"payload_bytes": it.payload_bytes, "attribute_bytes": it.attribute_bytes})
        }
        Stage::Node(it) => json!({
            "launch": it.launch.to_string(),
            "node": it.id.as_ref().map(node_id),
            "program_entry": it.is_program_entry,
            "dispatch_grid": it.dispatch_grid,
            "max_dispatch_grid": it.max_dispatch_grid,
            "max_recursion_depth": it.max_recursion_depth,
            "node_inputs": Vec::from_iter(it.inputs.iter().map(node_io)),
            "node_outputs": Vec::from_iter(it.outputs.iter().map(node_io)),
        }),
        _ => json!({}),
    }
}

fn node_id(id: &NodeId) -> Value {
    json!({"name": id.name, "index": id.index})
}

fn node_io(io: &NodeIo) -> Value {
    json!({
        "node": io.output_id.as_ref().map(node_id),
        "record_bytes": io.record.as_ref().map(|record| record.size),
        "max_records": io.max_records,
    })
}

fn element(it: &Element) -> Value {
    json!({
        "semantic": it.name,
        "index": it.first_index(),
        "system_value": (it.kind != dxil::SemanticKind::ARBITRARY).then(|| it.kind.to_string()),
        "component": it.component.to_string(),
        "rows": it.rows,
        "columns": it.columns,
        "register": it.location.map(|location| location.row),
        "mask": it.column_mask(),
        "used_mask": it.used_column_mask(),
        "interpolation": it.interpolation.to_string(),
        "stream": it.stream,
    })
}

fn function(it: &Function, library: &RuntimeData) -> Value {
    let resources =
        it.resources.iter().filter_map(|&index| Some(&library.resources.get(index as usize)?.name));
    json!({
        "name": it.unmangled_name,
        "symbol": it.name,
        "stage": it.kind.to_string(),
        "min_shader_model": it.min_shader_model.to_string(),
        "features": names!(it.features),
        "resources": Vec::from_iter(resources),
        "imports": it.dependencies,
    })
}

fn resource(it: &Resource, own: Option<&Layout>) -> Value {
    let (info, binding) = (it.info(), it.binding());
    let mut flags = names!(info.uav_flags());
    flags.extend(info.has_counter().then_some("COUNTER"));
    flags.extend(
        (info.sampler_kind() == Some(dxil::SamplerKind::COMPARISON)).then_some("COMPARISON"),
    );
    let facts = json!({
        "name": (!it.name().is_empty()).then(|| text(it.name())),
        "class": it.class().to_string(),
        "id": it.id(),
        "kind": info.kind().to_string(),
        "space": binding.space(),
        "register": binding.register(),
        "count": binding.count(),
        "component": info.element().map(|element| element.component().to_string()),
        "components": info.element().map(|element| element.count()),
        "stride": info.stride(),
        // The record of a `tbuffer` lacks its size.
        "size": info.size().and_then(|size| if info.is_cbuffer() { Some(size) } else { own.map(Layout::size) }),
        "flags": flags,
    });
    with(facts, "layout", own.map_or(Value::Null, layout))
}

fn layout(it: &Layout) -> Value {
    let details = match it.kind() {
        LayoutKind::Scalar { component, .. } => {
            json!({"kind": "scalar", "component": component.to_string()})
        }
        LayoutKind::Vector { component, len, .. } => {
            json!({"kind": "vector", "component": component.to_string(), "length": len})
        }
        LayoutKind::Matrix { component, shape, stride, .. } => json!({
            "kind": "matrix",
            "component": component.to_string(),
            "rows": shape.rows,
            "columns": shape.columns,
            "orientation": shape.orientation.to_string(),
            "stride": stride,
        }),
        LayoutKind::Array { element, len, stride, .. } => {
            let details = json!({"kind": "array", "length": len, "stride": stride});
            with(details, "element", layout(element))
        }
        LayoutKind::Struct { members, .. } => {
            with(json!({"kind": "struct"}), "members", members.iter().map(member).collect())
        }
        _ => json!({"kind": "other"}),
    };
    merged(json!({"type": it.to_string(), "size": it.size()}), details)
}

/// `json!` would copy the value, and so each level of a type once for every level above it.
fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// The keys of both objects.
fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn member(it: &Member) -> Value {
    let bits = it.bits().map(|bits| json!({"first": bits.start, "count": bits.len()}));
    merged(
        json!({"name": text(it.name()), "offset": it.offset(), "used": it.is_used(), "bits": bits}),
        layout(it.layout()),
    )
}

fn subobject(it: &Subobject) -> Result<Value> {
    let shader = |name: &String| (!name.is_empty()).then(|| name.clone());
    let properties = match &it.data {
        SubobjectData::StateObjectConfig(flags) => json!({"flags": names!(flags)}),
        SubobjectData::GlobalRootSignature(part) | SubobjectData::LocalRootSignature(part) => {
            let it = RootSignature::from_rts0(part)?;
            json!({"root_signature": it.to_string(), "root_signature_version": it.version().to_string()})
        }
        SubobjectData::Association { subobject, exports } => {
            json!({"subobject": subobject, "exports": exports})
        }
        SubobjectData::ShaderConfig { max_payload_bytes, max_attribute_bytes } => {
            json!({"max_payload_bytes": max_payload_bytes, "max_attribute_bytes": max_attribute_bytes})
        }
        SubobjectData::PipelineConfig { max_recursion_depth } => {
            json!({"max_recursion_depth": max_recursion_depth})
        }
        SubobjectData::PipelineConfig1 { max_recursion_depth, flags } => {
            json!({"max_recursion_depth": max_recursion_depth, "flags": names!(flags)})
        }
        SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } => json!({
            "geometry": geometry.to_string(),
            "any_hit": shader(any_hit),
            "closest_hit": shader(closest_hit),
            "intersection": shader(intersection),
        }),
        _ => json!({}),
    };
    Ok(json!({"name": it.name, "kind": it.data.kind().to_string(), "properties": properties}))
}
