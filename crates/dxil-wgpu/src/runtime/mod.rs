//! Stand-ins for wgpu's instance, adapter and device, which make pipelines from our DXIL on Direct3D 12.

mod descriptors;
mod device;
mod instance;
mod module;
mod passthrough;
mod probe;
mod shaders;
mod state;

pub use descriptors::{
    ComputePipelineDescriptor, FragmentState, MeshPipelineDescriptor, MeshState,
    RenderPipelineDescriptor, TaskState, VertexState,
};
pub use device::Device;
pub use instance::{Adapter, Instance};
pub use module::ShaderModule;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::error::{Error, ErrorKind, Result};

/// The result of one of wgpu's futures, which are ready at once on every native back end.
fn ready<T>(future: impl Future<Output = T>) -> Option<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

/// Returns what wgpu would hand to the device's error handler. A browser reports too late for that, and is left to
/// its handler.
fn catch_errors<T>(device: &wgpu::Device, create: impl FnOnce() -> T) -> Result<T> {
    if cfg!(target_family = "wasm") {
        return Ok(create());
    }
    let internal = device.push_error_scope(wgpu::ErrorFilter::Internal);
    let validation = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let value = create();
    let errors = [validation, internal].map(|scope| ready(scope.pop()).flatten());
    match errors.into_iter().flatten().next() {
        Some(error) => Err(Error::new(ErrorKind::Wgpu, error.to_string().trim_end())),
        None => Ok(value),
    }
}
