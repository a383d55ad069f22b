//! The records of `!dx.entryPoints`, and the properties of each stage.

use dxil_core::{
    InputPrimitive, MeshOutputTopology, PrimitiveTopology, ShaderKind, ShaderModel,
    TessellatorDomain, TessellatorOutputPrimitive, TessellatorPartitioning, ValidatorVersion,
    names,
};
use dxil_ir::record::{self, Field, Tagged, numbers};
use dxil_ir::{Context, Metadata, Module};
use dxil_ops::LowPrecision;
use dxil_rootsig::RootSignature;

use super::{Dialect, missing, node, read_each};
use crate::signature::Signatures;
use crate::{
    Amplification, Compute, Domain, Entry, Error, Geometry, Hull, Mesh, Node, PropertyTag as Tag,
    Result, ShaderFlags, Stage, WaveSize, invalid, malformed,
};

/// What the first record of `!dx.entryPoints` says about the whole module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModuleRecord {
    /// The node of the resource table.
    pub resources: Option<Metadata>,
    /// The shader flags.
    pub flags: ShaderFlags,
    /// The space for resources that have no register.
    pub auto_binding_space: Option<u32>,
    /// In a library, where the record is not an entry point's, the properties that this release does not know.
    pub other_properties: Vec<(Tag, Metadata)>,
}

impl ModuleRecord {
    /// What 16-bit types mean under the flags.
    pub fn low_precision(&self) -> LowPrecision {
        if self.flags.contains(ShaderFlags::NATIVE_LOW_PRECISION) {
            LowPrecision::Native
        } else {
            LowPrecision::Minimum
        }
    }
}

/// Reads `!dx.entryPoints`. `profile` is the stage that `!dx.shaderModel` names.
///
/// # Errors
///
/// If there is no record, a record is malformed, or a module that is not a library has several.
pub fn read_entry_points(
    cx: &Context,
    module: &Module,
    profile: ShaderKind,
) -> Result<(ModuleRecord, Vec<Entry>)> {
    let count = module.named_metadata(names::ENTRY_POINTS).unwrap_or_default().len();
    let is_library = profile == ShaderKind::LIBRARY;
    let mut first = None;
    let mut entries = Vec::with_capacity(count);
    read_each(cx, module, names::ENTRY_POINTS, |node| {
        let EntryRecord { mut entry, mut shared } = EntryRecord::read(node, profile)?;
        if is_library && first.is_none() {
            shared.other_properties = entry.other_properties;
            first = Some(shared);
            return Ok(());
        }
        // A library's entry point goes by its function's name, whatever its record says.
        if is_library
            && let Some(def) = entry.function.and_then(|function| module.function(function))
            && let Ok(name) = str::from_utf8(def.name())
        {
            name.clone_into(&mut entry.name);
        }
        entry.signatures.precision = first.get_or_insert(shared).low_precision();
        entries.push(entry);
        Ok(())
    })?;
    if !is_library && count > 1 {
        let name = names::ENTRY_POINTS;
        return Err(malformed!("`!{name}` has {count} nodes, but only a library has more than 1"));
    }
    Ok((first.ok_or_else(|| missing(names::ENTRY_POINTS))?, entries))
}

/// One record. `shared` counts only in the first.
struct EntryRecord {
    entry: Entry,
    shared: ModuleRecord,
}

impl EntryRecord {
    /// `profile` is the stage of the module's profile. In a library each record states its own.
    fn read(node: Field<'_>, profile: ShaderKind) -> Result<Self> {
        let [function, name, signatures, resources, properties] =
            node.fields(["function", "name", "signatures", "resources", "property list"])?;
        let function = function.optional(Field::function)?;
        let mut record = Self {
            entry: Entry::new(name.string()?.to_owned(), function, Stage::blank(profile)),
            shared: ModuleRecord { resources: resources.value, ..ModuleRecord::default() },
        };
        if properties.value.is_some() {
            record.read_properties(properties, profile)?;
        }
        // DXC does not read the signatures of the record that stands for a library.
        let kind = record.entry.kind();
        let signatures =
            signatures.value.filter(|_| kind != ShaderKind::LIBRARY || function.is_some());
        record.entry.signatures = Signatures::from_metadata(node.cx, kind, signatures)?;
        Ok(record)
    }

    fn read_properties(&mut self, properties: Field<'_>, profile: ShaderKind) -> Result<()> {
        let list = properties.tagged()?;
        let named = |(tag, value)| {
            let tag = Tag::from_raw(tag);
            (tag, value, Field::new(properties.cx, value, tag.name().unwrap_or("property")))
        };
        let states_kind = |tag| tag == Tag::SHADER_KIND && profile == ShaderKind::LIBRARY;
        // The stage decides what the other properties mean, wherever it is in the list.
        for property in list.clone() {
            let (tag, _, field) = named(property?);
            if states_kind(tag) {
                self.entry.stage = Stage::blank(ShaderKind::from_raw(field.u32()?));
            }
        }
        for property in list {
            let (tag, value, field) = named(property?);
            match tag {
                Tag::FLAGS => self.shared.flags = ShaderFlags::from_bits_retain(field.u64()?),
                Tag::AUTO_BINDING_SPACE => {
                    self.shared.auto_binding_space =
                        Some(field.first_fields(["auto binding space"])?[0].u32()?);
                }
                Tag::ROOT_SIGNATURE => {
                    self.entry.root_signature = Some(read_root_signature(field)?)
                }
                _ if states_kind(tag)
                    || read_stage_property(&mut self.entry.stage, tag, field)? => {}
                _ => {
                    // A property of another stage is kept as it is, but must still have its shape.
                    for &kind in ShaderKind::KNOWN {
                        read_stage_property(&mut Stage::blank(kind), tag, field)?;
                    }
                    self.entry.other_properties.push((tag, value));
                }
            }
        }
        if let Stage::Pixel(pixel) = &mut self.entry.stage {
            pixel.early_depth_stencil =
                self.shared.flags.contains(ShaderFlags::EARLY_DEPTH_STENCIL);
        }
        Ok(())
    }
}

/// Reads a tuple that holds the bytes of an `RTS0` part.
///
/// # Errors
///
/// If the tuple or the part is malformed.
pub fn read_root_signature(node: Field<'_>) -> Result<RootSignature> {
    Ok(RootSignature::from_rts0(&node.fields(["root signature"])?[0].array(u8::BITS)?)?)
}

/// Reads a property into `stage`, and returns whether the stage has such a property.
fn read_stage_property(stage: &mut Stage, tag: Tag, field: Field<'_>) -> Result<bool> {
    match (stage, tag) {
        (
            Stage::Compute(Compute { num_threads, .. }) | Stage::Node(Node { num_threads, .. }),
            Tag::NUM_THREADS,
        ) => {
            *num_threads = field.extent()?;
        }
        (
            Stage::Compute(Compute { wave_size, .. }) | Stage::Node(Node { wave_size, .. }),
            Tag::WAVE_SIZE | Tag::WAVE_SIZE_RANGE,
        ) => {
            let names = ["minimum wave size", "maximum wave size", "preferred wave size"];
            let read = |size: Field<'_>| size.optional(Field::u32).map(Option::unwrap_or_default);
            let [min, max, preferred] = field.first_fields(names)?.map(read);
            *wave_size = Some(match tag {
                // After a range, DXC takes it for the range's minimum.
                Tag::WAVE_SIZE => {
                    WaveSize { min: min?, ..wave_size.unwrap_or(WaveSize::exactly(0)) }
                }
                _ => WaveSize { min: min?, max: max?, preferred: preferred? },
            });
        }
        (Stage::Geometry(geometry), Tag::GEOMETRY_STATE) => {
            let [input, max_vertices, stream_mask, output, instances] = field.fields([
                "input primitive",
                "vertex count",
                "stream mask",
                "output topology",
                "instance count",
            ])?;
            *geometry = Geometry {
                input: InputPrimitive::from_raw(input.u32()?),
                max_vertices: max_vertices.u32()?,
                stream_mask: stream_mask.u32()?,
                output: PrimitiveTopology::from_raw(output.u32()?),
                instances: instances.u32()?,
            };
        }
        (Stage::Domain(state), Tag::DOMAIN_STATE) => {
            let [domain, control_points] =
                field.fields(["tessellator domain", "control point count"])?;
            *state = Domain::new(TessellatorDomain::from_raw(domain.u32()?), control_points.u32()?);
        }
        (Stage::Hull(hull), Tag::HULL_STATE) => {
            let [function, inputs, outputs, domain, partitioning, primitive, max_factor] = field
                .fields([
                    "patch constant function",
                    "input control point count",
                    "output control point count",
                    "tessellator domain",
                    "partitioning",
                    "output primitive",
                    "maximum tessellation factor",
                ])?;
            *hull = Hull {
                patch_constant_function: function.optional(Field::function)?,
                input_control_points: inputs.u32()?,
                output_control_points: outputs.u32()?,
                domain: TessellatorDomain::from_raw(domain.u32()?),
                partitioning: TessellatorPartitioning::from_raw(partitioning.u32()?),
                output_primitive: TessellatorOutputPrimitive::from_raw(primitive.u32()?),
                max_tess_factor: max_factor.f32()?,
            };
        }
        (Stage::Mesh(mesh), Tag::MESH_STATE) => {
            let [threads, vertices, primitives, topology, payload] = field.fields([
                "thread group size",
                "vertex count",
                "primitive count",
                "output topology",
                "payload size",
            ])?;
            *mesh = Mesh {
                num_threads: threads.extent()?,
                max_vertices: vertices.u32()?,
                max_primitives: primitives.u32()?,
                topology: MeshOutputTopology::from_raw(topology.u32()?),
                payload_bytes: payload.u32()?,
            };
        }
        (Stage::Amplification(state), Tag::AMPLIFICATION_STATE) => {
            let [threads, payload] = field.fields(["thread group size", "payload size"])?;
            *state =
                Amplification { num_threads: threads.extent()?, payload_bytes: payload.u32()? };
        }
        (Stage::RayTracing(ray), Tag::RAY_PAYLOAD_SIZE) if ray.has_payload() => {
            ray.payload_bytes = field.u32()?
        }
        (Stage::RayTracing(ray), Tag::RAY_ATTRIBUTE_SIZE) if ray.has_attributes() => {
            ray.attribute_bytes = field.u32()?;
        }
        (Stage::Node(state), _) => return node::read_property(state, tag, field),
        _ => return Ok(false),
    }
    Ok(true)
}

/// The records of `!dx.entryPoints`. A library's first stands for the module, and its entry points follow,
/// sorted by name.
///
/// # Errors
///
/// If an entry point's root signature breaks a rule, or its wave sizes need a later shader model.
pub fn write_entry_points(
    cx: &Context,
    shared: &ModuleRecord,
    entries: &[Entry],
    dialect: Dialect,
) -> Result<Vec<Metadata>> {
    if !dialect.is_library {
        return entries.iter().map(|entry| write(cx, entry, shared, dialect)).collect();
    }
    let mut library = Entry::new(String::new(), None, Stage::Other(ShaderKind::LIBRARY));
    library.other_properties.clone_from(&shared.other_properties);
    let mut records = vec![write(cx, &library, shared, dialect)?];
    let own = ModuleRecord { auto_binding_space: Some(0), ..ModuleRecord::default() };
    let mut sorted = Vec::from_iter(entries);
    dxil_core::sort_by_key(&mut sorted, |&entry| &entry.name);
    for entry in sorted {
        records.push(write(cx, entry, &own, dialect)?);
    }
    Ok(records)
}

fn write(cx: &Context, entry: &Entry, shared: &ModuleRecord, dialect: Dialect) -> Result<Metadata> {
    let ModuleRecord { resources, mut flags, auto_binding_space, .. } = *shared;
    let within = |error: Error| error.within(entry);
    let mut properties = Tagged::new(cx);
    if let Stage::Pixel(pixel) = &entry.stage {
        flags.set(ShaderFlags::EARLY_DEPTH_STENCIL, pixel.early_depth_stencil);
    }
    properties.unless_zero(Tag::FLAGS, flags.bits());
    if dialect.is_library && entry.kind() != ShaderKind::LIBRARY {
        properties.constant(Tag::SHADER_KIND, entry.kind().raw());
    }
    write_stage(&mut properties, &entry.stage, dialect.model).map_err(within)?;
    if dialect.model >= ShaderModel::V6_3 {
        properties
            .node(Tag::AUTO_BINDING_SPACE, auto_binding_space.map(|space| numbers(cx, [space])));
    }
    if let Some(root_signature) = &entry.root_signature
        && dialect.oldest_validator().at_least(ValidatorVersion::V1_7)
    {
        let part = root_signature.to_rts0().map_err(|error| within(error.into()))?;
        properties.node(Tag::ROOT_SIGNATURE, record::array(cx, cx.i8(), &part));
    }
    properties.extend(&entry.other_properties);
    let function = entry.function.map(|function| cx.md_constant(function));
    let signatures = entry.signatures.to_metadata(cx, dialect.records_usage());
    Ok(cx.md_tuple([
        function,
        Some(cx.md_string(&entry.name)),
        signatures,
        resources,
        properties.finish(),
    ]))
}

fn write_stage(properties: &mut Tagged<'_>, stage: &Stage, model: ShaderModel) -> Result<()> {
    let cx = properties.cx;
    let number = |value: u32| cx.md_constant(value);
    match stage {
        Stage::Compute(compute) => {
            properties.node(Tag::NUM_THREADS, numbers(cx, compute.num_threads));
            write_wave_size(properties, compute.wave_size, model)?;
        }
        Stage::Geometry(Geometry { input, output, max_vertices, stream_mask, instances }) => {
            let state = [input.raw(), *max_vertices, *stream_mask, output.raw(), *instances];
            properties.node(Tag::GEOMETRY_STATE, numbers(cx, state));
        }
        Stage::Domain(Domain { domain, input_control_points }) => {
            properties.node(Tag::DOMAIN_STATE, numbers(cx, [domain.raw(), *input_control_points]));
        }
        Stage::Hull(hull) => {
            let state = [
                hull.patch_constant_function.map(|function| cx.md_constant(function)),
                Some(number(hull.input_control_points)),
                Some(number(hull.output_control_points)),
                Some(number(hull.domain.raw())),
                Some(number(hull.partitioning.raw())),
                Some(number(hull.output_primitive.raw())),
                Some(cx.md_constant(hull.max_tess_factor)),
            ];
            properties.node(Tag::HULL_STATE, cx.md_tuple(state));
        }
        Stage::Mesh(mesh) => {
            let rest =
                [mesh.max_vertices, mesh.max_primitives, mesh.topology.raw(), mesh.payload_bytes];
            let state = [numbers(cx, mesh.num_threads)].into_iter().chain(rest.map(number));
            properties.node(Tag::MESH_STATE, cx.md_tuple(state));
        }
        Stage::Amplification(Amplification { num_threads, payload_bytes }) => {
            let state = [numbers(cx, *num_threads), number(*payload_bytes)];
            properties.node(Tag::AMPLIFICATION_STATE, cx.md_tuple(state));
        }
        Stage::RayTracing(ray) => {
            if ray.has_payload() {
                properties.constant(Tag::RAY_PAYLOAD_SIZE, ray.payload_bytes);
            }
            if ray.has_attributes() {
                properties.constant(Tag::RAY_ATTRIBUTE_SIZE, ray.attribute_bytes);
            }
        }
        Stage::Node(state) => {
            properties.constant(Tag::NODE_LAUNCH, state.launch.raw());
            write_wave_size(properties, state.wave_size, model)?;
            node::write_properties(properties, state);
            properties.node(Tag::NUM_THREADS, numbers(cx, state.num_threads));
        }
        Stage::Vertex(_) | Stage::Pixel(_) | Stage::Other(_) => {}
    }
    Ok(())
}

fn write_wave_size(
    properties: &mut Tagged<'_>,
    size: Option<WaveSize>,
    model: ShaderModel,
) -> Result<()> {
    let Some(size @ WaveSize { min, max, preferred }) = size else { return Ok(()) };
    if model >= ShaderModel::V6_8 {
        properties.node(Tag::WAVE_SIZE_RANGE, numbers(properties.cx, [min, max, preferred]));
    } else if size == WaveSize::exactly(min) {
        properties.node(Tag::WAVE_SIZE, numbers(properties.cx, [min]));
    } else {
        return Err(invalid!("a range of wave sizes needs shader model 6.8, not {model}"));
    }
    Ok(())
}
