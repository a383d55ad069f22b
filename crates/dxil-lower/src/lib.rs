//! The part of the optimiser that knows the `dx.op` operations: their effects, their folding, and their
//! legalization. `Shader::optimize` uses it for a whole shader.
//!
//! ```
//! use dxil_ir::passes::Pipeline;
//! use dxil_ir::{Builder, Context, Module};
//! use dxil_lower::DxIntrinsics;
//! use dxil_ops::BuilderExt;
//!
//! let cx = Context::new();
//! let mut module = Module::new();
//! let main = module.add_function(&cx, "main", cx.function_type(cx.f32(), &[]));
//! let mut b = Builder::new(&cx, &mut module, main);
//! let one = b.dx().saturate(3f32);
//! b.ret(one);
//! b.finish()?;
//!
//! Pipeline::new().with_intrinsics(&DxIntrinsics::new(&cx)).optimize(&cx, &mut module)?;
//! assert!(dxil_ir::text::print(&cx, &module)?.contains("ret float 1.0"));
//! # Ok::<(), dxil_ir::Error>(())
//! ```

#![forbid(unsafe_code)]

mod extension;
mod flow;
mod math;
mod memory;

pub use extension::LowerExt;
pub use flow::{Flow, Hint};
pub use math::{ByZero, Comparison, Components, Derivative, Math, Overflow, Sign, Ties};
pub use memory::{Atomic, Layout, Packing, Place};

mod fold;
mod operands;
mod scalarize;

use dxil_ir::passes::{CallSite, Effect, Intrinsics};
use dxil_ir::{Context, Error, Module, Type, Value};
use dxil_ops::{DxType, Op, OpCall};

/// Describes the `dx.op` calls to a [`Pipeline`](dxil_ir::passes::Pipeline).
#[derive(Clone, Copy, Debug)]
pub struct DxIntrinsics {
    handle: Type,
}

impl DxIntrinsics {
    /// For modules of this context.
    pub fn new(cx: &Context) -> Self {
        Self { handle: DxType::Handle.ty(cx) }
    }
}

fn op_call(site: CallSite<'_>) -> Option<OpCall<'_>> {
    OpCall::of(site.cx, site.module, site.body.kind(site.inst))
}

impl Intrinsics for DxIntrinsics {
    fn effect(&self, site: CallSite<'_>) -> Option<Effect> {
        use dxil_ir::AttributeKind as A;
        let Some(info) = op_call(site)?.info() else { return Some(Effect::Writes) };
        Some(match (info.op(), info.attribute()) {
            // These read only what no shader can change.
            (
                Op::CREATE_HANDLE
                | Op::CREATE_HANDLE_FOR_LIB
                | Op::CBUFFER_LOAD
                | Op::CBUFFER_LOAD_LEGACY
                | Op::GET_DIMENSIONS,
                _,
            ) => Effect::Pure,
            (_, Some(A::READ_NONE | A::READ_ONLY))
                if info.is_gradient() || info.is_derivative() || info.is_wave() =>
            {
                Effect::Convergent
            }
            (_, Some(A::READ_NONE)) => Effect::Pure,
            (_, Some(A::READ_ONLY)) => Effect::Reads,
            _ => Effect::Writes,
        })
    }

    fn fold(&self, site: CallSite<'_>) -> Option<Value> {
        fold::fold(site, op_call(site)?)
    }

    fn is_handle(&self, _: &Context, ty: Type) -> bool {
        ty == self.handle
    }

    fn handle_index(&self, site: CallSite<'_>) -> Option<(usize, usize)> {
        let params = op_call(site)?.info()?.params();
        // The opcode is the first argument.
        let position = |name| Some(1 + params.iter().position(|param| param.name() == name)?);
        Some((position("index")?, position("nonUniformIndex")?))
    }

    fn scalarize(
        &self,
        cx: &Context,
        module: &mut Module,
        native_vectors: bool,
    ) -> Result<(), Error> {
        scalarize::scalarize_ops(cx, module, native_vectors)
    }

    fn legalize_operands(&self, cx: &Context, module: &mut Module) {
        operands::legalize_operands(cx, module);
    }
}
