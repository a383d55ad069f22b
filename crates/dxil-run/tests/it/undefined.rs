//! Each kind of undefined behaviour, beside a near twin that is sound.

use dxil::ir::{AtomicOp, Builder, Context, DebugKind, IntPredicate, Value};
use dxil::ops::{AtomicOpKind, BarrierMode, BuilderExt};
use dxil::resources::{Binding, Resource};
use dxil_run::{Buffer, Check, Error, Options, Register, Thread};

use crate::{Kernel, when};

const SHARED_BARRIER: BarrierMode =
    BarrierMode::SYNC_THREAD_GROUP.union(BarrierMode::GROUP_SHARED_FENCE);
const UAV_BARRIER: BarrierMode =
    BarrierMode::SYNC_THREAD_GROUP.union(BarrierMode::UAV_FENCE_GLOBAL);

type Outcome = Result<Vec<[u32; 1]>, Error>;

/// Runs the faulty form of a shader of eight threads and its twin, in one wave and in two. Gives the last report.
#[track_caller]
fn twins(check: Check, run: impl Fn(&mut Kernel<'_>, bool) -> Outcome) -> Error {
    let run = |options, is_faulty| {
        let cx = &Context::new();
        run(&mut Kernel { options, ..Kernel::new(cx, 8) }, is_faulty)
    };
    let [_, error] = [32, 4].map(|lanes| {
        let options = Options::new().with_wave_size(lanes);
        run(options, false).unwrap();
        let error = run(options, true).unwrap_err();
        assert_eq!(error.check(), Some(check), "{error}");
        assert!(error.thread().is_some() && error.instruction().is_some());
        let unchecked = run(options.with_check(check, false), true);
        assert_ne!(unchecked.err().and_then(|error| error.check()), Some(check));
        run(options.without_checks(), true).unwrap();
        error
    });
    error
}

fn thread(x: u32) -> Option<Thread> {
    Some(Thread::Compute { group: [0; 3], id: [x, 0, 0] })
}

fn is(b: &mut Builder<'_>, id: Value, thread: u32) -> Value {
    b.icmp(IntPredicate::Eq, id, thread)
}

#[test]
fn a_read_of_another_threads_write_needs_a_barrier() {
    let error = twins(Check::DataRace, |kernel, is_faulty| {
        let array = kernel.shared(kernel.cx.array(kernel.cx.i32(), 8));
        kernel.try_run(|b, id| {
            let (own, other) = (b.member_address(array, id), b.sub(7u32, id));
            b.store(own, id);
            if !is_faulty {
                b.dx().barrier(SHARED_BARRIER);
            }
            let other = b.member_address(array, other);
            [b.load(other)]
        })
    });
    assert_eq!(error.thread(), thread(4));
    let message = error.to_string();
    assert!(
        message.contains("byte 16 of @shared") && message.contains("read by thread (3, 0, 0)"),
        "{message}"
    );
}

#[test]
fn many_threads_may_store_one_value() {
    twins(Check::DataRace, |kernel, is_faulty| {
        let flag = kernel.shared(kernel.cx.i32());
        kernel.try_run(|b, id| {
            b.store(flag, if is_faulty { id } else { b.value(5u32) });
            [b.load(flag)]
        })
    });
}

#[test]
fn a_sum_needs_an_atomic() {
    twins(Check::DataRace, |kernel, is_faulty| {
        let total = kernel.shared(kernel.cx.i32());
        kernel.try_run(|b, id| {
            b.store(total, 0u32);
            b.dx().barrier(SHARED_BARRIER);
            if is_faulty {
                let old = b.load(total);
                let new = b.add(old, 1u32);
                b.store(total, new);
            } else {
                b.atomic_rmw(AtomicOp::Add, total, 1u32);
            }
            [id]
        })
    });
}

#[test]
fn a_counter_needs_a_barrier_after_it_is_cleared_and_before_it_is_read() {
    for missing in [0, 1] {
        twins(Check::DataRace, |kernel, is_faulty| {
            let bins = kernel.shared(kernel.cx.array(kernel.cx.i32(), 2));
            kernel.try_run(|b, id| {
                let barrier = |b: &mut Builder<'_>, which| {
                    if !is_faulty || which != missing {
                        b.dx().barrier(SHARED_BARRIER);
                    }
                };
                let (is_first, odd) = (is(b, id, 0), b.and(id, 1u32));
                when(b, is_first, |b| {
                    b.store(bins, b.context().zero(b.context().array(b.context().i32(), 2)))
                });
                barrier(b, 0);
                let own = b.member_address(bins, odd);
                b.atomic_rmw(AtomicOp::Add, own, 1u32);
                barrier(b, 1);
                let first = b.member_address(bins, 0u32);
                [b.load(first)]
            })
        });
    }
}

#[test]
fn a_load_may_prepare_an_atomic_or_read_one_back() {
    let cx = &Context::new();
    let mut kernel = Kernel { options: Options::new().with_wave_size(4), ..Kernel::new(cx, 8) };
    let most = kernel.shared(cx.i32());
    let results = kernel.run(|b, id| {
        b.store(most, 0u32);
        b.dx().barrier(SHARED_BARRIER);
        let before = b.load(most);
        b.atomic_rmw(AtomicOp::UMax, most, id);
        [before, b.load(most)]
    });
    assert_eq!([results[0], results[7]], [[0, 3], [3, 7]]);
}

#[test]
fn a_derivative_needs_its_operand_from_the_whole_quad() {
    twins(Check::Uninitialized, |kernel, is_faulty| {
        kernel.try_run(|b, id| {
            let f32 = b.context().f32();
            let (result, outside, is_odd) =
                (b.declare(f32), b.uitofp(id, f32), b.trunc(id, b.context().i1()));
            when(b, is_odd, |b| {
                let inside = b.uitofp(id, f32);
                let slope = b.dx().deriv_fine_x(if is_faulty { inside } else { outside });
                b.set(result, slope);
            });
            [b.get(result)]
        })
    });
}

#[test]
fn a_uav_needs_a_barrier_with_its_own_fence() {
    twins(Check::DataRace, |kernel, is_faulty| {
        let buffer = kernel.declare(Resource::rw_raw_buffer("buffer", Binding::new(0, 0)));
        kernel.bindings.bind(Register::u(0), Buffer::zeroed(4));
        kernel.try_run(|b, id| {
            let (buffer, is_first) = (buffer.handle(b), is(b, id, 0));
            when(b, is_first, |b| buffer.store(b, 0u32, 5u32));
            b.dx().barrier(if is_faulty { SHARED_BARRIER } else { UAV_BARRIER });
            [buffer.load(b, 0u32, b.context().i32(), 1)[0]]
        })
    });
}

#[test]
fn only_a_fence_and_an_atomic_order_two_groups() {
    twins(Check::DataRace, |kernel, is_faulty| {
        kernel.groups = 2;
        let buffer = kernel.declare(Resource::rw_raw_buffer("buffer", Binding::new(0, 0)));
        kernel.bindings.bind(Register::u(0), Buffer::zeroed(8));
        kernel.try_run(|b, id| {
            let (buffer, is_writer, is_reader) = (buffer.handle(b), is(b, id, 0), is(b, id, 8));
            when(b, is_writer, |b| buffer.store(b, 0u32, 5u32));
            b.dx().barrier(UAV_BARRIER);
            if !is_faulty {
                buffer.atomic(b, AtomicOpKind::ADD, 4u32, 1u32);
            }
            when(b, is_reader, |b| {
                let value = buffer.load(b, 0u32, b.context().i32(), 1)[0];
                b.add(value, 1u32);
            });
            [id]
        })
    });
}

#[test]
fn neighbours_in_a_word_do_not_race() {
    twins(Check::DataRace, |kernel, is_faulty| {
        let array = kernel.shared(kernel.cx.array(kernel.cx.i16(), 8));
        kernel.try_run(|b, id| {
            let index = b.lshr(id, u32::from(is_faulty));
            let (place, value) = (b.member_address(array, index), b.trunc(id, b.context().i16()));
            b.store(place, value);
            [id]
        })
    });
}

#[test]
fn unwritten_memory_may_be_read_but_not_used() {
    for is_shared in [false, true] {
        let error = twins(Check::Uninitialized, |kernel, is_faulty| {
            let ty = kernel.cx.array(kernel.cx.i32(), 8);
            let shared = is_shared.then(|| kernel.shared(ty));
            kernel.try_run(|b, id| {
                let array = shared.unwrap_or_else(|| b.alloca(ty));
                let (own, writes) =
                    (b.member_address(array, id), b.icmp(IntPredicate::Ne, id, 6u32));
                when(b, writes, |b| b.store(own, id));
                let value = b.load(own);
                let next = b.add(value, 1u32);
                [if is_faulty { next } else { b.select(writes, next, 0u32) }]
            })
        });
        assert_eq!(error.thread(), thread(6));
        assert!(error.to_string().contains("note: it was read here\n  in @main: "), "{error}");
    }
}

#[test]
fn a_branch_may_not_depend_on_undef() {
    twins(Check::Uninitialized, |kernel, is_faulty| {
        kernel.try_run(|b, id| {
            let known = b.icmp(IntPredicate::Ugt, id, if is_faulty { 6u32 } else { 7 });
            let both = b.and(known, b.context().undef(b.context().i1()));
            when(b, both, |_| {});
            [id]
        })
    });
}

#[test]
fn an_inactive_lane_has_no_value() {
    twins(Check::Uninitialized, |kernel, is_faulty| {
        kernel.try_run(|b, id| {
            let (result, lane) = (b.declare(b.context().i32()), b.dx().wave_get_lane_index());
            let is_active = b.icmp(IntPredicate::Ne, lane, 1u32);
            when(b, is_active, |b| {
                let value = b.dx().wave_read_lane_at(id, u32::from(is_faulty));
                b.set(result, value);
            });
            [b.get(result)]
        })
    });
}

#[test]
fn an_index_must_stay_inside_its_own_array() {
    for (is_shared, has_neighbour) in [(false, false), (true, false), (false, true)] {
        let error = twins(Check::OutOfBounds, |kernel, is_faulty| {
            let cx = kernel.cx;
            let array = cx.array(cx.i32(), if is_faulty { 7 } else { 8 });
            let ty = cx.literal_struct(&[array, cx.array(cx.i32(), has_neighbour.into())]);
            let shared = is_shared.then(|| kernel.shared(ty));
            kernel.try_run(|b, id| {
                let object = shared.unwrap_or_else(|| b.alloca(ty));
                let array = b.member_address(object, 0u32);
                let own = b.member_address(array, id);
                b.store(own, id);
                [id]
            })
        });
        assert_eq!(error.thread(), thread(7));
    }
}

#[test]
fn every_thread_must_reach_a_barrier() {
    // Part of a wave stays away, or with two waves a whole one.
    for last_present in [6u32, 3] {
        let error = twins(Check::DivergentBarrier, |kernel, is_faulty| {
            kernel.try_run(|b, id| {
                let arrives =
                    b.icmp(IntPredicate::Ule, id, if is_faulty { last_present } else { 7 });
                when(b, arrives, |b| b.dx().barrier(SHARED_BARRIER));
                [id]
            })
        });
        let absent =
            format!("thread ({}, 0, 0) of group (0, 0, 0) does not reach", last_present + 1);
        assert!(error.to_string().contains(&absent), "{error}");
    }
}

#[test]
fn two_barriers_are_not_one() {
    twins(Check::DivergentBarrier, |kernel, is_faulty| {
        kernel.try_run(|b, id| {
            let bound = if is_faulty { 4u32 } else { 8 };
            for predicate in [IntPredicate::Ult, IntPredicate::Uge] {
                let arrives = b.icmp(predicate, id, bound);
                when(b, arrives, |b| b.dx().barrier(SHARED_BARRIER));
            }
            [id]
        })
    });
}

#[test]
fn an_index_that_varies_needs_the_non_uniform_flag() {
    for twin_has_flag in [true, false] {
        twins(Check::NonUniformIndex, |kernel, is_faulty| {
            let array = kernel.declare(Resource::raw_buffer("array", Binding::new(0, 0).array(8)));
            (0..8)
                .for_each(|index| kernel.bindings.bind(Register::t(index), Buffer::new(&[index])));
            kernel.try_run(|b, id| {
                let first = b.dx().wave_read_lane_first(id);
                let handle = match (is_faulty, twin_has_flag) {
                    (true, _) => array.handle_at(b, id),
                    (false, true) => array.non_uniform_handle_at(b, id),
                    (false, false) => array.handle_at(b, first),
                };
                [handle.load(b, 0u32, b.context().i32(), 1)[0]]
            })
        });
    }
}

#[test]
fn a_resource_that_is_used_must_be_bound_and_inside_its_array() {
    for (index, words) in [(1, "nothing is bound to t1, space0"), (2u32, "t2, space0 is outside")] {
        let error = twins(Check::Unbound, |kernel, is_faulty| {
            let array = kernel.declare(Resource::raw_buffer("array", Binding::new(0, 0).array(2)));
            [0, 2]
                .into_iter()
                .for_each(|index| kernel.bindings.bind(Register::t(index), Buffer::zeroed(4)));
            kernel.try_run(|b, _| {
                let index = b.add(index, 0u32);
                let handles = [array.handle_at(b, 0u32), array.handle_at(b, index)];
                [handles[usize::from(is_faulty)].load(b, 0u32, b.context().i32(), 1)[0]]
            })
        });
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_run_may_not_pass_its_steps() {
    twins(Check::StepLimit, |kernel, is_faulty| {
        kernel.options = kernel.options.with_max_steps(1000);
        kernel.try_run(|b, id| {
            let ([again, done], count) =
                ([(); 2].map(|()| b.create_block()), b.declare(b.context().i32()));
            b.br(again);
            b.switch_to(again);
            let old = b.get(count);
            let new = b.add(old, 1u32);
            b.set(count, new);
            let is_done = is(b, new, if is_faulty { 1000 } else { 50 });
            b.cond_br(is_done, done, again);
            b.switch_to(done);
            [id]
        })
    });
}

#[test]
fn a_report_names_the_thread_the_instruction_and_the_source_line() {
    let error = twins(Check::Unreachable, |kernel, is_faulty| {
        let cx = kernel.cx;
        let file = cx
            .md_debug(DebugKind::FILE, &[("filename", cx.md_string("blur.wgsl").into())])
            .unwrap();
        let scope = cx.md_debug(DebugKind::SUBPROGRAM, &[("file", file.into())]).unwrap();
        kernel.try_run(|b, id| {
            let is_lost = is(b, id, if is_faulty { 5 } else { 8 });
            b.set_location(cx.md_location(12, 3, scope, None));
            when(b, is_lost, |b| b.unreachable());
            [id]
        })
    });
    let lines = Vec::from_iter(error.to_string().lines().map(str::to_owned));
    assert_eq!(lines[0], "undefined behaviour [unreachable]: `unreachable` is reached");
    assert_eq!(lines[1], "  by thread (5, 0, 0) of group (0, 0, 0)");
    assert!(lines[2].starts_with("  in @main: unreachable"), "{error}");
    assert_eq!(lines[3], "  at blur.wgsl:12:3");
}
