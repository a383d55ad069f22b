//! A DXIL back end for [naga](https://docs.rs/naga): from WGSL to a signed Direct3D 12 shader, with no HLSL
//! and no DXC.
//!
//! ```
//! use dxil_naga::v31::{Options, compile, parse_wgsl};
//!
//! let (module, info) = parse_wgsl(
//!     "@group(0) @binding(0) var<storage, read_write> numbers: array<f32>;
//!
//!      @compute @workgroup_size(64)
//!      fn halve(@builtin(global_invocation_id) id: vec3u) {
//!          numbers[id.x] /= 2.0;
//!      }",
//! )?;
//! let bytes = compile(&module, &info, &Options::new())?;
//! assert!(bytes.starts_with(b"DXBC"));
//! # Ok::<(), dxil_naga::Error>(())
//! ```
//!
//! naga's types appear only under [`v31`], which is named for naga's version, so that a later naga can be
//! added beside it.

#![forbid(unsafe_code)]

mod depth;
mod error;
mod outline;
mod tokens;
pub mod v31;

pub use dxil;
pub use error::{Error, ErrorKind};
