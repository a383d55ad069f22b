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
use crate::{Cfg, Context, Function, Module};
use objects::{Home, Objects};
use shapes::Shapes;
use storage::Storage;
use values::Splitter;

/// How many parts an instruction may have on average before they count as growth: those of a 4x4 matrix.
const FREE_PARTS: usize = 16;

/// Splits each function, which comes with its graph and has no dead blocks. With `only_memory`, it does
/// nothing and gives `None` unless some object can be split.
///
/// Tells whether any private memory is left, which another round might split once more is constant.
pub(super) fn split(
    cx: &Context,
    module: &mut Module,
    pipeline: &Pipeline<'_>,
    functions: &[(Function, Cfg)],
    only_memory: bool,
) -> Result<Option<bool>> {
    let mut shapes = Shapes::new(cx, pipeline.native_vectors);
    let mut objects = Objects::new(cx, module, &mut shapes, &pipeline.is_kept);
    let (mut allocas, mut budget) = (Vec::new(), limits::MAX_CODE_GROWTH);
    for (function, cfg) in functions {
        let body = module.body(*function).expect("a graph is that of a body");
        budget += FREE_PARTS * body.inst_bound();
        allocas.push(objects.scan(body, cfg, pipeline.is_entry[*function], &mut shapes));
    }
    objects.decide(module, &mut shapes);
    if only_memory && !objects.objects.iter().any(|object| object.is_split && object.is_used()) {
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
