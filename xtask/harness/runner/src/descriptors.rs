//! Gives each register that the shaders declare the job's resource, and reads the `u` ones back.

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{DescriptorType, ImageViewType};
use ash::{Device, vk};
use dxil_spirv::binding::ResourceKind;
use protocol::job::{Class, Format, Job, Register, Resource, Sampler, Written, values};

use crate::device::Scope;
use crate::formats;
use crate::memory::{Buffer, Image};
use crate::translate::{Interface, Range};

/// A binding's objects, each made when a shader first asks for it.
#[derive(Default)]
struct Objects<'a> {
    buffer: Option<Buffer<'a>>,
    counter: Option<Buffer<'a>>,
    image: Option<Image<'a>>,
}

pub struct Descriptors<'a> {
    scope: &'a Scope,
    job: &'a Job,
    /// One for each of the job's bindings.
    objects: Vec<Objects<'a>>,
    set: vk::DescriptorSet,
    pub layout: vk::PipelineLayout,
}

impl Range {
    /// Which element of the range a register is.
    fn element(&self, register: Register) -> Option<u32> {
        let element = register.index.checked_sub(self.first.index)?;
        (Register { index: self.first.index, ..register } == self.first && element < self.count)
            .then_some(element)
    }

    fn descriptor_type(&self) -> DescriptorType {
        use ResourceKind::{RawBuffer, StructuredBuffer, TypedBuffer};
        match (self.first.class, self.kind) {
            _ if self.counters => DescriptorType::STORAGE_TEXEL_BUFFER,
            (Class::Constant, _) => DescriptorType::UNIFORM_BUFFER,
            (Class::Sampler, _) => DescriptorType::SAMPLER,
            (_, RawBuffer | StructuredBuffer) => DescriptorType::STORAGE_BUFFER,
            (Class::ReadOnly, TypedBuffer) => DescriptorType::UNIFORM_TEXEL_BUFFER,
            (Class::ReadWrite, TypedBuffer) => DescriptorType::STORAGE_TEXEL_BUFFER,
            (Class::ReadOnly, _) => DescriptorType::SAMPLED_IMAGE,
            (Class::ReadWrite, _) => DescriptorType::STORAGE_IMAGE,
        }
    }

    fn shape(&self) -> Result<ImageViewType> {
        use ResourceKind::*;
        Ok(match self.kind {
            Texture1D => ImageViewType::TYPE_1D,
            Texture1DArray => ImageViewType::TYPE_1D_ARRAY,
            Texture2D | Texture2DMs => ImageViewType::TYPE_2D,
            Texture2DArray | Texture2DMsArray => ImageViewType::TYPE_2D_ARRAY,
            Texture3D => ImageViewType::TYPE_3D,
            TextureCube => ImageViewType::CUBE,
            TextureCubeArray => ImageViewType::CUBE_ARRAY,
            other => bail!("the runner cannot bind a {other:?}"),
        })
    }
}

impl<'a> Descriptors<'a> {
    pub fn bind(
        scope: &'a Scope,
        interface: &Interface,
        job: &'a Job,
        point: vk::PipelineBindPoint,
    ) -> Result<Self> {
        let pushed =
            Vec::from_iter(interface.push_constants.iter().flat_map(|it| it.to_le_bytes()));
        let (set, layout) = allocate_set(scope, &interface.ranges, job, pushed.len() as u32)?;
        if !pushed.is_empty() {
            let stages = vk::ShaderStageFlags::ALL;
            unsafe { scope.cmd_push_constants(scope.commands, layout, stages, 0, &pushed) };
        }
        let objects = job.bindings.iter().map(|_| Objects::default()).collect();
        let mut this = Self { scope, job, objects, set, layout };
        for (slot, range) in (0..).zip(&interface.ranges) {
            for (index, binding) in job.bindings.iter().enumerate() {
                if let Some(element) = range.element(binding.register) {
                    this.write(range, slot, element, index).context(binding.register)?;
                }
            }
        }
        unsafe { scope.cmd_bind_descriptor_sets(scope.commands, point, layout, 0, &[set], &[]) };
        Ok(this)
    }

    fn write(&mut self, range: &Range, slot: u32, element: u32, index: usize) -> Result<()> {
        let (scope, objects, kind) =
            (self.scope, &mut self.objects[index], range.descriptor_type());
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .dst_binding(slot)
            .dst_array_element(element)
            .descriptor_type(kind);
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe {
            scope.update_descriptor_sets(&[write], &[])
        };
        match (&self.job.bindings[index].resource, kind) {
            (Resource::Buffer(data), _) if range.counters => {
                let bytes = data.counter.to_le_bytes();
                let counter = get_or_make(&mut objects.counter, || Buffer::new(scope, &bytes))?;
                update(write.texel_buffer_view(&[counter.view(Format::R32Uint)?]));
            }
            (
                Resource::Buffer(data),
                DescriptorType::UNIFORM_BUFFER | DescriptorType::STORAGE_BUFFER,
            ) => {
                let mut bytes = data.bytes.clone();
                if kind == DescriptorType::UNIFORM_BUFFER {
                    // A constant buffer is read in whole rows, and Direct3D's views are padded so.
                    bytes.resize(bytes.len().next_multiple_of(256), 0);
                }
                let buffer = get_or_make(&mut objects.buffer, || Buffer::new(scope, &bytes))?;
                let info = vk::DescriptorBufferInfo::default().buffer(buffer.handle);
                update(write.buffer_info(&[info.range(vk::WHOLE_SIZE)]));
            }
            (
                Resource::Buffer(data),
                DescriptorType::UNIFORM_TEXEL_BUFFER | DescriptorType::STORAGE_TEXEL_BUFFER,
            ) => {
                let format = data.format.context("a typed buffer needs a format")?;
                let buffer = get_or_make(&mut objects.buffer, || Buffer::new(scope, &data.bytes))?;
                update(write.texel_buffer_view(&[buffer.view(format)?]));
            }
            (
                Resource::Texture(data),
                DescriptorType::SAMPLED_IMAGE | DescriptorType::STORAGE_IMAGE,
            ) => {
                let usage = match kind {
                    DescriptorType::SAMPLED_IMAGE => vk::ImageUsageFlags::SAMPLED,
                    _ => vk::ImageUsageFlags::STORAGE,
                };
                let make = || Image::new(scope, data, range.shape()?, usage);
                let view = get_or_make(&mut objects.image, make)?.view;
                let info = vk::DescriptorImageInfo::default().image_view(view);
                update(write.image_info(&[info.image_layout(vk::ImageLayout::GENERAL)]));
            }
            (Resource::Sampler(data), DescriptorType::SAMPLER) => {
                let info = vk::DescriptorImageInfo::default().sampler(sampler(scope, data)?);
                update(write.image_info(&[info]));
            }
            _ => bail!("the shader wants a {:?} here", range.kind),
        }
        Ok(())
    }

    /// Runs the commands, downloads `targets` too, and returns what is now in the `u` registers.
    pub fn finish(self, targets: &[Image<'_>]) -> Result<Vec<Written>> {
        let bindings = self.job.bindings.iter().zip(&self.objects);
        let outputs = bindings.filter(|(binding, _)| binding.register.class == Class::ReadWrite);
        self.scope.barrier();
        let images = outputs.clone().filter_map(|(_, objects)| objects.image.as_ref());
        for image in images.chain(targets) {
            image.download();
        }
        self.scope.submit()?;

        let mut written = Vec::new();
        for (binding, objects) in outputs {
            // What no shader declares comes back as it went in.
            let (bytes, counter) = match &binding.resource {
                Resource::Buffer(buffer) => (&buffer.bytes, buffer.counter),
                Resource::Texture(texture) => (&texture.bytes, 0),
                Resource::Sampler(_) => bail!("{} cannot hold a sampler", binding.register),
            };
            let staging = objects.image.as_ref().map(|image| &image.staging);
            written.push(Written {
                register: binding.register,
                bytes: objects
                    .buffer
                    .as_ref()
                    .or(staging)
                    .map_or_else(|| bytes.clone(), Buffer::read),
                counter: objects.counter.as_ref().map_or(counter, |made| values(&made.read())[0]),
            });
        }
        Ok(written)
    }
}

fn get_or_make<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match slot {
        Some(made) => Ok(made),
        None => Ok(slot.insert(make()?)),
    }
}

fn allocate_set(
    scope: &Scope,
    ranges: &[Range],
    job: &Job,
    pushed_bytes: u32,
) -> Result<(vk::DescriptorSet, vk::PipelineLayout)> {
    let (mut bindings, mut sizes) = (Vec::new(), Vec::new());
    for (slot, range) in (0..).zip(ranges) {
        let last = job.bindings.iter().filter_map(|binding| range.element(binding.register)).max();
        ensure!(last.is_some() || range.count > 1, "nothing is bound to {}", range.first);
        let count = if range.count == u32::MAX { last.unwrap_or(0) + 1 } else { range.count };
        sizes.push(vk::DescriptorPoolSize { ty: range.descriptor_type(), descriptor_count: count });
        bindings.push(
            vk::DescriptorSetLayoutBinding::default()
                .binding(slot)
                .descriptor_type(range.descriptor_type())
                .descriptor_count(count)
                .stage_flags(vk::ShaderStageFlags::ALL),
        );
    }
    let flags = vec![vk::DescriptorBindingFlags::PARTIALLY_BOUND; bindings.len()];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let layout = scope.create_descriptor_set_layout(&info.push_next(&mut flags), None)?;
        let layouts = [scope.own(layout, Device::destroy_descriptor_set_layout)];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = scope.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(scope.own(pool, Device::destroy_descriptor_pool))
            .set_layouts(&layouts);
        let set = scope.allocate_descriptor_sets(&info)?[0];
        let pushed = vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL);
        let pushed = (pushed_bytes > 0).then_some(pushed.size(pushed_bytes));
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(pushed.as_slice());
        let layout = scope.create_pipeline_layout(&info, None)?;
        Ok((set, scope.own(layout, Device::destroy_pipeline_layout)))
    }
}

fn sampler(scope: &Scope, sampler: &Sampler) -> Result<vk::Sampler> {
    let (filter, between_levels) = if sampler.linear {
        (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR)
    } else {
        (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST)
    };
    let address = if sampler.wrap {
        vk::SamplerAddressMode::REPEAT
    } else {
        vk::SamplerAddressMode::CLAMP_TO_EDGE
    };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(between_levels)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .max_lod(vk::LOD_CLAMP_NONE)
        .compare_enable(sampler.comparison.is_some())
        .compare_op(sampler.comparison.map_or(vk::CompareOp::NEVER, formats::comparison));
    Ok(scope.own(unsafe { scope.create_sampler(&info, None) }?, Device::destroy_sampler))
}
