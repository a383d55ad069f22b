//! Runs the passes on a shader.

use dxil_core::{ShaderModel, names};
use dxil_interface::Result;
use dxil_ir::passes::{Pass, Pipeline};
use dxil_ir::{AddressSpace, Context, Linkage, Module};
use dxil_lower::DxIntrinsics;

use crate::{Entry, Error, ErrorKind, Shader};

impl Shader {
    /// Turns what a front end naturally emits into small, valid code. Call it once, before `emit`.
    ///
    /// It does all that [`legalize`](Self::legalize) does, and also folds constants, merges common
    /// subexpressions and simplifies control flow. A precise float's result never changes. The repository's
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
        self.is_legalized = true;
        self.transform(cx, &mut |pipeline, module| pipeline.optimize(cx, module))
    }

    /// Inlines calls, scalarizes vectors and aggregates, promotes variables, drops dead code, and legalizes what
    /// else the validator would refuse: `undef`, `unreachable`, infinite loops, `i8` and the like.
    ///
    /// # Errors
    ///
    /// If the code is malformed or recursive, has irreducible control flow, has a phi or a select of unrelated
    /// handles or groupshared pointers, or would grow past a limit. The code may then be half done.
    pub fn legalize(&mut self, cx: &Context) -> Result<()> {
        self.is_legalized = true;
        self.transform(cx, &mut |pipeline, module| pipeline.legalize(cx, module))
    }

    /// As [`optimize`](Self::optimize), and shows `after_pass` a copy of the shader after each pass, to print,
    /// verify or run it. A pass may run more than once, or not at all.
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize_with(
        &mut self,
        cx: &Context,
        mut after_pass: impl FnMut(Pass, &Self),
    ) -> Result<()> {
        self.is_legalized = true;
        let mut copy = self.clone();
        self.transform(cx, &mut |pipeline, module| {
            pipeline.optimize_with(cx, module, |pass, module| {
                copy.module.clone_from(module);
                after_pass(pass, &copy);
            })
        })
    }

    /// Runs one pass alone. The result computes the same, but need not be legal DXIL.
    ///
    /// # Errors
    ///
    /// As for `legalize`, as far as that concerns this pass.
    pub fn run_pass(&mut self, cx: &Context, pass: Pass) -> Result<()> {
        self.transform(cx, &mut |pipeline, module| pipeline.run_pass(cx, module, pass))
    }

    fn transform(
        &mut self,
        cx: &Context,
        run: &mut dyn FnMut(&Pipeline<'_>, &mut Module) -> Result<(), dxil_ir::Error>,
    ) -> Result<()> {
        let groups = self.entries.iter().filter_map(|it| it.function.zip(it.stage.num_threads()));
        let intrinsics = DxIntrinsics::new(cx, &self.resources).with_thread_groups(groups);
        let entries: Vec<_> = self.entries.iter().flat_map(Entry::functions).collect();
        // Loads of DXC's own variables, such as `dx.break.cond`, are markers and must not be folded.
        let markers = self
            .module
            .variables()
            .filter(|(_, def)| def.name().starts_with(names::PREFIX.as_bytes()));
        let pipeline = Pipeline::new()
            .with_intrinsics(&intrinsics)
            .with_native_vectors(
                self.shader_model() >= ShaderModel::V6_9 && !self.options.scalarize_vectors,
            )
            .with_bounded_loops(self.options.bound_loops)
            .with_entry_points(entries.iter().copied())
            .with_kept(markers.map(|(variable, _)| variable))
            .with_kept(self.resources.iter().filter_map(|resource| resource.global(cx)));
        let is_library = self.resources.target().is_library();
        for (variable, def) in self.module.variables_mut() {
            let is_private = def.initializer.is_some()
                && !def.name().starts_with(b"llvm.")
                && cx.address_space(cx.constant_type(variable)) == Some(AddressSpace::DEFAULT);
            if is_private && (!is_library || def.linkage.is_local()) {
                def.linkage = Linkage::Internal;
            }
        }
        if !is_library {
            for (function, def) in self.module.functions_mut() {
                if def.body.is_some() && !entries.contains(&function) {
                    def.linkage = Linkage::Internal;
                }
            }
        }

        run(&pipeline, &mut self.module).map_err(|error| match error.kind() {
            dxil_ir::ErrorKind::Limit => Error::caused_by(ErrorKind::Limit, error),
            _ => error.into(),
        })
    }
}
