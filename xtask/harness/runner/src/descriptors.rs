//! Gives each register that the shaders declare the job's resource, and reads the `u` ones back.

use anyhow::{Context, Result, bail, ensure};
use ash::vk::DescriptorType;
use ash::{Device, vk};
use protocol::job::{
    Class, Descriptor, Format, Job, Kind, Register, Resource, Sampler, Shape, Written, values,
};

use crate::device::Scope;
use crate::memory::{Buffer, Image};
use crate::translate::Interface;
use crate::{formats, scene};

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
    sets: Vec<vk::DescriptorSet>,
    pub layout: vk::PipelineLayout,
}

/// Which element of a descriptor's array a register is.
fn element(descriptor: &Descriptor, register: Register) -> Option<u32> {
    let Descriptor { first, count, .. } = *descriptor;
    let element = register.index.checked_sub(first.index)?;
    (Register { index: first.index, ..register } == first && element < count).then_some(element)
}

fn descriptor_type(descriptor: &Descriptor) -> DescriptorType {
    match (descriptor.kind, descriptor.first.class) {
        (Kind::Buffer, Class::Constant) => DescriptorType::UNIFORM_BUFFER,
        (Kind::Buffer, _) => DescriptorType::STORAGE_BUFFER,
        (Kind::TypedBuffer, Class::ReadOnly) => DescriptorType::UNIFORM_TEXEL_BUFFER,
        (Kind::TypedBuffer | Kind::Counter, _) => DescriptorType::STORAGE_TEXEL_BUFFER,
        (Kind::Texture(_), Class::ReadOnly) => DescriptorType::SAMPLED_IMAGE,
        (Kind::Texture(_), _) => DescriptorType::STORAGE_IMAGE,
        (Kind::Sampler, _) => DescriptorType::SAMPLER,
        (Kind::CombinedSampler(_), _) => DescriptorType::COMBINED_IMAGE_SAMPLER,
        // Lavapipe reads one through its descriptor alone, so it need not be attached too.
        (Kind::InputAttachment, _) => DescriptorType::INPUT_ATTACHMENT,
        (Kind::Scene, _) => DescriptorType::ACCELERATION_STRUCTURE_KHR,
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
        let (sets, layout) =
            allocate_sets(scope, &interface.descriptors, job, pushed.len() as u32)?;
        if !pushed.is_empty() {
            let stages = vk::ShaderStageFlags::ALL;
            unsafe { scope.cmd_push_constants(scope.commands, layout, stages, 0, &pushed) };
        }
        let objects = job.bindings.iter().map(|_| Objects::default()).collect();
        let mut this = Self { scope, job, objects, sets, layout };
        for descriptor in &interface.descriptors {
            for (index, binding) in job.bindings.iter().enumerate() {
                if let Some(element) = element(descriptor, binding.register) {
                    this.write(descriptor, element, index).context(binding.register)?;
                }
            }
        }
        unsafe {
            scope.cmd_bind_descriptor_sets(scope.commands, point, layout, 0, &this.sets, &[])
        };
        Ok(this)
    }

    fn write(&mut self, descriptor: &Descriptor, element: u32, index: usize) -> Result<()> {
        let (scope, objects, kind) =
            (self.scope, &mut self.objects[index], descriptor_type(descriptor));
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.sets[descriptor.set as usize])
            .dst_binding(descriptor.binding)
            .dst_array_element(element)
            .descriptor_type(kind);
        let update = |write: vk::WriteDescriptorSet<'_>| unsafe {
            scope.update_descriptor_sets(&[write], &[])
        };
        match (&self.job.bindings[index].resource, kind) {
            (Resource::Buffer(data), _) if descriptor.kind == Kind::Counter => {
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
            (Resource::Texture(data), _) => {
                let shape = match descriptor.kind {
                    Kind::Texture(shape) | Kind::CombinedSampler(shape) => shape,
                    Kind::InputAttachment => Shape::D2,
                    other => bail!("the shader wants a {other:?} here"),
                };
                let usage = match kind {
                    DescriptorType::STORAGE_IMAGE => vk::ImageUsageFlags::STORAGE,
                    DescriptorType::INPUT_ATTACHMENT => vk::ImageUsageFlags::INPUT_ATTACHMENT,
                    _ => vk::ImageUsageFlags::SAMPLED,
                };
                let make = || Image::new(scope, data, formats::shape(shape), usage);
                let view = get_or_make(&mut objects.image, make)?.view;
                let mut info = vk::DescriptorImageInfo::default().image_view(view);
                if kind == DescriptorType::COMBINED_IMAGE_SAMPLER {
                    let at =
                        Register { class: Class::Sampler, ..self.job.bindings[index].register };
                    let bound = self.job.bindings.iter().find(|it| it.register == at);
                    let Some(Resource::Sampler(data)) = bound.map(|it| &it.resource) else {
                        bail!("no sampler is bound to {at}")
                    };
                    info = info.sampler(sampler(scope, data)?);
                }
                update(write.image_info(&[info.image_layout(vk::ImageLayout::GENERAL)]));
            }
            (Resource::Scene(data), DescriptorType::ACCELERATION_STRUCTURE_KHR) => {
                let built = [scene::build(scope, data)?];
                let mut info = vk::WriteDescriptorSetAccelerationStructureKHR::default()
                    .acceleration_structures(&built);
                update(write.descriptor_count(1).push_next(&mut info));
            }
            (Resource::Sampler(data), DescriptorType::SAMPLER) => {
                let info = vk::DescriptorImageInfo::default().sampler(sampler(scope, data)?);
                update(write.image_info(&[info]));
            }
            _ => bail!("the shader wants a {:?} here", descriptor.kind),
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
                Resource::Sampler(_) | Resource::Scene(_) => {
                    bail!("{} cannot be written", binding.register)
                }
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

fn set_layout(
    scope: &Scope,
    bindings: &[vk::DescriptorSetLayoutBinding<'_>],
) -> Result<vk::DescriptorSetLayout> {
    let flags = vec![vk::DescriptorBindingFlags::PARTIALLY_BOUND; bindings.len()];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info =
        vk::DescriptorSetLayoutCreateInfo::default().bindings(bindings).push_next(&mut flags);
    let layout = unsafe { scope.create_descriptor_set_layout(&info, None) }?;
    Ok(scope.own(layout, Device::destroy_descriptor_set_layout))
}

fn allocate_sets(
    scope: &Scope,
    descriptors: &[Descriptor],
    job: &Job,
    pushed_bytes: u32,
) -> Result<(Vec<vk::DescriptorSet>, vk::PipelineLayout)> {
    let last_set = descriptors.iter().map(|it| it.set).max().unwrap_or(0);
    let (mut sets, mut sizes) = (vec![Vec::new(); last_set as usize + 1], Vec::new());
    for descriptor in descriptors {
        let &Descriptor { set, binding, first, count, .. } = descriptor;
        let last = job.bindings.iter().filter_map(|it| element(descriptor, it.register)).max();
        ensure!(last.is_some() || count > 1, "nothing is bound to {first}");
        let count = if count == u32::MAX { last.unwrap_or(0) + 1 } else { count };
        let ty = descriptor_type(descriptor);
        sizes.push(vk::DescriptorPoolSize { ty, descriptor_count: count });
        sets[set as usize].push(
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding)
                .descriptor_type(ty)
                .descriptor_count(count)
                .stage_flags(vk::ShaderStageFlags::ALL),
        );
    }
    let layouts = sets.iter().map(|set| set_layout(scope, set)).collect::<Result<Vec<_>>>()?;
    unsafe {
        let info =
            vk::DescriptorPoolCreateInfo::default().max_sets(last_set + 1).pool_sizes(&sizes);
        let pool = scope.create_descriptor_pool(&info, None)?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(scope.own(pool, Device::destroy_descriptor_pool))
            .set_layouts(&layouts);
        let sets = scope.allocate_descriptor_sets(&info)?;
        let pushed = vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL);
        let pushed = (pushed_bytes > 0).then_some(pushed.size(pushed_bytes));
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(pushed.as_slice());
        let layout = scope.create_pipeline_layout(&info, None)?;
        Ok((sets, scope.own(layout, Device::destroy_pipeline_layout)))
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
