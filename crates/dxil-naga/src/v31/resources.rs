//! Declares the resources that an entry point uses, and those that wgpu's conventions add.

use std::collections::{BTreeMap, BTreeSet};

use dxil::ir::Context;
use dxil::resources::{
    Binding, Resource, ResourceInfo, ResourceRef, TypedElement, TypedKind, UavFlags,
};
use dxil::shader::Shader;
use dxil::{ComponentType, SamplerKind};
use naga::proc::IndexableLength;
use naga::valid::FunctionInfo;
use naga::{
    AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension, MemoryDecorations, Module,
    Scalar, ScalarKind, StorageAccess, StorageFormat, TypeInner,
};

use super::bindings::Bindings;
use super::interface::Interface;
use crate::error::{Error, ErrorKind, Result};

/// Direct3D's limit on a sampler heap, which wgpu binds whole.
const HEAP_SAMPLERS: u32 = 2048;

/// The bytes of a sampler's index, a dynamic offset or a special constant.
pub(super) const WORD_BYTES: u32 = 4;

/// The first vertex, the first instance and a spare word; or the three counts of workgroups.
const SPECIAL_WORDS: u32 = 3;

pub(super) struct Resources {
    /// By the position of their globals.
    pub(super) globals: Vec<Option<Bound>>,
    pub(super) special_constants: Option<ResourceRef>,
}

/// A global that is a resource, or an array of them.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub(super) resource: ResourceRef,
    /// How many there are, if that is known.
    pub(super) count: Option<u32>,
    /// For a sampler in a heap, the word that holds the index of the first.
    pub(super) heap_index: Option<Word>,
    /// The word that holds a storage buffer's dynamic offset.
    pub(super) dynamic_offset: Option<Word>,
    /// The planes of an external texture, whose own resource holds its parameters.
    pub(super) planes: Option<[ResourceRef; 3]>,
}

/// One `u32` of a buffer that wgpu fills in.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) buffer: ResourceRef,
    pub(super) position: u32,
}

/// The resources that several globals share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shared {
    Heap { is_comparison: bool },
    SamplerIndices { group: u32 },
    DynamicOffsets { group: u32 },
}

struct Declarer<'a> {
    cx: &'a Context,
    shader: &'a mut Shader,
    module: &'a Module,
    bindings: &'a Bindings<'a>,
    shared: BTreeMap<Shared, ResourceRef>,
}

impl Resources {
    pub(super) fn declare(
        cx: &Context,
        shader: &mut Shader,
        module: &Module,
        uses: &FunctionInfo,
        interface: &Interface,
        bindings: &Bindings<'_>,
    ) -> Result<Self> {
        let mut special_constants = None;
        if interface.needs_special_constants() {
            let buffer = Resource::cbuffer(
                "_NagaConstants",
                bindings.special_constants()?,
                SPECIAL_WORDS * WORD_BYTES,
            );
            special_constants = Some(shader.add_resource(cx, buffer));
        }
        let mut declarer = Declarer { cx, shader, module, bindings, shared: BTreeMap::new() };
        let declare = |(handle, global): (Handle<GlobalVariable>, _)| {
            let bound = if uses[handle].is_empty() { Ok(None) } else { declarer.global(global) };
            bound.map_err(|error| error.or_at(module.global_variables.get_span(handle).to_range()))
        };
        Ok(Self {
            globals: module.global_variables.iter().map(declare).collect::<Result<_>>()?,
            special_constants,
        })
    }
}

/// Adds the module's resources that a finished shader lacks. `uses` are those of its entry point.
pub(super) fn add_unused(
    cx: &Context,
    shader: &mut Shader,
    module: &Module,
    uses: &FunctionInfo,
    bindings: &Bindings<'_>,
) -> Result<()> {
    let mut globals = Vec::from_iter(module.global_variables.iter());
    globals.sort_by_key(|&(handle, _)| uses[handle].is_empty());
    let mut all = Shader::new(shader.shader_model());
    let mut declarer = Declarer { cx, shader: &mut all, module, bindings, shared: BTreeMap::new() };
    let mut seen = BTreeSet::new();
    for (handle, global) in globals {
        let is_resource = global.binding.is_some() || global.space == AddressSpace::Immediate;
        if !is_resource || !seen.insert(global.binding) {
            continue;
        }
        // A pipeline layout need not have what its shaders do not use.
        if let Err(error) = declarer.global(global)
            && error.kind() != ErrorKind::Binding
        {
            return Err(error.or_at(module.global_variables.get_span(handle).to_range()));
        }
    }
    let start = |it: &Resource| (it.class(), it.binding().space(), it.binding().register());
    let present = BTreeSet::from_iter(shader.resources.iter().map(start));
    for resource in all.resources.iter().filter(|it| !present.contains(&start(it))) {
        shader
            .add_resource(cx, Resource::new(resource.name(), resource.binding(), *resource.info()));
    }
    Ok(())
}

impl Declarer<'_> {
    fn shared(&mut self, key: Shared, resource: impl FnOnce() -> Resource) -> ResourceRef {
        *self.shared.entry(key).or_insert_with(|| self.shader.add_resource(self.cx, resource()))
    }

    fn add(&mut self, global: &GlobalVariable, binding: Binding, info: ResourceInfo) -> Bound {
        let resource = Resource::new(global.name.as_deref().unwrap_or_default(), binding, info);
        let resource = self.shader.add_resource(self.cx, resource);
        Bound {
            resource,
            count: binding.count(),
            heap_index: None,
            dynamic_offset: None,
            planes: None,
        }
    }

    fn external_texture(&mut self, global: &GlobalVariable) -> Result<Bound> {
        let parts = global.binding.zip(self.module.special_types.external_texture_params);
        let (at, ty) =
            parts.ok_or_else(|| Error::invalid("an external texture has no parameters"))?;
        let (planes, params) = self.bindings.external_texture(at)?;
        let name = global.name.as_deref().unwrap_or_default();
        let info = texture(ImageDimension::D2, false, ImageClass::External);
        let planes = std::array::from_fn(|index| {
            let plane = Resource::new(format!("{name}_plane{index}"), planes[index], info);
            self.shader.add_resource(self.cx, plane)
        });
        let size = self.module.types[ty].inner.size(self.module.to_ctx());
        let params = Resource::cbuffer(format!("{name}_params"), params, size);
        let resource = self.shader.add_resource(self.cx, params);
        Ok(Bound {
            resource,
            count: Some(1),
            heap_index: None,
            dynamic_offset: None,
            planes: Some(planes),
        })
    }

    fn global(&mut self, global: &GlobalVariable) -> Result<Option<Bound>> {
        let module = self.module;
        let (inner, count) = match module.types[global.ty].inner {
            TypeInner::BindingArray { base, size } => match size.resolve(module.to_ctx()) {
                Ok(IndexableLength::Known(count)) => (&module.types[base].inner, Some(count)),
                Ok(IndexableLength::Dynamic) => (&module.types[base].inner, None),
                Err(cause) => return Err(Error::new(ErrorKind::Override, cause)),
            },
            ref inner => (inner, Some(1)),
        };
        let info = match (global.space, inner) {
            (
                AddressSpace::Function
                | AddressSpace::Private
                | AddressSpace::WorkGroup
                | AddressSpace::TaskPayload,
                _,
            ) => {
                return Ok(None);
            }
            (AddressSpace::Immediate, _) => {
                // naga declares them as whole rows.
                let info = ResourceInfo::cbuffer(
                    inner.size(module.to_ctx()).next_multiple_of(4 * WORD_BYTES),
                );
                return Ok(Some(self.add(global, self.bindings.immediates()?, info)));
            }
            (AddressSpace::Uniform, _) => ResourceInfo::cbuffer(inner.size(module.to_ctx())),
            (AddressSpace::Storage { access }, _) => {
                storage_buffer(access, global.memory_decorations)?
            }
            (AddressSpace::Handle, TypeInner::Image { class: ImageClass::External, .. }) => {
                return self.external_texture(global).map(Some);
            }
            (AddressSpace::Handle, &TypeInner::Image { dim, arrayed, class }) => {
                texture(dim, arrayed, class)
            }
            (AddressSpace::Handle, &TypeInner::Sampler { comparison }) => {
                ResourceInfo::sampler(if comparison {
                    SamplerKind::COMPARISON
                } else {
                    SamplerKind::DEFAULT
                })
            }
            (AddressSpace::Handle, _) => ResourceInfo::acceleration_structure(),
            (AddressSpace::RayPayload | AddressSpace::IncomingRayPayload, _) => {
                return Err(Error::unsupported("ray tracing pipelines"));
            }
        };
        let at = global.binding.ok_or_else(|| Error::invalid("a resource has no binding"))?;
        let (slot, group) = (self.bindings.slot(at, count)?, at.group);

        if let TypeInner::Sampler { comparison: is_comparison } = *inner
            && let Some(heap) = self.bindings.sampler_heap(is_comparison)
        {
            let name = if is_comparison { "nagaComparisonSamplerHeap" } else { "nagaSamplerHeap" };
            let resource = self.shared(Shared::Heap { is_comparison }, || {
                Resource::new(name, heap.array(HEAP_SAMPLERS), info)
            });
            let indices = self.bindings.sampler_indices(group)?;
            let buffer = self.shared(Shared::SamplerIndices { group }, || {
                Resource::structured_buffer(
                    format!("nagaGroup{group}SamplerIndexArray"),
                    indices,
                    WORD_BYTES,
                )
            });
            let heap_index = slot.binding.register().map(|position| Word { buffer, position });
            let count = slot.binding.count();
            return Ok(Some(Bound {
                resource,
                count,
                heap_index,
                dynamic_offset: None,
                planes: None,
            }));
        }

        let mut dynamic_offset = None;
        if let (Some(position), AddressSpace::Storage { .. }) = (slot.dynamic_offset, global.space)
        {
            let (binding, words) = self.bindings.dynamic_offsets(group, position)?;
            let buffer = self.shared(Shared::DynamicOffsets { group }, || {
                Resource::cbuffer(
                    format!("__dynamic_buffer_offsets{group}"),
                    binding,
                    words.saturating_mul(WORD_BYTES),
                )
            });
            dynamic_offset = Some(Word { buffer, position });
        }
        Ok(Some(Bound { dynamic_offset, ..self.add(global, slot.binding, info) }))
    }
}

fn storage_buffer(access: StorageAccess, decorations: MemoryDecorations) -> Result<ResourceInfo> {
    if decorations.contains(MemoryDecorations::VOLATILE) {
        return Err(Error::unsupported("`@volatile` buffers"));
    }
    let mut flags = UavFlags::empty();
    flags.set(UavFlags::GLOBALLY_COHERENT, decorations.contains(MemoryDecorations::COHERENT));
    let is_writable = access.contains(StorageAccess::STORE);
    Ok(if is_writable { ResourceInfo::rw_raw_buffer(flags) } else { ResourceInfo::raw_buffer() })
}

fn texture(dimension: ImageDimension, is_array: bool, class: ImageClass) -> ResourceInfo {
    let kind = match (dimension, is_array) {
        (ImageDimension::D1, false) => TypedKind::Texture1D,
        (ImageDimension::D1, true) => TypedKind::Texture1DArray,
        (ImageDimension::D2, false) => TypedKind::Texture2D,
        (ImageDimension::D2, true) => TypedKind::Texture2DArray,
        (ImageDimension::D3, _) => TypedKind::Texture3D,
        (ImageDimension::Cube, false) => TypedKind::TextureCube,
        (ImageDimension::Cube, true) => TypedKind::TextureCubeArray,
    };
    let element = match class {
        ImageClass::Sampled { kind, .. } => {
            TypedElement::new(component_type(Scalar { kind, width: 4 }), 4)
        }
        ImageClass::Depth { .. } => TypedElement::new(ComponentType::F32, 1),
        ImageClass::Storage { format, .. } => {
            return ResourceInfo::rw_typed(kind, texel(format), UavFlags::empty());
        }
        ImageClass::External => TypedElement::new(ComponentType::F32, 4),
    };
    match (class.is_multisampled(), is_array) {
        (true, false) => ResourceInfo::texture_2d_ms(element, 0),
        (true, true) => ResourceInfo::texture_2d_ms_array(element, 0),
        (false, _) => ResourceInfo::typed(kind, element),
    }
}

/// The element of a storage texture: one channel, which atomics need, or else four.
fn texel(format: StorageFormat) -> TypedElement {
    use StorageFormat as F;
    let component = match format {
        F::R8Unorm | F::Rg8Unorm | F::Rgba8Unorm | F::Bgra8Unorm | F::Rgb10a2Unorm => {
            ComponentType::UNORM_F32
        }
        F::R16Unorm | F::Rg16Unorm | F::Rgba16Unorm => ComponentType::UNORM_F32,
        F::R8Snorm | F::Rg8Snorm | F::Rgba8Snorm => ComponentType::SNORM_F32,
        F::R16Snorm | F::Rg16Snorm | F::Rgba16Snorm => ComponentType::SNORM_F32,
        _ => component_type(format.into()),
    };
    let is_single = matches!(format, F::R8Unorm | F::R8Snorm | F::R8Uint | F::R8Sint)
        || matches!(format, F::R16Unorm | F::R16Snorm | F::R16Uint | F::R16Sint | F::R16Float)
        || matches!(format, F::R32Uint | F::R32Sint | F::R32Float | F::R64Uint);
    TypedElement::new(component, if is_single { 1 } else { 4 })
}

pub(super) fn component_type(scalar: Scalar) -> ComponentType {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => ComponentType::I1,
        (ScalarKind::Float, 2) => ComponentType::F16,
        (ScalarKind::Float, 4) => ComponentType::F32,
        (ScalarKind::Float, 8) => ComponentType::F64,
        (ScalarKind::Sint, 2) => ComponentType::I16,
        (ScalarKind::Sint, 4) => ComponentType::I32,
        (ScalarKind::Sint, 8) => ComponentType::I64,
        (ScalarKind::Uint, 2) => ComponentType::U16,
        (ScalarKind::Uint, 4) => ComponentType::U32,
        (ScalarKind::Uint, 8) => ComponentType::U64,
        _ => ComponentType::INVALID,
    }
}
