//! Legalization that depends on the stage or on a resource.

use dxil::ir::{AddressSpace, Context, IntPredicate, text};
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource, TypedElement, TypedKind};
use dxil::shader::{Amplification, Compute, Shader, Stage};
use dxil::{ComponentType, EmitOptions, ShaderModel};
use dxil_run::{Bindings, Buffer, Format, Program, Register, Texture};

#[test]
fn a_payload_may_hold_vectors() {
    let cx = &Context::new();
    for is_shared in [true, false] {
        let mut shader = Shader::new(ShaderModel::V6_5);
        let ty =
            cx.named_struct("struct.Payload", &[cx.i32(), cx.array(cx.vector(cx.f32(), 3), 2)]);
        let main = shader.add_entry(cx, "main", Amplification::new([2, 1, 1]));
        let mut b = shader.define(cx, main);
        let payload = match is_shared {
            true => {
                b.module_mut().add_variable(cx, "payload", ty, AddressSpace::GROUP_SHARED).into()
            }
            false => b.alloca(ty),
        };
        b.store(payload, cx.zero(ty));
        let (id, zero, one) = (b.dx().thread_id(0u32), b.value(0u32), b.value(1u32));
        let vector = b.gep(payload, &[zero, one, id]);
        let ones = b.aggregate(cx.vector(cx.f32(), 3), &[b.value(1f32); 3]);
        b.store(vector, ones);
        b.dx().dispatch_mesh(1u32, 1u32, 1u32, payload);
        b.ret_void();
        b.finish().unwrap();
        shader.optimize(cx).unwrap();
        shader.complete(cx).unwrap();
        let Stage::Amplification(stage) = &shader[main].stage else { panic!() };
        assert_eq!(stage.payload_bytes, 4 + 2 * 3 * 4);
        assert!(text::print(cx, &shader.module).unwrap().contains("{ i32, [2 x [3 x float]] }"));
        dxil::emit(cx, shader, &EmitOptions::default()).unwrap();
    }
}

#[test]
fn unrolling_makes_a_texel_offset_constant() {
    let cx = &Context::new();
    let mut shader = Shader::new(ShaderModel::V6_0);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let texel = TypedElement::new(ComponentType::U32, 1);
    let image = shader
        .add_resource(cx, Resource::typed("image", Binding::at(0), TypedKind::Texture2D, texel));
    let output = shader.add_resource(cx, Resource::rw_raw_buffer("output", Binding::at(0)));
    let mut b = shader.define(cx, main);
    let (image, output) = (image.handle(&mut b), output.handle(&mut b));
    let ([offset, sum], [body, done]) =
        ([(); 2].map(|()| b.declare(cx.i32())), [(); 2].map(|()| b.create_block()));
    b.set(offset, -1);
    b.br(body);
    b.switch_to(body);
    let (x, so_far) = (b.get(offset), b.get(sum));
    let value = image.fetch(&mut b, [2u32, 0]).offset([x, cx.constant(0).into()]).emit()[0];
    let (total, next) = (b.add(so_far, value), b.add(x, 1));
    b.set(sum, total);
    b.set(offset, next);
    let has_more = b.icmp(IntPredicate::Sle, next, 1);
    b.cond_br(has_more, body, done);
    b.switch_to(done);
    output.store(&mut b, 0u32, total);
    b.ret_void();
    b.finish().unwrap();

    let error = shader.clone().legalize(cx).unwrap_err().to_string();
    assert!(error.contains("`offset0` must be a constant"), "{error}");
    shader.optimize(cx).unwrap();
    let program =
        Program::from_container(&dxil::emit(cx, shader, &EmitOptions::default()).unwrap()).unwrap();
    let texture = Texture::new(Format::R32_UINT, 5, 1).with_texels(&[1u32, 20, 300, 4000, 50000]);
    let mut bindings =
        Bindings::new().with(Register::t(0), texture).with(Register::u(0), Buffer::zeroed(4));
    program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
    assert_eq!(bindings[Register::u(0)].to_vec::<u32>(), [4320]);
}

#[test]
fn a_half_has_no_bits_at_minimum_precision() {
    let cx = &Context::new();
    let mut shader = Shader::new(ShaderModel::V6_0);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let output = shader.add_resource(cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
    let mut b = shader.define(cx, main);
    let id = b.dx().thread_id(0u32);
    let half = b.uitofp(id, cx.f16());
    let bits = b.bitcast(half, cx.i16());
    let word = b.zext(bits, cx.i32());
    output.handle(&mut b).store(&mut b, 0u32, [word]);
    b.ret_void();
    b.finish().unwrap();
    let message = shader.optimize(cx).unwrap_err().to_string();
    assert!(message.contains("at minimum precision, a 16-bit value has no bits"), "{message}");
}
