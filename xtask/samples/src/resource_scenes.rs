//! Each shader of `testdata/resources/`, built through `dxil::resources`: line for line what its HLSL does.
//!
//! `WaveReadLaneFirst` stands for an unknown input and for an output, as DXC neither folds nor moves it.

use dxil::ir::{Builder, IntoValue, Value, f16};
use dxil::ops::{AtomicOpKind as Atomic, BuilderExt};
use dxil::resources::TypedKind::*;
use dxil::resources::{
    Binding, Resource, ResourceHandle, ResourceInfo as Info, ResourceRef, ResourceTable,
    TypedElement, UavFlags,
};
use dxil::{ComponentType as C, FeedbackType, SamplerKind};

/// Adds a shader's resources to the table, and emits its code.
pub type Scene = fn(&mut Builder<'_>, &mut ResourceTable);

pub const SCENES: [(&str, Scene); 9] = [
    ("constants", constants),
    ("handles", handles),
    ("native16", native16),
    ("raw", raw),
    ("recent", recent),
    ("sampling", sampling),
    ("structured", structured),
    ("texels", texels),
    ("typed", typed),
];

const PLAIN: UavFlags = UavFlags::empty();

macro_rules! keep {
    ($b:ident, $values:expr) => {{
        let values = $values;
        for &value in values.iter() {
            $b.dx().wave_read_lane_first(value);
        }
    }};
}

fn any(b: &mut Builder<'_>, seed: impl IntoValue) -> Value {
    b.dx().wave_read_lane_first(seed)
}

fn add(b: &mut Builder<'_>, table: &mut ResourceTable, resource: Resource) -> ResourceRef {
    table.add(b.context(), b.module_mut(), resource)
}

fn bind(
    b: &mut Builder<'_>,
    table: &mut ResourceTable,
    register: u32,
    info: Info,
) -> ResourceHandle {
    add(b, table, Resource::new("", Binding::new(0, register), info)).handle(b)
}

fn of(component: C, count: u8) -> TypedElement {
    TypedElement::new(component, count)
}

fn raw(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let cx = b.context();
    let src = add(b, table, Resource::raw_buffer("src", Binding::new(2, 1))).handle(b);
    let dst = add(b, table, Resource::rw_raw_buffer("dst", Binding::new(0, 3))).handle(b);
    let (i, f, d, l) = (any(b, 1u32), any(b, 2f32), any(b, 3f64), any(b, 4u64));
    let (h, p) = (any(b, f16::from_f32(5.0)), any(b, true));
    keep!(b, src.load(b, i, cx.i32(), 1));
    keep!(b, src.load(b, 16, cx.i32(), 3));
    keep!(b, src.load(b, i, cx.f32(), 2));
    keep!(b, src.load(b, i, cx.f64(), 1));
    keep!(b, src.load(b, i, cx.f64(), 3));
    keep!(b, src.load(b, 8, cx.i64(), 2));
    keep!(b, src.load(b, i, cx.f16(), 2));
    keep!(b, src.load(b, i, cx.i16(), 1));
    keep!(b, src.load(b, i, cx.i1(), 2));
    let words = dst.load(b, i, cx.i32(), 4);
    keep!(b, &words);
    keep!(b, [words.is_mapped(b)]);
    keep!(b, src.size(b));
    dst.store(b, i, 7);
    dst.store(b, i, (f, 1f32, f));
    dst.store(b, i, [d; 3]);
    dst.store(b, 24, l);
    dst.store(b, i, h);
    dst.store(b, i, p);
    keep!(b, [dst.atomic(b, Atomic::ADD, i, 1)]);
    dst.atomic(b, Atomic::UMAX, 4, i);
    dst.atomic(b, Atomic::EXCHANGE, i, 2);
    keep!(b, [dst.compare_exchange(b, i, 3, 4)]);
}

fn structured(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let cx = b.context();
    let src = bind(b, table, 0, Info::structured_buffer(88, 8));
    let dst = bind(b, table, 1, Info::rw_structured_buffer(88, 8, PLAIN));
    let queue = bind(b, table, 2, Info::counted_buffer(8, 1, PLAIN));
    let (i, f, d, l) = (any(b, 1u32), any(b, 2f32), any(b, 3f64), any(b, 4u64));
    keep!(b, src.load(b, (i, 0), cx.f32(), 3));
    keep!(b, src.load(b, (2, 12), cx.i32(), 1));
    keep!(b, src.load(b, (i, 16), cx.f64(), 4));
    keep!(b, src.load(b, (i, 48), cx.i64(), 1));
    keep!(b, dst.load(b, (i, 56), cx.i1(), 1));
    let offset = b.shl(i, 2);
    let offset = b.add(offset, 60);
    keep!(b, src.load(b, (0, offset), cx.f32(), 1));
    keep!(b, dst.size(b));
    dst.store(b, (i, 0), [f; 3]);
    dst.store(b, (i, 16), [d; 4]);
    dst.store(b, (1, 48), l);
    keep!(b, [dst.atomic(b, Atomic::OR, (i, 12), 8)]);
    dst.compare_exchange(b, (i, 12), 3, 4);
    keep!(b, [dst.decrement_counter(b)]);
    let slot = queue.increment_counter(b);
    queue.store(b, (slot, 0), [f; 2]);
}

fn constants(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let cx = b.context();
    let c = bind(b, table, 2, Info::cbuffer(152));
    let t = bind(b, table, 1, Info::tbuffer(140));
    let i = any(b, 1u32);
    for (buffer, longs) in [(c, 4), (t, 2)] {
        let flag = 32 + 8 * longs;
        keep!(b, buffer.load(b, 0, cx.f32(), 3));
        keep!(b, buffer.load(b, 12, cx.i32(), 1));
        keep!(b, buffer.load(b, 24, cx.f64(), 1));
        keep!(b, buffer.load(b, 32, cx.i64(), longs));
        keep!(b, buffer.load(b, flag, cx.i1(), 1));
        keep!(b, buffer.load(b, (i, flag + 20), cx.f32(), 2));
        keep!(b, buffer.load(b, flag + 80, cx.f16(), 2));
    }
    keep!(b, t.load(b, 136, cx.i16(), 1));
}

fn native16(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let cx = b.context();
    let raw = bind(b, table, 0, Info::raw_buffer());
    let image = bind(b, table, 1, Info::typed(Texture2D, of(C::F16, 4)));
    let items = bind(b, table, 0, Info::rw_structured_buffer(6, 2, PLAIN));
    let pairs = bind(b, table, 1, Info::rw_typed(Buffer, of(C::I16, 2), PLAIN));
    let c = bind(b, table, 0, Info::cbuffer(16));
    let t = bind(b, table, 2, Info::tbuffer(16));
    let s = bind(b, table, 0, Info::sampler(SamplerKind::DEFAULT));
    let (i, h) = (any(b, 1u32), any(b, f16::from_f32(2.0)));
    keep!(b, raw.load(b, i, cx.f16(), 3));
    keep!(b, items.load(b, (i, 4), cx.i16(), 1));
    for buffer in [c, t] {
        keep!(b, buffer.load(b, 8, cx.f16(), 3));
        keep!(b, buffer.load(b, 14, cx.i16(), 1));
    }
    keep!(b, image.sample(b, s, [0.5f32; 2]).emit());
    keep!(b, pairs.fetch(b, i).emit());
    items.store(b, (i, 0), [h; 2]);
    pairs.store(b, i, [1i16, 2]);
}

fn typed(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let floats = bind(b, table, 0, Info::typed(Buffer, of(C::F32, 3)));
    let doubles = bind(b, table, 1, Info::typed(Buffer, of(C::F64, 2)));
    let shorts = bind(b, table, 2, Info::typed(Buffer, of(C::I16, 1)));
    let words = bind(b, table, 0, Info::rw_typed(Buffer, of(C::U32, 1), PLAIN));
    let pairs = bind(b, table, 1, Info::rw_typed(Buffer, of(C::F32, 2), PLAIN));
    let longs = bind(b, table, 2, Info::rw_typed(Buffer, of(C::U64, 1), PLAIN));
    let ordered =
        bind(b, table, 3, Info::rw_typed(Buffer, of(C::F64, 1), UavFlags::RASTERIZER_ORDERED));
    let (i, f, d, l) = (any(b, 1u32), any(b, 2f32), any(b, 3f64), any(b, 4u64));
    let element = floats.fetch(b, i).emit();
    keep!(b, &element);
    keep!(b, [element.is_mapped(b)]);
    keep!(b, doubles.fetch(b, i).emit());
    keep!(b, shorts.fetch(b, 3).emit());
    keep!(b, longs.fetch(b, i).emit());
    keep!(b, floats.size(b));
    words.store(b, i, 5);
    pairs.store(b, i, (f, 1f32));
    longs.store(b, i, l);
    ordered.store(b, i, d);
    keep!(b, [words.atomic(b, Atomic::UMIN, i, 6)]);
    words.compare_exchange(b, i, 3, 4);
}

fn texels(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let t1 = bind(b, table, 0, Info::typed(Texture1D, of(C::F32, 1)));
    let t1a = bind(b, table, 1, Info::typed(Texture1DArray, of(C::I32, 2)));
    let t2 = bind(b, table, 2, Info::typed(Texture2D, of(C::F32, 4)));
    let t2a = bind(b, table, 3, Info::typed(Texture2DArray, of(C::U32, 3)));
    let t3 = bind(b, table, 4, Info::typed(Texture3D, of(C::F64, 1)));
    let ms = bind(b, table, 5, Info::texture_2d_ms(of(C::F32, 2), 4));
    let msa = bind(b, table, 6, Info::texture_2d_ms_array(of(C::F32, 1), 0));
    let cube = bind(b, table, 7, Info::typed(TextureCube, of(C::F32, 1)));
    let cubes = bind(b, table, 8, Info::typed(TextureCubeArray, of(C::F32, 1)));
    let u1 = bind(b, table, 0, Info::rw_typed(Texture1D, of(C::F32, 1), PLAIN));
    let u1a = bind(b, table, 1, Info::rw_typed(Texture1DArray, of(C::I32, 2), PLAIN));
    let u2 = bind(b, table, 2, Info::rw_typed(Texture2D, of(C::U32, 1), PLAIN));
    let u2a = bind(b, table, 3, Info::rw_typed(Texture2DArray, of(C::F32, 3), PLAIN));
    let u3 = bind(b, table, 4, Info::rw_typed(Texture3D, of(C::I32, 1), PLAIN));
    let (i, f) = (any(b, 1u32), any(b, 2f32));
    keep!(b, t1.fetch(b, i).emit());
    keep!(b, t1a.fetch(b, (i, 2)).level(3).offset(1).emit());
    keep!(b, t2.fetch(b, (i, 2)).level(i).offset([1, -1]).emit());
    keep!(b, t2a.fetch(b, (i, 2, 3)).level(4).emit());
    keep!(b, t3.fetch(b, (i, 2, 3)).level(4).offset([1, 2, 3]).emit());
    keep!(b, ms.fetch(b, (i, 2)).sample(3).offset([1, 2]).emit());
    keep!(b, msa.fetch(b, (i, 2, 3)).sample(i).emit());
    keep!(b, ms.sample_position(b, i));
    keep!(b, u1.fetch(b, i).emit());
    keep!(b, u1a.fetch(b, (i, 2)).emit());
    keep!(b, u2.fetch(b, (i, 2)).emit());
    keep!(b, u2a.fetch(b, (i, 2, 3)).emit());
    keep!(b, u3.fetch(b, (i, 2, 3)).emit());
    keep!(b, t1.level_size(b, i));
    keep!(b, t1a.size(b));
    keep!(b, t2.size(b));
    keep!(b, [t2.level_count(b)]);
    keep!(b, t2a.level_size(b, i));
    keep!(b, t3.size(b));
    for texture in [ms, msa] {
        keep!(b, texture.size(b));
        keep!(b, [texture.sample_count(b)]);
    }
    for texture in [cube, cubes, u2a] {
        keep!(b, texture.size(b));
    }
    u1.store(b, i, f);
    u1a.store(b, (i, 2), (i, 5));
    u2.store(b, (i, 2), 6);
    u2a.store(b, (i, 2, 3), (f, 1f32, 2f32));
    u3.store(b, (i, 2, 3), i);
    keep!(b, [u2.atomic(b, Atomic::XOR, (i, 2), 7)]);
    u3.atomic(b, Atomic::IMIN, (i, 2, 3), -1);
    u2.compare_exchange(b, (i, 2), 3, 4);
}

fn sampling(b: &mut Builder<'_>, table: &mut ResourceTable) {
    // A kind, its components, its coordinates and its axes.
    let kinds = [
        (Texture1D, 1, 1, 1),
        (Texture1DArray, 2, 2, 1),
        (Texture2D, 4, 2, 2),
        (Texture2DArray, 3, 3, 2),
        (Texture3D, 1, 3, 3),
        (TextureCube, 1, 3, 3),
        (TextureCubeArray, 1, 4, 3),
    ];
    let mut textures = Vec::new();
    for ((kind, count, coordinates, axes), register) in kinds.into_iter().zip(0..) {
        textures.push((
            bind(b, table, register, Info::typed(kind, of(C::F32, count))),
            coordinates,
            axes,
        ));
    }
    let ints = bind(b, table, 7, Info::typed(Texture2D, of(C::U32, 2)));
    let s = add(b, table, Resource::sampler("s", Binding::new(0, 0))).handle(b);
    let cmp = add(b, table, Resource::comparison_sampler("cmp", Binding::new(0, 1))).handle(b);
    let (i, f) = (any(b, 1u32), any(b, 2f32));
    let mut at = [1f32, 2.0, 3.0, 4.0].map(|x| x.into_value(b.context()));
    at[0] = f;
    let (ones, twos) = ([1f32; 3], [2f32; 3]);
    for &(t, coordinates, axes) in &textures {
        let at = &at[..coordinates];
        keep!(b, t.sample(b, s, at).emit());
        keep!(b, t.sample(b, s, at).bias(f).emit());
        keep!(b, t.sample(b, s, at).level(f).emit());
        keep!(b, t.sample(b, s, at).gradient(&ones[..axes], &twos[..axes]).emit());
        keep!(b, [t.level_of_detail(b, s, &ones[..axes])]);
    }
    for (t, coordinates, _) in [0, 1, 2, 3, 5, 6].map(|index| textures[index]) {
        keep!(b, t.sample(b, cmp, &at[..coordinates]).compare(f).emit());
        keep!(b, t.sample(b, cmp, &at[..coordinates]).compare(f).level(0f32).emit());
    }
    for (t, coordinates, _) in [2, 3, 5, 6].map(|index| textures[index]) {
        keep!(b, t.gather(b, s, &at[..coordinates]).emit());
        keep!(b, t.gather(b, cmp, &at[..coordinates]).compare(f).emit());
    }
    let (t1a, t2, t3, uv) = (textures[1].0, textures[2].0, textures[4].0, &at[..2]);
    let color = t2.sample(b, s, uv).offset([-8, 7]).clamp(f).emit();
    keep!(b, &color);
    keep!(b, [color.is_mapped(b)]);
    keep!(b, t3.sample(b, s, &at[..3]).gradient(ones, twos).offset([1, 2, 3]).clamp(0.5f32).emit());
    keep!(b, t1a.sample(b, cmp, uv).compare(f).offset(3).clamp(0.5f32).emit());
    keep!(b, ints.gather(b, s, uv).channel(1).offset((i, 1)).emit());
    keep!(b, t2.gather(b, cmp, uv).channel(3).compare(f).offset([1, 2]).emit());
    keep!(b, [t2.unclamped_level_of_detail(b, s, uv)]);
}

fn handles(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let cx = b.context();
    let [first, some, rest, free, fixed, gap] = [
        ("first", Binding::new(0, 0)),
        ("some", Binding::new(1, 3).array(4)),
        ("rest", Binding::new(2, 0).unbounded()),
        ("free", Binding::AUTO.array(2)),
        ("fixed", Binding::new(0, 2)),
        ("gap", Binding::AUTO),
    ]
    .map(|(name, binding)| add(b, table, Resource::typed(name, binding, Buffer, of(C::U32, 1))));
    let counted =
        add(b, table, Resource::rw_structured_buffer("counted", Binding::new(0, 1).array(2), 4));
    let c = add(b, table, Resource::cbuffer("c", Binding::new(0, 1), 4));
    let rows = add(b, table, Resource::cbuffer("rows", Binding::new(0, 2).array(3), 4));
    let i = any(b, 1u32);
    let handles = [
        first.handle(b),
        some.handle_at(b, 2),
        some.handle_at(b, i),
        rest.non_uniform_handle_at(b, i),
        free.handle_at(b, 1),
        free.handle_at(b, i),
        fixed.handle(b),
        gap.handle(b),
    ];
    for handle in handles {
        keep!(b, handle.fetch(b, 0).emit());
    }
    keep!(b, [counted.handle_at(b, i).increment_counter(b)]);
    keep!(b, c.handle(b).load(b, 0, cx.i32(), 1));
    keep!(b, rows.handle_at(b, i).load(b, 0, cx.i32(), 1));
}

fn recent(b: &mut Builder<'_>, table: &mut ResourceTable) {
    let cx = b.context();
    let t2 = bind(b, table, 0, Info::typed(Texture2D, of(C::F32, 4)));
    let words = bind(b, table, 1, Info::typed(Texture2DArray, of(C::U32, 1)));
    let ms = bind(b, table, 0, Info::rw_texture_2d_ms(of(C::F32, 2), 4, PLAIN));
    let msa = bind(b, table, 1, Info::rw_texture_2d_ms_array(of(C::U32, 1), 0, PLAIN));
    let seen = bind(b, table, 2, Info::feedback_texture_2d(FeedbackType::MIN_MIP));
    let regions = bind(b, table, 3, Info::feedback_texture_2d_array(FeedbackType::MIP_REGION_USED));
    let raw = bind(b, table, 4, Info::rw_raw_buffer(PLAIN));
    let longs = bind(b, table, 5, Info::rw_structured_buffer(8, 1, PLAIN));
    let depths = bind(b, table, 6, Info::rw_typed(Texture2D, of(C::I64, 1), PLAIN));
    let s = bind(b, table, 0, Info::sampler(SamplerKind::DEFAULT));
    let cmp = bind(b, table, 1, Info::sampler(SamplerKind::COMPARISON));
    let (i, f, l) = (any(b, 1u32), any(b, 2f32), any(b, 4u64));
    let (at, layered) = ((f, 2f32), (f, 2f32, 3f32));
    keep!(b, t2.sample(b, cmp, at).compare(0.5f32).level(f).offset((i, 1)).emit());
    keep!(b, t2.sample(b, cmp, at).compare(0.5f32).bias(f).emit());
    keep!(b, t2.sample(b, cmp, at).compare(0.5f32).gradient([1f32; 2], [2f32; 2]).emit());
    keep!(b, words.gather(b, s, layered).raw(cx.i32()).emit());
    keep!(b, words.sample(b, s, layered).level(0f32).emit());
    keep!(b, ms.fetch(b, (i, 2)).sample(3).emit());
    ms.store_sample(b, (i, 2), i, at);
    msa.store(b, (i, 2, 3), 4);
    seen.write_feedback(b, t2, s, at).emit();
    seen.write_feedback(b, t2, s, at).bias(f).clamp(0.5f32).emit();
    seen.write_feedback(b, t2, s, at).level(f).emit();
    regions.write_feedback(b, words, s, layered).gradient([1f32; 2], [2f32; 2]).emit();
    keep!(b, [raw.atomic(b, Atomic::ADD, i, l)]);
    longs.compare_exchange(b, (i, 0), l, 1u64);
    depths.atomic(b, Atomic::IMAX, (i, 2), l);
    table
        .heap(Info::rw_typed(Buffer, of(C::F32, 1), PLAIN))
        .non_uniform_handle_at(b, i)
        .store(b, 0, f);
    let s = table.heap(Info::sampler(SamplerKind::DEFAULT)).handle_at(b, 3);
    keep!(b, t2.sample(b, s, at).level(0f32).emit());
}
