//! What the builder makes, and how it reports a wrong call.

use dxil_ir::{
    AddressSpace, AtomicOp, Builder, Context, DebugKind, Error, ErrorKind, FloatPredicate, Linkage,
    MathFlags, Module, f16, text, verify,
};

use crate::define;

fn error_of(build: impl FnOnce(&Context, &mut Builder<'_>)) -> Error {
    let (cx, mut module) = (Context::new(), Module::new());
    let function = module.add_function(&cx, "f", cx.function_type(cx.void(), &[cx.f32()]));
    let mut builder = Builder::new(&cx, &mut module, function);
    build(&cx, &mut builder);
    let error = builder.finish().unwrap_err();
    assert!(module.body(function).is_some());
    error
}

/// Checks the message, and that the error names the line of the macro's use.
macro_rules! refuses {
    (|$cx:pat_param, $b:ident| $call:expr, $words:literal) => {
        let error = error_of(|$cx, $b| _ = $call);
        assert!(error.message().contains($words), "{error}");
        assert_eq!(
            error.caller().map(|caller| (caller.file(), caller.line())),
            Some((file!(), line!()))
        );
    };
}

#[test]
#[rustfmt::skip]
fn a_wrong_call_is_reported_with_its_line() {
    refuses!(|_, b| b.add(1u32, 1u64), "must have one type, not `i32` and `i64`");
    refuses!(|_, b| b.add(1f32, 1f32), "`add` needs integers, not `float`");
    refuses!(|_, b| b.fneg(1u32), "`fsub` needs floats, not `i32`");
    refuses!(|_, b| b.not(1f32), "`xor` needs integers");
    refuses!(|cx, b| b.zext(1u32, cx.i16()), "`zext` cannot turn `i32` into `i16`");
    refuses!(|cx, b| b.bitcast(1u32, cx.f64()), "`bitcast` cannot turn `i32` into `double`");
    refuses!(|_, b| b.select(1u32, 1u32, 2u32), "the condition of `select` must be `i1`");
    refuses!(|_, b| b.load(1u32), "`load` needs a pointer");
    refuses!(|cx, b| b.store(cx.undef(cx.pointer(cx.i32())), 1f32), "the value of `store` must be `i32`");
    refuses!(|cx, b| b.extract_value(cx.zero(cx.array(cx.i32(), 2)), 2), "`[2 x i32]` has no member 2");
    refuses!(|cx, b| b.aggregate(cx.vector(cx.i32(), 2), &[]), "cannot be made of 0 members");
    refuses!(|_, b| b.call(b.function(), &[]), "takes 1 arguments, and the call has 0");
    refuses!(|_, b| b.call(b.function(), &[b.value(1u32)]), "argument 0 of `call` must be `float`");
    refuses!(|_, b| b.ret(1u32), "the value of `ret` must be `void`");
    refuses!(|_, b| b.param(1), "no parameter 1");
    refuses!(|_, b| b.br(b.current_block()), "entry block");
    refuses!(|_, b| { b.ret_void(); b.ret_void() }, "after its block's terminator");
    refuses!(|cx, b| { b.add(1, 1); b.phi(cx.i32(), &[]) }, "`phi` must come before");
    refuses!(|cx, b| { let x = b.declare(cx.i32()); b.set(x, 1f32) }, "cannot be set to a `float`");
    refuses!(|_, b| { let to = b.create_block(); b.switch(1, to, [(2, to), (2, to)]) }, "the case 2 twice");
    refuses!(|_, b| { let to = b.create_block(); b.br(to) }, "never switched to");
    refuses!(|_, b| { let to = b.create_block(); b.br(to); b.switch_to(to) }, "no terminator");
    refuses!(|cx, b| b.fail(cx.void(), "a reason of my own"), "a reason of my own");
}

#[test]
fn the_first_error_is_kept() {
    let error = error_of(|_, b| {
        let wrong = b.fadd(1u32, 1u32);
        b.load(wrong);
    });
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Type, "`fadd` needs floats, not `i32`")
    );
}

#[test]
fn instructions_are_spelled_and_aligned_as_dxc_has_them() {
    let cx = Context::new();
    let (module, function) = define(&cx, cx.void(), &[cx.f32()], |b| {
        let x = b.param(0);
        b.fmul(x, 0.5f32);
        b.set_math_flags(MathFlags::FAST | MathFlags::NO_SIGNED_WRAP);
        b.fneg(x);
        b.fcmp(FloatPredicate::Olt, f16::ONE, f16::ZERO);
        let n = b.add(-1, 2u32);
        b.not(n);
        let array = b.alloca(cx.array(cx.f64(), 2));
        let element = b.member_address(array, n);
        b.store(element, 1.0);
        let shared =
            b.module_mut().add_variable(&cx, "shared", cx.i32(), AddressSpace::GROUP_SHARED);
        b.module_mut()[shared].linkage = Linkage::External;
        b.atomic_rmw(AtomicOp::UMax, shared, n);
        b.cmpxchg(shared, 0, n);
        b.aggregate(cx.vector(cx.f32(), 1), &[x]);
        b.ret_void();
    });
    verify(&cx, &module).unwrap();
    let printer = text::Printer::new(&cx, &module);
    let insts = module.body(function).unwrap().all_insts();
    let lines: Vec<String> = insts.map(|inst| printer.inst(function, inst).trim().into()).collect();
    let expected = [
        "%2 = alloca [2 x double], align 8",
        "%3 = fmul float %0, 5.000000e-01",
        "%4 = fsub fast float -0.000000e+00, %0",
        "%5 = fcmp fast olt half 0xH3C00, 0xH0000",
        "%6 = add nsw i32 -1, 2",
        "%7 = xor i32 %6, -1",
        "%8 = getelementptr inbounds [2 x double], [2 x double]* %2, i32 0, i32 %6",
        "store double 1.000000e+00, double* %8, align 8",
        "%9 = atomicrmw umax i32 addrspace(3)* @shared, i32 %6 seq_cst",
        "%10 = cmpxchg i32 addrspace(3)* @shared, i32 0, i32 %6 seq_cst seq_cst",
        "%11 = insertelement <1 x float> undef, float %0, i32 0",
        "ret void",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn debug_nodes_and_constant_expressions_are_those_that_text_gives() {
    let cx = Context::new();
    let fields = [("name", cx.md_string("int").into()), ("tag", 0x24.into()), ("size", 32.into())];
    let wide = cx.const_cast(dxil_ir::CastOp::ZExt, 1, cx.i64()).unwrap();
    let made = [
        cx.md_debug(DebugKind::BASIC_TYPE, &fields).unwrap(),
        cx.md_expression(&[6]),
        cx.md_tuple([cx.md_constant(wide)]),
    ];
    let source = r#"!a = !{!DIBasicType(name: "int", size: 32), !DIExpression(DW_OP_deref), !{i64 zext (i32 1 to i64)}}"#;
    assert_eq!(text::parse(&cx, source).unwrap().named_metadata("a"), Some(&made[..]));
}

#[test]
fn a_debug_field_refuses_what_it_cannot_hold() {
    let cx = Context::new();
    for (kind, field, value) in [
        (DebugKind::BASIC_TYPE, "tag", (1 << 16).into()),
        (DebugKind::SUBPROGRAM, "line", (1 << 32).into()),
        (DebugKind::SUBPROGRAM, "isLocal", 2.into()),
        (DebugKind::SUBPROGRAM, "name", cx.md_empty().into()),
        (DebugKind::GENERIC, "", 1.into()),
    ] {
        let error = cx.md_debug(kind, &[(field, value)]).unwrap_err();
        assert!(error.message().contains(&format!("field `{field}`")), "{error}");
    }
}
