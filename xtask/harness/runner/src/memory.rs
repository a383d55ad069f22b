//! Buffers and images, filled from a job's bytes and read back afterwards.

use std::{ptr, slice};

use anyhow::{Result, ensure};
use ash::{Device, vk};
use protocol::job::{Format, Texture};

use crate::device::Scope;
use crate::formats;

/// Lavapipe has one type of memory, which the host sees and need not flush.
const MEMORY_TYPE: u32 = 0;

fn allocate(scope: &Scope, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
    let mut flags =
        vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
    let info = vk::MemoryAllocateInfo::default()
        .push_next(&mut flags)
        .allocation_size(needs.size)
        .memory_type_index(MEMORY_TYPE);
    Ok(scope.own(unsafe { scope.allocate_memory(&info, None) }?, Device::free_memory))
}

pub struct Buffer<'a> {
    scope: &'a Scope,
    pub handle: vk::Buffer,
    mapped: *const u8,
    length: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(scope: &'a Scope, bytes: &[u8]) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        ensure!(!bytes.is_empty(), "a buffer cannot be empty");
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
            | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        unsafe {
            let handle = scope.own(scope.create_buffer(&info, None)?, Device::destroy_buffer);
            let memory = allocate(scope, scope.get_buffer_memory_requirements(handle))?;
            scope.bind_buffer_memory(handle, memory, 0)?;
            let mapped = scope.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            ptr::copy_nonoverlapping(bytes.as_ptr(), mapped, bytes.len());
            Ok(Self { scope, handle, mapped, length: bytes.len() })
        }
    }

    pub fn view(&self, format: Format) -> Result<vk::BufferView> {
        let info = vk::BufferViewCreateInfo::default()
            .buffer(self.handle)
            .format(formats::format(format))
            .range(vk::WHOLE_SIZE);
        let view = unsafe { self.scope.create_buffer_view(&info, None) }?;
        Ok(self.scope.own(view, Device::destroy_buffer_view))
    }

    pub fn address(&self) -> vk::DeviceAddress {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.handle);
        unsafe { self.scope.get_buffer_device_address(&info) }
    }

    pub fn read(&self) -> Vec<u8> {
        unsafe { slice::from_raw_parts(self.mapped, self.length) }.to_vec()
    }
}

/// An image that stays in the general layout, with a view of all of it.
pub struct Image<'a> {
    handle: vk::Image,
    pub view: vk::ImageView,
    /// The texels as the job lays them out: first what goes in, and after `download` what came out.
    pub staging: Buffer<'a>,
    levels: Vec<vk::BufferImageCopy>,
}

impl<'a> Image<'a> {
    pub fn new(
        scope: &'a Scope,
        texture: &Texture,
        shape: vk::ImageViewType,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self> {
        use vk::ImageViewType as Shape;
        let [width, height, third] = texture.size;
        let (image_type, depth, layers) = match shape {
            Shape::TYPE_1D | Shape::TYPE_1D_ARRAY => (vk::ImageType::TYPE_1D, 1, third),
            Shape::TYPE_3D => (vk::ImageType::TYPE_3D, third, 1),
            _ => (vk::ImageType::TYPE_2D, 1, third),
        };
        let extent = vk::Extent3D { width, height, depth };
        let all = vk::ImageSubresourceRange::default()
            .aspect_mask(match texture.format {
                Format::D32Float => vk::ImageAspectFlags::DEPTH,
                _ => vk::ImageAspectFlags::COLOR,
            })
            .level_count(texture.mip_levels)
            .layer_count(layers);
        let info = vk::ImageCreateInfo::default()
            .flags(match shape {
                Shape::CUBE | Shape::CUBE_ARRAY => vk::ImageCreateFlags::CUBE_COMPATIBLE,
                _ => vk::ImageCreateFlags::empty(),
            })
            .image_type(image_type)
            .format(formats::format(texture.format))
            .extent(extent)
            .mip_levels(texture.mip_levels)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::from_raw(texture.samples))
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let levels = if texture.samples == 1 { levels(texture, extent, all)? } else { Vec::new() };
        let staging = Buffer::new(scope, &texture.bytes)?;
        unsafe {
            let handle = scope.own(scope.create_image(&info, None)?, Device::destroy_image);
            let memory = allocate(scope, scope.get_image_memory_requirements(handle))?;
            scope.bind_image_memory(handle, memory, 0)?;
            let view = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(shape)
                .format(info.format)
                .subresource_range(all);
            let view = scope.own(scope.create_image_view(&view, None)?, Device::destroy_image_view);
            let image = Self { handle, view, staging, levels };
            image.upload(all);
            Ok(image)
        }
    }

    fn upload(&self, all: vk::ImageSubresourceRange) {
        let (scope, image, layout) = (self.staging.scope, self.handle, vk::ImageLayout::GENERAL);
        let commands = scope.commands;
        let barriers = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .new_layout(layout)
            .image(image)
            .subresource_range(all)];
        let transition = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        unsafe {
            scope.cmd_pipeline_barrier2(commands, &transition);
            if !self.levels.is_empty() {
                let staging = self.staging.handle;
                scope.cmd_copy_buffer_to_image(commands, staging, image, layout, &self.levels);
            } else if all.aspect_mask == vk::ImageAspectFlags::DEPTH {
                let zero = Default::default();
                scope.cmd_clear_depth_stencil_image(commands, image, layout, &zero, &[all]);
            } else {
                scope.cmd_clear_color_image(commands, image, layout, &Default::default(), &[all]);
            }
        }
        scope.barrier();
    }

    pub fn download(&self) {
        let Buffer { scope, handle: staging, .. } = self.staging;
        let (image, layout) = (self.handle, vk::ImageLayout::GENERAL);
        unsafe {
            scope.cmd_copy_image_to_buffer(scope.commands, image, layout, staging, &self.levels);
        }
    }
}

/// Where each mip level lies in a texture's bytes.
fn levels(
    texture: &Texture,
    extent: vk::Extent3D,
    all: vk::ImageSubresourceRange,
) -> Result<Vec<vk::BufferImageCopy>> {
    let (mut levels, mut end) = (Vec::new(), 0);
    for level in 0..texture.mip_levels {
        let [width, height, depth] =
            [extent.width, extent.height, extent.depth].map(|side| (side >> level).max(1));
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(all.aspect_mask)
            .mip_level(level)
            .layer_count(all.layer_count);
        levels.push(
            vk::BufferImageCopy::default()
                .buffer_offset(end)
                .image_subresource(layers)
                .image_extent(vk::Extent3D { width, height, depth }),
        );
        end += u64::from(width * height * depth * all.layer_count * texture.format.size());
    }
    let given = texture.bytes.len() as u64;
    ensure!(given == end, "the texture takes {end} bytes, not {given}");
    Ok(levels)
}
