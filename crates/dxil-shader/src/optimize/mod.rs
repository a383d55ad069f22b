//! The one call between a front end's code and `emit`: the IR's passes, and what they need to know of ops.

mod fold;
mod lanes;
mod operands;

use dxil_core::ShaderModel;
use dxil_ir::passes::{CallSite, Effect, Intrinsics, Pipeline};
use dxil_ir::{Context, Linkage, Module, Type, Value};
use dxil_ops::{DxType, Op, OpCall};

use crate::annotations::TypeAnnotations;
use crate::error::Result;
use crate::{Entry, Shader};

/// What the names of DXC's own variables start with. Their loads are markers, such as `dx.break.cond`.
const MARKER_PREFIX: &[u8] = b"dx.";

const SCALARIZE_OPS: &str = "scalarize-ops";
const LEGALIZE_OPERANDS: &str = "legalize-operands";

type AfterPass<'a> = &'a mut dyn FnMut(&str, &Shader);

impl Shader {
    /// Turns what a front end naturally emits into small, valid code. Call it once, before `emit`.
    ///
    /// It does all that [`legalize`](Self::legalize) does, and also folds constants, merges common
    /// subexpressions and tidies control flow. A precise float's result never changes. The repository's
    /// docs/passes.md has the details.
    ///
    /// ```
    /// # use dxil_core::ShaderModel;
    /// # use dxil_ir::Context;
    /// # use dxil_ops::BuilderExt;
    /// # use dxil_resources::{Binding, Resource};
    /// # use dxil_shader::{Compute, Shader};
    /// let cx = Context::new();
    /// let mut shader = Shader::new(ShaderModel::V6_0);
    /// let main = shader.add_entry(&cx, "main", Compute::new([1, 1, 1]));
    /// let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
    ///
    /// let mut b = shader.define(&cx, main);
    /// let squares = b.aggregate(cx.vector(cx.f32(), 2), &[b.value(9f32), b.value(16f32)]);
    /// let roots = b.dx().sqrt(squares);
    /// let four = b.extract_element(roots, 1u32);
    /// output.handle(&mut b).store(&mut b, 0u32, [four]);
    /// b.ret_void();
    /// b.finish()?;
    ///
    /// shader.optimize(&cx)?;
    /// let (_, code) = shader.module.bodies().next().unwrap();
    /// assert_eq!(code.all_insts().count(), 3); // The handle, the store and `ret`.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize(&mut self, cx: &Context) -> Result<()> {
        self.transform(cx, true, None)
    }

    /// Inlines calls, splits vectors and aggregates, promotes variables, drops dead code, and mends what else
    /// the validator would refuse: `undef`, `unreachable`, endless loops, `i8` and the like.
    ///
    /// # Errors
    ///
    /// If the code is malformed or recursive, has a loop with two ways in, chooses between unrelated handles
    /// or groupshared pointers, or would grow past a limit. The code may then be half done.
    pub fn legalize(&mut self, cx: &Context) -> Result<()> {
        self.transform(cx, false, None)
    }

    /// As [`optimize`](Self::optimize), and shows `after_pass` a copy of the shader after each of the
    /// [passes](Self::passes), to print, verify or run it.
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize_with(
        &mut self,
        cx: &Context,
        mut after_pass: impl FnMut(&str, &Self),
    ) -> Result<()> {
        self.transform(cx, true, Some(&mut after_pass))
    }

    /// As [`optimize_with`](Self::optimize_with), for [`legalize`](Self::legalize).
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn legalize_with(
        &mut self,
        cx: &Context,
        mut after_pass: impl FnMut(&str, &Self),
    ) -> Result<()> {
        self.transform(cx, false, Some(&mut after_pass))
    }

    /// The names of the passes, in the order of their first runs. Most may run more than once, or not at all.
    pub fn passes() -> impl Iterator<Item = &'static str> {
        [&[SCALARIZE_OPS], Pipeline::PASSES, &[LEGALIZE_OPERANDS]].into_iter().flatten().copied()
    }

    fn transform(
        &mut self,
        cx: &Context,
        optimize: bool,
        after_pass: Option<AfterPass<'_>>,
    ) -> Result<()> {
        let (ops, native_vectors) =
            (Ops { handle: DxType::Handle.ty(cx) }, self.shader_model() >= ShaderModel::V6_9);
        let entries: Vec<_> = self.entries.iter().flat_map(Entry::functions).collect();
        let markers =
            self.module.variables().filter(|(_, def)| def.name().starts_with(MARKER_PREFIX));
        let pipeline = Pipeline::new()
            .with_intrinsics(&ops)
            .with_native_vectors(native_vectors)
            .with_entry_points(entries.iter().copied())
            .with_kept(markers.map(|(variable, _)| variable))
            .with_kept(self.resources.iter().filter_map(|resource| resource.global(cx)));
        if !self.is_library() {
            let helpers = self
                .module
                .functions_mut()
                .filter(|(f, def)| def.body.is_some() && !entries.contains(f));
            helpers.for_each(|(_, def)| def.linkage = Linkage::Internal);
        }

        let mut observer = after_pass.map(|after_pass| (after_pass, self.clone()));
        let mut finished = |pass: &str, module: &Module| {
            if let Some((after_pass, copy)) = &mut observer {
                copy.module.clone_from(module);
                after_pass(pass, copy);
            }
        };

        lanes::split_vector_ops(cx, &mut self.module, native_vectors)?;
        finished(SCALARIZE_OPS, &self.module);
        let annotations = TypeAnnotations::read(cx, &self.module)?;
        let functions = self.module.functions().len();
        if optimize {
            pipeline.optimize_with(cx, &mut self.module, &mut finished)?;
        } else {
            pipeline.legalize_with(cx, &mut self.module, &mut finished)?;
        }
        operands::mend_operands(cx, &mut self.module);
        if self.module.functions().len() != functions {
            annotations.write(cx, &mut self.module);
        }
        finished(LEGALIZE_OPERANDS, &self.module);
        Ok(())
    }
}

struct Ops {
    handle: Type,
}

fn op_call(site: CallSite<'_>) -> Option<OpCall<'_>> {
    OpCall::of(site.cx, site.module, site.body.kind(site.inst))
}

impl Intrinsics for Ops {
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
}
