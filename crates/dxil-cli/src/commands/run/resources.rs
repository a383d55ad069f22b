//! How a job's buffers and samplers are bound.

use dxil::ResourceClass;
use dxil::rootsig::{RootElement, RootSignature};
use dxil_run::{
    AddressMode, Bindings, ComparisonFunc, Descriptor, Filter, Format, Register, Sampler, Texture,
};

use super::buffer::Buffer;
use super::job::{Job, Names};
use super::number::Kind;
use super::yaml::{Fields, Node, Result};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Untyped,
    Typed,
    Texture,
}

const KINDS: [(&str, (ResourceClass, Shape)); 10] = [
    ("Buffer", (ResourceClass::SRV, Shape::Typed)),
    ("StructuredBuffer", (ResourceClass::SRV, Shape::Untyped)),
    ("ByteAddressBuffer", (ResourceClass::SRV, Shape::Untyped)),
    ("Texture2D", (ResourceClass::SRV, Shape::Texture)),
    ("RWBuffer", (ResourceClass::UAV, Shape::Typed)),
    ("RWStructuredBuffer", (ResourceClass::UAV, Shape::Untyped)),
    ("RWByteAddressBuffer", (ResourceClass::UAV, Shape::Untyped)),
    ("RWTexture2D", (ResourceClass::UAV, Shape::Texture)),
    ("ConstantBuffer", (ResourceClass::CBUFFER, Shape::Untyped)),
    ("Sampler", (ResourceClass::SAMPLER, Shape::Untyped)),
];

#[derive(Clone, Copy)]
enum Contents {
    Buffer { position: usize, shape: Shape, has_counter: bool },
    Sampler(Sampler),
}

#[derive(Clone, Copy)]
enum Place {
    Register { index: u32, space: u32 },
    Heap(u32),
}

pub(super) struct Resource<'n> {
    name: &'n Node<'n>,
    class: ResourceClass,
    contents: Contents,
    /// The location of the resource, or of an array's first element.
    place: Place,
}

impl<'n> Resource<'n> {
    pub(super) fn read(node: &'n Node<'n>, names: &Names<'_>) -> Result<Self> {
        node.fields(|fields| {
            let (name, (class, shape)) =
                (fields.required("Name")?, fields.required("Kind")?.choice(&KINDS)?);
            let has_counter = fields.or("HasCounter", false, Node::bool)?;
            fields.get("VulkanBinding");
            if fields.or("IsReserved", false, Node::bool)? | fields.get("TilesMapped").is_some() {
                return Err(name.error("a reserved resource is not run"));
            }
            let place = match (fields.get("DirectXBinding"), fields.get("HeapIndex")) {
                (None, Some(index)) => Place::Heap(index.u32()?),
                (Some(binding), None) => binding.fields(|it| {
                    let (index, space) =
                        (it.required("Register")?.u32()?, it.required("Space")?.u32()?);
                    Ok(Place::Register { index, space })
                })?,
                _ => {
                    return Err(name.error("a resource has either `DirectXBinding` or `HeapIndex`"));
                }
            };
            let contents = match class {
                ResourceClass::SAMPLER => Contents::Sampler(names.sampler(name)?),
                _ => Contents::Buffer { position: names.buffer(name)?, shape, has_counter },
            };
            Ok(Self { name, class, contents, place })
        })
    }

    fn register(&self, element: usize) -> Register {
        let after = |first: u32| first.saturating_add(element as u32);
        match self.place {
            Place::Register { index, space } => {
                Register::new(self.class, after(index)).in_space(space)
            }
            Place::Heap(index) if self.class == ResourceClass::SAMPLER => {
                Register::sampler_heap(after(index))
            }
            Place::Heap(index) => Register::heap(after(index)),
        }
    }

    fn descriptor(&self, buffer: &Buffer<'_>, shape: Shape, bytes: &[u8]) -> Result<Descriptor> {
        let format = || {
            let (channels, name) = (buffer.channels, buffer.number.name);
            format_of(buffer).ok_or_else(|| {
                self.name.error(format!("no format has {channels} channels of {name}"))
            })
        };
        Ok(match shape {
            Shape::Untyped => dxil_run::Buffer::new(bytes).into(),
            Shape::Typed => dxil_run::Buffer::new(bytes).with_format(format()?).into(),
            Shape::Texture if buffer.image.width == 0 => {
                return Err(self.name.error("a texture's buffer needs `OutputProps`"));
            }
            Shape::Texture => {
                let texture = Texture::new(format()?, buffer.image.width, buffer.image.height);
                texture.with_mip_levels(buffer.image.levels).with_texels(bytes).into()
            }
        })
    }
}

/// DXGI has no channels of 64 bits, so each takes two of 32.
fn format_of(buffer: &Buffer<'_>) -> Option<Format> {
    let (bits, words) = (buffer.number.bits.min(32), buffer.number.bits.div_ceil(32));
    let channels = "RGBA".get(..buffer.channels.checked_mul(words)? as usize)?;
    let channels = String::from_iter(channels.chars().map(|channel| format!("{channel}{bits}")));
    let encoding = match buffer.number.kind {
        Kind::Float if words == 1 => "FLOAT",
        Kind::Signed => "SINT",
        _ => "UINT",
    };
    Format::named(&format!("{channels}_{encoding}"))
}

pub(super) fn read_sampler<'n>(fields: &Fields<'n>) -> Result<(&'n str, Sampler)> {
    const ADDRESSES: [(&str, AddressMode); 5] = [
        ("Clamp", AddressMode::CLAMP),
        ("Repeat", AddressMode::WRAP),
        ("Mirror", AddressMode::MIRROR),
        ("Border", AddressMode::BORDER),
        ("MirrorOnce", AddressMode::MIRROR_ONCE),
    ];
    const COMPARISONS: [(&str, ComparisonFunc); 8] = [
        ("Never", ComparisonFunc::NEVER),
        ("Less", ComparisonFunc::LESS),
        ("Equal", ComparisonFunc::EQUAL),
        ("LessEqual", ComparisonFunc::LESS_EQUAL),
        ("Greater", ComparisonFunc::GREATER),
        ("NotEqual", ComparisonFunc::NOT_EQUAL),
        ("GreaterEqual", ComparisonFunc::GREATER_EQUAL),
        ("Always", ComparisonFunc::ALWAYS),
    ];
    let is_linear =
        |key| fields.or(key, true, |it| it.choice(&[("Nearest", false), ("Linear", true)]));
    let filter = match (is_linear("MinFilter")?, is_linear("MagFilter")?) {
        (false, false) => Filter::MIN_MAG_MIP_POINT,
        (false, true) => Filter::MIN_POINT_MAG_LINEAR_MIP_POINT,
        (true, false) => Filter::MIN_LINEAR_MAG_MIP_POINT,
        (true, true) => Filter::MIN_MAG_LINEAR_MIP_POINT,
    };
    // The op that samples says whether it compares.
    fields.or("Kind", (), |it| it.choice(&[("Sampler", ()), ("SamplerComparison", ())]))?;
    let mut sampler =
        Sampler::new(filter, fields.or("Address", AddressMode::CLAMP, |it| it.choice(&ADDRESSES))?);
    sampler.comparison =
        fields.or("ComparisonOp", sampler.comparison, |it| it.choice(&COMPARISONS))?;
    let levels = [
        ("MinLOD", &mut sampler.min_lod),
        ("MaxLOD", &mut sampler.max_lod),
        ("MipLODBias", &mut sampler.mip_lod_bias),
    ];
    for (key, level) in levels {
        *level = fields.or(key, f64::from(*level), Node::f64)? as f32;
    }
    Ok((fields.required("Name")?.text()?, sampler))
}

/// Root constants or a root descriptor, with its buffer's name and position. A table has neither.
pub(super) struct RootParameter<'n>(Option<(&'n Node<'n>, usize)>);

impl<'n> RootParameter<'n> {
    pub(super) fn read(node: &'n Node<'n>, names: &Names<'_>) -> Result<Self> {
        let kinds =
            [("Constant", Some(false)), ("RootDescriptor", Some(true)), ("DescriptorTable", None)];
        node.fields(|fields| {
            let name = match fields.required("Kind")?.choice(&kinds)? {
                None => return Ok(Self(None)),
                Some(false) => fields.required("Name")?,
                Some(true) => fields.required("Resource")?.fields(|resource| {
                    let kind = resource.required("Kind")?;
                    match kind.choice(&KINDS)? {
                        (_, Shape::Untyped) => resource.required("Name"),
                        _ => Err(kind.error("a root descriptor has no format")),
                    }
                })?,
            };
            Ok(Self(Some((name, names.buffer(name)?))))
        })
    }
}

impl Job<'_> {
    /// Makes resources of the root constants and descriptors, at the registers that the root signature gives.
    pub(super) fn place_root_parameters(
        &mut self,
        signature: Option<&RootSignature>,
    ) -> Result<()> {
        let mut elements = signature.into_iter().flat_map(RootSignature::parameters);
        for parameter in &self.root_parameters {
            let (Some((name, position)), element) = (parameter.0, elements.next()) else {
                continue;
            };
            let (class, index, space) = match element {
                Some(RootElement::Constants(it)) => (ResourceClass::CBUFFER, it.register, it.space),
                Some(RootElement::Descriptor(it)) => (it.class, it.register, it.space),
                _ => {
                    return Err(name
                        .error("the shader's root signature has no constants or descriptor here"));
                }
            };
            if self.buffers[position].data.len() > 1 {
                return Err(name.error("root constants and root descriptors cannot be arrays"));
            }
            let contents = Contents::Buffer { position, shape: Shape::Untyped, has_counter: false };
            self.resources.push(Resource {
                name,
                class,
                contents,
                place: Place::Register { index, space },
            });
        }
        Ok(())
    }

    /// Each resource gets its own copy of its buffer, as on a device.
    pub(super) fn bind(&mut self) -> Result<Bindings> {
        let mut bindings = Bindings::new();
        for resource in &self.resources {
            match resource.contents {
                Contents::Sampler(sampler) => bindings.bind(resource.register(0), sampler),
                Contents::Buffer { position, shape, .. } => {
                    let buffer = &self.buffers[position];
                    self.budget.take(resource.name, buffer.data.len(), buffer.data[0].len())?;
                    for (element, bytes) in buffer.data.iter().enumerate() {
                        let register = resource.register(element);
                        if bindings.get(register).is_some() {
                            return Err(resource.name.error(format!("{register} is bound twice")));
                        }
                        bindings.bind(register, resource.descriptor(buffer, shape, bytes)?);
                    }
                }
            }
        }
        Ok(bindings)
    }

    /// Copies what the shader left in the UAVs to their buffers.
    pub(super) fn read_back(&mut self, bindings: &Bindings) {
        for resource in
            self.resources.iter().filter(|resource| resource.class == ResourceClass::UAV)
        {
            let Contents::Buffer { position, has_counter, .. } = resource.contents else {
                continue;
            };
            let buffer = &mut self.buffers[position];
            buffer.counters.clear();
            for (element, bytes) in buffer.data.iter_mut().enumerate() {
                let descriptor = &bindings[resource.register(element)];
                descriptor.bytes().clone_into(bytes);
                buffer.counters.extend(descriptor.counter().filter(|_| has_counter));
            }
        }
    }
}
