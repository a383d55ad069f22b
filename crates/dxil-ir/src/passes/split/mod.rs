//! Splits vectors, arrays and structs, as values and in memory, and turns the scalars of allocas and of
//! private variables into SSA values.
//!
//! A struct becomes one object for each field. An array or a vector becomes one for each element, unless it is
//! indexed by a value or is groupshared: all such levels on the way to a scalar make one flat array.

mod access;
mod lanes;
mod objects;
mod shapes;
mod storage;
mod values;

use dxil_core::limits;

use super::cursor::Cursor;
use super::pipeline::{Pipeline, with_body};
use crate::error::Result;
use crate::{Body, Cfg, Context, Function, HandleMap, Inst, Module};
use objects::{Home, NodeId, Objects};
use shapes::Shapes;
use storage::Storage;
use values::Splitter;

/// How many parts an instruction may have on average before they count as growth: those of a 4x4 matrix.
const FREE_PARTS: usize = 16;

/// One round of splitting. It [scans](Self::scan) every function before it changes any.
pub(super) struct Split<'a> {
    cx: &'a Context,
    is_entry: &'a HandleMap<Function, bool>,
    shapes: Shapes<'a>,
    objects: Objects<'a>,
    /// The allocas of each function that was scanned, with their roots.
    allocas: Vec<Vec<(Inst, NodeId)>>,
    budget: usize,
}

impl<'a> Split<'a> {
    pub(super) fn new(cx: &'a Context, module: &Module, pipeline: &'a Pipeline<'_>) -> Self {
        let mut shapes = Shapes::new(cx, pipeline.native_vectors);
        let objects = Objects::new(cx, module, &mut shapes, &pipeline.is_kept);
        let (is_entry, budget) = (&pipeline.is_entry, limits::MAX_CODE_GROWTH);
        Self { cx, is_entry, shapes, objects, allocas: Vec::new(), budget }
    }

    /// Notes how a function, which has no dead blocks, uses memory.
    pub(super) fn scan(&mut self, function: Function, body: &Body, cfg: &Cfg) {
        self.budget += FREE_PARTS * body.inst_bound();
        self.allocas.push(self.objects.scan(body, cfg, self.is_entry[function], &mut self.shapes));
    }

    /// Splits the functions that were scanned, in that order. With `only_memory`, it does nothing and gives
    /// `None` unless some object can be split.
    ///
    /// Tells whether any private memory is left, which another round might split once more is constant.
    pub(super) fn run(
        self,
        module: &mut Module,
        functions: &[(Function, Cfg)],
        only_memory: bool,
    ) -> Result<Option<bool>> {
        let Self { cx, mut shapes, mut objects, allocas, mut budget, .. } = self;
        debug_assert_eq!(allocas.len(), functions.len(), "each function is scanned once");
        objects.decide(module, &mut shapes);
        if only_memory && !objects.objects.iter().any(|object| object.is_split && object.is_used())
        {
            return Ok(None);
        }
        let mut storage = Storage::default();
        for ((function, cfg), allocas) in functions.iter().zip(&allocas) {
            budget = with_body(module, *function, |module, body| {
                let before = body.last_inst(body.entry()).expect("a block has a terminator");
                let at = Cursor { cx, body, before };
                Splitter::new(at, module, &mut shapes, &mut objects, &mut storage)
                    .run(cfg, allocas, budget)
            })?;
        }
        let is_left = |object: &objects::Object| {
            !object.is_split && (object.escapes || !matches!(object.home, Home::Shared(_)))
        };
        Ok(Some(storage.has_private_arrays || objects.objects.iter().any(is_left)))
    }
}
