//! A ray tracing library that renders depth: a ray generation, a closest-hit and a miss shader, with the
//! subobjects that make them a pipeline.
//!
//! `cargo run -p dxil --example raytracing -- library.dxil`

use dxil::ir::Context;
use dxil::ops::{BuilderExt, RayFlags};
use dxil::resources::{Binding, Resource, ResourceInfo, TypedElement, TypedKind};
use dxil::rootsig::RootSignature;
use dxil::shader::{RayTracing, Shader, SubobjectData};
use dxil::{ComponentType, EmitOptions, HitGroupType, ShaderModel};

const FAR: f32 = 1000.0;

fn build() -> Result<Vec<u8>, dxil::Error> {
    let cx = Context::new();
    let mut shader = Shader::library(ShaderModel::V6_3);
    let scene = Resource::new("scene", Binding::new(0, 0), ResourceInfo::acceleration_structure());
    let scene = shader.add_resource(&cx, scene);
    let depth = TypedElement::new(ComponentType::F32, 1);
    let image = shader.add_resource(
        &cx,
        Resource::rw_typed("image", Binding::new(0, 0), TypedKind::Texture2D, depth),
    );
    let payload = cx.named_struct("struct.Depth", &[cx.f32()]);
    let barycentrics = cx.named_struct("struct.Barycentrics", &[cx.vector(cx.f32(), 2)]);

    let generate = shader.add_entry(&cx, "generate", RayTracing::generation());
    let mut b = shader.define(&cx, generate);
    let result = b.alloca(payload);
    let pixel = [0u8, 1].map(|axis| b.dx().dispatch_rays_index(axis));
    let [x, y] = pixel.map(|coordinate| b.uitofp(coordinate, cx.f32()));
    let scene = scene.handle(&mut b).value();
    let flags = RayFlags::FORCE_OPAQUE.bits();
    // Every instance, the first hit group and miss shader, and a ray from the pixel along z.
    b.dx().trace_ray(
        scene, flags, 0xFFu32, 0u32, 1u32, 0u32, x, y, 0f32, 0f32, 0f32, 0f32, 1f32, FAR, result,
    );
    let depth = b.member_address(result, 0u32);
    let depth = b.load(depth);
    image.handle(&mut b).store(&mut b, pixel, depth);
    b.ret_void();
    b.finish()?;

    let hit = shader.add_entry(&cx, "hit", RayTracing::closest_hit(payload, barycentrics));
    let mut b = shader.define(&cx, hit);
    let (result, distance) = (b.param(0), b.dx().ray_tcurrent());
    let depth = b.member_address(result, 0u32);
    b.store(depth, distance);
    b.ret_void();
    b.finish()?;

    let miss = shader.add_entry(&cx, "miss", RayTracing::miss(payload));
    let mut b = shader.define(&cx, miss);
    let result = b.param(0);
    let depth = b.member_address(result, 0u32);
    b.store(depth, FAR);
    b.ret_void();
    b.finish()?;

    let bindings: RootSignature = "SRV(t0), DescriptorTable(UAV(u0))".parse()?;
    shader.add_subobject("bindings", SubobjectData::GlobalRootSignature(bindings.to_rts0()?));
    shader.add_subobject(
        "sizes",
        SubobjectData::ShaderConfig { max_payload_bytes: 4, max_attribute_bytes: 8 },
    );
    shader.add_subobject("limits", SubobjectData::PipelineConfig { max_recursion_depth: 1 });
    let group = SubobjectData::HitGroup {
        geometry: HitGroupType::TRIANGLE,
        closest_hit: "hit".into(),
        any_hit: String::new(),
        intersection: String::new(),
    };
    shader.add_subobject("triangles", group);

    dxil::emit(&cx, shader, &EmitOptions::default())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: raytracing OUTPUT")?;
    Ok(std::fs::write(path, build()?)?)
}
