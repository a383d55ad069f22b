//! What a stage's resources ask of a layout: to derive one, or to check one. The rules are WebGPU's, as wgpu applies
//! them to its own shaders.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::{NonZeroU32, NonZeroU64};

use dxil_core::Escaped;
use dxil_naga::v31::naga::{
    AddressSpace, ArraySize, GlobalVariable, Handle, ImageClass, ImageDimension, ResourceBinding,
    ScalarKind, StorageAccess, TypeInner,
};
use wgpu_naga_bridge::{map_naga_stage, map_storage_format_from_naga};
use wgpu_types::{
    BindGroupLayoutEntry, BindingType, BufferBindingType, SamplerBindingType, ShaderStages,
    StorageTextureAccess, TextureSampleType, TextureViewDimension,
};

use super::registers::is_root_descriptor;
use super::{Stage, layout_error};
use crate::PipelineLayout;
use crate::error::{Error, Result};
use crate::interface::Interface;
use crate::layout::MAX_BIND_GROUPS;

/// A resource that a stage uses.
struct Resource<'a> {
    stage: &'a Stage<'a>,
    handle: Handle<GlobalVariable>,
    at: ResourceBinding,
    /// The type that a derived layout gives it. A texture is not filterable yet.
    ty: BindingType,
    array_size: Option<ArraySize>,
}

fn resources<'a>(stage: &'a Stage<'a>) -> impl Iterator<Item = Resource<'a>> {
    let globals = stage.module.global_variables.iter();
    globals.filter_map(|(handle, _)| Resource::new(stage, handle))
}

/// The textures that the stage samples, each with its sampler, in a fixed order.
fn sampling_pairs<'a>(stage: &'a Stage<'a>) -> impl Iterator<Item = [Resource<'a>; 2]> {
    let mut pairs =
        Vec::from_iter(stage.uses().sampling_set.iter().map(|it| [it.image, it.sampler]));
    pairs.sort();
    pairs.into_iter().filter_map(|[image, sampler]| {
        Some([Resource::new(stage, image)?, Resource::new(stage, sampler)?])
    })
}

/// The bytes of immediates that the stage uses.
fn immediate_size(stage: &Stage<'_>) -> u32 {
    let module = stage.module;
    let mut used = module.global_variables.iter().filter(|&(it, _)| !stage.uses()[it].is_empty());
    let immediates = used.find(|(_, global)| global.space == AddressSpace::Immediate);
    immediates.map_or(0, |(_, global)| module.types[global.ty].inner.size(module.to_ctx()))
}

impl<'a> Resource<'a> {
    fn new(stage: &'a Stage<'a>, handle: Handle<GlobalVariable>) -> Option<Self> {
        let (module, global) = (stage.module, &stage.module.global_variables[handle]);
        let at = global.binding.filter(|_| !stage.uses()[handle].is_empty())?;
        let (inner, array_size) = match module.types[global.ty].inner {
            TypeInner::BindingArray { base, size } => (&module.types[base].inner, Some(size)),
            ref inner => (inner, None),
        };
        let ty = match *inner {
            TypeInner::Sampler { comparison: true } => {
                BindingType::Sampler(SamplerBindingType::Comparison)
            }
            TypeInner::Sampler { .. } => BindingType::Sampler(SamplerBindingType::Filtering),
            TypeInner::AccelerationStructure { vertex_return } => {
                BindingType::AccelerationStructure { vertex_return }
            }
            TypeInner::Image { dim, arrayed, class } => texture(dim, arrayed, class),
            _ => BindingType::Buffer {
                ty: match global.space {
                    AddressSpace::Storage { access } => BufferBindingType::Storage {
                        read_only: !access.contains(StorageAccess::STORE),
                    },
                    _ => BufferBindingType::Uniform,
                },
                has_dynamic_offset: false,
                min_binding_size: NonZeroU64::new(inner.size(module.to_ctx()).into()),
            },
        };
        Some(Self { stage, handle, at, ty, array_size })
    }

    fn name(&self) -> String {
        let global = &self.stage.module.global_variables[self.handle];
        let ResourceBinding { group, binding } = self.at;
        let name = Escaped(global.name.as_deref().unwrap_or("_"));
        format!("`{name}` at `@group({group}) @binding({binding})`")
    }

    fn error(&self, fault: impl Display) -> Error {
        let span = self.stage.module.global_variables.get_span(self.handle).to_range();
        self.stage.place(layout_error(format_args!("{} {fault}", self.name())), span)
    }

    fn check(&self, entry: &BindGroupLayoutEntry) -> Result<()> {
        if !is_compatible(self.ty, entry.ty) {
            let [wanted, given] = [self.ty, entry.ty].map(describe);
            return Err(self.error(format_args!("is {wanted}, and the layout has {given}")));
        }
        match (self.array_size, entry.count) {
            (Some(_), None) => {
                return Err(self.error("is a binding array, and the layout gives it no `count`"));
            }
            (Some(ArraySize::Constant(size)), Some(count)) if size > count => {
                let fault = format!("has {size} elements, and the layout's `count` is {count}");
                return Err(self.error(fault));
            }
            _ => {}
        }
        let Some(size) = min_binding_size(self.ty) else { return Ok(()) };
        match min_binding_size(entry.ty) {
            Some(given) if given < size => Err(self.error(format_args!(
                "takes {size} bytes, and the layout's `min_binding_size` is {given}"
            ))),
            // wgpu knows no size to check at each draw, and Direct3D checks no bounds of a root descriptor.
            None if is_root_descriptor(entry) => Err(self.error(format_args!(
                "is a uniform buffer with a dynamic offset, so the layout must give it a \
                 `min_binding_size`, of {size} or more"
            ))),
            _ => Ok(()),
        }
    }
}

fn texture(dimension: ImageDimension, is_array: bool, class: ImageClass) -> BindingType {
    let view_dimension = match (dimension, is_array) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    };
    let (sample_type, multisampled) = match class {
        ImageClass::External => return BindingType::ExternalTexture,
        ImageClass::Storage { format, access } => {
            let access = match access {
                StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                _ if access.contains(StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                _ => StorageTextureAccess::ReadWrite,
            };
            let format = map_storage_format_from_naga(format);
            return BindingType::StorageTexture { access, format, view_dimension };
        }
        ImageClass::Depth { multi } => (TextureSampleType::Depth, multi),
        ImageClass::Sampled { kind: ScalarKind::Sint, multi } => (TextureSampleType::Sint, multi),
        ImageClass::Sampled { kind: ScalarKind::Uint, multi } => (TextureSampleType::Uint, multi),
        ImageClass::Sampled { multi, .. } => {
            (TextureSampleType::Float { filterable: false }, multi)
        }
    };
    BindingType::Texture { sample_type, view_dimension, multisampled }
}

fn min_binding_size(ty: BindingType) -> Option<NonZeroU64> {
    let BindingType::Buffer { min_binding_size, .. } = ty else { return None };
    min_binding_size
}

/// The type without what no shader can declare.
fn as_declared(mut ty: BindingType) -> BindingType {
    match &mut ty {
        BindingType::Buffer { has_dynamic_offset, min_binding_size, .. } => {
            (*has_dynamic_offset, *min_binding_size) = (false, None);
        }
        BindingType::Sampler(kind @ SamplerBindingType::NonFiltering) => {
            *kind = SamplerBindingType::Filtering;
        }
        BindingType::Texture { sample_type: TextureSampleType::Float { filterable }, .. } => {
            *filterable = false;
        }
        _ => {}
    }
    ty
}

fn is_compatible(wanted: BindingType, mut given: BindingType) -> bool {
    if let BindingType::StorageTexture { access: StorageTextureAccess::WriteOnly, .. } = wanted
        && let BindingType::StorageTexture { access, .. } = &mut given
        && *access == StorageTextureAccess::ReadWrite
    {
        *access = StorageTextureAccess::WriteOnly;
    }
    as_declared(wanted) == as_declared(given)
}

fn describe(ty: BindingType) -> String {
    let words = match ty {
        BindingType::Buffer { ty: BufferBindingType::Uniform, .. } => "a uniform buffer",
        BindingType::Buffer { ty: BufferBindingType::Storage { read_only: true }, .. } => {
            "a read-only storage buffer"
        }
        BindingType::Buffer { .. } => "a read-write storage buffer",
        BindingType::Sampler(SamplerBindingType::Comparison) => "a comparison sampler",
        BindingType::Sampler(_) => "a sampler",
        BindingType::ExternalTexture => "an external texture",
        BindingType::AccelerationStructure { vertex_return: false } => "an acceleration structure",
        BindingType::AccelerationStructure { .. } => "an acceleration structure with vertices",
        BindingType::Texture { sample_type, view_dimension, multisampled } => {
            let samples = if multisampled { "multisampled " } else { "" };
            let texels = match sample_type {
                TextureSampleType::Float { .. } => "Float".to_owned(),
                other => format!("{other:?}"),
            };
            return format!("a {samples}`{view_dimension:?}` texture of `{texels}`");
        }
        BindingType::StorageTexture { access, format, view_dimension } => {
            return format!("a `{access:?}` `{view_dimension:?}` storage texture of `{format:?}`");
        }
    };
    words.to_owned()
}

pub(super) fn check(stage: &Stage<'_>, user: &Interface, layout: &PipelineLayout) -> Result<()> {
    let entry_of = |resource: &Resource<'_>| {
        let entry = layout.entry(resource.at.group, resource.at.binding);
        entry
            .ok_or_else(|| resource.error(format_args!("is used by {user}, and not in the layout")))
    };
    for resource in resources(stage) {
        let entry = entry_of(&resource)?;
        if !entry.visibility.contains(user.stage) {
            let fault = format!("is used by {user}, and its `visibility` lacks `{}`", user.stage);
            return Err(resource.error(fault));
        }
        resource.check(entry)?;
    }
    for [texture, sampler] in sampling_pairs(stage) {
        if let BindingType::Texture { sample_type, .. } = entry_of(&texture)?.ty
            && entry_of(&sampler)?.ty == BindingType::Sampler(SamplerBindingType::Filtering)
            && !matches!(
                sample_type,
                TextureSampleType::Float { filterable: true } | TextureSampleType::Depth
            )
        {
            return Err(texture.error(format_args!(
                "is not filterable, and is sampled through the filtering sampler {}",
                sampler.name()
            )));
        }
    }
    let (size, given) = (immediate_size(stage), layout.immediate_size());
    if size > given {
        let message = format!(
            "{user} uses {size} bytes of immediates, and the layout's `immediate_size` is {given}"
        );
        return Err(stage.place(layout_error(message), None));
    }
    Ok(())
}

impl PipelineLayout {
    /// The least layout that suits all of `stages`, which may be those of several pipelines.
    ///
    /// As in wgpu, it has only the resources that are used, no dynamic offsets, and filterable textures where they are
    /// sampled. Unlike wgpu's, it gives a binding array its size, and its bind groups fit other pipelines too.
    ///
    /// # Errors
    ///
    /// If two stages give one binding different types, or a binding array has no size.
    pub fn derive(stages: &[Stage<'_>]) -> Result<Self> {
        let mut entries = BTreeMap::<ResourceBinding, BindGroupLayoutEntry>::new();
        for stage in stages {
            for resource in resources(stage) {
                if resource.at.group as usize >= MAX_BIND_GROUPS {
                    let fault = format!("is past the {MAX_BIND_GROUPS} groups that wgpu allows");
                    return Err(resource.error(fault));
                }
                let count: Option<NonZeroU32> = match resource.array_size {
                    None => None,
                    Some(ArraySize::Constant(size)) => Some(size),
                    Some(_) => {
                        return Err(resource.error("has no fixed size, so it needs a layout"));
                    }
                };
                let (binding, ty, visibility) =
                    (resource.at.binding, resource.ty, ShaderStages::NONE);
                let entry = entries.entry(resource.at).or_insert(BindGroupLayoutEntry {
                    binding,
                    visibility,
                    ty,
                    count,
                });
                if as_declared(entry.ty) != as_declared(ty) {
                    let [here, there] = [ty, entry.ty].map(describe);
                    return Err(resource.error(format_args!("is {here}, and elsewhere {there}")));
                }
                entry.visibility |= map_naga_stage(stage.entry_point().stage);
                entry.count = entry.count.max(count);
                if min_binding_size(ty) > min_binding_size(entry.ty) {
                    entry.ty = ty;
                }
            }
        }
        for [texture, sampler] in stages.iter().flat_map(sampling_pairs) {
            let Some(BindingType::Texture { sample_type, .. }) =
                entries.get_mut(&texture.at).map(|entry| &mut entry.ty)
            else {
                continue;
            };
            match sample_type {
                TextureSampleType::Float { filterable } => *filterable = true,
                TextureSampleType::Depth => {}
                // `textureGather` takes integers, which no sampler may filter.
                TextureSampleType::Sint | TextureSampleType::Uint => {
                    let ty = BindingType::Sampler(SamplerBindingType::NonFiltering);
                    entries.entry(sampler.at).and_modify(|entry| entry.ty = ty);
                }
            }
        }
        let mut groups = [const { Vec::new() }; MAX_BIND_GROUPS];
        for (at, entry) in entries {
            groups[at.group as usize].push(entry);
        }
        let immediates = stages.iter().map(immediate_size).max().unwrap_or(0);
        Ok(Self::new(&groups.each_ref().map(Vec::as_slice))
            .with_immediate_size(immediates.next_multiple_of(4)))
    }
}
