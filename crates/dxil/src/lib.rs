//! A toolkit for DXIL, the shader format of Direct3D 12, that needs no DXC and no LLVM.
//!
//! ```
//! use dxil::ir::Context;
//! use dxil::ops::BuilderExt;
//! use dxil::resources::{Binding, Resource};
//! use dxil::shader::{Compute, Shader};
//! use dxil::{EmitOptions, ShaderModel};
//!
//! let cx = Context::new();
//! let mut shader = Shader::new(ShaderModel::V6_6);
//! let main = shader.add_entry(&cx, "main", Compute::new([64, 1, 1]));
//! let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
//! shader.set_root_signature("UAV(u0)".parse()?);
//!
//! let mut b = shader.define(&cx, main);
//! let output = output.handle(&mut b);
//! let id = b.dx().thread_id(0u32);
//! let x = b.uitofp(id, cx.f32());
//! let y = b.fmul(x, 0.5f32);
//! let offset = b.shl(id, 2u32);
//! output.store(&mut b, offset, y);
//! b.ret_void();
//! b.finish()?;
//!
//! let bytes = dxil::emit(&cx, shader, &EmitOptions::default())?; // derives, validates, signs
//! assert!(dxil::validate::validate(&bytes).is_valid());
//! assert!(dxil::disassemble(&bytes)?.contains("fmul float"));
//! # Ok::<(), dxil::Error>(())
//! ```
//!
//! | To | Start at |
//! | --- | --- |
//! | build, reflect or edit a shader | [`shader::Shader`], and then [`emit`] |
//! | write its code | [`ir::Builder`], [`ops::BuilderExt`] and [`resources::ResourceHandle`] |
//! | lower maths, buffer layouts and structured control flow | [`lower::LowerExt`] and [`lower::Place`] |
//! | strip it, or move its bindings | [`shader::patch`] |
//! | link, specialize or retarget it | [`shader::link`], [`shader::specialize`] and [`shader::retarget`] |
//! | check it | [`validate::validate`] |
//! | check that shaders and a root signature make a pipeline | [`pipeline::Pipeline`] |
//! | work with a root signature | [`rootsig::RootSignature`] |
//! | sign it | [`sign`] |
//! | read parts | [`container`] |
//!
//! # Features
//!
//! All are on by default. Building, reading, validating and signing need none.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `disassemble` | `disassemble` and `shader::listing` |
//! | `link` | `shader::link` and `shader::retarget`; it turns on `optimize` |
//! | `optimize` | `Shader::optimize`, `Shader::legalize` and `ir::passes::Pipeline` |
//! | `patch` | `shader::patch` and `reencode` |
//! | `pdb` | `pdb`, which splits a PDB off a shader and reads sources; it turns on `patch` |
//! | `specialize` | `shader::specialize`; it turns on `optimize` |
//! | `text` | `assemble` and `ir::text::parse`; it turns on `disassemble` |

#![forbid(unsafe_code)]

mod emit;

/// Whole shaders: building, reading, reflecting and linking them, their listings, and patches.
pub mod shader {
    pub use dxil_shader::*;
    #[cfg(feature = "disassemble")]
    pub use dxil_tools::listing;
    #[cfg(feature = "link")]
    pub use dxil_tools::{LinkOptions, link, retarget};
    #[cfg(feature = "specialize")]
    pub use dxil_tools::{Number, Specialization, specialize};
    #[cfg(feature = "patch")]
    pub use dxil_tools::{patch, reencode};
}

pub use dxil_container as container;
pub use dxil_core::*;
pub use dxil_ir as ir;
pub use dxil_lower as lower;
pub use dxil_ops as ops;
pub use dxil_resources as resources;
pub use dxil_rootsig as rootsig;
pub use dxil_shader::{Error, ErrorKind};
#[cfg(feature = "disassemble")]
pub use dxil_tools::disassemble;
#[cfg(feature = "pdb")]
pub use dxil_tools::pdb;
pub use dxil_tools::pipeline;
#[cfg(feature = "patch")]
pub use dxil_tools::reencode;
pub use dxil_tools::sign;
pub use dxil_validate as validate;

#[cfg(feature = "text")]
pub use self::emit::assemble;
pub use self::emit::{EmitOptions, assemble_module, assemble_shader, emit};
