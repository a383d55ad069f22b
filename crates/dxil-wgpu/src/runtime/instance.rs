//! An instance and an adapter that offer what DXIL can do, though wgpu has no DXC.

use std::ops::Deref;
use std::sync::OnceLock;

use wgpu::{Features, InstanceFlags};

use super::{Device, probe, ready};
use crate::error::{Error, ErrorKind, Result};

/// A [`wgpu::Instance`] whose adapters are [`Adapter`]s.
#[derive(Clone, Debug)]
pub struct Instance {
    inner: wgpu::Instance,
    flags: InstanceFlags,
}

impl Instance {
    /// As [`wgpu::Instance::new`].
    pub fn new(descriptor: wgpu::InstanceDescriptor) -> Self {
        Self { flags: descriptor.flags, inner: wgpu::Instance::new(descriptor) }
    }

    /// As [`wgpu::Instance::request_adapter`].
    ///
    /// # Errors
    ///
    /// If no adapter fits.
    pub async fn request_adapter(
        &self,
        options: &wgpu::RequestAdapterOptions<'_, '_>,
    ) -> Result<Adapter, wgpu::RequestAdapterError> {
        Ok(Adapter::new(self.inner.request_adapter(options).await?, self.flags))
    }

    /// As [`wgpu::Instance::enumerate_adapters`].
    pub async fn enumerate_adapters(&self, backends: wgpu::Backends) -> Vec<Adapter> {
        let adapters = self.inner.enumerate_adapters(backends).await;
        adapters.into_iter().map(|adapter| Adapter::new(adapter, self.flags)).collect()
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self::new(wgpu::InstanceDescriptor::new_without_display_handle())
    }
}

impl Deref for Instance {
    type Target = wgpu::Instance;

    fn deref(&self) -> &wgpu::Instance {
        &self.inner
    }
}

/// A [`wgpu::Adapter`] that on Direct3D 12 also offers the features that concern shaders alone: 16- and 64-bit types
/// and atomics, subgroups and clip distances.
#[derive(Clone, Debug)]
pub struct Adapter {
    inner: wgpu::Adapter,
    flags: InstanceFlags,
    found: OnceLock<Features>,
}

impl Adapter {
    /// Wraps an adapter of an instance that has these flags.
    pub fn new(adapter: wgpu::Adapter, flags: InstanceFlags) -> Self {
        Self { inner: adapter, flags, found: OnceLock::new() }
    }

    fn is_direct3d(&self) -> bool {
        self.inner.get_info().backend == wgpu::Backend::Dx12
    }

    /// The features that a device can be asked for. On Direct3D 12, the first call makes a device to find them.
    pub fn features(&self) -> Features {
        let known = self.inner.features();
        if !self.is_direct3d() {
            return known;
        }
        let find = || {
            let required_features = Features::PASSTHROUGH_SHADERS;
            let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
            match ready(self.inner.request_device(&descriptor)) {
                Some(Ok((device, _queue))) if probe::takes_dxil(&device) => {
                    probe::find(&device, probe::shader_features() - known)
                }
                _ => Features::empty(),
            }
        };
        known | *self.found.get_or_init(find)
    }

    /// As [`wgpu::Adapter::request_device`].
    ///
    /// # Errors
    ///
    /// If the adapter lacks a feature or a limit, or the driver fails.
    pub async fn request_device(
        &self,
        descriptor: &wgpu::DeviceDescriptor<'_>,
    ) -> Result<(Device, wgpu::Queue)> {
        let (mut descriptor, mut hidden) = (descriptor.clone(), Features::empty());
        if self.is_direct3d() {
            let asked = descriptor.required_features;
            hidden = (asked & probe::shader_features()) - self.inner.features();
            descriptor.required_features = (asked - hidden) | Features::PASSTHROUGH_SHADERS;
        }
        let made = self.inner.request_device(&descriptor).await;
        let (device, queue) = made.map_err(|error| Error::new(ErrorKind::Wgpu, error))?;
        let mut device = Device::new(device, &self.inner, self.flags);
        device.enable(hidden)?;
        Ok((device, queue))
    }
}

impl Deref for Adapter {
    type Target = wgpu::Adapter;

    fn deref(&self) -> &wgpu::Adapter {
        &self.inner
    }
}
