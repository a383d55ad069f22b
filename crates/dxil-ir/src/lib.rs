//! The IR of DXIL, which is that of LLVM 3.7: types, constants, metadata and functions, with a builder, a
//! verifier, bitcode and text.
//!
//! ```
//! use dxil_ir::{Builder, Context, InstKind, Module};
//!
//! let cx = Context::new();
//! let mut module = Module::new();
//! let halve = module.add_function(&cx, "halve", cx.function_type(cx.f32(), &[cx.f32()]));
//!
//! let mut b = Builder::new(&cx, &mut module, halve);
//! let x = b.param(0);
//! let y = b.fmul(x, 0.5f32);
//! b.ret(y);
//! b.finish()?;
//! dxil_ir::verify(&cx, &module)?;
//!
//! let body = module.body(halve).unwrap();
//! let Some(InstKind::Binary { rhs, .. }) = body.definition(y) else { panic!() };
//! assert_eq!(cx.as_float(rhs), Some(0.5));
//! # Ok::<(), dxil_ir::Error>(())
//! ```
//!
//! A [`Context`] interns what never changes: [`Type`]s, [`Constant`]s, [`Metadata`] and attributes. A
//! [`Module`] is plain data that holds handles to those, and each function's [`Body`]. Handles are four
//! bytes, `Copy`, and have no lifetime.
//!
//! A name in LLVM is any bytes, so every method here that returns one returns `&[u8]`, and every method that takes
//! one takes `impl AsRef<[u8]>`, such as a `&str`. [`dxil_core::Escaped`] displays a name.

#![forbid(unsafe_code)]

mod analysis;
mod attribute;
pub mod bitcode;
mod body;
mod builder;
mod constant;
mod context;
mod data_layout;
pub mod debug;
mod error;
pub mod eval;
mod global;
mod handle;
mod handle_map;
mod hash_index;
mod inst;
mod interner;
mod metadata;
mod module;
mod operators;
#[cfg(feature = "passes")]
mod optimizer;
pub mod passes;
mod reach;
pub mod record;
mod remap;
mod spelling;
mod ssa;
pub mod text;
mod types;
mod typing;
mod value;
mod verify;

pub use analysis::{Cfg, DominatorTree, Frontiers, Loops, Uses};
pub use attribute::{Attribute, AttributeKind, AttributeList, AttributeTarget};
pub use body::{Body, InstRef};
pub use builder::{Builder, Variable};
pub use constant::{Constant, ConstantExpr, ConstantKind};
pub use context::Context;
pub use data_layout::DataLayout;
pub use error::{Error, ErrorKind};
pub use global::{Function, FunctionDef, GlobalVariable, Linkage, VariableDef};
pub use half::f16;
pub use handle::Handle;
pub use handle_map::HandleMap;
pub use inst::InstKind;
pub use metadata::{
    AttachmentKind, DebugField, DebugKind, DebugNode, Excerpt, Metadata, MetadataKind, SourceLines,
    SourceLocation,
};
pub use module::{DetachedMetadata, Module};
pub use operators::{
    Align, AtomicOp, AtomicOrdering, BinaryOp, CallingConvention, CastOp, FloatPredicate,
    IntPredicate, MathFlags, MemoryAccess, TailCall,
};
pub use remap::Remap;
pub use types::{AddressSpace, ForeignType, Type, TypeKind};
pub use value::{Block, Inst, IntoConstant, IntoValue, Value, ValueKind};
pub use verify::{verify, verify_as_read};
