//! Runs passes over a module. A pass skips each function that has not changed for it since its last run.

use super::intrinsics::PassContext;
use super::pass::{MAX_ROUNDS, Pass, PassSet, Step};
use super::sroa::Sroa;
use super::{Pipeline, dce, inline, legalize, loop_simplify, simplify, simplify_cfg};
use crate::error::Result;
use crate::passes::remove_unused_globals;
use crate::spelling::Name;
use crate::{Body, Cfg, Context, Function, Module};

/// A function with a body, in which every block is reachable and every loop is reducible.
pub(super) struct Unit {
    pub(super) function: Function,
    /// Each pass keeps it up to date.
    pub(super) cfg: Cfg,
    pending: PassSet,
}

pub(super) struct Runner<'a> {
    pub(super) pipeline: &'a Pipeline<'a>,
    pub(super) cx: &'a Context,
    pub(super) module: &'a mut Module,
    pub(super) after_pass: &'a mut dyn FnMut(Pass, &Module),
    /// Empty until a pass needs them, and after one that adds blocks or removes functions.
    pub(super) units: Vec<Unit>,
    pub(super) has_run_sroa: bool,
}

impl Runner<'_> {
    pub(super) fn run(&mut self, steps: &[Step]) -> Result<()> {
        for step in steps {
            match *step {
                Step::Run(pass) => {
                    if self.run_pass(pass)? {
                        (self.after_pass)(pass, self.module);
                    }
                }
                Step::Repeat(steps) => {
                    // With no work pending, a round does nothing.
                    for _ in 0..MAX_ROUNDS {
                        self.run(steps)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns whether the pass had anything to run on.
    fn run_pass(&mut self, pass: Pass) -> Result<bool> {
        let (cx, pipeline) = (self.cx, self.pipeline);
        match pass {
            Pass::ScalarizeOps => {
                pipeline.intrinsics.scalarize(cx, self.module, pipeline.native_vectors)?;
            }
            Pass::Inline => self.inline()?,
            Pass::Sroa => return self.sroa(),
            Pass::GlobalDce => self.remove_unused_globals(),
            Pass::LegalizeOperands => pipeline.intrinsics.legalize_operands(cx, self.module),
            _ => return self.run_on_functions(pass),
        }
        Ok(true)
    }

    fn run_on_functions(&mut self, pass: Pass) -> Result<bool> {
        self.find_units()?;
        let (cx, pipeline) = (self.cx, self.pipeline);
        let mut has_run = false;
        for unit in self.units.iter_mut().filter(|unit| unit.pending.contains(pass)) {
            unit.pending.remove(pass);
            let enabled = with_body(self.module, unit.function, |module, body| {
                let pcx = PassContext { cx, module, pipeline };
                run_on_function(pass, pcx, unit.function, body, &mut unit.cfg)
            })?;
            unit.pending.insert(enabled);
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
                let cfg = simplify_cfg::remove_unreachable_blocks(body);
                legalize::check_reducible(function, body, &cfg)?;
                Ok(cfg)
            })?;
            self.units.push(Unit { function, cfg, pending: PassSet::ALL });
        }
        Ok(())
    }

    fn inline(&mut self) -> Result<()> {
        let Self { pipeline, cx, .. } = *self;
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
        let sroa = Sroa::analyze(self.cx, self.module, self.pipeline, &self.units);
        // The first run leaves no aggregate values, so a later one has only memory to work on.
        let has_work = !std::mem::replace(&mut self.has_run_sroa, true) || sroa.splits_memory();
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
        let roots = self.pipeline.root_globals(self.cx, self.module);
        remove_unused_globals(self.cx, self.module, roots);
        self.units.retain(|unit| self.module.body(unit.function).is_some());
    }
}

/// Returns the passes for which this one has made work.
fn run_on_function(
    pass: Pass,
    pcx: PassContext<'_>,
    function: Function,
    body: &mut Body,
    cfg: &mut Cfg,
) -> Result<&'static [Pass]> {
    match pass {
        Pass::WidenInts => legalize::widen_ints(pcx.cx, body, cfg),
        Pass::Simplify => {
            return Ok(if simplify::simplify(pcx, body, cfg) {
                &[Pass::Simplify, Pass::Dce, Pass::SimplifyCfg]
            } else {
                &[Pass::Dce, Pass::SimplifyCfg]
            });
        }
        Pass::Dce => dce::remove_dead_code(pcx, body),
        Pass::SimplifyCfg if simplify_cfg::simplify_cfg(pcx.cx, body, cfg) => {
            return Ok(&[Pass::Simplify]);
        }
        Pass::SelectIndices if legalize::select_indices(pcx, body) => {
            return Ok(&[Pass::Simplify, Pass::Dce]);
        }
        Pass::Legalize => legalize::legalize(pcx, function, body, cfg)?,
        Pass::LoopSimplify => loop_simplify::simplify_loops(pcx.cx, body, cfg),
        _ => {}
    }
    Ok(&[])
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
