//! A compute shader that stores half of each thread's id.
//!
//! `cargo run --release -p dxil --example compute -- main.dxil`

use dxil::ir::Context;
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};

fn build() -> Result<Vec<u8>, dxil::Error> {
    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_6);
    let main = shader.add_entry(&cx, "main", Compute::new([64, 1, 1]));
    let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
    shader.set_root_signature("UAV(u0)".parse()?);

    let mut b = shader.define(&cx, main);
    let output = output.handle(&mut b);
    let id = b.dx().thread_id(0u32);
    let x = b.uitofp(id, cx.f32());
    let y = b.fmul(x, 0.5f32);
    let offset = b.shl(id, 2u32);
    output.store(&mut b, offset, y);
    b.ret_void();
    b.finish()?;

    dxil::emit(&cx, shader, &EmitOptions::default())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: compute OUTPUT")?;
    Ok(std::fs::write(path, build()?)?)
}
