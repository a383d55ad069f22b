//! The `dx.op` operations, through which a shader does all that LLVM has no instruction for.
//!
//! ```
//! use dxil_ir::{Builder, Context, Module};
//! use dxil_ops::{BuilderExt, Op, OpCall};
//!
//! let cx = Context::new();
//! let mut module = Module::new();
//! let root = module.add_function(&cx, "root", cx.function_type(cx.f32(), &[]));
//!
//! let mut b = Builder::new(&cx, &mut module, root);
//! let id = b.dx().thread_id(0u32);
//! let x = b.uitofp(id, cx.f32());
//! let y = b.dx().sqrt(x);
//! b.ret(y);
//! b.finish()?;
//!
//! let inst = module.body(root).and_then(|body| body.definition(y)).unwrap();
//! let call = OpCall::of(&cx, &module, inst).unwrap();
//! assert_eq!((call.op(), call.overload(&cx)), (Op::SQRT, Some(cx.f32())));
//! assert_eq!(module[call.callee()].name(), b"dx.op.unary.f32");
//! # Ok::<(), dxil_ir::Error>(())
//! ```
//!
//! [`Dx`] has an emitter for each op, and [`OpInfo`] its facts. [`Op::declare`] makes a declaration alone.
//! [`OpCall`] and [`Declaration`] lead back from existing code.

#![forbid(unsafe_code)]

mod availability;
mod call;
mod declaration;
mod emit;
mod enums;
mod error;
mod eval;
mod info;
mod op;
mod overload;
mod shape;
mod stages;
mod types;

#[rustfmt::skip]
mod generated {
    pub(crate) mod facts;
    mod emitters;
    mod opcodes;
}

pub use availability::Availability;
pub use call::{OpCall, is_op_name};
pub use declaration::Declaration;
pub use dxil_core::{ResourceClass, ShaderKind, ShaderModel, ValidatorVersion};
pub use emit::{BuilderExt, Dx};
pub use enums::{
    AtomicOpKind, BarrierMode, BarrierSemantics, EnumKind, MemoryTypes, PackMode, QuadOpKind,
    QuadVoteOpKind, RayFlags, RayQueryFlags, SignedOpKind, UnpackMode, WaveBitOpKind,
    WaveMultiPrefixOpKind, WaveOpKind,
};
pub use error::{Error, ErrorKind};
pub use info::{OpInfo, Param};
pub use op::Op;
pub use overload::OverloadTypes;
pub use shape::DxType;
pub use stages::Stages;
pub use types::LowPrecision;
