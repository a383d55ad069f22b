//! Buffers, their bounds, arrays and heaps of them, counters and atomics.

use dxil::ir::{Context, f16};
use dxil::ops::{AtomicOpKind, BuilderExt};
use dxil::resources::{Binding, Resource, ResourceInfo, TypedElement, TypedKind};
use dxil::shader::{Compute, Shader};
use dxil::{ComponentType, ShaderModel};
use dxil_run::{Bindings, Buffer, Format, Program, Register};

use crate::Kernel;

const MODELS: [ShaderModel; 3] = [ShaderModel::V6_0, ShaderModel::V6_2, ShaderModel::V6_6];

#[test]
fn out_of_bounds_reads_give_zero_and_writes_do_nothing() {
    for model in MODELS {
        let cx = &Context::new();
        let mut kernel = Kernel::at(cx, model, 1);
        let raw = kernel.declare(Resource::rw_raw_buffer("raw", Binding::new(0, 0)));
        let records = kernel.declare(Resource::structured_buffer("records", Binding::new(0, 0), 8));
        let rows = kernel.declare(Resource::cbuffer("rows", Binding::new(0, 0), 64));
        kernel.bindings.bind(Register::u(0), Buffer::new(&[1u32, 2, 3]));
        kernel.bindings.bind(Register::t(0), Buffer::new(&[4u32, 5, 6]));
        kernel.bindings.bind(Register::b(0), Buffer::new(&[0u32, 0, 0, 0, 7]));
        let results = kernel.run(|b, _| {
            let [raw, records, rows] = [raw, records, rows].map(|it| it.handle(b));
            let edge = raw.load(b, 8u32, cx.i32(), 2);
            let wrapped = raw.load(b, 0xffff_fffcu32, cx.i32(), 2);
            raw.store(b, 8u32, (8u32, 9u32));
            let [whole, partial] =
                [0u32, 1].map(|index| records.load(b, (index, 0u32), cx.i32(), 1)[0]);
            let row = rows.load(b, 16u32, cx.i32(), 2);
            [edge[0], edge[1], wrapped[1], whole, partial, row[0], row[1], records.size(b)[0]]
        });
        assert_eq!(results, [[3, 0, 0, 4, 0, 7, 0, 1]], "{model}");
        assert_eq!(kernel.bindings[Register::u(0)].to_vec::<u32>(), [1, 2, 8]);
    }
}

#[test]
fn a_minimum_precision_half_takes_four_bytes_and_a_native_one_two() {
    for (model, buffer) in [
        (ShaderModel::V6_0, Buffer::new(&[1f32, 2.0])),
        (ShaderModel::V6_2, Buffer::new(&[f16::ONE, f16::from_f32(2.0)])),
    ] {
        let cx = &Context::new();
        let mut kernel = Kernel::at(cx, model, 1);
        let rows = kernel.declare(Resource::cbuffer("rows", Binding::new(0, 0), 16));
        kernel.bindings.bind(Register::b(0), buffer);
        let halves = kernel.floats(|b, _| {
            let halves = rows.handle(b).load(b, 0u32, cx.f16(), 2);
            [0, 1].map(|at| b.fpext(halves[at], cx.f32()))
        });
        assert_eq!(halves, [1.0, 2.0]);
    }
}

#[test]
fn a_long_vector_is_loaded_and_stored_whole() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 1);
    let raw = kernel.declare(Resource::rw_raw_buffer("raw", Binding::new(0, 0)));
    kernel.bindings.bind(Register::u(0), Buffer::new(&Vec::from_iter(0..14u64)));
    kernel.run(|b, id| {
        let raw = raw.handle(b);
        let vector = raw.load(b, 0u32, cx.vector(cx.i64(), 7), 1)[0];
        let doubled = b.add(vector, vector);
        raw.store(b, 56u32, doubled);
        [id]
    });
    assert_eq!(kernel.bindings[Register::u(0)].to_vec::<u64>()[7..], [0, 2, 4, 6, 8, 10, 12]);
}

#[test]
fn each_format_converts_as_direct3d_does() {
    type Color = [f32; 4];
    let cases: &[(Format, Color, &[u8], Color)] = &[
        (
            Format::R8G8B8A8_UNORM,
            [0.2, 2.0, -1.0, f32::NAN],
            &[51, 255, 0, 0],
            [0.2, 1.0, 0.0, 0.0],
        ),
        (Format::B8G8R8A8_UNORM, [0.2, 0.4, 0.6, 1.0], &[153, 102, 51, 255], [0.2, 0.4, 0.6, 1.0]),
        (Format::R8G8_SNORM, [-2.0, 1.0, 9.0, 9.0], &[0x81, 0x7f], [-1.0, 1.0, 0.0, 1.0]),
        (
            Format::R8G8B8A8_UNORM_SRGB,
            [0.5, 0.0, 1.0, 0.2],
            &[188, 0, 255, 51],
            [0.502_886_5, 0.0, 1.0, 0.2],
        ),
        (Format::R16_FLOAT, [-1.5, 9.0, 9.0, 9.0], &[0, 0xbe], [-1.5, 0.0, 0.0, 1.0]),
        (
            Format::R10G10B10A2_UNORM,
            [1.0, 0.0, 1.0, 1.0],
            &[0xff, 3, 0xf0, 0xff],
            [1.0, 0.0, 1.0, 1.0],
        ),
        (Format::R11G11B10_FLOAT, [1.0, -1.0, 2.0, 9.0], &[0xc0, 3, 0, 0x80], [1.0, 0.0, 2.0, 1.0]),
        (Format::R9G9B9E5_SHAREDEXP, [1.0, 0.5, 0.0, 9.0], &[0, 1, 1, 0x80], [1.0, 0.5, 0.0, 1.0]),
        (Format::B5G6R5_UNORM, [1.0, 0.0, 0.0, 0.0], &[0, 0xf8], [1.0, 0.0, 0.0, 1.0]),
        (Format::A8_UNORM, [1.0, 1.0, 1.0, 0.2], &[51], [0.0, 0.0, 0.0, 0.2]),
    ];
    for &(format, stored, bytes, loaded) in cases {
        let cx = &Context::new();
        let mut kernel = Kernel::new(cx, 1);
        let element = TypedElement::new(ComponentType::F32, 4);
        let typed = kernel.declare(Resource::rw_typed(
            "typed",
            Binding::new(0, 0),
            TypedKind::Buffer,
            element,
        ));
        kernel.bindings.bind(Register::u(0), Buffer::zeroed(format.size()).with_format(format));
        let texel = kernel.floats(|b, id| {
            let typed = typed.handle(b);
            typed.store(b, id, stored);
            let texel = typed.fetch(b, id).emit();
            [0, 1, 2, 3].map(|at| texel[at])
        });
        assert_eq!(kernel.bindings[Register::u(0)].bytes(), bytes, "{format:?}");
        assert!(
            texel.iter().zip(loaded).all(|(a, b)| (a - b).abs() < 1e-6),
            "{format:?}: {texel:?}"
        );
    }
}

#[test]
fn counters_and_atomics_serve_threads_in_order() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 2);
    kernel.groups = 2;
    let [up, down] = [0, 1]
        .map(|at| kernel.declare(Resource::rw_structured_buffer("list", Binding::new(0, at), 4)));
    kernel.bindings.bind(Register::u(0), Buffer::new(&[1u32]).with_counter(10));
    kernel.bindings.bind(Register::u(1), Buffer::zeroed(4).with_counter(10));
    let results = kernel.run(|b, id| {
        let [up, down] = [up, down].map(|it| it.handle(b));
        [
            up.increment_counter(b),
            down.decrement_counter(b),
            up.atomic(b, AtomicOpKind::ADD, (0u32, 0u32), id),
        ]
    });
    assert_eq!(results, [[10, 9, 1], [11, 8, 1], [12, 7, 2], [13, 6, 4]]);
    assert_eq!([0, 1].map(|at| kernel.bindings[Register::u(at)].counter()), [Some(14), Some(6)]);
}

#[test]
fn arrays_heaps_and_aliases_lead_to_their_descriptors() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 2);
    let array = kernel.declare(Resource::raw_buffer("array", Binding::new(3, 5).unbounded()));
    let automatic = kernel.declare(Resource::raw_buffer("automatic", Binding::AUTO));
    let heap = kernel.shader.resources.heap(ResourceInfo::raw_buffer());
    let bound = [
        (Register::t(5).in_space(3), 1u32),
        (Register::heap(0), 2),
        (Register::heap(1), 3),
        (Register::t(0), 4),
    ];
    for (register, value) in bound {
        kernel.bindings.bind(register, Buffer::new(&[value]));
    }
    kernel.bindings.alias(Register::t(6).in_space(3), Register::heap(1));
    let results = kernel.run(|b, id| {
        let handles = [
            array.non_uniform_handle_at(b, id),
            heap.non_uniform_handle_at(b, id),
            automatic.handle(b),
        ];
        handles.map(|handle| handle.load(b, 0u32, cx.i32(), 1)[0])
    });
    assert_eq!(results, [[1, 2, 4], [3, 3, 4]]);
}

#[test]
fn each_compute_entry_point_of_a_library_runs() {
    for model in [ShaderModel::V6_3, ShaderModel::V6_6] {
        let cx = &Context::new();
        let mut library = Shader::library(model);
        let array =
            library.add_resource(cx, Resource::rw_raw_buffer("array", Binding::new(0, 4).array(2)));
        let entries = [("first", 1u32), ("second", 2)].map(|(name, value)| {
            let entry = library.add_entry(cx, name, Compute::new([2, 1, 1]));
            let mut b = library.define(cx, entry);
            let id = b.dx().thread_id(0u32);
            let (stored, offset) = (b.mul(id, value), 4 * (value - 1));
            array.non_uniform_handle_at(&mut b, id).store(&mut b, offset, stored);
            b.ret_void();
            b.finish().unwrap();
            entry
        });
        let mut bindings = Bindings::new()
            .with(Register::u(4), Buffer::new(&[9u32; 2]))
            .with(Register::u(5), Buffer::zeroed(8));
        for entry in entries {
            Program::of_entry(cx, &library, entry)
                .unwrap()
                .dispatch(&mut bindings, [1; 3])
                .unwrap();
        }
        assert_eq!([4, 5].map(|at| bindings[Register::u(at)].to_vec::<u32>()), [[0, 0], [1, 2]]);
    }
}
