//! Which lanes run together, and what they see of each other.

use dxil::ShaderModel;
use dxil::ir::{Builder, Context, IntPredicate, Value};
use dxil::ops::{
    AtomicOpKind, BuilderExt, QuadOpKind, SignedOpKind, WaveMultiPrefixOpKind, WaveOpKind,
};
use dxil::resources::{Binding, Resource};
use dxil_run::{Buffer, Options, Register};

use crate::{Kernel, when};

fn count(b: &mut Builder<'_>) -> Value {
    b.dx().wave_all_bit_count(true)
}

#[test]
fn a_group_is_cut_into_waves_of_the_chosen_size() {
    for size in [4, 8, 16, 32, 64, 128] {
        let cx = &Context::new();
        let mut kernel = Kernel::new(cx, 200);
        kernel.options = Options::new().with_wave_size(size);
        let results = kernel.run(|b, id| {
            let sum = b.dx().wave_prefix_op(id, WaveOpKind::SUM, SignedOpKind::UNSIGNED);
            let ballot = b.dx().wave_active_ballot(true);
            [
                b.dx().wave_get_lane_index(),
                b.dx().wave_get_lane_count(),
                count(b),
                sum,
                b.extract_value(ballot, 3),
            ]
        });
        for (id, found) in (0..).zip(results) {
            let first = id - id % size;
            let lanes = size.min(200 - first);
            let top = if lanes == 128 { u32::MAX } else { 0 };
            assert_eq!(found, [id % size, size, lanes, (first..id).sum(), top]);
        }
    }
}

#[test]
fn lanes_part_at_a_branch_and_meet_again_after_it() {
    let cx = &Context::new();
    let results = Kernel::new(cx, 4).run(|b, id| {
        let [inside, cases] = [(); 2].map(|()| b.declare(cx.i32()));
        let is_last_three = b.icmp(IntPredicate::Ugt, id, 0u32);
        when(b, is_last_three, |b| {
            let lanes = count(b);
            b.set(inside, lanes);
        });
        let [shared, default, end] = [(); 3].map(|()| b.create_block());
        b.switch(id, default, [(0u32, shared), (3, shared), (2, end)]);
        for block in [shared, default] {
            b.switch_to(block);
            let lanes = count(b);
            b.set(cases, lanes);
            b.br(end);
        }
        b.switch_to(end);
        [b.get(inside), b.get(cases), count(b)]
    });
    assert_eq!(results, [[0, 2, 4], [3, 1, 4], [3, 0, 4], [3, 2, 4]]);
}

#[test]
fn an_iteration_ends_for_every_lane_before_the_next_starts() {
    let cx = &Context::new();
    // Thread `id` makes `id + 1` iterations, and goes straight back to the header in the odd ones.
    let results = Kernel::new(cx, 4).run(|b, id| {
        let [index, seen] = [(); 2].map(|()| b.declare(cx.i32()));
        let [header, body, rest, exit] = [(); 4].map(|()| b.create_block());
        b.br(header);
        b.switch_to(header);
        let (old, lanes, so_far) = (b.get(index), count(b), b.get(seen));
        let (next, digits) = (b.add(old, 1u32), b.dx().umad(so_far, 10u32, lanes));
        b.set(index, next);
        b.set(seen, digits);
        let is_done = b.icmp(IntPredicate::Eq, old, id);
        b.cond_br(is_done, exit, body);
        b.switch_to(body);
        let is_odd = b.trunc(id, cx.i1());
        b.cond_br(is_odd, header, rest);
        b.switch_to(rest);
        b.br(header);
        b.switch_to(exit);
        [digits, count(b)]
    });
    assert_eq!(results, [[4, 4], [43, 4], [432, 4], [4321, 4]]);
}

#[test]
fn lanes_meet_again_after_a_call_that_some_leave_early() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 4);
    let helper = kernel.shader.add_function(cx, "helper", cx.function_type(cx.i32(), &[cx.i32()]));
    let mut b = kernel.shader.define_function(cx, helper);
    let x = b.param(0);
    let is_first = b.icmp(IntPredicate::Eq, x, 0u32);
    when(&mut b, is_first, |b| b.ret(9u32));
    let lanes = count(&mut b);
    b.ret(lanes);
    b.finish().unwrap();
    let results = kernel.run(|b, id| {
        let half = b.lshr(id, 1u32);
        [b.call(helper, &[id]), b.call(helper, &[half]), count(b)]
    });
    assert_eq!(results, [[9, 9, 4], [3, 9, 4], [3, 2, 4], [3, 2, 4]]);
}

#[test]
fn a_match_partitions_a_prefix_op() {
    let cx = &Context::new();
    let results = Kernel::new(cx, 5).run(|b, id| {
        let parity = b.and(id, 1u32);
        let key = b.aggregate(cx.vector(cx.i32(), 2), &[b.value(7u32), parity]);
        let mask = b.dx().wave_match(key);
        let [x, y, z, w] = [0, 1, 2, 3].map(|word| b.extract_value(mask, word));
        let value = b.add(id, 2u32);
        [
            x,
            b.dx().wave_multi_prefix_op(
                value,
                x,
                y,
                z,
                w,
                WaveMultiPrefixOpKind::PRODUCT,
                SignedOpKind::UNSIGNED,
            ),
        ]
    });
    assert_eq!(results, [[0b10101, 1], [0b01010, 1], [0b10101, 2], [0b01010, 3], [0b10101, 8]]);
}

#[test]
fn quads_are_squares_from_shader_model_6_6() {
    for (model, below_first) in [(ShaderModel::V6_0, 2), (ShaderModel::V6_6, 4)] {
        let cx = &Context::new();
        let mut kernel = Kernel::at(cx, model, 1);
        kernel.size = [4, 2, 1];
        let results = kernel.run(|b, id| [b.dx().quad_op(id, QuadOpKind::READ_ACROSS_Y)]);
        assert_eq!(results[0], [below_first]);
    }
}

#[test]
fn derivatives_are_differences_within_a_quad() {
    let cx = &Context::new();
    let results = Kernel::new(cx, 4).run(|b, id| {
        let square = b.mul(id, id);
        let x = b.uitofp(square, cx.f32());
        let all = [
            b.dx().deriv_coarse_x(x),
            b.dx().deriv_coarse_y(x),
            b.dx().deriv_fine_x(x),
            b.dx().deriv_fine_y(x),
        ];
        all.map(|it| b.fptoui(it, cx.i32()))
    });
    assert_eq!(results, [[1, 4, 1, 4], [1, 4, 1, 8], [1, 4, 5, 4], [1, 4, 5, 8]]);
}

#[test]
fn a_wave_that_spins_lets_a_later_one_release_it() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 8);
    kernel.options = Options::new().with_wave_size(4);
    let flag = kernel.declare(Resource::rw_raw_buffer("flag", Binding::new(0, 0)));
    kernel.bindings.bind(Register::u(0), Buffer::zeroed(4));
    let results = kernel.run(|b, id| {
        let [spin, done] = [(); 2].map(|()| b.create_block());
        let (flag, wave) = (flag.handle(b), b.lshr(id, 2u32));
        b.br(spin);
        b.switch_to(spin);
        let seen = flag.atomic(b, AtomicOpKind::OR, 0u32, wave);
        let is_set = b.icmp(IntPredicate::Ne, seen, 0u32);
        b.cond_br(is_set, done, spin);
        b.switch_to(done);
        [seen]
    });
    assert_eq!(results, [[1]; 8]);
}
