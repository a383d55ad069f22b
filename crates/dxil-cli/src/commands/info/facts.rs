//! What `dxil info` reports. docs/json.md is the schema of these structs: keys may only be added.

use anyhow::Result;
use dxil::container::rdat::{self, RuntimeData};
use dxil::container::{Container, Part, PartKind};
use dxil::ir::{Context, passes};
use dxil::ops::LowPrecision;
use dxil::rootsig::RootSignature;
use dxil::shader::layout::ROW_BYTES;
use dxil::shader::programs::read_part;
use dxil::shader::signature::{self, Signature};
use dxil::shader::{Entry, Shader, Statistics};
use dxil::{SamplerKind, SemanticKind, resources};
use serde::Serialize;
use serde_json::{Value, json};

use super::layout::Layout;
use super::properties;
use crate::json::names;

#[derive(Default, Serialize)]
pub(super) struct Facts {
    pub(super) shader: Value,
    pub(super) features: Vec<&'static str>,
    pub(super) entry_points: Vec<EntryPoint>,
    pub(super) functions: Vec<Function>,
    pub(super) resources: Vec<Resource>,
    pub(super) root_signature: Option<String>,
    pub(super) root_signature_version: Option<String>,
    pub(super) subobjects: Vec<Subobject>,
    pub(super) statistics: Value,
    pub(super) container: Value,
}

#[derive(Serialize)]
pub(super) struct EntryPoint {
    pub(super) name: String,
    symbol: String,
    pub(super) stage: String,
    pub(super) num_threads: Option<[u32; 3]>,
    pub(super) wave_size: Option<Value>,
    pub(super) properties: Value,
    pub(super) inputs: Vec<Element>,
    pub(super) outputs: Vec<Element>,
    pub(super) patch_or_primitive: Vec<Element>,
}

#[derive(Serialize)]
pub(super) struct Element {
    pub(super) semantic: String,
    pub(super) index: u32,
    indices: Vec<u32>,
    pub(super) system_value: Option<String>,
    pub(super) component: String,
    pub(super) rows: u32,
    pub(super) columns: u8,
    pub(super) register: Option<u32>,
    pub(super) mask: u8,
    pub(super) used_mask: u8,
    pub(super) interpolation: String,
    pub(super) stream: u32,
}

#[derive(Serialize)]
pub(super) struct Function {
    pub(super) name: String,
    symbol: String,
    pub(super) stage: String,
    pub(super) min_shader_model: String,
    pub(super) features: Vec<&'static str>,
    pub(super) resources: Vec<String>,
    pub(super) imports: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Resource {
    pub(super) name: Option<String>,
    pub(super) class: String,
    id: u32,
    pub(super) kind: String,
    pub(super) space: Option<u32>,
    pub(super) register: Option<u32>,
    #[serde(skip)]
    pub(super) register_letter: Option<char>,
    pub(super) count: Option<u32>,
    pub(super) component: Option<String>,
    pub(super) components: Option<u8>,
    pub(super) stride: Option<u32>,
    pub(super) size: Option<u32>,
    rounded_size: Option<u32>,
    pub(super) samples: Option<u32>,
    pub(super) flags: Vec<&'static str>,
    pub(super) layout: Option<Layout>,
}

#[derive(Serialize)]
pub(super) struct Subobject {
    pub(super) name: String,
    pub(super) kind: String,
    pub(super) properties: Value,
}

impl Facts {
    pub(super) fn new(
        cx: &Context,
        container: &Container<'_>,
        shader: Option<&Shader>,
    ) -> Result<Self> {
        let mut facts = Self::default();
        if let Some(library) = container.runtime_data()? {
            facts.functions = library.functions.iter().map(|it| function(it, &library)).collect();
        }
        if let Some(signature) = RootSignature::from_container(container)? {
            facts.root_signature = Some(signature.to_string());
            facts.root_signature_version = Some(signature.version().to_string());
        }
        facts.features = names!(container.features()?.unwrap_or_default());
        if let Some(shader) = shader {
            facts.add_shader(cx, shader)?;
            facts.statistics = statistics(cx, container, shader)?;
        }
        facts.container = container_summary(container)?;
        Ok(facts)
    }

    fn add_shader(&mut self, cx: &Context, shader: &Shader) -> Result<()> {
        self.shader = shader_summary(cx, shader);
        self.entry_points = shader.entries().iter().map(entry_point).collect();
        // The layouts are in the order of their resources.
        let mut layouts = shader.layouts(cx)?.into_iter().peekable();
        for declared in shader.resources.iter() {
            let layout = layouts.next_if(|(owner, _)| std::ptr::eq(*owner, declared));
            self.resources.push(resource(declared, layout.map(|(_, it)| Layout::new(&it))));
        }
        for subobject in &shader.subobjects {
            self.subobjects.push(Subobject {
                name: subobject.name.clone(),
                kind: subobject.data.kind().to_string(),
                properties: properties::of_subobject(&subobject.data)?,
            });
        }
        Ok(())
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn container_summary(container: &Container<'_>) -> Result<Value> {
    let part = |part: Part<'_>| {
        let (kind, size) = (part.kind(), part.data().len());
        json!({"code": text(&kind.to_bytes()), "size": size, "description": kind.description()})
    };
    Ok(json!({
        "size": container.as_bytes().len(),
        "digest": container.digest().to_string(),
        "digest_status": container.digest_status().to_string(),
        "hash": container.shader_hash()?.map(|hash| hash.digest().to_string()),
        "debug_name": container.debug_name()?.map(|name| name.as_str()),
        "parts": Vec::from_iter(container.parts().map(part)),
    }))
}

fn shader_summary(cx: &Context, shader: &Shader) -> Value {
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

fn statistics(cx: &Context, container: &Container<'_>, shader: &Shader) -> Result<Value> {
    let reflection = read_part(cx, container, PartKind::STAT)?;
    let stated = Statistics::stated(cx, reflection.as_ref().unwrap_or(&shader.module));
    let it = stated.unwrap_or_else(|| Statistics::count(cx, &shader.module));
    Ok(json!({
        "instructions": it.instructions,
        "floats": it.floats,
        "ints": it.ints,
        "uints": it.uints,
        "branches": it.branches,
        "array_bytes": it.array_bytes,
        "array_accesses": it.array_accesses,
        "samples": it.samples,
        "comparison_samples": it.comparison_samples,
        "biased_samples": it.biased_samples,
        "gradient_samples": it.gradient_samples,
        "loads": it.loads,
        "stores": it.stores,
        "atomics": it.atomics,
        "barriers": it.barriers,
        "emits": it.emits,
        "cuts": it.cuts,
    }))
}

fn entry_point(entry: &Entry) -> EntryPoint {
    let elements = |signature: &Signature| signature.elements().iter().map(element).collect();
    let wave_size = entry.stage.wave_size().map(|size| {
        let preferred = (size.preferred != 0).then_some(size.preferred);
        json!({"min": size.min, "max": size.max.max(size.min), "preferred": preferred})
    });
    EntryPoint {
        name: entry.source_name().to_owned(),
        symbol: entry.name.clone(),
        stage: entry.kind().to_string(),
        num_threads: entry.stage.num_threads(),
        wave_size,
        properties: properties::of_entry(entry),
        inputs: elements(entry.signatures.input()),
        outputs: elements(entry.signatures.output()),
        patch_or_primitive: elements(entry.signatures.patch_or_primitive()),
    }
}

fn element(it: &signature::Element) -> Element {
    Element {
        semantic: it.name.clone(),
        index: it.first_index(),
        indices: it.indices.clone(),
        system_value: (it.kind != SemanticKind::ARBITRARY).then(|| it.kind.to_string()),
        component: it.component.to_string(),
        rows: it.rows,
        columns: it.columns,
        register: it.location.map(|location| location.row),
        mask: it.column_mask(),
        used_mask: it.used_column_mask(),
        interpolation: it.interpolation.to_string(),
        stream: it.stream,
    }
}

fn function(it: &rdat::Function, library: &RuntimeData) -> Function {
    let resources = it.resources.iter().filter_map(|&index| library.resources.get(index as usize));
    Function {
        name: it.unmangled_name.clone(),
        symbol: it.name.clone(),
        stage: it.kind.to_string(),
        min_shader_model: it.min_shader_model.to_string(),
        features: names!(it.features),
        resources: resources.map(|resource| resource.name.clone()).collect(),
        imports: it.dependencies.clone(),
    }
}

fn resource(it: &resources::Resource, layout: Option<Layout>) -> Resource {
    let (info, binding) = (it.info(), it.binding());
    let mut flags = names!(info.uav_flags());
    if info.has_counter() {
        flags.push("COUNTER");
    }
    if info.sampler_kind() == Some(SamplerKind::COMPARISON) {
        flags.push("COMPARISON");
    }
    let size = match info.size() {
        // A `tbuffer`'s record does not state its size.
        Some(_) if !info.is_cbuffer() => layout.as_ref().map(|layout| layout.size),
        size => size,
    };
    Resource {
        name: (!it.name().is_empty()).then(|| text(it.name())),
        class: it.class().to_string(),
        id: it.id(),
        kind: info.kind().to_string(),
        space: binding.space(),
        register: binding.register(),
        register_letter: it.class().register_letter(),
        count: binding.count(),
        component: info.element().map(|element| element.component().to_string()),
        components: info.element().map(|element| element.count()),
        stride: info.stride(),
        size,
        rounded_size: size.and_then(|size| size.checked_next_multiple_of(ROW_BYTES)),
        samples: info.is_multisample().then(|| info.sample_count()),
        flags,
        layout,
    }
}
