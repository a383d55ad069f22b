//! The `dx.op` operations, through which a shader does all that LLVM has no instruction for.
//!
//! ```
//! use dxil_ops::Op;
//!
//! let info = Op::from_raw(93).info().unwrap();
//! assert_eq!((info.name(), info.params()[0].name()), ("ThreadId", "component"));
//! ```

#![forbid(unsafe_code)]
#![allow(dead_code, reason = "declarations and emitters read the rest of the table")]

mod enums;
mod info;
mod op;
mod overload;
mod shape;
mod stages;

#[rustfmt::skip]
mod generated {
    pub(crate) mod facts;
    mod opcodes;
}

pub use enums::{
    AtomicOpKind, BarrierMode, BarrierSemantics, EnumKind, MemoryTypes, PackMode, QuadOpKind,
    QuadVoteOpKind, RayFlags, RayQueryFlags, SignedOpKind, UnpackMode, WaveBitOpKind,
    WaveMultiPrefixOpKind, WaveOpKind,
};
pub use info::{Effect, OpInfo, Param};
pub use op::Op;
pub use overload::OverloadTypes;
pub use shape::DxType;
pub use stages::Stages;
