//! The Vulkan device, and the commands and objects of one job.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context, Result};
use ash::{Device, Entry, Instance, ext, khr, vk};
use protocol::job::Job;

use crate::spirv;

/// Lavapipe has one queue family, which does everything.
const QUEUE_FAMILY: u32 = 0;

pub struct Gpu {
    device: Device,
    pub meshes: ext::mesh_shader::Device,
    pub rays: khr::acceleration_structure::Device,
    _loader: (Instance, Entry),
}

impl Gpu {
    /// Opens the device that runs on the CPU, with every feature that it has.
    pub fn open() -> Result<Self> {
        let entry = unsafe { Entry::load() }.context("cannot load Vulkan")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }.context("no Vulkan driver")?;
        let physical = unsafe { instance.enumerate_physical_devices() }?
            .into_iter()
            .find(|&device| {
                let properties = unsafe { instance.get_physical_device_properties(device) };
                properties.device_type == vk::PhysicalDeviceType::CPU
            })
            .context("Vulkan does not list lavapipe")?;

        let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        // As in Direct3D, reads out of bounds give zero and writes are dropped.
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut atomics = vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT::default();
        let mut floats = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut scenes = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default();
        let mut queries = vk::PhysicalDeviceRayQueryFeaturesKHR::default();
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut v11)
            .push_next(&mut v12)
            .push_next(&mut v13)
            .push_next(&mut robustness)
            .push_next(&mut atomics)
            .push_next(&mut floats)
            .push_next(&mut meshes)
            .push_next(&mut scenes)
            .push_next(&mut queries);
        unsafe { instance.get_physical_device_features2(physical, &mut features) };

        let extensions = [
            ext::mesh_shader::NAME,
            ext::robustness2::NAME,
            ext::shader_atomic_float::NAME,
            ext::shader_image_atomic_int64::NAME,
            khr::acceleration_structure::NAME,
            khr::deferred_host_operations::NAME,
            khr::ray_query::NAME,
        ]
        .map(|name| name.as_ptr());
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(QUEUE_FAMILY)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }?;
        let meshes = ext::mesh_shader::Device::new(&instance, &device);
        let rays = khr::acceleration_structure::Device::new(&instance, &device);
        Ok(Self { device, meshes, rays, _loader: (instance, entry) })
    }
}

/// A job's specialization constants.
#[derive(Default)]
pub struct Constants {
    entries: Vec<vk::SpecializationMapEntry>,
    bytes: Vec<u8>,
}

impl Constants {
    pub fn new(job: &Job) -> Self {
        let mut this = Self::default();
        for &(constant_id, ref value) in &job.vulkan.constants {
            let (offset, size) = (this.bytes.len() as u32, value.len());
            this.entries.push(vk::SpecializationMapEntry { constant_id, offset, size });
            this.bytes.extend(value);
        }
        this
    }

    pub fn info(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(&self.bytes)
    }
}

type Destroy<T> = unsafe fn(&Device, T, Option<&vk::AllocationCallbacks<'_>>);
type Cleanup = Box<dyn FnOnce(&Device)>;

/// One job's command buffer. Dropping it destroys the job's objects.
pub struct Scope {
    pub gpu: Rc<Gpu>,
    pub commands: vk::CommandBuffer,
    cleanup: RefCell<Vec<Cleanup>>,
}

impl Scope {
    pub fn begin(gpu: &Rc<Gpu>) -> Result<Self> {
        let commands = vk::CommandBuffer::null();
        let mut scope = Self { gpu: gpu.clone(), commands, cleanup: RefCell::default() };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(QUEUE_FAMILY);
        let pool = unsafe { scope.create_command_pool(&info, None) }?;
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(scope.own(pool, Device::destroy_command_pool))
            .command_buffer_count(1);
        scope.commands = unsafe { scope.allocate_command_buffers(&info) }?[0];
        unsafe { scope.begin_command_buffer(scope.commands, &Default::default()) }?;
        Ok(scope)
    }

    pub fn own<T: Copy + 'static>(&self, object: T, destroy: Destroy<T>) -> T {
        self.defer(move |device| unsafe { destroy(device, object, None) });
        object
    }

    /// Calls `destroy` when the job is over.
    pub fn defer(&self, destroy: impl FnOnce(&Device) + 'static) {
        self.cleanup.borrow_mut().push(Box::new(destroy));
    }

    pub fn stage(&self, code: &[u32]) -> Result<vk::PipelineShaderStageCreateInfo<'static>> {
        let (stage, info) = (spirv::stage(code)?, vk::ShaderModuleCreateInfo::default().code(code));
        let module = unsafe { self.create_shader_module(&info, None) }?;
        let module = self.own(module, Device::destroy_shader_module);
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    }

    pub fn use_pipeline(&self, point: vk::PipelineBindPoint, pipeline: vk::Pipeline) {
        let pipeline = self.own(pipeline, Device::destroy_pipeline);
        unsafe { self.cmd_bind_pipeline(self.commands, point, pipeline) };
    }

    /// A full memory barrier, which includes the host.
    pub fn barrier(&self) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().memory_barriers(&barriers);
        unsafe { self.cmd_pipeline_barrier2(self.commands, &info) };
    }

    /// Submits the commands and waits for them.
    pub fn submit(&self) -> Result<()> {
        self.barrier();
        let commands = [self.commands];
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        unsafe {
            self.end_command_buffer(self.commands)?;
            let queue = self.get_device_queue(QUEUE_FAMILY, 0);
            self.queue_submit(queue, &[submit], vk::Fence::null())?;
            Ok(self.queue_wait_idle(queue)?)
        }
    }
}

impl Deref for Scope {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.gpu.device
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        for destroy in self.cleanup.take().into_iter().rev() {
            destroy(self);
        }
    }
}
