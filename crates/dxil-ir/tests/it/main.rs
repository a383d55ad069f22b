//! Tests of the public API.

mod analysis;
mod bitcode;
mod builder;
mod edit;
mod listing;
mod passes;
mod printer;
mod random_module;
mod round_trips;
mod text_errors;
mod text_listings;
mod variables;
mod verify;

use std::{fs, path::PathBuf};

use dxil_ir::{Builder, Context, Function, Module, Type};

fn testdata(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(path)
}

/// The paths of the files in a folder of `testdata/` that have an extension, in order.
fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(testdata(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    assert!(!found.is_empty(), "{folder} has no .{extension} files");
    found.sort();
    found
}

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
