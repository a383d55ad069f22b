//! Builds the acceleration structures of a scene: one for each instance, and one over those.

use anyhow::Result;
use ash::vk::{self, AccelerationStructureTypeKHR as Level};
use protocol::job::{Geometry, Instance, Scene};

use crate::device::Scope;
use crate::memory::Buffer;

/// A geometry, and how many triangles, boxes or instances it has.
type Part = (vk::AccelerationStructureGeometryKHR<'static>, u32);

const POINT_BYTES: u64 = 12;

pub fn build(scope: &Scope, scene: &Scene) -> Result<vk::AccelerationStructureKHR> {
    let mut records = Vec::new();
    for instance in &scene.instances {
        records.extend(record(scope, instance)?);
    }
    let instances =
        vk::AccelerationStructureGeometryInstancesDataKHR::default().data(upload(scope, &records)?);
    let geometry = vk::AccelerationStructureGeometryKHR::default()
        .geometry_type(vk::GeometryTypeKHR::INSTANCES)
        .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
    structure(scope, Level::TOP_LEVEL, &[(geometry, scene.instances.len() as u32)])
}

fn upload(scope: &Scope, words: &[u32]) -> Result<vk::DeviceOrHostAddressConstKHR> {
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    Ok(vk::DeviceOrHostAddressConstKHR { device_address: Buffer::new(scope, &bytes)?.address() })
}

/// The words of a `VkAccelerationStructureInstanceKHR`.
fn record(scope: &Scope, instance: &Instance) -> Result<Vec<u32>> {
    let parts = instance.geometries.iter().map(|geometry| part(scope, geometry));
    let built = structure(scope, Level::BOTTOM_LEVEL, &parts.collect::<Result<Vec<_>>>()?)?;
    let info =
        vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(built);
    let address = unsafe { scope.gpu.rays.get_acceleration_structure_device_address(&info) };
    let mut words = Vec::from(instance.transform.map(f32::to_bits));
    words.extend([instance.id | u32::from(instance.mask) << 24, instance.hit_group]);
    words.extend([address as u32, (address >> 32) as u32]);
    Ok(words)
}

fn part(scope: &Scope, geometry: &Geometry) -> Result<Part> {
    let words = Vec::from_iter(geometry.points.as_flattened().iter().map(|it| it.to_bits()));
    let (data, points) = (upload(scope, &words)?, geometry.points.len() as u32);
    let mut info = vk::AccelerationStructureGeometryKHR::default();
    if geometry.is_opaque {
        info = info.flags(vk::GeometryFlagsKHR::OPAQUE);
    }
    if geometry.has_boxes {
        let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
            .data(data)
            .stride(2 * POINT_BYTES);
        let info = info.geometry_type(vk::GeometryTypeKHR::AABBS);
        return Ok((info.geometry(vk::AccelerationStructureGeometryDataKHR { aabbs }), points / 2));
    }
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(data)
        .vertex_stride(POINT_BYTES)
        .max_vertex(points - 1)
        .index_type(vk::IndexType::NONE_KHR);
    let info = info.geometry_type(vk::GeometryTypeKHR::TRIANGLES);
    Ok((info.geometry(vk::AccelerationStructureGeometryDataKHR { triangles }), points / 3))
}

fn structure(scope: &Scope, level: Level, parts: &[Part]) -> Result<vk::AccelerationStructureKHR> {
    let (geometries, counts): (Vec<_>, Vec<_>) = parts.iter().copied().unzip();
    let info =
        vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
    let (rays, mut sizes) = (scope.gpu.rays.clone(), Default::default());
    let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
    unsafe { rays.get_acceleration_structure_build_sizes(on_device, &info, &counts, &mut sizes) };
    let storage = Buffer::new(scope, &vec![0; sizes.acceleration_structure_size as usize])?;
    let scratch = Buffer::new(scope, &vec![0; sizes.build_scratch_size.max(1) as usize])?;
    let create = vk::AccelerationStructureCreateInfoKHR::default()
        .buffer(storage.handle)
        .size(sizes.acceleration_structure_size)
        .ty(level);
    let built = unsafe { rays.create_acceleration_structure(&create, None) }?;
    let info = info
        .dst_acceleration_structure(built)
        .scratch_data(vk::DeviceOrHostAddressKHR { device_address: scratch.address() });
    let range =
        |&count| vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
    let ranges = Vec::from_iter(counts.iter().map(range));
    unsafe { rays.cmd_build_acceleration_structures(scope.commands, &[info], &[&ranges]) };
    scope.barrier();
    scope.defer(move |_| unsafe { rays.destroy_acceleration_structure(built, None) });
    Ok(built)
}
