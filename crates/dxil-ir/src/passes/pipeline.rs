//! The passes in their order.

use std::fmt;

use super::intrinsics::Surroundings;
use super::split::Split;
use super::{Intrinsics, dead, flow, inline, legalize, loop_form, remove_unused_globals, simplify};
use crate::error::Result;
use crate::spelling::Name;
use crate::{AddressSpace, Body, Cfg, Constant, Context, Function, HandleMap, Module};

/// How often memory is split. Each round can make the indices and pointers constant that the next one needs.
const MAX_SROA_ROUNDS: usize = 4;
/// How often one function is simplified in a row.
const MAX_SIMPLIFY_ROUNDS: usize = 4;

/// Inlines, splits and simplifies a module, and mends what Microsoft's validator would refuse.
///
/// `Shader::optimize` sets one up for a shader. The repository's docs/passes.md says what each step does.
/// Time and memory grow in line with the size of the code once it is inlined and split.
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
    intrinsics: &'a dyn Intrinsics,
    pub(super) is_entry: HandleMap<Function, bool>,
    pub(super) is_kept: HandleMap<Constant, bool>,
    kept: Vec<Constant>,
    pub(super) native_vectors: bool,
}

impl<'a> Pipeline<'a> {
    /// The names of the passes, in the order of their first runs. Most may run more than once, or not at all.
    pub const PASSES: &'static [&'static str] = &[
        "inline",
        "sroa",
        "widen-ints",
        "simplify",
        "dce",
        "simplify-cfg",
        "select-indices",
        "legalize",
        "global-dce",
        "loop-simplify",
    ];

    /// A pipeline that knows no entry points and no intrinsics, and splits every vector.
    pub fn new() -> Self {
        Self {
            intrinsics: &(),
            is_entry: HandleMap::new(),
            is_kept: HandleMap::new(),
            kept: Vec::new(),
            native_vectors: false,
        }
    }

    /// With more entry points: functions that run once in an invocation, and so can keep private variables
    /// in registers. They stay, as do the functions that other modules can see.
    #[must_use]
    pub fn with_entry_points(mut self, functions: impl IntoIterator<Item = Function>) -> Self {
        for function in functions {
            self.is_entry[function] = true;
            self = self.with_kept([function]);
        }
        self
    }

    /// With more globals to keep: a function even if it is unused, and a variable as it is, with its loads.
    #[must_use]
    pub fn with_kept(mut self, globals: impl IntoIterator<Item = impl Into<Constant>>) -> Self {
        for global in globals.into_iter().map(Into::into) {
            self.is_kept[global] = true;
            self.kept.push(global);
        }
        self
    }

    /// Whether vectors of two or more lanes stay, as shader model 6.9 allows.
    #[must_use]
    pub fn with_native_vectors(self, native_vectors: bool) -> Self {
        Self { native_vectors, ..self }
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
    /// # Errors
    ///
    /// If the module does not [`verify`](crate::verify), and is then unchanged. If it is recursive, has
    /// irreducible control flow, chooses between unrelated handles or groupshared pointers, or would grow past a
    /// limit: then it may be half done, and is fit only to be dropped.
    pub fn legalize(&self, cx: &Context, module: &mut Module) -> Result<()> {
        self.legalize_with(cx, module, |_, _| {})
    }

    /// As [`optimize`](Self::optimize), and shows `after_pass` the module after each of the
    /// [passes](Self::PASSES), to print, verify or run it.
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize_with(
        &self,
        cx: &Context,
        module: &mut Module,
        mut after_pass: impl FnMut(&str, &Module),
    ) -> Result<()> {
        Run::new(self, cx, module, &mut after_pass).all_passes(true)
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
        mut after_pass: impl FnMut(&str, &Module),
    ) -> Result<()> {
        Run::new(self, cx, module, &mut after_pass).all_passes(false)
    }

    /// Variables that other modules can see stay, since metadata may name them, unless they are groupshared.
    fn kept_globals(&self, cx: &Context, module: &Module) -> Vec<Constant> {
        let is_shared = |variable| {
            cx.address_space(cx.constant_type(variable)) == Some(AddressSpace::GROUP_SHARED)
        };
        let visible = module
            .variables()
            .filter(|&(variable, def)| !def.linkage.is_local() && !is_shared(variable));
        visible.map(|entry| entry.0.into()).chain(self.kept.iter().copied()).collect()
    }
}

/// One run of a pipeline over a module.
struct Run<'a> {
    pipeline: &'a Pipeline<'a>,
    cx: &'a Context,
    module: &'a mut Module,
    after_pass: &'a mut dyn FnMut(&str, &Module),
    /// The functions with a body. Each pass keeps their graphs up to date.
    functions: Vec<(Function, Cfg)>,
}

impl<'a> Run<'a> {
    fn new(
        pipeline: &'a Pipeline<'a>,
        cx: &'a Context,
        module: &'a mut Module,
        after_pass: &'a mut dyn FnMut(&str, &Module),
    ) -> Self {
        Self { pipeline, cx, module, after_pass, functions: Vec::new() }
    }

    fn all_passes(mut self, optimize: bool) -> Result<()> {
        crate::verify(self.cx, self.module)?;
        self.inline()?;
        let all = &Vec::from_iter(0..self.functions.len());
        for round in 0..MAX_SROA_ROUNDS {
            let Some(has_memory) = self.sroa(round > 0)? else { break };
            self.pass("widen-ints", all, |around, _, body, cfg| {
                legalize::widen_ints(around.cx, body, cfg);
                Ok(false)
            })?;
            self.clean_up(all, optimize)?;
            let changed = self.pass("select-indices", all, |around, _, body, _| {
                Ok(legalize::choose_indices(around, body))
            })?;
            self.clean_up(&changed, optimize)?;
            if !has_memory {
                break;
            }
        }
        self.pass("legalize", all, |around, function, body, cfg| {
            legalize::finish(around, function, body, cfg)?;
            Ok(false)
        })?;
        self.remove_unused_globals();
        self.finished("global-dce");
        self.pass("loop-simplify", all, |around, _, body, cfg| {
            loop_form::simplify_loops(around.cx, body, cfg);
            Ok(false)
        })?;
        Ok(())
    }

    /// Inlines, and drops the functions and blocks that nothing leads to.
    fn inline(&mut self) -> Result<()> {
        let Self { pipeline, cx, .. } = *self;
        let defined = Vec::from_iter(self.module.bodies().map(|entry| entry.0));
        let is_root =
            |&f: &Function| !self.module[f].linkage.is_local() || pipeline.is_kept[f.into()];
        let roots: Vec<Function> = defined.iter().copied().filter(is_root).collect();
        inline::inline_calls(cx, self.module, &defined, &roots, &pipeline.is_entry)?;
        if defined.len() > roots.len() {
            self.remove_unused_globals();
        }
        for function in Vec::from_iter(self.module.bodies().map(|entry| entry.0)) {
            let cfg = with_body(self.module, function, |_, body| {
                let cfg = flow::prune(body);
                legalize::check_reducible(function, body, &cfg)?;
                Ok(cfg)
            })?;
            self.functions.push((function, cfg));
        }
        self.finished("inline");
        Ok(())
    }

    /// As [`Split::run`].
    fn sroa(&mut self, only_memory: bool) -> Result<Option<bool>> {
        let mut split = Split::new(self.cx, self.module, self.pipeline);
        for (function, cfg) in &self.functions {
            let body = self.module.body(*function).expect("a graph is that of a body");
            split.scan(*function, body, cfg);
        }
        let outcome = split.run(self.module, &self.functions, only_memory)?;
        if outcome.is_some() {
            self.finished("sroa");
        }
        Ok(outcome)
    }

    fn clean_up(&mut self, functions: &[usize], optimize: bool) -> Result<()> {
        if !optimize {
            return self.remove_dead_code(functions);
        }
        let mut unsettled = functions.to_vec();
        for _ in 0..MAX_SIMPLIFY_ROUNDS {
            let mut again = self.pass("simplify", &unsettled, |around, _, body, cfg| {
                let outcome = simplify::simplify(around, body, cfg);
                if outcome.has_lost_edges {
                    *cfg = flow::prune(body);
                }
                Ok(outcome.is_unsettled)
            })?;
            self.remove_dead_code(&unsettled)?;
            unsettled.retain(|&at| self.functions[at].1.reverse_postorder().len() > 1);
            again.extend(self.pass("simplify-cfg", &unsettled, |around, _, body, cfg| {
                let is_unsettled = flow::tidy(around.cx, body, cfg);
                *cfg = Cfg::new(body);
                Ok(is_unsettled)
            })?);
            again.sort_unstable();
            again.dedup();
            unsettled = again;
        }
        Ok(())
    }

    fn remove_dead_code(&mut self, functions: &[usize]) -> Result<()> {
        self.pass("dce", functions, |around, _, body, _| {
            dead::remove_dead_code(around, body);
            Ok(false)
        })?;
        Ok(())
    }

    fn remove_unused_globals(&mut self) {
        let kept = self.pipeline.kept_globals(self.cx, self.module);
        remove_unused_globals(self.cx, self.module, kept);
    }

    /// Runs a pass on the functions at these positions, and gives those for which it returned `true`.
    fn pass(
        &mut self,
        name: &str,
        positions: &[usize],
        mut pass: impl FnMut(Surroundings<'_>, Function, &mut Body, &mut Cfg) -> Result<bool>,
    ) -> Result<Vec<usize>> {
        let (cx, Pipeline { intrinsics, is_kept, .. }) = (self.cx, self.pipeline);
        let mut flagged = Vec::new();
        for &at in positions {
            let (function, cfg) = &mut self.functions[at];
            let is_flagged = with_body(self.module, *function, |module, body| {
                let around = Surroundings { cx, module, intrinsics: *intrinsics, is_kept };
                pass(around, *function, body, cfg)
            })?;
            flagged.extend(is_flagged.then_some(at));
        }
        if !positions.is_empty() {
            self.finished(name);
        }
        Ok(flagged)
    }

    fn finished(&mut self, pass: &str) {
        debug_assert!(Pipeline::PASSES.contains(&pass), "`{pass}` is not listed");
        (self.after_pass)(pass, self.module);
    }
}

/// Lends out a function's body beside the module, and puts the function's name before an error.
pub(super) fn with_body<T>(
    module: &mut Module,
    function: Function,
    pass: impl FnOnce(&mut Module, &mut Body) -> Result<T>,
) -> Result<T> {
    let mut body =
        module[function].body.take().expect("only functions with a body are passed over");
    let result = pass(module, &mut body);
    module[function].body = Some(body);
    result.map_err(|error| {
        error.within(Name("@", module[function].name())).in_function(function, None)
    })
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
