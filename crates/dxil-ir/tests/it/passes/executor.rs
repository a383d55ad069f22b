//! Calls a function in `dxil-run`, which fails at any undefined behaviour.

use dxil::ShaderModel;
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil_ir::{Context, Function, Module};
use dxil_run::{Bindings, Buffer, Program, Register};

/// The `i32` that a function gives for each list of arguments. Each call starts with fresh global variables.
pub(super) fn run_each<const N: usize>(
    cx: &Context,
    module: &Module,
    function: Function,
    calls: &[[u32; N]],
) -> Result<Vec<u32>, dxil_run::Error> {
    let mut shader = Shader::new(ShaderModel::V6_0);
    shader.module = module.clone();
    let main = shader.add_entry(cx, "caller", Compute::new([1, 1, 1]));
    let inputs = shader.add_resource(cx, Resource::raw_buffer("inputs", Binding::new(0, 0)));
    let results = shader.add_resource(cx, Resource::rw_raw_buffer("results", Binding::new(0, 0)));
    let mut b = shader.define(cx, main);
    let call = b.dx().group_id(0u32);
    let (from, to) = (b.mul(call, 4 * N as u32), b.mul(call, 4u32));
    let args = inputs.handle(&mut b).load(&mut b, from, cx.i32(), N as u32);
    let result = b.call(function, &args);
    results.handle(&mut b).store(&mut b, to, result);
    b.ret_void();
    b.finish().unwrap();

    let mut bindings = Bindings::new()
        .with(Register::t(0), Buffer::new(calls))
        .with(Register::u(0), Buffer::zeroed(4 * calls.len()));
    Program::new(cx, &shader)?.dispatch(&mut bindings, [calls.len() as u32, 1, 1])?;
    Ok(bindings[Register::u(0)].to_vec())
}

pub(super) fn run<const N: usize>(
    cx: &Context,
    module: &Module,
    function: Function,
    args: &[u32; N],
) -> u32 {
    run_each(cx, module, function, &[*args]).unwrap()[0]
}
