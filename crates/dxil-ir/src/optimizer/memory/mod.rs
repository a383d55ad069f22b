//! The passes on private and groupshared memory, other than SROA.

mod arrays;
mod copies;
mod flatten;
mod intrinsics;

pub(super) use arrays::{find_constant_arrays, select_small_arrays};
pub(super) use copies::forward_copies;
pub(super) use flatten::flatten_memory;
pub(super) use intrinsics::lower_memory_intrinsics;

use crate::{Body, ConstantKind, Context, InstKind, Value};

/// What gives a value, whether that is an instruction or a constant expression.
fn definition<'a>(cx: &'a Context, body: &'a Body, value: Value) -> Option<InstKind<'a>> {
    match value.as_constant().map(|constant| cx.constant_kind(constant)) {
        Some(ConstantKind::Expr(expr)) => Some(expr.kind()),
        _ => body.definition(value),
    }
}
