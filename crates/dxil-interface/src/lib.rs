//! The interface of a DXIL shader: entry points, stages, signatures, type annotations and buffer layouts, each
//! with its metadata form. `dxil-shader` puts these together with code, and re-exports them.
//!
//! ```
//! use dxil_core::{ComponentType, ShaderKind};
//! use dxil_interface::signature::{Element, Packing, Signatures};
//! use dxil_ops::LowPrecision;
//!
//! let mut vertex = Signatures::new(ShaderKind::VERTEX);
//! vertex.add_output(Element::new("COLOR", ComponentType::F32, 4))?;
//! vertex.pack(Packing::PrefixStable, LowPrecision::Minimum)?;
//!
//! let mut pixel = Signatures::new(ShaderKind::PIXEL);
//! pixel.add_input(Element::new("COLOR", ComponentType::F32, 3))?;
//! pixel.pack(Packing::PrefixStable, LowPrecision::Minimum)?;
//! vertex.check_link(&pixel)?;
//! # Ok::<(), dxil_interface::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod annotations;
mod entry;
mod error;
pub mod layout;
mod mangling;
pub mod metadata;
mod node;
mod node_io;
mod ray;
mod shader_flags;
pub mod signature;
mod stage;

pub use dxil_container::rdat::{DispatchGridField, NodeId};
pub use entry::{Entry, PropertyTag};
pub use error::{Error, ErrorKind, Result};
pub use mangling::unmangled;
pub use node::{Node, NodeIo, NodeRecord};
pub use node_io::{NodeHandle, NodeInput, NodeOutput, NodeRecords};
pub use ray::{PayloadAccess, PayloadQualifiers, RayTracing};
pub use shader_flags::ShaderFlags;
pub use stage::{
    Amplification, Compute, Domain, Geometry, Hull, Mesh, Pixel, Stage, Vertex, WaveSize,
};
