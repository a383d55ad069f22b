//! A usage error fails the builder, at the caller's line, and never panics.

use dxil::ShaderModel;
use dxil::ir::{Builder, Context, Value};
use dxil::lower::{Atomic, Hint, Layout, LowerExt, Packing, Place, Sign};
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, Shader};

/// `emit` gets a vector of three floats, and a place that holds an array of such vectors with no length.
#[track_caller]
fn fails<T>(wanted: &str, emit: impl FnOnce(&mut Builder<'_>, Value, Place<'_>) -> T) {
    let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_0));
    let main = shader.add_entry(&cx, "main", Compute::new([1, 1, 1]));
    let buffer = shader.add_resource(&cx, Resource::rw_raw_buffer("buffer", Binding::new(0, 0)));
    let layout = Layout::new(&cx, cx.array(cx.vector(cx.f32(), 3), 0), Packing::Std430).unwrap();
    let mut b = shader.define(&cx, main);
    let (vector, place) = (b.math().splat(1f32, 3), Place::new(buffer.handle(&mut b), &layout));
    emit(&mut b, vector, place);
    let error = b.finish().unwrap_err();
    assert_eq!((error.message(), error.caller().unwrap().file()), (wanted, file!()));
}

#[test]
fn maths() {
    fails("`sqrt` takes floats, not `i32`", |b, _, _| b.math().sqrt(1));
    fails(
        "`add` takes operands with one component type, not `<3 x float>` and `double`",
        |b, v, _| b.math().add(v, 1.0),
    );
    fails(
        "`min` takes operands of one shape, or scalars beside them, not `<3 x float>` and `<2 x float>`",
        |b, v, _| {
            let pair = b.math().swizzle(v, &[0, 1]);
            b.math().min(Sign::Signed, v, pair)
        },
    );
    fails("`determinant` takes a square matrix, not `<3 x float>`", |b, v, _| {
        b.math().determinant(v)
    });
    fails("`cross` takes vectors of three, not `<3 x float>` and `float`", |b, v, _| {
        b.math().cross(v, 1f32)
    });
    fails("`<3 x float>` has no member 3", |b, v, _| b.math().swizzle(v, &[3]));
    fails("a vector has at least one component, and holds numbers or `i1`s", |b, _, _| {
        b.math().splat(1, 0)
    });
    fails("these 3 scalars are not those of a `float`", |b, v, _| {
        let ty = b.context().f32();
        b.math().compose(ty, &[v])
    });
    fails(
        "`index` takes a vector or an array, and an integer, not `<3 x float>` and `float`",
        |b, v, _| b.math().index(v, 1f32),
    );
}

#[test]
fn memory() {
    fails(
        "a `[0 x <3 x float>]` in a buffer has no fixed size, and cannot be accessed whole",
        |b, _, p| p.load(b),
    );
    fails("a `<3 x float>` in a buffer cannot be set to a `float`", |b, _, p| {
        p.member(b, 9).store(b, 1f32)
    });
    fails("a `<3 x float>` in a buffer has no member 3", |b, _, p| {
        p.member(b, 0).member(b, 3).handle()
    });
    fails("an atomic is a number of 32 or 64 bits, not `<3 x float>`", |b, _, p| {
        p.member(b, 0).atomic(b)
    });
    fails("an atomic needs a groupshared pointer, not `<3 x float>`", |b, v, _| {
        Atomic::shared(b, v)
    });

    let cx = Context::new();
    let deep = (0..200).fold(cx.i32(), |ty, _| cx.array(ty, 1));
    let wide = (0..100).fold(cx.i32(), |ty, _| cx.literal_struct(&[ty, ty]));
    for ty in [cx.int(24), cx.pointer(cx.i32()), cx.array(cx.f64(), 1 << 30), deep, wide] {
        for packing in [Packing::ConstantBuffer, Packing::Std140] {
            assert!(Layout::new(&cx, ty, packing).is_err());
        }
    }
}

#[test]
fn control_flow() {
    fails("`end_if` needs the innermost open construct to be an if", |b, _, _| {
        b.flow().begin_if(true);
        b.flow().begin_loop();
        b.flow().end_if();
        b.flow().end_switch();
        b.flow().end_loop();
    });
    fails("a break must be in a loop or a switch", |b, _, _| b.flow().break_());
    fails("a continue must be in a loop, and not in its continuing part", |b, _, _| {
        b.flow().begin_loop();
        b.flow().begin_continuing();
        b.flow().begin_switch(1);
        b.flow().continue_();
    });
    fails("a condition is an `i1`, not `i32`", |b, _, _| b.flow().begin_if(1));
    fails("the result is of type `void`, not `<3 x float>`", |b, v, _| b.flow().ret(v));
    fails("the hint `Unroll` is only for a loop", |b, _, _| {
        b.flow().hint(Hint::Unroll).begin_if(true)
    });
    fails("`switch` has the case 1 twice", |b, _, _| {
        b.flow().begin_switch(1);
        b.flow().begin_case(1);
        b.flow().begin_case(1);
        b.flow().end_switch();
    });
}
