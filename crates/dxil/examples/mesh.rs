//! A mesh shader whose groups each emit one triangle of a buffer, a thread for each corner.
//!
//! `cargo run -p dxil --example mesh -- mesh.dxil`

use dxil::ir::{Context, IntPredicate};
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::signature::Element;
use dxil::shader::{Mesh, Shader};
use dxil::{ComponentType, EmitOptions, MeshOutputTopology, ShaderModel};

fn build() -> Result<Vec<u8>, dxil::Error> {
    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_5);
    let corners =
        shader.add_resource(&cx, Resource::structured_buffer("corners", Binding::new(0, 0), 16));
    shader.set_root_signature("SRV(t0)".parse()?);
    let main =
        shader.add_entry(&cx, "main", Mesh::new([3, 1, 1], MeshOutputTopology::TRIANGLE, 3, 1));
    let signatures = &mut shader[main].signatures;
    let position = signatures.add_output(Element::new("SV_Position", ComponentType::F32, 4))?;
    let id =
        signatures.add_primitive_output(Element::new("SV_PrimitiveID", ComponentType::U32, 1))?;

    let mut b = shader.define(&cx, main);
    let corners = corners.handle(&mut b);
    b.dx().set_mesh_output_counts(3u32, 1u32);
    let (thread, corner) = (b.dx().thread_id(0u32), b.dx().thread_id_in_group(0u32));
    let xyzw = corners.load(&mut b, (thread, 0u32), cx.f32(), 4);
    position.vertex(corner).store(&mut b, xyzw);

    let (first, done) = (b.create_block(), b.create_block());
    let is_first = b.icmp(IntPredicate::Eq, corner, 0u32);
    b.cond_br(is_first, first, done);
    b.switch_to(first);
    b.dx().emit_indices(0u32, 0u32, 1u32, 2u32);
    let group = b.dx().group_id(0u32);
    id.primitive(0).store(&mut b, group);
    b.br(done);
    b.switch_to(done);
    b.ret_void();
    b.finish()?;

    dxil::emit(&cx, shader, &EmitOptions::default())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: mesh OUTPUT")?;
    Ok(std::fs::write(path, build()?)?)
}
