//! The public face of the optimiser: its options, and the calls that run it.

use std::fmt;

use hashbrown::HashSet;

use super::pass::{LEGALIZE, OPTIMIZE, Step};
use super::runner::{Runner, with_body};
use super::{Intrinsics, Pass};
use crate::debug::calls;
use crate::error::Result;
use crate::{AddressSpace, Constant, Context, Function, Module};

/// Inlines, scalarizes and simplifies a module, and legalizes what Microsoft's validator would refuse.
///
/// `Shader::optimize` sets one up for a shader. The repository's docs/passes.md says what each [`Pass`] does.
/// Time and memory grow in line with the size of the code once it is inlined and scalarized.
///
/// ```
/// use dxil_ir::passes::Pipeline;
/// use dxil_ir::{Builder, Context, Module};
///
/// let cx = Context::new();
/// let mut module = Module::new();
/// let main = module.add_function(&cx, "main", cx.function_type(cx.f32(), &[cx.f32()]));
/// let mut b = Builder::new(&cx, &mut module, main);
/// let (pair, x) = (cx.vector(cx.f32(), 2), b.param(0));
/// let (local, vector) = (b.alloca(pair), b.aggregate(pair, &[x, x]));
/// b.store(local, vector);
/// let vector = b.load(local);
/// let squares = b.fmul(vector, vector);
/// let square = b.extract_element(squares, 1u32);
/// b.ret(square);
/// b.finish()?;
///
/// Pipeline::new().with_entry_points([main]).optimize(&cx, &mut module)?;
/// assert_eq!(module.body(main).unwrap().all_insts().count(), 2); // `fmul` and `ret`
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Clone)]
pub struct Pipeline<'a> {
    pub(super) intrinsics: &'a dyn Intrinsics,
    entries: HashSet<Function>,
    kept: HashSet<Constant>,
    pub(super) native_vectors: bool,
    pub(super) bounded_loops: bool,
    /// Whether what debug info describes counts as used.
    pub(super) is_debug_level: bool,
}

impl<'a> Pipeline<'a> {
    /// A pipeline that knows no entry points and no intrinsics, and scalarizes every vector.
    pub fn new() -> Self {
        Self {
            intrinsics: &(),
            entries: HashSet::new(),
            kept: HashSet::new(),
            native_vectors: false,
            bounded_loops: false,
            is_debug_level: false,
        }
    }

    /// Adds entry points: functions that run once in an invocation, and so can keep private variables
    /// in registers. They stay, as do the functions that other modules can see.
    #[must_use]
    pub fn with_entry_points(mut self, functions: impl IntoIterator<Item = Function>) -> Self {
        for function in functions {
            self.entries.insert(function);
            self.kept.insert(function.into());
        }
        self
    }

    /// Adds globals to keep: a function even if it is unused, and a variable as it is, with its loads.
    #[must_use]
    pub fn with_kept(mut self, globals: impl IntoIterator<Item = impl Into<Constant>>) -> Self {
        self.kept.extend(globals.into_iter().map(Into::into));
        self
    }

    /// Sets whether vectors of two or more components stay, as shader model 6.9 allows.
    #[must_use]
    pub fn with_native_vectors(self, native_vectors: bool) -> Self {
        Self { native_vectors, ..self }
    }

    /// Whether vectors stay.
    pub fn has_native_vectors(&self) -> bool {
        self.native_vectors
    }

    /// Sets whether each loop that is not proven to end gets a counter, which ends it after about 2^64 iterations.
    #[must_use]
    pub fn with_bounded_loops(self, bounded_loops: bool) -> Self {
        Self { bounded_loops, ..self }
    }

    /// Sets the callback that describes intrinsic calls.
    #[must_use]
    pub fn with_intrinsics(self, intrinsics: &'a dyn Intrinsics) -> Self {
        Self { intrinsics, ..self }
    }

    /// Does all that [`legalize`](Self::legalize) does, and also folds constants, merges common
    /// subexpressions and simplifies control flow.
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize(&self, cx: &Context, module: &mut Module) -> Result<()> {
        self.optimize_with(cx, module, |_, _| {})
    }

    /// Inlines, scalarizes aggregates, promotes variables, legalizes the rest, and removes what is then unused.
    ///
    /// This is the debug level: each variable that debug info describes keeps its values, even if nothing reads them.
    ///
    /// # Errors
    ///
    /// If the module does not [`verify`](crate::verify), and is then unchanged. If it is recursive,
    /// has a phi or a select of unrelated handles or groupshared pointers, or would grow past a
    /// limit: then it may be half done, and is fit only to be dropped.
    pub fn legalize(&self, cx: &Context, module: &mut Module) -> Result<()> {
        self.legalize_with(cx, module, |_, _| {})
    }

    /// As [`optimize`](Self::optimize), and shows `after_pass` the module after each pass, to print, verify or
    /// run it. A pass may run more than once, or not at all. The `llvm.dbg` calls are out of the module meanwhile.
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize_with(
        &self,
        cx: &Context,
        module: &mut Module,
        mut after_pass: impl FnMut(Pass, &Module),
    ) -> Result<()> {
        self.run(cx, module, OPTIMIZE, &mut after_pass)?;
        self.intrinsics.check_legal(cx, module)
    }

    /// As [`optimize_with`](Self::optimize_with), for [`legalize`](Self::legalize).
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn legalize_with(
        &self,
        cx: &Context,
        module: &mut Module,
        mut after_pass: impl FnMut(Pass, &Module),
    ) -> Result<()> {
        Self { is_debug_level: true, ..self.clone() }.run(cx, module, LEGALIZE, &mut after_pass)?;
        self.intrinsics.check_legal(cx, module)
    }

    /// Runs one pass alone. A pass on functions first removes their unreachable blocks, and makes their
    /// control flow reducible.
    ///
    /// # Errors
    ///
    /// As for `legalize`, as far as that concerns this pass.
    pub fn run_pass(&self, cx: &Context, module: &mut Module, pass: Pass) -> Result<()> {
        // Until it is inlined, an entry point that is also called may run more than once.
        let mut pipeline = self.clone();
        for (_, body) in module.bodies().filter(|_| pass == Pass::Sroa) {
            for &operand in body.all_insts().flat_map(|inst| body.operands(inst)) {
                if let Some(callee) = cx.as_function(operand) {
                    pipeline.entries.remove(&callee);
                }
            }
        }
        pipeline.run(cx, module, &[Step::Run(pass)], &mut |_, _| {})
    }

    fn run(
        &self,
        cx: &Context,
        module: &mut Module,
        steps: &[Step],
        after_pass: &mut dyn FnMut(Pass, &Module),
    ) -> Result<()> {
        crate::verify(cx, module)?;
        calls::detach(cx, module, self.is_debug_level);
        Runner::new(self, cx, module, after_pass).run(steps)?;
        let described = module.bodies().filter(|(_, body)| body.records().is_some());
        for function in Vec::from_iter(described.map(|(function, _)| function)) {
            with_body(module, function, |module, body| {
                calls::attach(cx, module, body, self.is_debug_level)
            })?;
        }
        Ok(())
    }

    pub(super) fn is_entry(&self, function: Function) -> bool {
        self.entries.contains(&function)
    }

    pub(super) fn is_kept(&self, global: Constant) -> bool {
        self.kept.contains(&global)
    }

    /// Variables that other modules can see stay, since metadata may name them, unless they are groupshared.
    pub(super) fn root_globals(&self, cx: &Context, module: &Module) -> Vec<Constant> {
        let mut roots = Vec::from_iter(self.kept.iter().copied());
        for (variable, def) in module.variables() {
            let space = cx.address_space(cx.constant_type(variable));
            if !def.linkage.is_local() && space != Some(AddressSpace::GROUP_SHARED) {
                roots.push(variable.into());
            }
        }
        roots
    }
}

impl Default for Pipeline<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Pipeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipeline")
            .field("native_vectors", &self.native_vectors)
            .finish_non_exhaustive()
    }
}
