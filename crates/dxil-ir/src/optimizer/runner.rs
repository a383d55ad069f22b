//! Runs passes over a module. A pass skips each function that has not changed for it since its last run.

use dxil_core::limits::MAX_CODE_GROWTH;
use hashbrown::HashMap;

use super::intrinsics::PassContext;
use super::pass::{Pass, PassSet, Step};
use super::sroa::Sroa;
use super::{
    Pipeline, dce, inline, irreducible, legalize, loops, memory, merge_phis, ranges, simplify,
    simplify_cfg,
};
use crate::error::Result;
use crate::passes::remove_unused_globals;
use crate::spelling::Name;
use crate::{Body, Cfg, Constant, Context, Function, Module, Value};

/// A function with a body, in which every block is reachable and the control flow is reducible.
pub(super) struct Unit {
    pub(super) function: Function,
    /// Each pass keeps it up to date.
    pub(super) cfg: Cfg,
    pending: PassSet,
}

/// What the runs of a pass on different functions share.
struct Shared<'a> {
    pipeline: &'a Pipeline<'a>,
    cx: &'a Context,
    /// How many instructions may still be added.
    budget: usize,
    tables: HashMap<Constant, Value>,
}

pub(super) struct Runner<'a> {
    shared: Shared<'a>,
    module: &'a mut Module,
    after_pass: &'a mut dyn FnMut(Pass, &Module),
    /// Empty until a pass needs them, and after one that does not keep them up to date.
    units: Vec<Unit>,
    /// If there are none, SROA has only memory to work on.
    may_have_aggregates: bool,
}

/// The passes for which a change to a function's instructions makes work.
const AFTER_REWRITE: &[Pass] = &[Pass::Simplify, Pass::Dce];
/// The same for a change that may let memory be promoted, or add phis of any type.
const AFTER_RESTRUCTURING: &[Pass] = &[Pass::Sroa, Pass::Simplify, Pass::Dce];

impl<'a> Runner<'a> {
    pub(super) fn new(
        pipeline: &'a Pipeline<'a>,
        cx: &'a Context,
        module: &'a mut Module,
        after_pass: &'a mut dyn FnMut(Pass, &Module),
    ) -> Self {
        let shared = Shared { pipeline, cx, budget: MAX_CODE_GROWTH, tables: HashMap::new() };
        Self { shared, module, after_pass, units: Vec::new(), may_have_aggregates: true }
    }

    /// Returns whether any pass had anything to run on.
    pub(super) fn run(&mut self, steps: &[Step]) -> Result<bool> {
        let mut has_run = false;
        for step in steps {
            match *step {
                Step::Run(pass) if self.run_pass(pass)? => {
                    (self.after_pass)(pass, self.module);
                    has_run = true;
                }
                Step::Run(_) => {}
                Step::Repeat(rounds, steps) => {
                    for _ in 0..rounds {
                        if !self.run(steps)? {
                            break;
                        }
                        has_run = true;
                    }
                }
            }
        }
        Ok(has_run)
    }

    fn run_pass(&mut self, pass: Pass) -> Result<bool> {
        let Shared { cx, pipeline, .. } = self.shared;
        match pass {
            Pass::Inline => self.inline()?,
            Pass::FixIrreducible => self.find_units()?,
            Pass::Sroa => return self.sroa(),
            Pass::FlattenMemory => {
                self.find_units()?;
                if memory::flatten_memory(cx, self.module, pipeline, &self.units)? {
                    self.units.clear();
                    self.remove_unused_globals();
                    self.may_have_aggregates = true;
                }
            }
            Pass::GlobalDce => self.remove_unused_globals(),
            Pass::MergeAccesses => {
                if pipeline.intrinsics.run_pass(pass, pipeline, cx, self.module)? {
                    self.schedule(&[Pass::Dce]);
                }
            }
            Pass::ScalarizeOps
            | Pass::LegalizePayloads
            | Pass::ZeroShared
            | Pass::LegalizeOperands => {
                if pipeline.intrinsics.run_pass(pass, pipeline, cx, self.module)? {
                    self.units.clear();
                    self.remove_unused_globals();
                }
            }
            _ => return self.run_on_functions(pass),
        }
        Ok(true)
    }

    fn schedule(&mut self, passes: &[Pass]) {
        for unit in &mut self.units {
            unit.pending.insert(passes);
        }
    }

    fn run_on_functions(&mut self, pass: Pass) -> Result<bool> {
        self.find_units()?;
        let mut has_run = false;
        for unit in self.units.iter_mut().filter(|unit| unit.pending.contains(pass)) {
            unit.pending.remove(pass);
            let enabled = with_body(self.module, unit.function, |module, body| {
                self.shared.run_on_function(pass, module, unit.function, body, &mut unit.cfg)
            })?;
            unit.pending.insert(enabled);
            self.may_have_aggregates |= enabled.contains(&Pass::Sroa);
            has_run = true;
        }
        Ok(has_run)
    }

    fn find_units(&mut self) -> Result<()> {
        if !self.units.is_empty() {
            return Ok(());
        }
        for function in Vec::from_iter(self.module.bodies().map(|(function, _)| function)) {
            let cfg = with_body(self.module, function, |_, body| {
                let mut cfg = simplify_cfg::remove_unreachable_blocks(body);
                irreducible::make_reducible(self.shared.cx, body, &mut cfg)?;
                Ok(cfg)
            })?;
            self.units.push(Unit { function, cfg, pending: PassSet::ALL });
        }
        Ok(())
    }

    fn inline(&mut self) -> Result<()> {
        let Shared { cx, pipeline, .. } = self.shared;
        let defined = Vec::from_iter(self.module.bodies().map(|(function, _)| function));
        let mut roots = defined.clone();
        roots.retain(|&it| !self.module[it].linkage.is_local() || pipeline.is_kept(it.into()));
        inline::inline_calls(cx, self.module, &defined, &roots, pipeline)?;
        self.units.clear();
        if defined.len() > roots.len() {
            self.remove_unused_globals();
        }
        Ok(())
    }

    fn sroa(&mut self) -> Result<bool> {
        self.find_units()?;
        if !self.units.iter().any(|unit| unit.pending.contains(Pass::Sroa)) {
            return Ok(false);
        }
        let sroa = Sroa::analyze(self.shared.cx, self.module, self.shared.pipeline, &self.units);
        let has_work = std::mem::take(&mut self.may_have_aggregates) || sroa.splits_memory();
        let leaves_memory = has_work && sroa.rewrite(self.module, &self.units)?;
        for unit in &mut self.units {
            if has_work {
                unit.pending = PassSet::ALL;
            }
            if !leaves_memory {
                unit.pending.remove(Pass::Sroa);
            }
        }
        Ok(has_work)
    }

    fn remove_unused_globals(&mut self) {
        let Shared { cx, pipeline, .. } = self.shared;
        remove_unused_globals(cx, self.module, pipeline.root_globals(cx, self.module));
        self.units.retain(|unit| self.module.body(unit.function).is_some());
        self.shared.tables.clear();
    }
}

impl Shared<'_> {
    /// Returns the passes for which this one has made work.
    fn run_on_function(
        &mut self,
        pass: Pass,
        module: &mut Module,
        function: Function,
        body: &mut Body,
        cfg: &mut Cfg,
    ) -> Result<&'static [Pass]> {
        let (cx, pipeline) = (self.cx, self.pipeline);
        let enables =
            |has_changed: bool, passes: &'static [Pass]| Ok(if has_changed { passes } else { &[] });
        if pass == Pass::ConstantArrays {
            return enables(
                memory::find_constant_arrays(cx, module, body, cfg, &mut self.tables),
                AFTER_REWRITE,
            );
        }
        let pcx = PassContext { cx, module, pipeline };
        match pass {
            Pass::Simplify if simplify::simplify(pcx, body, cfg) => {
                return Ok(&[Pass::Simplify, Pass::Dce, Pass::SimplifyCfg]);
            }
            Pass::Simplify => return Ok(&[Pass::Dce, Pass::SimplifyCfg]),
            Pass::SimplifyCfg => {
                return enables(simplify_cfg::simplify_cfg(cx, body, cfg), &[Pass::Simplify]);
            }
            Pass::SelectIndices => {
                return enables(legalize::select_indices(pcx, body), AFTER_REWRITE);
            }
            Pass::Unroll => {
                return enables(
                    loops::unroll_loops(pcx, body, cfg, &mut self.budget),
                    AFTER_RESTRUCTURING,
                );
            }
            Pass::SelectArrays => {
                return enables(memory::select_small_arrays(cx, body, cfg), AFTER_RESTRUCTURING);
            }
            Pass::Ranges => {
                return enables(ranges::propagate_ranges(pcx, body, cfg), AFTER_REWRITE);
            }
            Pass::DeadLoops => {
                return enables(loops::delete_dead_loops(pcx, body, cfg), AFTER_REWRITE);
            }
            // The casts that the calls took would keep their objects in memory.
            Pass::LowerMemcpy if memory::lower_memory_intrinsics(cx, module, body, cfg)? => {
                dce::remove_dead_code(pcx, body)
            }
            Pass::ForwardCopies => memory::forward_copies(pcx, body, cfg),
            Pass::WidenInts => legalize::widen_ints(cx, body, cfg),
            Pass::Dce => dce::remove_dead_code(pcx, body),
            Pass::MergePhis => merge_phis::merge_phi_blocks(body, cfg),
            Pass::BoundLoops if pipeline.bounded_loops => loops::bound_loops(pcx, body, cfg),
            Pass::Legalize => legalize::legalize(pcx, function, body, cfg, &mut self.budget)?,
            Pass::LoopSimplify => loops::simplify_loops(cx, body, cfg),
            _ => {}
        }
        Ok(&[])
    }
}

/// Lends out a function's body beside the module, and puts the function's name before an error.
pub(super) fn with_body<T>(
    module: &mut Module,
    function: Function,
    pass: impl FnOnce(&mut Module, &mut Body) -> Result<T>,
) -> Result<T> {
    let mut body = module[function].body.take().expect("passes run only on functions with a body");
    let result = pass(module, &mut body);
    module[function].body = Some(body);
    result.map_err(|error| {
        error.within(Name("@", module[function].name())).in_function(function, None)
    })
}
