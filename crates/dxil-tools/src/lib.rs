//! Tools for compiled DXIL shaders: disassembly, linking, specializing, stripping, moving bindings, and signing what validates.
//!
//! ```
//! use dxil_container::Container;
//! use dxil_tools::patch::{Strip, strip};
//!
//! # let cx = dxil_ir::Context::new();
//! # let mut shader = dxil_shader::Shader::new(dxil_core::ShaderModel::V6_0);
//! # let main = shader.add_entry(&cx, "main", dxil_shader::Compute::new([1, 1, 1]));
//! # let mut b = shader.define(&cx, main);
//! # b.ret_void();
//! # b.finish()?;
//! # shader.complete(&cx)?;
//! # let bytes = &shader.into_container(&cx)?.finish()?;
//! let stripped = strip(&Container::parse(bytes)?, Strip::DEBUG_INFO | Strip::REFLECTION)?;
//! assert!(dxil_tools::disassemble(&stripped)?.contains("define void @main()"));
//! # Ok::<(), dxil_shader::Error>(())
//! ```
//!
//! The default features `disassemble`, `link`, `patch`, `pdb` and `specialize` add all but signing.

#![forbid(unsafe_code)]

#[cfg(feature = "disassemble")]
mod disassemble;
#[cfg(any(feature = "link", feature = "specialize"))]
mod edits;
#[cfg(feature = "link")]
mod link;
#[cfg(feature = "disassemble")]
pub mod listing;
#[cfg(feature = "patch")]
pub mod patch;
#[cfg(feature = "pdb")]
pub mod pdb;
pub mod pipeline;
#[cfg(feature = "patch")]
mod reencode;
#[cfg(feature = "link")]
mod retarget;
mod sign;
#[cfg(feature = "specialize")]
mod specialize;

#[cfg(feature = "disassemble")]
pub use disassemble::disassemble;
#[cfg(feature = "link")]
pub use link::{LinkOptions, link};
#[cfg(feature = "patch")]
pub use reencode::reencode;
#[cfg(feature = "link")]
pub use retarget::retarget;
pub use sign::{sign, sign_if_valid};
#[cfg(feature = "specialize")]
pub use specialize::{Number, Specialization, specialize};
