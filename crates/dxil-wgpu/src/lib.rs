//! Pipelines for unmodified [wgpu](https://docs.rs/wgpu) 31, with no DXC. On Direct3D 12, WGSL is compiled straight
//! to DXIL; on other back ends it takes wgpu's own path.
//!
//! ```no_run
//! # #[cfg(all(feature = "compile", feature = "runtime"))]
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let instance = dxil_wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
//! let adapter = instance.request_adapter(&Default::default()).await?;
//! let (device, queue) = adapter.request_device(&Default::default()).await?;
//!
//! let source = wgpu::ShaderSource::Wgsl("@compute @workgroup_size(64) fn main() {}".into());
//! let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })?;
//! let pipeline = device.create_compute_pipeline(&dxil_wgpu::ComputePipelineDescriptor {
//!     label: None,
//!     layout: None,
//!     module: &module,
//!     entry_point: None,
//!     compilation_options: Default::default(),
//!     cache: None,
//! })?;
//! # Ok(())
//! # }
//! ```
//!
//! `Instance`, `Adapter` and `Device` dereference to wgpu's, and the pipelines are wgpu's own. To compile in a build
//! script, start from `Source` and `Pipeline`.

// With neither feature, only layouts are left.
#![cfg_attr(not(any(feature = "compile", feature = "runtime")), expect(dead_code))]

#[cfg(feature = "compile")]
mod compile;
mod error;
mod interface;
mod layout;
mod record;
#[cfg(feature = "runtime")]
mod runtime;

#[cfg(feature = "compile")]
pub use compile::{Pipeline, Source, Stage};
#[cfg(feature = "compile")]
pub use dxil_naga;
pub use error::{Error, ErrorKind};
pub use layout::PipelineLayout;
#[cfg(feature = "runtime")]
pub use runtime::{
    Adapter, ComputePipelineDescriptor, Device, FragmentState, Instance, MeshPipelineDescriptor,
    MeshState, RenderPipelineDescriptor, ShaderModule, TaskState, VertexState,
};
#[cfg(feature = "runtime")]
pub use wgpu;
pub use wgpu_types;
