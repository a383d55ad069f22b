//! Tests of the public API against what DXC and Mesa made.

mod bindings;
mod cases;
mod misuse;
mod offsets;

use std::path::PathBuf;

use dxil_ir::{Builder, Context, Function, Module};

fn testdata(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

/// Adds a function `main` with the code that `emit` makes.
fn build(
    cx: &Context,
    module: &mut Module,
    emit: impl FnOnce(&mut Builder<'_>),
) -> Result<Function, dxil_ir::Error> {
    let main = module.add_function(cx, "main", cx.function_type(cx.void(), &[]));
    let mut b = Builder::new(cx, module, main);
    emit(&mut b);
    b.ret_void();
    b.finish().map(|()| main)
}
