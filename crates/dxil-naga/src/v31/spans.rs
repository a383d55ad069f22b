//! Moves every span of a module. naga's arenas have no way to set one, so they are filled anew.

use std::ops::Range;

use naga::{Arena, Module, Span};

use super::walk;

pub(super) fn map(module: &mut Module, map: impl Fn(Range<usize>) -> Range<usize>) {
    let map = &|span: Span| span.to_range().map_or(span, |range| map(range).into());
    let types = module.types.take();
    for (handle, ty) in types.iter() {
        module.types.insert(ty.clone(), map(types.get_span(handle)));
    }
    refill(&mut module.constants, map);
    refill(&mut module.overrides, map);
    refill(&mut module.global_variables, map);
    refill(&mut module.global_expressions, map);
    refill(&mut module.diagnostic_filters, map);
    refill(&mut module.functions, map);
    for function in walk::functions_mut(&mut module.functions, &mut module.entry_points) {
        refill(&mut function.local_variables, map);
        refill(&mut function.expressions, map);
        walk::edit_blocks(&mut function.body, |block| {
            for span in block.span_iter_mut().filter_map(|(_, span)| span) {
                *span = map(*span);
            }
        });
    }
}

fn refill<T>(arena: &mut Arena<T>, map: impl Fn(Span) -> Span) {
    for (_, item, span) in arena.take().drain() {
        arena.append(item, map(span));
    }
}
