//! Emitters: what they infer, what they refuse, and where the calls may stand.

use dxil_core::{ShaderKind as K, ShaderModel, ValidatorVersion};
use dxil_ir::{Builder, Context, Module};
use dxil_ops::{
    AtomicOpKind, BarrierMode, BarrierSemantics as S, BuilderExt, DxType, MemoryTypes as M, Op,
    OpCall, SignedOpKind, Stages, WaveOpKind,
};

fn with_builder<T>(run: impl FnOnce(Builder<'_>) -> T) -> T {
    let (cx, mut module) = (Context::new(), Module::new());
    let main = module.add_function(&cx, "main", cx.function_type(cx.void(), &[cx.i32()]));
    run(Builder::new(&cx, &mut module, main))
}

#[track_caller]
fn refused(message: &str, emit: impl FnOnce(&mut Builder<'_>)) {
    let error = with_builder(|mut b| {
        emit(&mut b);
        b.finish().unwrap_err()
    });
    assert_eq!((error.message(), error.caller().unwrap().file()), (message, file!()));
}

#[test]
fn ops_of_a_class_share_a_declaration_for_each_overload() {
    with_builder(|mut b| {
        let x = b.dx().sin(1f32);
        b.dx().cos(x);
        b.dx().fabs(1f64);
        b.dx().wave_active_op(x, WaveOpKind::MAX, SignedOpKind::SIGNED);
        let names: Vec<_> =
            b.module().functions().map(|(_, def)| def.name().escape_ascii().to_string()).collect();
        assert_eq!(names, ["main", "dx.op.unary.f32", "dx.op.unary.f64", "dx.op.waveActiveOp.f32"]);
    });
}

#[test]
fn an_error_names_the_op_the_parameter_and_what_is_legal() {
    refused(
        "`Sin` has no `double` overload for `value`: it takes f16, f32 or a vector of f16, f32",
        |b| {
            b.dx().sin(1f64);
        },
    );
    refused("`LoadInput` has no `i64` overload for its result: it takes f16, f32, i16, i32", |b| {
        let ty = b.context().i64();
        b.dx().load_input(ty, 0, 0, 0u8, 0);
    });
    refused("`FMax` takes `b` as `float`, not `i32`", |b| {
        b.dx().fmax(1f32, 1f32);
        b.dx().fmax(1f32, 1);
    });
    refused("`QuadReadLaneAt` takes `quadLane` as at most 3, not 4", |b| {
        _ = b.dx().quad_read_lane_at(1, 4)
    });
    refused(
        "`WaveActiveOp` takes `op` as one of Sum (0), Product (1), Min (2), Max (3), not 9",
        |b| {
            b.dx().wave_active_op(1, WaveOpKind::from_raw(9), SignedOpKind::SIGNED);
        },
    );
    refused("`FMax` takes 2 operands (a, b), not 0", |b| _ = b.dx().call(Op::FMAX, &[], &[]));
    refused("`Op(226)` is not a known operation", |b| _ = b.dx().call(Op::from_raw(226), &[], &[]));
    refused("`Barrier` takes `barrierMode` as a constant integer", |b| {
        let mode = b.context().constant(1f32).into();
        b.dx().call(Op::BARRIER, &[], &[mode]);
    });
    refused("`Barrier` takes `barrierMode` as a constant integer", |b| {
        let mode = b.param(0);
        b.dx().call(Op::BARRIER, &[], &[mode]);
    });
    refused(
        "`TempRegLoad` needs its overload named, as no operand shows it: it takes f16, f32, i16, i32",
        |b| {
            let index = b.value(0);
            b.dx().call(Op::TEMP_REG_LOAD, &[], &[index]);
        },
    );
}

/// The answers are those of `OP::GetMinShaderModelAndMask` in DXC's source.
#[test]
fn availability_counts_operands_and_the_validator() {
    let check = |validator, minors: [u32; 2], stages, emit: fn(&mut Builder<'_>)| {
        with_builder(|mut b| {
            emit(&mut b);
            let call =
                OpCall::of(b.context(), b.module(), b.body().kind(b.last_inst().unwrap())).unwrap();
            let found = call.availability(b.context(), validator).unwrap();
            let models = minors.map(|minor| ShaderModel::new(6, minor));
            assert_eq!(
                ([found.shader_model, found.linked_shader_model], found.stages),
                (models, stages),
                "{}",
                call.op()
            );
        });
    };
    let (old, new) = (ValidatorVersion::V1_7, ValidatorVersion::V1_9);
    let groups = Stages::of(&[K::LIBRARY, K::COMPUTE, K::AMPLIFICATION, K::MESH, K::NODE]);
    check(new, [0, 0], Stages::ALL, |b| b.dx().barrier(BarrierMode::UAV_FENCE_GLOBAL));
    check(new, [0, 0], groups, |b| b.dx().barrier(BarrierMode::GROUP_SHARED_FENCE));
    check(ValidatorVersion::V1_4, [0, 0], Stages::ALL, |b| {
        b.dx().barrier(BarrierMode::GROUP_SHARED_FENCE)
    });
    check(new, [8, 0], Stages::ALL, |b| b.dx().barrier_by_memory_type(M::ALL, S::DEVICE_SCOPE));
    check(new, [8, 0], groups, |b| b.dx().barrier_by_memory_type(M::UAV, S::GROUP_SCOPE));
    check(new, [8, 8], Stages::ALL, |b| b.dx().barrier_by_memory_type(M::UAV, S::empty()));
    check(new, [8, 8], Stages::of(&[K::LIBRARY, K::NODE]), |b| {
        b.dx().barrier_by_memory_type(M::NODE_INPUT, S::GROUP_SYNC)
    });
    check(new, [9, 9], Stages::of(&[K::LIBRARY, K::RAY_GENERATION]), |b| {
        b.dx().barrier_by_memory_type(M::UAV, S::REORDER_SCOPE)
    });
    check(old, [0, 0], Stages::of(&[K::LIBRARY, K::PIXEL, K::NODE]), |b| {
        _ = b.dx().deriv_fine_x(1f32)
    });
    check(new, [6, 6], Stages::ALL, |b| {
        let handle = b.context().undef(DxType::Handle.ty(b.context()));
        b.dx().atomic_bin_op(handle, AtomicOpKind::ADD, 0, 0, 0, 1u64);
    });
}
