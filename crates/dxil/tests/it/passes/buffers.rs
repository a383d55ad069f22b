//! Random neighbouring loads and stores give the same once they are merged, also at the ends of a buffer.

use dxil::ir::{Context, text};
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};
use dxil_run::{Bindings, Buffer, Options, Program, Register};
use fastrand::Rng;

const WORDS: u32 = 14;

fn random_shader(cx: &Context, rng: &mut Rng) -> Shader {
    let mut shader =
        Shader::new([ShaderModel::V6_0, ShaderModel::V6_2, ShaderModel::V6_6][rng.usize(..3)]);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let input = shader.add_resource(cx, Resource::raw_buffer("input", Binding::at(0)));
    let data = shader.add_resource(cx, Resource::rw_raw_buffer("data", Binding::at(0)));
    let mut b = shader.define(cx, main);
    let (input, data) = (input.handle(&mut b), data.handle(&mut b));
    // The first group's address is just below zero, and the last one's past the end.
    let group = b.dx().group_id(0u32);
    let (index, stride) = (b.sub(group, 1), [4u32, 8, 12, 16, 16, 32][rng.usize(..6)]);
    let base = if rng.u8(..5) == 0 { b.value(stride) } else { b.mul(index, stride) };
    let mut values = vec![group];
    for _ in 0..12 {
        let (address, count) = (b.add(base, 4 * rng.u32(..6)), [1, 1, 1, 2, 3, 4][rng.usize(..6)]);
        match rng.u8(..5) {
            0 => values.extend(input.load(&mut b, address, cx.i32(), count).iter().copied()),
            1 => values.extend(data.load(&mut b, address, cx.i32(), count).iter().copied()),
            _ => {
                let stored = Vec::from_iter(
                    (0..count).map(|_| b.add(values[rng.usize(..values.len())], rng.u32(..))),
                );
                data.store(&mut b, address, &stored[..]);
            }
        }
    }
    b.ret_void();
    b.finish().unwrap();
    shader
}

#[test]
fn merged_accesses_keep_their_results() {
    let [mut before, mut after] = [0; 2];
    for seed in 0..300 {
        let cx = &Context::new();
        let mut shader = random_shader(cx, &mut Rng::with_seed(seed));
        let results = |shader: &Shader| {
            let [input, data] =
                [100, 200].map(|first| Buffer::new(&Vec::from_iter(first..first + WORDS)));
            let mut bindings =
                Bindings::new().with(Register::t(0), input).with(Register::u(0), data);
            // The groups overlap, and run in turn.
            let program =
                Program::new(cx, shader).unwrap().with_options(Options::new().without_checks());
            program.dispatch(&mut bindings, [6, 1, 1]).unwrap();
            bindings[Register::u(0)].to_vec::<u32>()
        };
        let stores = |shader: &Shader| {
            text::print(cx, &shader.module).unwrap().matches("call void @dx.op").count()
        };
        let expected = results(&shader);
        before += stores(&shader);
        shader.optimize(cx).unwrap();
        after += stores(&shader);
        assert_eq!(
            results(&shader),
            expected,
            "seed {seed}:{}",
            text::print(cx, &shader.module).unwrap()
        );
        dxil::emit(cx, shader, &EmitOptions::default()).unwrap();
    }
    assert!(after + 30 < before, "{before} stores became {after}");
}
