//! Prints the cubes of 0 to 7, from a shader that `build.rs` compiled. It needs Direct3D 12.
//!
//! ```sh
//! cargo run -p ahead-of-time
//! ```

use wgpu::BufferUsages;

const CUBES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cubes.dxil"));

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::DX12;
    let instance = dxil_wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let pipeline = device.create_compute_pipeline(&dxil_wgpu::ComputePipelineDescriptor {
        label: Some("cubes"),
        layout: None,
        module: &device.load_shader_module(CUBES)?,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })?;

    let buffer = |usage| {
        let (label, size, mapped_at_creation) = (None, 32, false);
        device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation })
    };
    let cubes = buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let mapped = buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ);
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: cubes.as_entire_binding() }],
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&cubes, 0, &mapped, 0, None);
    encoder.map_buffer_on_submit(&mapped, wgpu::MapMode::Read, .., |_| {});
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let bytes = mapped.get_mapped_range(..)?;
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    println!("{:?}", Vec::from_iter(words));
    Ok(())
}
