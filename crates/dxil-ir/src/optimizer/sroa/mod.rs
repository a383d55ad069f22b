//! Scalar replacement of aggregates (SROA): splits vectors, arrays and structs, as values and in memory, and
//! promotes the scalars of allocas and of private variables to SSA values.
//!
//! A struct becomes one object for each field. An array or a vector becomes one for each element, unless it is
//! indexed by a value or is groupshared: all such levels on the way to a scalar make one flat array.

mod access;
mod debug;
mod objects;
mod shapes;
mod storage;
mod values;
mod vectors;

use dxil_core::limits;

use super::Pipeline;
use super::cursor::{Cursor, terminator};
use super::runner::{Unit, with_body};
use crate::error::Result;
use crate::{Context, Inst, Module};
use debug::Described;
use objects::{NodeId, Object, Objects, StorageClass};
use shapes::Shapes;
use storage::Storage;
use values::Rewriter;

/// How many parts an instruction may have on average before they count as growth: those of a 4x4 matrix.
const FREE_PARTS: usize = 16;

/// One round of SROA. Variables are shared, so every function is analysed before any is rewritten.
pub(super) struct Sroa<'a> {
    cx: &'a Context,
    shapes: Shapes<'a>,
    objects: Objects<'a>,
    /// The allocas of each function, with their roots.
    allocas: Vec<Vec<(Inst, NodeId)>>,
    budget: usize,
    described: Option<Described<'a>>,
}

impl<'a> Sroa<'a> {
    pub(super) fn analyze(
        cx: &'a Context,
        module: &mut Module,
        pipeline: &Pipeline<'_>,
        units: &[Unit],
    ) -> Self {
        let mut shapes = Shapes::new(cx, pipeline.native_vectors);
        let mut objects = Objects::new(cx, module, &mut shapes, pipeline);
        let (mut allocas, mut budget) = (Vec::new(), limits::MAX_CODE_GROWTH);
        for unit in units {
            let body = module.body(unit.function).expect("a unit has a body");
            budget += FREE_PARTS * body.inst_bound();
            allocas.push(objects.scan(
                body,
                &unit.cfg,
                pipeline.is_entry(unit.function),
                &mut shapes,
            ));
        }
        let described =
            Described::new(cx, module, &mut objects, units, &allocas, pipeline.is_debug_level);
        objects.decide(module, &mut shapes);
        Self { cx, shapes, objects, allocas, budget, described }
    }

    /// Whether any alloca or variable will be split.
    pub(super) fn splits_memory(&self) -> bool {
        self.objects.objects.iter().any(|object| object.is_split && object.is_used())
    }

    /// Returns whether any private memory is left, which another round might split once more is constant.
    pub(super) fn rewrite(self, module: &mut Module, units: &[Unit]) -> Result<bool> {
        let Self { cx, mut shapes, mut objects, allocas, mut budget, described } = self;
        let mut storage = Storage::default();
        storage.described = described;
        for (unit, allocas) in units.iter().zip(&allocas) {
            if let Some(described) = &mut storage.described {
                described.start_function(unit.function);
            }
            budget = with_body(module, unit.function, |module, body| {
                let at = Cursor { cx, before: terminator(body, body.entry()), body };
                Rewriter::new(at, module, &mut shapes, &mut objects, &mut storage)
                    .run(&unit.cfg, allocas, budget)
            })?;
        }
        if let Some(described) = storage.described {
            described.finish(module);
        }
        let is_left = |object: &Object| {
            !object.is_split && (object.escapes || !matches!(object.class, StorageClass::Shared(_)))
        };
        Ok(storage.has_private_arrays || objects.objects.iter().any(is_left))
    }
}
