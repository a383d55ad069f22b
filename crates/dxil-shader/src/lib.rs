//! Whole shaders: you declare the interface and write the code, and this crate derives the rest.
//!
//! ```
//! use dxil_core::ShaderModel;
//! use dxil_ir::Context;
//! use dxil_ops::BuilderExt;
//! use dxil_resources::{Binding, Resource};
//! use dxil_shader::{Compute, Shader};
//!
//! let cx = Context::new();
//! let mut shader = Shader::new(ShaderModel::V6_6);
//! let main = shader.add_entry(&cx, "main", Compute::new([64, 1, 1]));
//! let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
//!
//! let mut b = shader.define(&cx, main);
//! let output = output.handle(&mut b);
//! let id = b.dx().thread_id(0u32);
//! let offset = b.shl(id, 2u32);
//! output.store(&mut b, offset, id);
//! b.ret_void();
//! b.finish()?;
//!
//! let again = Shader::from_module(&cx, shader.into_module(&cx)?)?;
//! assert_eq!(again.entries()[0].stage.num_threads(), Some([64, 1, 1]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `optimize` adds `Shader::optimize` and `Shader::legalize`.

#![forbid(unsafe_code)]

mod build;
mod complete;
mod container;
mod debug_info;
pub mod derive;
mod encoded;
mod lowest_model;
mod metadata;
#[cfg(feature = "optimize")]
mod optimize;
pub mod programs;
mod reflection;
mod shader;
pub mod view_id;

pub use dxil_container::rdat::{Subobject, SubobjectData};
pub use dxil_interface::{
    Amplification, Compute, DispatchGridField, Domain, Entry, Error, ErrorKind, Geometry, Hull,
    Mesh, Node, NodeHandle, NodeId, NodeInput, NodeIo, NodeOutput, NodeRecord, NodeRecords,
    PayloadAccess, PayloadQualifiers, Pixel, PropertyTag, RayTracing, ShaderFlags, Stage, Vertex,
    WaveSize, annotations, layout, signature,
};
pub use encoded::EncodedShader;
pub use reflection::{Reflection, Statistics};
pub use shader::{EntryId, Options, Shader};
