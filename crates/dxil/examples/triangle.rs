//! A vertex and a pixel shader that draw a triangle, with a colour at each corner and a tint over all.
//!
//! `cargo run -p dxil --example triangle -- vertex.dxil pixel.dxil`

use dxil::ir::Context;
use dxil::resources::{Binding, Resource};
use dxil::shader::signature::Element;
use dxil::shader::{Pixel, Shader, Vertex};
use dxil::{ComponentType, EmitOptions, Error, ShaderModel};

const F32: ComponentType = ComponentType::F32;

const ROOT_SIGNATURE: &str = "
    RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT),
    RootConstants(num32BitConstants = 4, b0, visibility = SHADER_VISIBILITY_PIXEL)";

fn vertex() -> Result<Vec<u8>, Error> {
    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_0);
    shader.set_root_signature(ROOT_SIGNATURE.parse()?);
    let main = shader.add_entry(&cx, "main", Vertex::new());
    let signatures = &mut shader[main].signatures;
    let corner = signatures.add_input(Element::new("POSITION", F32, 2))?;
    let color_in = signatures.add_input(Element::new("COLOR", F32, 3))?;
    let color_out = signatures.add_output(Element::new("COLOR", F32, 3))?;
    let position = signatures.add_output(Element::new("SV_Position", F32, 4))?;

    let mut b = shader.define(&cx, main);
    let xy = corner.load(&mut b);
    position.store(&mut b, (xy[0], xy[1], 0f32, 1f32));
    let color = color_in.load(&mut b);
    color_out.store(&mut b, color);
    b.ret_void();
    b.finish()?;
    dxil::emit(&cx, shader, &EmitOptions::default())
}

fn pixel() -> Result<Vec<u8>, Error> {
    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_0);
    shader.set_root_signature(ROOT_SIGNATURE.parse()?);
    let tint = shader.add_resource(&cx, Resource::cbuffer("tint", Binding::new(0, 0), 16));
    let main = shader.add_entry(&cx, "main", Pixel::new());
    let color = shader[main].signatures.add_input(Element::new("COLOR", F32, 3))?;
    let target = shader[main].signatures.add_output(Element::new("SV_Target", F32, 4))?;

    let mut b = shader.define(&cx, main);
    let tint = tint.handle(&mut b).load(&mut b, 0u32, cx.f32(), 4);
    let color = color.load(&mut b);
    let [red, green, blue] = [0, 1, 2].map(|channel| b.fmul(color[channel], tint[channel]));
    target.store(&mut b, [red, green, blue, tint[3]]);
    b.ret_void();
    b.finish()?;
    dxil::emit(&cx, shader, &EmitOptions::default())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, vertex_path, pixel_path] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: triangle VERTEX-OUTPUT PIXEL-OUTPUT".into());
    };
    std::fs::write(vertex_path, vertex()?)?;
    Ok(std::fs::write(pixel_path, pixel()?)?)
}
