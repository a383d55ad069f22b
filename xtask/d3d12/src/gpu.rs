//! A Direct3D 12 device, and moving data to and from it.

use anyhow::{Result, anyhow, ensure};
use pollster::block_on;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{BufferUsages, Features, InstanceFlags, TextureFormat, TextureUsages};

pub(crate) struct Gpu {
    pub(crate) device: dxil_wgpu::Device,
    pub(crate) queue: wgpu::Queue,
}

/// The shape of a texture.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) format: TextureFormat,
    pub(crate) dimension: wgpu::TextureDimension,
    /// Width, height, and depth or layers.
    pub(crate) size: [u32; 3],
    pub(crate) levels: u32,
    pub(crate) samples: u32,
}

impl Shape {
    pub(crate) fn plain(format: TextureFormat, [width, height]: [u32; 2]) -> Self {
        let dimension = wgpu::TextureDimension::D2;
        Self { format, dimension, size: [width, height, 1], levels: 1, samples: 1 }
    }
}

pub(crate) fn descriptor(
    compiler: wgpu::Dx12Compiler,
    flags: InstanceFlags,
) -> wgpu::InstanceDescriptor {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::DX12;
    descriptor.flags = flags | InstanceFlags::VALIDATION;
    descriptor.backend_options.dx12.shader_compiler = compiler;
    descriptor
}

/// Software where there is a choice, which on Windows is WARP.
pub(crate) fn adapter(
    compiler: wgpu::Dx12Compiler,
    flags: InstanceFlags,
) -> Result<dxil_wgpu::Adapter> {
    let instance = dxil_wgpu::Instance::new(descriptor(compiler, flags));
    let software =
        wgpu::RequestAdapterOptions { force_fallback_adapter: true, ..Default::default() };
    let adapter = block_on(instance.request_adapter(&software));
    Ok(adapter.or_else(|_| block_on(instance.request_adapter(&Default::default())))?)
}

fn all_of(features: Features, limits: wgpu::Limits) -> wgpu::DeviceDescriptor<'static> {
    let unwanted = Features::all_experimental_mask()
        | Features::MAPPABLE_PRIMARY_BUFFERS
        | Features::PASSTHROUGH_SHADERS;
    let required_features = features - unwanted;
    wgpu::DeviceDescriptor { required_features, required_limits: limits, ..Default::default() }
}

impl Gpu {
    pub(crate) fn without_dxc(flags: InstanceFlags) -> Result<Self> {
        let adapter = adapter(wgpu::Dx12Compiler::Fxc, flags)?;
        let descriptor = all_of(adapter.features(), adapter.limits());
        let (device, queue) = block_on(adapter.request_device(&descriptor))?;
        ensure!(device.uses_dxil(), "the device takes no DXIL");
        Ok(Self { device, queue })
    }

    pub(crate) fn with_dxc(compiler: wgpu::Dx12Compiler) -> Result<Self> {
        let adapter = adapter(compiler, InstanceFlags::VALIDATION_INDIRECT_CALL)?;
        let plain: &wgpu::Adapter = &adapter;
        let (device, queue) =
            block_on(plain.request_device(&all_of(plain.features(), plain.limits())))?;
        let device = dxil_wgpu::Device::new(device, plain, InstanceFlags::empty());
        ensure!(!device.uses_dxil(), "the control takes our DXIL");
        Ok(Self { device, queue })
    }

    /// Turns the errors that wgpu would panic on into the result.
    pub(crate) fn catching<T>(&self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let result = body();
        match [validation, internal].map(|scope| block_on(scope.pop())) {
            [Some(error), _] | [_, Some(error)] => Err(anyhow!("{error}")),
            [None, None] => result,
        }
    }

    pub(crate) fn buffer(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// With no `texels` it is zero. They have no padding, and the largest level comes first.
    pub(crate) fn texture(
        &self,
        shape: Shape,
        usage: TextureUsages,
        texels: &[u8],
    ) -> wgpu::Texture {
        let [width, height, depth_or_array_layers] = shape.size;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: shape.levels,
            sample_count: shape.samples,
            dimension: shape.dimension,
            format: shape.format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        if texels.is_empty() {
            return self.device.create_texture(&descriptor);
        }
        self.device.create_texture_with_data(
            &self.queue,
            &descriptor,
            TextureDataOrder::MipMajor,
            texels,
        )
    }

    pub(crate) fn read_buffer(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
        self.read(buffer.size(), |encoder, to| {
            encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None)
        })
    }

    /// The texels of the first level, with no padding.
    pub(crate) fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
        let pitch = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(pitch),
            rows_per_image: Some(texture.height()),
        };
        let size = pitch * texture.height() * texture.depth_or_array_layers();
        let padded = self.read(size.into(), |encoder, buffer| {
            let to = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
        })?;
        Ok(padded.chunks(pitch as usize).flat_map(|line| &line[..row as usize]).copied().collect())
    }

    fn read(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let mapped = self.device.create_buffer(&descriptor);
        self.submit(|encoder| {
            copy(encoder, &mapped);
            encoder.map_buffer_on_submit(&mapped, wgpu::MapMode::Read, .., |_| {});
        });
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(mapped.get_mapped_range(..)?.to_vec())
    }

    pub(crate) fn clear_depth(&self, view: &wgpu::TextureView, depth: f32) {
        self.submit(|encoder| {
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depth_attachment(view, depth)),
                ..Default::default()
            });
        });
    }

    pub(crate) fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        [x, y, z]: [u32; 3],
        is_indirect: bool,
    ) {
        if is_indirect {
            pass.dispatch_workgroups_indirect(
                &self.buffer(&bytes_of(&[x, y, z]), BufferUsages::INDIRECT),
                0,
            );
        } else {
            pass.dispatch_workgroups(x, y, z);
        }
    }

    pub(crate) fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }
}

pub(crate) fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A depth buffer that starts at `depth`.
pub(crate) fn depth_attachment(
    view: &wgpu::TextureView,
    depth: f32,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let operations =
        wgpu::Operations { load: wgpu::LoadOp::Clear(depth), store: wgpu::StoreOp::Store };
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(operations), stencil_ops: None }
}
