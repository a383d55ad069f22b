//! Tools for compiled DXIL shaders: disassembly, stripping, moving bindings, and signing what validates.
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

#![forbid(unsafe_code)]

mod disassemble;
pub mod listing;
pub mod patch;
mod reencode;
mod sign;

pub use disassemble::disassemble;
pub use reencode::reencode;
pub use sign::{sign, sign_if_valid};
