//! Tests of the public API against what DXC and Mesa made.

mod access;
mod bindings;
mod cases;
mod misuse;
mod offsets;
mod records;
mod removal;

use dxil_container::Container;
use dxil_core::ShaderModel;
use dxil_ir::{Builder, Context, Function, Module};
use dxil_resources::Target;
use fixtures::{containers, testdata};

/// Calls `check` with the name, the module and the target of each container in a folder of `testdata/`.
fn for_each_module(folder: &str, mut check: impl FnMut(&str, &Context, Module, Target)) {
    for (name, bytes) in containers(folder) {
        let cx = Context::new();
        let container = Container::parse(&bytes).unwrap();
        let module = dxil_ir::bitcode::read(&cx, container.program().unwrap().bitcode()).unwrap();
        let version = cx.as_md_tuple(module.named_metadata("dx.shaderModel").unwrap()[0]).unwrap();
        let model = ShaderModel::new(6, cx.as_md_uint(version[2]).unwrap() as u32);
        let target = if cx.as_md_string(version[0]) == Some(b"lib") {
            Target::library
        } else {
            Target::shader
        };
        check(&name, &cx, module, target(model));
    }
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
