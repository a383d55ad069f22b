//! A toolkit for DXIL, the shader format of Direct3D 12, that needs no DXC and no LLVM.
//!
//! ```
//! use dxil::container::{Container, ContainerBuilder, DigestStatus, PartKind};
//!
//! let mut builder = ContainerBuilder::new();
//! builder.set(PartKind::PRIV, b"build 17".as_slice());
//! let bytes = builder.finish()?;
//! assert_eq!(Container::parse(&bytes)?.digest_status(), DigestStatus::Valid);
//! # Ok::<(), dxil::container::Error>(())
//! ```

#![forbid(unsafe_code)]

mod disassemble;
mod emit;

pub use dxil_container as container;
pub use dxil_core::*;
pub use dxil_ir as ir;
pub use dxil_ops as ops;
pub use dxil_resources as resources;
pub use dxil_rootsig as rootsig;
pub use dxil_shader::{Error, ErrorKind};

pub use self::disassemble::disassemble;
#[cfg(feature = "text")]
pub use self::emit::assemble;
pub use self::emit::{EmitOptions, assemble_module, emit};
pub use dxil_shader as shader;
pub use dxil_shader::reencode;
pub use dxil_validate as validate;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/root-signatures.md")]
mod root_signatures_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/passes.md")]
mod passes_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/signatures.md")]
mod signatures_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reading-and-patching.md")]
mod reading_and_patching_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/validation.md")]
mod validation_manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/shaders.md")]
mod shaders_manual {}
