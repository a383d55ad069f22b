//! Inputs that are long or deep, on a small stack. A quadratic pass would take minutes on each.

use dxil_ir::passes::Pipeline;
use dxil_ir::{Builder, Context, ErrorKind, Function, IntPredicate, Linkage, Module, verify};

const SIZE: u32 = 20_000;

fn helper(cx: &Context, module: &mut Module, build: impl FnOnce(&mut Builder<'_>)) -> Function {
    let function = module.add_function(cx, "f", cx.function_type(cx.i32(), &[cx.i32()]));
    module[function].linkage = Linkage::Internal;
    let mut b = Builder::new(cx, module, function);
    build(&mut b);
    b.finish().unwrap();
    function
}

/// Optimises the function that `build` gives, and checks that it still turns `input` into `output`.
fn check(input: u32, output: u32, build: fn(&Context, &mut Module) -> Function) {
    let test = move || {
        let (cx, mut module) = (&Context::new(), Module::new());
        let main = build(cx, &mut module);
        Pipeline::new().with_entry_points([main]).optimize(cx, &mut module).unwrap();
        verify(cx, &module).unwrap();
        assert_eq!(super::executor::run(cx, &module, main, &[input]), output);
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

/// Gives `x + 1` for an `x` that is not 0, from two returns.
fn branching_increment(b: &mut Builder<'_>) {
    let (x, yes, no) = (b.param(0), b.create_block(), b.create_block());
    let is_zero = b.icmp(IntPredicate::Eq, x, 0u32);
    b.cond_br(is_zero, yes, no);
    b.switch_to(yes);
    b.ret(x);
    b.switch_to(no);
    let next = b.add(x, 1u32);
    b.ret(next);
}

#[test]
fn a_deep_chain_of_calls() {
    check(1, SIZE + 2, |cx, module| {
        (0..SIZE).fold(helper(cx, module, branching_increment), |callee, _| {
            helper(cx, module, |b| {
                let x = b.param(0);
                let inner = b.call(callee, &[x]);
                let next = b.add(inner, 1u32);
                b.ret(next);
            })
        })
    });
}

#[test]
fn many_calls_in_one_block() {
    check(1, SIZE + 1, |cx, module| {
        let callee = helper(cx, module, branching_increment);
        helper(cx, module, |b| {
            let last = (0..SIZE).fold(b.param(0), |x, _| b.call(callee, &[x]));
            b.ret(last);
        })
    });
}

#[test]
fn deeply_nested_branches() {
    check(500, 499, |cx, module| {
        helper(cx, module, |b| {
            let (x, slot) = (b.param(0), b.alloca(cx.i32()));
            let mut ends = Vec::new();
            for depth in 0..SIZE {
                let (inside, end) = (b.create_block(), b.create_block());
                let goes_on = b.icmp(IntPredicate::Ugt, x, depth);
                b.cond_br(goes_on, inside, end);
                b.switch_to(inside);
                b.store(slot, depth);
                ends.push(end);
            }
            for end in ends.into_iter().rev() {
                b.br(end);
                b.switch_to(end);
            }
            let deepest = b.load(slot);
            b.ret(deepest);
        })
    });
}

#[test]
fn deeply_nested_loops_that_all_leave_for_one_block() {
    check(500, 500, |cx, module| {
        helper(cx, module, |b| {
            let (x, end) = (b.param(0), b.create_block());
            let (mut headers, mut results) = (Vec::new(), Vec::new());
            for depth in 0..SIZE {
                let (header, inside) = (b.create_block(), b.create_block());
                b.br(header);
                b.switch_to(header);
                let goes_on = b.icmp(IntPredicate::Ne, x, depth);
                b.cond_br(goes_on, inside, end);
                b.switch_to(inside);
                headers.push((depth, header));
                results.push((b.value(depth), header));
            }
            results.push((x, b.current_block()));
            b.switch(x, end, headers);
            b.switch_to(end);
            let depth = b.phi(cx.i32(), &results);
            b.ret(depth);
        })
    });
}

#[test]
fn many_loops_whose_exits_are_unified_and_share_a_target() {
    check(500, 501, |cx, module| {
        helper(cx, module, |b| {
            let (x, end, mut results) = (b.param(0), b.create_block(), Vec::new());
            for number in 0..SIZE {
                let [header, latch, next] = [(); 3].map(|()| b.create_block());
                b.br(header);
                b.switch_to(header);
                let is_found = b.icmp(IntPredicate::Eq, x, number);
                b.cond_br(is_found, end, latch);
                results.push((b.value(number + 1), header));
                b.switch_to(latch);
                let repeats = b.icmp(IntPredicate::Eq, x, SIZE + number);
                b.cond_br(repeats, header, next);
                b.switch_to(next);
            }
            results.push((x, b.current_block()));
            b.br(end);
            b.switch_to(end);
            let result = b.phi(cx.i32(), &results);
            b.ret(result);
        })
    });
}

#[test]
fn a_wide_switch_and_a_long_chain_of_inserts() {
    check(77, 77 * 3, |cx, module| {
        helper(cx, module, |b| {
            let (x, end, result) = (b.param(0), b.create_block(), b.declare(cx.i32()));
            let members: Vec<_> = (0..SIZE).map(|_| b.mul(x, 3u32)).collect();
            let array = b.aggregate(cx.array(cx.i32(), SIZE.into()), &members);
            let cases: Vec<_> = (0..SIZE).map(|case| (case, b.create_block())).collect();
            b.switch(x, end, cases.iter().copied());
            for (case, block) in cases {
                b.switch_to(block);
                let member = b.extract_value(array, case);
                b.set(result, member);
                b.br(end);
            }
            b.switch_to(end);
            let result = b.get(result);
            b.ret(result);
        })
    });
}

#[test]
fn code_that_doubles_at_each_level_is_refused() {
    let (cx, module) = (&Context::new(), &mut Module::new());
    let main = (0..100).fold(helper(cx, module, branching_increment), |callee, _| {
        helper(cx, module, |b| {
            let twice = (0..2).fold(b.param(0), |x, _| b.call(callee, &[x]));
            b.ret(twice);
        })
    });
    let error = Pipeline::new().with_entry_points([main]).optimize(cx, module).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
}
