//! The random programs of `samples`, as compute shaders.

use anyhow::Result;
use dxil::ShaderModel;
use dxil::ir::Context;
use dxil::ops::{BuilderExt, LowPrecision};
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use fastrand::Rng;

/// A shader with calls, allocas, vectors and aggregates, which is not valid until it is legalised.
pub fn naive_shader(cx: &Context, rng: &mut Rng, helpers: usize) -> Result<Shader> {
    let mut shader = Shader::new(ShaderModel::V6_2);
    shader.set_low_precision(LowPrecision::Native);
    let program = samples::programs::add_program(cx, &mut shader.module, rng, helpers);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let output = shader.add_resource(cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
    let mut b = shader.define(cx, main);
    let ids = [0u32, 1].map(|axis| b.dx().thread_id(axis));
    let checksum = b.call(program, &ids);
    output.handle(&mut b).store(&mut b, 0u32, [checksum]);
    b.ret_void();
    b.finish()?;
    Ok(shader)
}
