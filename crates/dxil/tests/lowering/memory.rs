//! Layouts, places and atomics.

use dxil::ir::{AddressSpace, AtomicOp, Context, Type};
use dxil::lower::{Atomic, Layout, LowerExt, Packing, Place};
use dxil::ops::{BarrierMode, BuilderExt, LowPrecision};
use dxil::resources::{Binding, Resource};
use dxil::shader::layout::{DataType, Orientation, StructType};
use dxil::shader::{Compute, Shader};
use dxil::{ComponentType, ShaderModel};
use dxil_run::{Bindings, Buffer, Register};

use crate::for_each_program;

/// `struct { float a; float3 b; float2 c[2]; half d; struct { bool e; double f; } g; float3x2 h; half3 i; }`
fn mixed(cx: &Context) -> Type {
    let floats = |len| cx.vector(cx.f32(), len);
    let inner = cx.named_struct("Inner", &[cx.i1(), cx.f64()]);
    let fields = [
        cx.f32(),
        floats(3),
        cx.array(floats(2), 2),
        cx.f16(),
        inner,
        cx.array(floats(3), 2),
        cx.vector(cx.f16(), 3),
    ];
    cx.named_struct("Mixed", &fields)
}

/// The offset and the size of each scalar.
fn scalars(cx: &Context, layout: &Layout, start: u32) -> Vec<(usize, usize)> {
    let Some(count) = cx.member_count(layout.ty()) else {
        return vec![(start as usize, layout.size() as usize)];
    };
    (0..count as u32)
        .flat_map(|at| scalars(cx, layout.member(at).unwrap(), start + layout.offset(at).unwrap()))
        .collect()
}

#[test]
fn each_packing_gives_its_language_s_offsets() {
    // HLSL's are from DXC's listing, with `-enable-16bit-types`. The others follow the specifications.
    let cx = Context::new();
    for (packing, offsets, strides) in [
        (Packing::ConstantBuffer, [0, 4, 16, 40, 48, 64, 96], [16, 16, 112]),
        (Packing::Scalar, [0, 4, 16, 32, 40, 56, 80], [8, 12, 88]),
        (Packing::Std140, [0, 16, 32, 64, 80, 96, 128], [16, 16, 144]),
        (Packing::Std430, [0, 16, 32, 48, 56, 80, 112], [8, 16, 128]),
        (Packing::Wgsl, [0, 16, 32, 48, 56, 80, 112], [8, 16, 128]),
    ] {
        let array = Layout::new(&cx, cx.array(mixed(&cx), 2), packing).unwrap();
        let layout = array.member(0).unwrap();
        assert_eq!(
            std::array::from_fn(|at| layout.offset(at as u32).unwrap()),
            offsets,
            "{packing:?}"
        );
        let arrays = [layout.member(2).unwrap(), layout.member(5).unwrap(), &array];
        assert_eq!(arrays.map(|it| it.stride().unwrap()), strides, "{packing:?}");
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Raw,
    Structured,
    Constant,
    Root,
}

#[test]
fn a_whole_struct_is_copied_between_any_buffers_and_layouts() {
    for (source, packing) in [
        (Source::Raw, Packing::Std430),
        (Source::Structured, Packing::Scalar),
        (Source::Constant, Packing::ConstantBuffer),
        (Source::Constant, Packing::Scalar),
        (Source::Root, Packing::Std140),
    ] {
        for model in [ShaderModel::V6_2, ShaderModel::V6_9] {
            let (cx, mut shader) = (Context::new(), Shader::new(model));
            let from = Layout::new(&cx, cx.array(mixed(&cx), 2), packing).unwrap();
            let to = Layout::new(&cx, cx.array(mixed(&cx), 0), Packing::Wgsl).unwrap();
            let (stride, at) = (from.stride().unwrap(), Binding::new(0, 0));
            shader.set_low_precision(LowPrecision::Native);
            let main = shader.add_entry(&cx, "main", Compute::new([2, 1, 1]));
            let (input, register) = match source {
                Source::Raw => (Resource::raw_buffer("input", at), Register::t(0)),
                Source::Structured => {
                    (Resource::structured_buffer("input", at, stride), Register::t(0))
                }
                _ => (Resource::cbuffer("input", at, 2 * stride), Register::b(0)),
            };
            let [input, output] = [input, Resource::rw_raw_buffer("output", at)]
                .map(|it| shader.add_resource(&cx, it));

            // Each thread copies its element to that many from the end, after a header of 16 bytes.
            let mut b = shader.define(&cx, main);
            let (input, output, id) =
                (input.handle(&mut b), output.handle(&mut b), b.dx().thread_id(0u32));
            let place = match source {
                Source::Structured => Place::structured(&mut b, input, id, from.member(0).unwrap()),
                Source::Root => Place::root_constants(input, &from).index(&mut b, id),
                _ => Place::new(input, &from).index(&mut b, id),
            };
            let (value, array) =
                (place.load(&mut b), Place::new(output, &to).offset(&mut b, 16u32));
            let (len, back) = (array.len(&mut b), b.not(id));
            let index = b.add(len, back);
            array.index(&mut b, index).store(&mut b, value);
            b.ret_void();
            b.finish().unwrap();

            let mut bytes = Vec::from_iter((0..2 * stride).map(|at| (at % 59 + 1) as u8));
            let mut wanted = vec![0u8; 16 + 3 * 128];
            for element in 0..2 {
                let sources = scalars(&cx, from.member(0).unwrap(), element * stride);
                // The `bool`.
                bytes[sources[9].0..][..4].copy_from_slice(&element.to_le_bytes());
                for ((from, size), (to, _)) in sources.into_iter().zip(scalars(
                    &cx,
                    to.member(0).unwrap(),
                    16 + (2 - element) * 128,
                )) {
                    wanted[to..][..size].copy_from_slice(&bytes[from..][..size]);
                }
            }
            for_each_program(&cx, shader, |program| {
                let mut bindings = Bindings::new()
                    .with(register, Buffer::new(&bytes))
                    .with(Register::u(0), Buffer::new(&vec![0u8; wanted.len()]));
                program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
                assert_eq!(
                    bindings[Register::u(0)].to_vec::<u8>(),
                    wanted,
                    "{source:?} {packing:?} {model}"
                );
            });
        }
    }
}

#[test]
fn row_major_matrices_are_read_and_written_by_columns() {
    let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_0));
    let main = shader.add_entry(&cx, "main", Compute::new([1, 1, 1]));
    let members = StructType::new("Scene")
        .member("m", DataType::matrix(ComponentType::F32, 2, 3, Orientation::ROW_MAJOR));
    let (scene, layout) = shader.add_cbuffer(&cx, Binding::new(0, 0), &members).unwrap();
    let output = shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
    let (from, column) = (Layout::from_hlsl(&cx, &layout).unwrap(), cx.vector(cx.f32(), 2));
    let matrix = cx.array(column, 3);
    let members = vec![
        (12, Layout::row_major(&cx, matrix, 12).unwrap()),
        (0, Layout::new(&cx, column, Packing::Scalar).unwrap()),
    ];
    let to = Layout::structure(&cx, cx.literal_struct(&[matrix, column]), members).unwrap();

    let mut b = shader.define(&cx, main);
    let (from, to) = (
        Place::new(scene.handle(&mut b), &from).member(&mut b, 0),
        Place::new(output.handle(&mut b), &to),
    );
    let id = b.dx().thread_id(0u32);
    let second = b.add(id, 1u32);
    let values = [from.load(&mut b), from.index(&mut b, second).load(&mut b)];
    let both = b.math().compose(to.layout().ty(), &values);
    to.store(&mut b, both);
    let corner = from.index(&mut b, second).index(&mut b, second).load(&mut b);
    to.member(&mut b, 1).offset(&mut b, 8u32).member(&mut b, 0).store(&mut b, corner);
    b.ret_void();
    b.finish().unwrap();
    for_each_program(&cx, shader, |program| {
        let rows = Buffer::new(&[1f32, 2.0, 3.0, 0.0, 4.0, 5.0, 6.0, 0.0]);
        let mut bindings = Bindings::new()
            .with(Register::b(0), rows)
            .with(Register::u(0), Buffer::new(&[0f32; 9]));
        program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
        assert_eq!(
            bindings[Register::u(0)].to_vec::<f32>(),
            [2.0, 5.0, 5.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
        );
    });
}

#[test]
fn atomics_are_alike_in_buffers_and_groupshared_memory() {
    // Four threads each combine their number, less 1, into 2.
    for (op, is_float, wanted) in [
        (AtomicOp::Add, true, 4f32.to_bits()),
        (AtomicOp::Sub, true, 0),
        (AtomicOp::Min, true, (-1f32).to_bits()),
        (AtomicOp::Max, true, 2f32.to_bits()),
        (AtomicOp::Sub, false, 0),
        (AtomicOp::Min, false, u32::MAX),
        (AtomicOp::UMax, false, u32::MAX),
        (AtomicOp::Xor, false, !1),
    ] {
        let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_0));
        let ty = if is_float { cx.f32() } else { cx.i32() };
        let main = shader.add_entry(&cx, "main", Compute::new([4, 1, 1]));
        let output =
            shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
        let variable = shader.module.add_variable(&cx, "shared", ty, AddressSpace::GROUP_SHARED);
        let layout = Layout::new(&cx, cx.array(ty, 2), Packing::Scalar).unwrap();
        let mut b = shader.define(&cx, main);
        let (output, id) = (Place::new(output.handle(&mut b), &layout), b.dx().thread_id(0u32));
        let operands = [b.sub(id, 1u32), b.value(2u32)];
        let [amount, two] = operands.map(|it| if is_float { b.sitofp(it, ty) } else { it });
        let [first, second] = [0, 1].map(|at| output.member(&mut b, at).atomic(&mut b));
        let shared = Atomic::shared(&mut b, variable);
        for atomic in [&first, &shared] {
            let sync = BarrierMode::SYNC_THREAD_GROUP
                | BarrierMode::GROUP_SHARED_FENCE
                | BarrierMode::UAV_FENCE_GLOBAL;
            atomic.store(&mut b, two);
            b.dx().barrier(sync);
            atomic.update(&mut b, op, amount);
            b.dx().barrier(sync);
        }
        let total = shared.load(&mut b);
        second.compare_exchange(&mut b, cx.zero(ty), total);
        b.ret_void();
        b.finish().unwrap();
        for_each_program(&cx, shader, |program| {
            let mut bindings = Bindings::new().with(Register::u(0), Buffer::new(&[0u32; 2]));
            program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
            assert_eq!(bindings[Register::u(0)].to_vec::<u32>(), [wanted; 2], "{op:?}");
        });
    }
}
