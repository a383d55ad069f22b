//! Vertex and pixel shaders.

use dxil::ir::{Context, FloatPredicate};
use dxil::ops::{AtomicOpKind, BuilderExt};
use dxil::resources::{Binding, Resource};
use dxil::shader::signature::{Element, Evaluation};
use dxil::shader::{Pixel, Shader, Vertex};
use dxil::{ComponentType, ShaderModel};
use dxil_run::{Bindings, Buffer, Check, Program, Register, Thread, Varyings};

#[test]
fn vertices_go_from_their_inputs_to_their_outputs() {
    let cx = &Context::new();
    let mut shader = Shader::new(ShaderModel::V6_0);
    let main = shader.add_entry(cx, "main", Vertex::new());
    let signatures = &mut shader[main].signatures;
    let position = signatures.add_input(Element::new("POSITION", ComponentType::F32, 4)).unwrap();
    let id = signatures.add_input(Element::new("SV_VertexID", ComponentType::U32, 1)).unwrap();
    let moved = signatures.add_output(Element::new("SV_Position", ComponentType::F32, 4)).unwrap();
    let tags =
        signatures.add_output(Element::new("TAG3", ComponentType::U32, 1).with_rows(2)).unwrap();
    let mut b = shader.define(cx, main);
    let (at, id) = (position.load(&mut b), id.load(&mut b));
    moved.store(&mut b, (at[1], at[0], at[2], at[3]));
    tags.row(1).store(&mut b, [id[0]]);
    b.ret_void();
    b.finish().unwrap();

    let program = Program::new(cx, &shader).unwrap();
    let mut inputs =
        Vec::from_iter((0..40).map(|x| Varyings::new().with("position0", &[x as f32, 0.5])));
    let outputs = program.run_vertices(&mut Bindings::new(), &inputs).unwrap();
    assert_eq!(outputs.len(), 40);
    assert_eq!(
        outputs[39],
        Varyings::new().with("SV_Position", &[0.5f32, 39.0, 0.0, 1.0]).with("TAG4", &[39u32])
    );

    inputs[35] = Varyings::new();
    let error = program.run_vertices(&mut Bindings::new(), &inputs).unwrap_err();
    assert_eq!((error.check(), error.thread()), (Some(Check::Unbound), Some(Thread::Vertex(35))));
    assert!(error.to_string().contains("the input POSITION0 is not given"), "{error}");
}

#[test]
fn helper_lanes_feed_derivatives_and_write_nothing() {
    let cx = &Context::new();
    let mut shader = Shader::new(ShaderModel::V6_6);
    let main = shader.add_entry(cx, "main", Pixel::new());
    let hits = shader.add_resource(cx, Resource::rw_raw_buffer("hits", Binding::new(0, 1)));
    let signatures = &mut shader[main].signatures;
    let input = signatures.add_input(Element::new("TEXCOORD0", ComponentType::F32, 1)).unwrap();
    let target = signatures.add_output(Element::new("SV_Target", ComponentType::F32, 3)).unwrap();
    let mut b = shader.define(cx, main);
    let u = input.load(&mut b)[0];
    let is_cut = b.fcmp(FloatPredicate::Oeq, u, 3f32);
    b.dx().discard(is_cut);
    hits.handle(&mut b).atomic(&mut b, AtomicOpKind::ADD, 0u32, 1u32);
    let (slope, lanes) = (b.dx().deriv_fine_x(u), b.dx().wave_all_bit_count(true));
    let (lanes, offset) = (b.uitofp(lanes, cx.f32()), Evaluation::Offset(b.value(-8), b.value(0)));
    let to_the_left = input.evaluate(&mut b, offset)[0];
    target.store(&mut b, (slope, lanes, to_the_left));
    b.ret_void();
    b.finish().unwrap();

    let mut bindings = Bindings::new().with(Register::u(1), Buffer::zeroed(4));
    let inputs = [1f32, 3.0, 5.0, 9.0].map(|u| Varyings::new().with("TEXCOORD", &[u]));
    let outputs = Program::new(cx, &shader).unwrap().run_quad(
        &mut bindings,
        &inputs,
        [true, true, false, true],
    );
    let colors = outputs.unwrap().map(|pixel| pixel?.get::<f32>("SV_Target"));
    assert_eq!(colors, [Some(vec![2.0, 2.0, 0.0]), None, None, Some(vec![4.0, 2.0, 7.0])]);
    assert_eq!(bindings[Register::u(1)].to_vec::<u32>(), [2]);
}
