//! Whole shaders: the author states the interface and writes the code, and this crate derives the rest.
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

#![forbid(unsafe_code)]

pub mod annotations;
mod budget;
mod build;
mod complete;
mod container;
mod debug_info;
#[doc(hidden)]
pub mod derive;
mod entry;
mod error;
pub mod layout;
pub mod listing;
mod mangling;
mod metadata;
mod node;
mod node_io;
mod optimize;
pub mod patch;
mod programs;
mod ray;
mod reencode;
mod reflection;
mod root_bindings;
mod shader;
mod shader_flags;
pub mod signature;
mod stage;
pub mod view_id;

pub use dxil_container::rdat::{DispatchGridField, NodeId, Subobject, SubobjectData};
pub use entry::{Entry, EntryId, PropertyTag};
pub use error::{Error, ErrorKind};
pub use node::{Node, NodeIo, NodeRecord};
pub use node_io::{NodeHandle, NodeInput, NodeOutput, NodeRecords};
pub use ray::{PayloadAccess, PayloadQualifiers, RayTracing};
pub use reencode::reencode;
pub use reflection::Reflection;
pub use shader::{Options, Shader};
pub use shader_flags::ShaderFlags;
pub use stage::{
    Amplification, Compute, Domain, Geometry, Hull, Mesh, Pixel, Stage, Vertex, WaveSize,
};
