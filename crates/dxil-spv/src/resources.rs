//! Declares each resource when the code first uses it, as only the use tells whether a sampler compares.

use std::collections::BTreeMap;

use dxil::ir::Module;
use dxil::resources::{
    Binding, Resource, ResourceInfo, ResourceRef, ResourceTable, TypedElement, TypedKind, UavFlags,
};
use dxil::{ComponentType, ResourceClass, SamplerKind, ShaderModel};
use hashbrown::HashMap;
use spirv::{Capability, Decoration, Dim, ImageFormat, StorageClass};

use crate::error::{Error, ErrorKind, Result, malformed};
use crate::globals::{Globals, Image, Kind, Variable};
use crate::lower::Input;
use crate::module::Id;
use crate::{Bound, Source};

const ROW_BYTES: u32 = 16;
const MAX_CBUFFER_BYTES: u32 = 1 << 16;

/// Which part of a variable is wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// A buffer, an image or an acceleration structure.
    View,
    Sampler {
        compares: bool,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub(crate) reference: ResourceRef,
    pub(crate) binding: Binding,
}

/// What the variables of one source have in common. They may alias.
#[derive(Clone, Copy, Default)]
struct Shared {
    /// A bit for each class of register that one of them takes.
    classes: u32,
    is_written: bool,
    is_coherent: bool,
}

pub(crate) struct Resources<'a> {
    input: Input<'a>,
    sources: BTreeMap<Source, Shared>,
    by_variable: HashMap<(Id, Part), Declared>,
    by_source: HashMap<(Source, ResourceInfo, Option<u32>), Declared>,
    /// How many resources of a class each source has.
    counts: HashMap<(Source, ResourceClass), u32>,
    pub(crate) bound: Vec<Bound>,
}

fn source(globals: &Globals<'_>, variable: Variable) -> Option<Source> {
    let number = |kind| globals.module.decorations.get(variable.id, kind);
    match variable.class {
        StorageClass::PushConstant => Some(Source::PushConstants),
        StorageClass::ShaderRecordBufferKHR => Some(Source::ShaderRecord),
        _ => Some(Source::Descriptor {
            set: number(Decoration::DescriptorSet).unwrap_or(0),
            binding: number(Decoration::Binding)?,
        }),
    }
}

/// The type of one descriptor of a variable, and how many it has unless that is left open.
fn descriptors(globals: &Globals<'_>, variable: Variable) -> Result<(Id, Option<u32>)> {
    let (mut ty, mut count) = (variable.ty, 1u32);
    while let Kind::Array { element, len } = globals.ty(ty)?.kind {
        (ty, count) = (element, count.saturating_mul(len));
    }
    Ok((ty, Some(count).filter(|&count| count != 0)))
}

fn is_storage_buffer(globals: &Globals<'_>, variable: Variable, block: Id) -> bool {
    variable.class == StorageClass::StorageBuffer
        || globals.module.decorations.has(block, Decoration::BufferBlock)
}

fn bit(class: ResourceClass) -> u32 {
    1 << class.raw()
}

impl<'a> Resources<'a> {
    pub(crate) fn new(input: Input<'a>) -> Result<Self> {
        let globals = input.globals;
        let (decorations, mut sources) =
            (&globals.module.decorations, BTreeMap::<_, Shared>::new());
        // Whether a block has a member that is written, and one that is coherent.
        let mut blocks = HashMap::new();
        let is_coherent = |target: crate::module::Target| {
            decorations.has(target, Decoration::Coherent)
                || decorations.has(target, Decoration::Volatile)
        };
        for &variable in &globals.variables {
            let Some(source) = source(globals, variable) else { continue };
            let (shared, (ty, _)) =
                (sources.entry(source).or_default(), descriptors(globals, variable)?);
            shared.is_coherent |= is_coherent(variable.id.into());
            shared.classes |= match globals.ty(ty)?.kind {
                Kind::Struct(ref members) if is_storage_buffer(globals, variable, ty) => {
                    let mut positions = 0..members.len() as u32;
                    let &mut (has_written, has_coherent) = blocks.entry(ty).or_insert_with(|| {
                        let has_written = positions
                            .clone()
                            .any(|at| !decorations.has((ty, at), Decoration::NonWritable));
                        (has_written, positions.any(|at| is_coherent((ty, at).into())))
                    });
                    shared.is_coherent |= has_coherent;
                    shared.is_written |= input.options.storage_as_uavs
                        || (has_written && !decorations.has(variable.id, Decoration::NonWritable));
                    bit(if shared.is_written { ResourceClass::UAV } else { ResourceClass::SRV })
                }
                Kind::Struct(_) => bit(ResourceClass::CBUFFER),
                Kind::Image(image) if image.is_storage => bit(ResourceClass::UAV),
                Kind::Sampler => bit(ResourceClass::SAMPLER),
                Kind::SampledImage(_) => bit(ResourceClass::SRV) | bit(ResourceClass::SAMPLER),
                _ => bit(ResourceClass::SRV),
            };
        }
        Ok(Self {
            input,
            sources,
            by_variable: HashMap::new(),
            by_source: HashMap::new(),
            counts: HashMap::new(),
            bound: Vec::new(),
        })
    }

    pub(crate) fn get(
        &mut self,
        table: &mut ResourceTable,
        module: &mut Module,
        variable: Variable,
        part: Part,
    ) -> Result<Declared> {
        if let Some(&declared) = self.by_variable.get(&(variable.id, part)) {
            return Ok(declared);
        }
        let globals = self.input.globals;
        let source = source(globals, variable)
            .ok_or_else(|| malformed!("a resource has no `Binding`").or_at(variable.offset))?;
        let (ty, count) = descriptors(globals, variable)?;
        let info =
            self.info(variable, ty, part, source).map_err(|error| error.or_at(variable.offset))?;
        let name = globals
            .module
            .name(variable.id)
            .or_else(|| globals.module.name(ty).filter(|_| globals.value_type(ty).is_ok()));
        let mut name = name.unwrap_or_else(|| format!("resource{}", variable.id));
        if info.is_sampler() && !matches!(globals.ty(ty)?.kind, Kind::Sampler) {
            name += "_sampler";
        }
        let declared = self.declare(table, module, &name, (source, info, count))?;
        self.by_variable.insert((variable.id, part), declared);
        Ok(declared)
    }

    /// Declares the module's descriptors that the code does not use.
    pub(crate) fn declare_rest(
        &mut self,
        table: &mut ResourceTable,
        module: &mut Module,
    ) -> Result<()> {
        let globals = self.input.globals;
        for &variable in globals
            .variables
            .iter()
            .filter(|&&it| matches!(source(globals, it), Some(Source::Descriptor { .. })))
        {
            let kind = &globals.ty(descriptors(globals, variable)?.0)?.kind;
            if !matches!(kind, Kind::Sampler) {
                self.get(table, module, variable, Part::View)?;
            }
            if matches!(kind, Kind::Sampler | Kind::SampledImage(_)) {
                self.get(
                    table,
                    module,
                    variable,
                    Part::Sampler { compares: self.compares(variable.id) },
                )?;
            }
        }
        Ok(())
    }

    /// Whether a sampler has been used for comparisons.
    pub(crate) fn compares(&self, variable: Id) -> bool {
        self.by_variable.contains_key(&(variable, Part::Sampler { compares: true }))
    }

    pub(crate) fn runtime_constants(
        &mut self,
        table: &mut ResourceTable,
        module: &mut Module,
    ) -> Result<Declared> {
        self.declare(
            table,
            module,
            "RuntimeConstants",
            (Source::RuntimeConstants, ResourceInfo::cbuffer(ROW_BYTES), Some(1)),
        )
    }

    fn declare(
        &mut self,
        table: &mut ResourceTable,
        module: &mut Module,
        name: &str,
        key: (Source, ResourceInfo, Option<u32>),
    ) -> Result<Declared> {
        if let Some(&declared) = self.by_source.get(&key) {
            return Ok(declared);
        }
        let (source, info, count) = key;
        let binding = self.register(source, info.class(), count)?;
        let reference =
            table.add(self.input.globals.cx, module, Resource::new(name, binding, info));
        self.bound.push(Bound { source, class: info.class(), binding });
        Ok(*self.by_source.entry(key).or_insert(Declared { reference, binding }))
    }

    fn register(
        &mut self,
        source: Source,
        class: ResourceClass,
        count: Option<u32>,
    ) -> Result<Binding> {
        let options = self.input.options;
        let sized = |first: Binding| count.map_or(first.unbounded(), |count| first.array(count));
        let declared = self.counts.entry((source, class)).or_default();
        let aliases = std::mem::replace(declared, *declared + 1);
        let for_sampler =
            options.sampler_bindings.get(&source).filter(|_| class == ResourceClass::SAMPLER);
        match for_sampler.or(options.bindings.get(&source)) {
            Some(_) if aliases > 0 => {
                let message = format_args!(
                    "{source} is used as two types of {class}, which cannot share the register that it is given"
                );
                return Err(Error::new(ErrorKind::Binding, message));
            }
            Some(given) if given.register().is_none() => {
                return Err(Error::new(
                    ErrorKind::Binding,
                    format_args!("the options give {source} no register"),
                ));
            }
            Some(&given) if count.is_none() && given.count() != Some(1) => return Ok(given),
            Some(&given) => return Ok(sized(given)),
            None => {}
        }
        let own = sized(source.default_register());
        let is_in_the_way = match source {
            Source::Descriptor { set, .. } => {
                let last =
                    Source::Descriptor { set, binding: own.last_register().unwrap_or(u32::MAX) };
                self.sources
                    .range(source..=last)
                    .skip(1)
                    .any(|(_, other)| other.classes & bit(class) != 0)
            }
            _ => false,
        };
        Ok(if is_in_the_way || aliases > 0 { sized(source.own_space(aliases)) } else { own })
    }

    fn info(&self, variable: Variable, ty: Id, part: Part, source: Source) -> Result<ResourceInfo> {
        let (globals, shared) =
            (self.input.globals, self.sources.get(&source).copied().unwrap_or_default());
        let mut flags = UavFlags::empty();
        flags.set(
            UavFlags::GLOBALLY_COHERENT,
            shared.is_coherent || globals.module.code.has_coherent_access,
        );
        flags.set(UavFlags::RASTERIZER_ORDERED, self.input.properties.is_interlocked);
        Ok(match (&globals.ty(ty)?.kind, part) {
            (Kind::Sampler | Kind::SampledImage(_), Part::Sampler { compares }) => {
                ResourceInfo::sampler(if compares {
                    SamplerKind::COMPARISON
                } else {
                    SamplerKind::DEFAULT
                })
            }
            (&Kind::Image(image) | &Kind::SampledImage(image), Part::View) => {
                self.image(image, flags)?
            }
            (Kind::AccelerationStructure, Part::View) => ResourceInfo::acceleration_structure(),
            (Kind::Struct(_), Part::View) if is_storage_buffer(globals, variable, ty) => {
                if shared.is_written {
                    ResourceInfo::rw_raw_buffer(flags)
                } else {
                    ResourceInfo::raw_buffer()
                }
            }
            (Kind::Struct(members), Part::View) => {
                let last = members.last().map(|&last| globals.ty(last)).transpose()?;
                let is_unsized =
                    last.is_some_and(|last| matches!(last.kind, Kind::Array { len: 0, .. }));
                let size = if is_unsized { MAX_CBUFFER_BYTES } else { globals.layout(ty)?.size() };
                if size > MAX_CBUFFER_BYTES {
                    return Err(Error::lacking(format_args!(
                        "constant buffers of {size} bytes: the most is {MAX_CBUFFER_BYTES}"
                    )));
                }
                // Root constants are counted in words.
                ResourceInfo::cbuffer(size.next_multiple_of(4))
            }
            _ => {
                return Err(malformed!(
                    "%{} is not the kind of resource that it is used as",
                    variable.id
                ));
            }
        })
    }

    fn image(&self, image: Image, flags: UavFlags) -> Result<ResourceInfo> {
        let element = self.texel(image)?;
        // With multiview, an input attachment has a layer for each view.
        let has_views = image.dim == Dim::DimSubpassData
            && self.input.globals.module.has_capability(Capability::MultiView);
        let is_array = image.is_array || has_views;
        if image.is_multisample && image.is_storage {
            self.input.require(ShaderModel::V6_7, "a multisample storage image")?;
        }
        let kind = match (image.dim, is_array) {
            _ if image.is_multisample => {
                return Ok(match (image.is_storage, is_array) {
                    (false, false) => ResourceInfo::texture_2d_ms(element, 0),
                    (false, true) => ResourceInfo::texture_2d_ms_array(element, 0),
                    (true, false) => ResourceInfo::rw_texture_2d_ms(element, 0, flags),
                    (true, true) => ResourceInfo::rw_texture_2d_ms_array(element, 0, flags),
                });
            }
            (Dim::DimBuffer, _) => TypedKind::Buffer,
            (Dim::Dim1D, false) => TypedKind::Texture1D,
            (Dim::Dim1D, true) => TypedKind::Texture1DArray,
            (Dim::Dim2D | Dim::DimSubpassData, false) => TypedKind::Texture2D,
            (Dim::Dim2D | Dim::DimSubpassData, true) => TypedKind::Texture2DArray,
            (Dim::Dim3D, _) => TypedKind::Texture3D,
            // Direct3D writes a cube as its six layers.
            (Dim::DimCube, _) if image.is_storage => TypedKind::Texture2DArray,
            (Dim::DimCube, false) => TypedKind::TextureCube,
            (Dim::DimCube, true) => TypedKind::TextureCubeArray,
            (dim, _) => return Err(Error::lacking(format_args!("images of the kind `{dim:?}`"))),
        };
        Ok(if image.is_storage {
            ResourceInfo::rw_typed(kind, element, flags)
        } else {
            ResourceInfo::typed(kind, element)
        })
    }

    /// The element of an image: one channel where atomics may need it, or else four.
    fn texel(&self, image: Image) -> Result<TypedElement> {
        use ImageFormat as F;
        let format = if image.is_storage { image.format } else { F::Unknown };
        let globals = self.input.globals;
        let is_wide = globals.cx.number_bits(globals.value_type(image.component)?) == Some(64);
        let component = match (&globals.ty(image.component)?.kind, format) {
            (Kind::Int { is_signed: true }, _) => {
                if is_wide {
                    ComponentType::I64
                } else {
                    ComponentType::I32
                }
            }
            (Kind::Int { is_signed: false }, _) => {
                if is_wide {
                    ComponentType::U64
                } else {
                    ComponentType::U32
                }
            }
            (_, F::R8 | F::Rg8 | F::Rgba8 | F::R16 | F::Rg16 | F::Rgba16 | F::Rgb10A2) => {
                ComponentType::UNORM_F32
            }
            (
                _,
                F::R8Snorm
                | F::Rg8Snorm
                | F::Rgba8Snorm
                | F::R16Snorm
                | F::Rg16Snorm
                | F::Rgba16Snorm,
            ) => ComponentType::SNORM_F32,
            _ => ComponentType::F32,
        };
        let is_single = is_wide || matches!(format, F::R32f | F::R32i | F::R32ui);
        Ok(TypedElement::new(component, if is_single { 1 } else { 4 }))
    }
}
