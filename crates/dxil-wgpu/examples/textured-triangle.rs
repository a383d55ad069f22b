//! Paints a texture with a compute shader, draws a triangle with it, and prints the picture:
//!
//! ```sh
//! cargo run -p dxil-wgpu --example textured-triangle > triangle.ppm
//! ```
//!
//! It is plain wgpu, but for the `dxil_wgpu::` on five types and the `?` after three calls. On Direct3D 12 it needs no DXC.

use wgpu::{BindingResource, TextureUsages};

const SIZE: u32 = 64;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = dxil_wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    eprintln!("{:?}, through DXIL: {}", adapter.get_info().backend, device.uses_dxil());

    let module = device.create_shader_module(wgpu::include_wgsl!("textured-triangle.wgsl"))?;
    let paint = device.create_compute_pipeline(&dxil_wgpu::ComputePipelineDescriptor {
        label: Some("paint"),
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })?;
    let draw = device.create_render_pipeline(&dxil_wgpu::RenderPipelineDescriptor {
        label: Some("draw"),
        layout: None,
        vertex: dxil_wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(dxil_wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })?;

    let texture = |size, usage| {
        device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    };
    let checkers = texture(4, TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING);
    let checkers = checkers.create_view(&Default::default());
    let target = texture(SIZE, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    let sampler = device.create_sampler(&Default::default());
    let entries = [
        wgpu::BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&checkers) },
        wgpu::BindGroupEntry { binding: 1, resource: BindingResource::Sampler(&sampler) },
    ];
    let bind_group = |layout, entries| {
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries,
        })
    };

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&paint);
    pass.set_bind_group(0, &bind_group(paint.get_bind_group_layout(0), &entries[..1]), &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    });
    pass.set_pipeline(&draw);
    pass.set_bind_group(0, &bind_group(draw.get_bind_group_layout(0), &entries), &[]);
    pass.draw(0..3, 0..1);
    drop(pass);

    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (SIZE * SIZE * 4).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(SIZE * 4), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    println!("P3 {SIZE} {SIZE} 255");
    for pixel in buffer.get_mapped_range(..)?.chunks(4) {
        println!("{} {} {}", pixel[0], pixel[1], pixel[2]);
    }
    Ok(())
}
