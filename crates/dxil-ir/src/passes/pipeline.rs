//! The passes in their order.

use std::fmt;

use super::intrinsics::Surroundings;
use super::split::Split;
use super::unused::Sweep;
use super::{Intrinsics, dead, flow, inline, legalize, remove_unused_globals, simplify};
use crate::error::Result;
use crate::spelling::Name;
use crate::{AddressSpace, Body, Cfg, Constant, Context, Function, HandleMap, Module};

/// How often memory is split. Each round can make the indices and pointers constant that the next one needs.
const MAX_SPLITS: usize = 4;
/// How often one function is simplified in a row.
const MAX_WALKS: usize = 4;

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

    /// With someone to ask about calls.
    #[must_use]
    pub fn with_intrinsics(self, intrinsics: &'a dyn Intrinsics) -> Self {
        Self { intrinsics, ..self }
    }

    /// Does all that [`legalize`](Self::legalize) does, and also folds constants, merges common
    /// subexpressions and tidies control flow.
    ///
    /// # Errors
    ///
    /// As for `legalize`.
    pub fn optimize(&self, cx: &Context, module: &mut Module) -> Result<()> {
        self.run(cx, module, true)
    }

    /// Inlines, splits aggregates, promotes variables, mends the rest, and removes what is then unused.
    ///
    /// # Errors
    ///
    /// If the module does not [`verify`](crate::verify), and is then unchanged. If it is recursive, has a loop
    /// with two ways in, chooses between unrelated handles or groupshared pointers, or would grow past a
    /// limit: then it may be half done, and is fit only to be dropped.
    pub fn legalize(&self, cx: &Context, module: &mut Module) -> Result<()> {
        self.run(cx, module, false)
    }

    fn run(&self, cx: &Context, module: &mut Module, optimize: bool) -> Result<()> {
        crate::verify(cx, module)?;
        let mut defined = Vec::from_iter(module.bodies().map(|entry| entry.0));
        let is_root = |&f: &Function| !module[f].linkage.is_local() || self.is_kept[f.into()];
        let roots: Vec<Function> = defined.iter().copied().filter(is_root).collect();
        inline::inline_calls(cx, module, &defined, &roots, &self.is_entry)?;
        if defined.len() > roots.len() {
            remove_unused_globals(cx, module, self.kept_globals(cx, module));
            defined = module.bodies().map(|entry| entry.0).collect();
        }
        // A walk of many small functions waits for memory, so one walk takes several steps where it can.
        let mut split = Split::new(cx, module, self);
        let mut functions = Vec::with_capacity(defined.len());
        for function in defined {
            let cfg = with_body(module, function, |_, body| {
                let cfg = flow::prune(body);
                legalize::check_reducible(function, body, &cfg)?;
                split.scan(function, body, &cfg);
                Ok(cfg)
            })?;
            functions.push((function, cfg));
        }
        let mut sweep = Sweep::default();
        let mut finish = |around: Surroundings<'_>, function, body: &mut Body, cfg: &mut Cfg| {
            legalize::finish(around, function, body, cfg)?;
            sweep.add_function(around.module, function, body);
            Ok(())
        };
        let mut is_finished = false;
        for round in 1..=MAX_SPLITS {
            let Some(has_memory) = split.run(module, &functions, round > 1)? else {
                break;
            };
            is_finished = !has_memory;
            self.each(cx, module, &mut functions, |around, function, body, cfg| {
                legalize::widen_ints(cx, body, cfg);
                let mut clean = |body: &mut Body| match optimize {
                    true => clean_up(around, body, cfg),
                    false => dead::remove_dead_code(around, body),
                };
                clean(body);
                if legalize::choose_indices(around, body) {
                    clean(body);
                }
                if is_finished { finish(around, function, body, cfg) } else { Ok(()) }
            })?;
            if is_finished || round == MAX_SPLITS {
                break;
            }
            split = Split::new(cx, module, self);
            for (function, cfg) in &functions {
                let body = module.body(*function).expect("a graph is that of a body");
                split.scan(*function, body, cfg);
            }
        }
        if !is_finished {
            self.each(cx, module, &mut functions, finish)?;
        }
        sweep.run(cx, module, self.kept_globals(cx, module));
        Ok(())
    }

    /// Runs a pass on each function. The pass keeps the function's graph up to date.
    fn each(
        &self,
        cx: &Context,
        module: &mut Module,
        functions: &mut [(Function, Cfg)],
        mut pass: impl FnMut(Surroundings<'_>, Function, &mut Body, &mut Cfg) -> Result<()>,
    ) -> Result<()> {
        functions.iter_mut().try_for_each(|(function, cfg)| {
            with_body(module, *function, |module, body| {
                let around = Surroundings {
                    cx,
                    module,
                    intrinsics: self.intrinsics,
                    is_kept: &self.is_kept,
                };
                pass(around, *function, body, cfg)
            })
        })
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

fn clean_up(around: Surroundings<'_>, body: &mut Body, cfg: &mut Cfg) {
    for _ in 0..MAX_WALKS {
        let outcome = simplify::simplify(around, body, cfg);
        if outcome.has_lost_edges {
            *cfg = flow::prune(body);
        }
        dead::remove_dead_code(around, body);
        let mut is_unsettled = outcome.is_unsettled;
        if cfg.reverse_postorder().len() > 1 {
            is_unsettled |= flow::tidy(around.cx, body, cfg);
            *cfg = Cfg::new(body);
        }
        if !is_unsettled {
            break;
        }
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
