//! Tests of the public API.

mod analysis;
mod bitcode;
mod builder;
mod edit;
mod passes;
mod printer;
mod round_trips;
mod text_errors;
mod text_listings;
mod variables;
mod verify;

use dxil_ir::{Builder, Context, Function, Module, Type};
use fixtures::{files, testdata};

/// A module with one function, `@f`, whose body `build` makes.
#[track_caller]
fn define(
    cx: &Context,
    result: Type,
    params: &[Type],
    build: impl FnOnce(&mut Builder<'_>),
) -> (Module, Function) {
    let mut module = Module::new();
    let function = module.add_function(cx, "f", cx.function_type(result, params));
    let mut builder = Builder::new(cx, &mut module, function);
    build(&mut builder);
    builder.finish().unwrap();
    (module, function)
}

#[test]
fn contexts_can_be_sent_and_modules_shared() {
    fn send<T: Send>() {}
    fn plain<T: Send + Sync + Clone + 'static>() {}
    send::<Context>();
    plain::<Module>();
    plain::<dxil_ir::Error>();
}
