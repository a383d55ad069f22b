//! Each kind of resource with each access, as a whole pixel shader for each of several targets.
//!
//! The builder refuses what a kind does not allow. The tests keep the table of what it does allow, and the
//! conformance harness has DXC's validator judge every shader in it.

use dxil::ir::{Builder, Context, Value};
use dxil::ops::{AtomicOpKind, BuilderExt, RayFlags};
use dxil::resources::{
    Binding, Resource, ResourceHandle, ResourceInfo as Info, TypedElement, TypedKind, UavFlags,
};
use dxil::shader::{Pixel, Shader};
use dxil::{ComponentType, FeedbackType, ResourceKind, ShaderModel};

/// A shader model, and whether the resource comes from the descriptor heap.
pub const TARGETS: [(ShaderModel, bool); 5] = [
    (ShaderModel::V6_0, false),
    (ShaderModel::V6_2, false),
    (ShaderModel::V6_6, false),
    (ShaderModel::V6_8, false),
    (ShaderModel::V6_8, true),
];

pub struct Kind {
    pub name: &'static str,
    info: Info,
    /// The number of coordinates, with and without the array layer.
    coordinates: usize,
    axes: usize,
    first_model: ShaderModel,
}

const fn kind(name: &'static str, info: Info, coordinates: usize, axes: usize, minor: u32) -> Kind {
    Kind { name, info, coordinates, axes, first_model: ShaderModel::new(6, minor) }
}

const FLOAT: TypedElement = TypedElement::new(ComponentType::F32, 1);
const UINT: TypedElement = TypedElement::new(ComponentType::U32, 1);
const PLAIN: UavFlags = UavFlags::empty();
const ORDERED: UavFlags = UavFlags::RASTERIZER_ORDERED;

#[rustfmt::skip]
pub const KINDS: &[Kind] = &[
    kind("cbuffer", Info::cbuffer(32), 1, 1, 0),
    kind("tbuffer", Info::tbuffer(32), 1, 1, 0),
    kind("ByteAddressBuffer", Info::raw_buffer(), 1, 1, 0),
    kind("StructuredBuffer", Info::structured_buffer(32, 8), 2, 1, 0),
    kind("Buffer", Info::typed(TypedKind::Buffer, FLOAT), 1, 1, 0),
    kind("Texture1D", Info::typed(TypedKind::Texture1D, FLOAT), 1, 1, 0),
    kind("Texture1DArray", Info::typed(TypedKind::Texture1DArray, FLOAT), 2, 1, 0),
    kind("Texture2D", Info::typed(TypedKind::Texture2D, FLOAT), 2, 2, 0),
    kind("Texture2D<uint>", Info::typed(TypedKind::Texture2D, UINT), 2, 2, 0),
    kind("Texture2DArray", Info::typed(TypedKind::Texture2DArray, FLOAT), 3, 2, 0),
    kind("Texture2DMS", Info::texture_2d_ms(FLOAT, 4), 2, 2, 0),
    kind("Texture2DMSArray", Info::texture_2d_ms_array(FLOAT, 0), 3, 2, 0),
    kind("Texture3D", Info::typed(TypedKind::Texture3D, FLOAT), 3, 3, 0),
    kind("TextureCube", Info::typed(TypedKind::TextureCube, FLOAT), 3, 3, 0),
    kind("TextureCubeArray", Info::typed(TypedKind::TextureCubeArray, FLOAT), 4, 3, 0),
    kind("RaytracingAccelerationStructure", Info::acceleration_structure(), 1, 1, 5),
    kind("RWByteAddressBuffer", Info::rw_raw_buffer(UavFlags::GLOBALLY_COHERENT), 1, 1, 0),
    kind("RWStructuredBuffer", Info::rw_structured_buffer(32, 8, PLAIN), 2, 1, 0),
    kind("AppendStructuredBuffer", Info::counted_buffer(32, 8, PLAIN), 2, 1, 0),
    kind("RWBuffer", Info::rw_typed(TypedKind::Buffer, UINT, PLAIN), 1, 1, 0),
    kind("RWTexture1D", Info::rw_typed(TypedKind::Texture1D, UINT, PLAIN), 1, 1, 0),
    kind("RWTexture1DArray", Info::rw_typed(TypedKind::Texture1DArray, UINT, PLAIN), 2, 1, 0),
    kind("RWTexture2D", Info::rw_typed(TypedKind::Texture2D, UINT, PLAIN), 2, 2, 0),
    kind("RWTexture2D<float4>", Info::rw_typed(TypedKind::Texture2D, TypedElement::new(ComponentType::F32, 4), PLAIN), 2, 2, 0),
    kind("RWTexture2D<uint64_t>", Info::rw_typed(TypedKind::Texture2D, TypedElement::new(ComponentType::U64, 1), PLAIN), 2, 2, 0),
    kind("RWTexture2DArray", Info::rw_typed(TypedKind::Texture2DArray, UINT, PLAIN), 3, 2, 0),
    kind("RWTexture2DMS", Info::rw_texture_2d_ms(UINT, 4, PLAIN), 2, 2, 7),
    kind("RWTexture2DMSArray", Info::rw_texture_2d_ms_array(UINT, 4, PLAIN), 3, 2, 7),
    kind("RWTexture3D", Info::rw_typed(TypedKind::Texture3D, UINT, PLAIN), 3, 3, 0),
    kind("RasterizerOrderedByteAddressBuffer", Info::rw_raw_buffer(ORDERED), 1, 1, 0),
    kind("RasterizerOrderedStructuredBuffer", Info::rw_structured_buffer(32, 8, ORDERED), 2, 1, 0),
    kind("RasterizerOrderedTexture2D", Info::rw_typed(TypedKind::Texture2D, UINT, ORDERED), 2, 2, 0),
    kind("FeedbackTexture2D", Info::feedback_texture_2d(FeedbackType::MIN_MIP), 2, 2, 5),
    kind("FeedbackTexture2DArray", Info::feedback_texture_2d_array(FeedbackType::MIP_REGION_USED), 3, 2, 5),
];

/// The operands that an access may need.
pub struct Site {
    it: ResourceHandle,
    address: Vec<u32>,
    at: Vec<f32>,
    slope: Vec<f32>,
    /// A whole element, or a word.
    element: Vec<Value>,
    plain: ResourceHandle,
    comparing: ResourceHandle,
    /// A texture of the resource's shape, for sampler feedback.
    sampled: ResourceHandle,
}

/// Emits an access.
pub type Access = fn(&mut Builder<'_>, &Site);

#[rustfmt::skip]
pub const ACCESSES: &[(&str, Access)] = &[
    ("load", |b, s| _ = s.it.load(b, &s.address[..], b.context().f32(), 3)),
    ("load 64 bits", |b, s| _ = s.it.load(b, &s.address[..], b.context().f64(), 2)),
    ("fetch", |b, s| _ = s.it.fetch(b, &s.address[..]).emit().is_mapped(b)),
    ("fetch a level", |b, s| _ = s.it.fetch(b, &s.address[..]).level(1).offset(&s.address[..s.slope.len()]).emit()),
    ("fetch a sample", |b, s| _ = s.it.fetch(b, &s.address[..]).sample(1).emit()),
    ("store", |b, s| s.it.store(b, &s.address[..], &s.element[..])),
    ("store a sample", |b, s| s.it.store_sample(b, &s.address[..], 1, &s.element[..])),
    ("atomic", |b, s| _ = s.it.atomic(b, AtomicOpKind::UMAX, &s.address[..], 1u32)),
    ("atomic 64 bits", |b, s| _ = s.it.atomic(b, AtomicOpKind::ADD, &s.address[..], 1u64)),
    ("compare and exchange", |b, s| _ = s.it.compare_exchange(b, &s.address[..], 1u32, 2u32)),
    ("increment", |b, s| _ = s.it.increment_counter(b)),
    ("decrement", |b, s| _ = s.it.decrement_counter(b)),
    ("size", |b, s| _ = s.it.size(b)),
    ("level size", |b, s| _ = s.it.level_size(b, 1)),
    ("level count", |b, s| _ = s.it.level_count(b)),
    ("sample count", |b, s| _ = s.it.sample_count(b)),
    ("sample position", |b, s| _ = s.it.sample_position(b, 1)),
    ("sample", |b, s| _ = s.it.sample(b, s.plain, &s.at[..]).clamp(1f32).emit()),
    ("sample with a bias", |b, s| _ = s.it.sample(b, s.plain, &s.at[..]).bias(1f32).emit()),
    ("sample a level", |b, s| _ = s.it.sample(b, s.plain, &s.at[..]).level(1f32).emit()),
    ("sample with gradients", |b, s| _ = s.it.sample(b, s.plain, &s.at[..]).gradient(&s.slope[..], &s.slope[..]).emit()),
    ("compare", |b, s| _ = s.it.sample(b, s.comparing, &s.at[..]).compare(0.5f32).emit()),
    ("compare level 0", |b, s| _ = s.it.sample(b, s.comparing, &s.at[..]).compare(0.5f32).level(0f32).emit()),
    ("compare a level", |b, s| _ = s.it.sample(b, s.comparing, &s.at[..]).compare(0.5f32).level(1f32).emit()),
    ("compare with a bias", |b, s| _ = s.it.sample(b, s.comparing, &s.at[..]).compare(0.5f32).bias(1f32).emit()),
    ("compare with gradients", |b, s| {
        _ = s.it.sample(b, s.comparing, &s.at[..]).compare(0.5f32).gradient(&s.slope[..], &s.slope[..]).emit();
    }),
    ("gather", |b, s| _ = s.it.gather(b, s.plain, &s.at[..]).emit()),
    ("gather and compare", |b, s| _ = s.it.gather(b, s.comparing, &s.at[..]).compare(0.5f32).emit()),
    ("gather raw", |b, s| {
        let word = b.context().i32();
        _ = s.it.gather(b, s.plain, &s.at[..]).raw(word).emit();
    }),
    ("level of detail", |b, s| _ = s.it.level_of_detail(b, s.plain, &s.slope[..])),
    ("feedback", |b, s| s.it.write_feedback(b, s.sampled, s.plain, &s.at[..]).emit()),
    ("feedback with a bias", |b, s| s.it.write_feedback(b, s.sampled, s.plain, &s.at[..]).bias(1f32).emit()),
    ("feedback of a level", |b, s| s.it.write_feedback(b, s.sampled, s.plain, &s.at[..]).level(1f32).emit()),
    ("feedback with gradients", |b, s| {
        s.it.write_feedback(b, s.sampled, s.plain, &s.at[..]).gradient(&s.slope[..], &s.slope[..]).emit();
    }),
    ("trace", trace),
];

fn trace(b: &mut Builder<'_>, site: &Site) {
    if site.it.info().kind() != ResourceKind::ACCELERATION_STRUCTURE {
        b.fail(b.context().void(), "only an acceleration structure can be traced");
        return;
    }
    let query = b.dx().allocate_ray_query(RayFlags::empty());
    let [zero, one] = [0f32, 1.0];
    b.dx().ray_query_trace_ray_inline(
        query,
        site.it.value(),
        0u32,
        0xFFu32,
        zero,
        zero,
        zero,
        zero,
        one,
        one,
        one,
        one,
    );
}

/// The shader, or `None` if the kind does not allow the access for this target.
pub fn build(
    cx: &Context,
    kind: &Kind,
    access: Access,
    (model, from_heap): (ShaderModel, bool),
) -> Option<Shader> {
    if model < kind.first_model {
        return None;
    }
    let mut shader = Shader::new(model);
    let it = match from_heap {
        true => shader.resources.heap(kind.info),
        false => shader.add_resource(cx, Resource::new("it", Binding::AUTO, kind.info)),
    };
    let shape =
        if kind.coordinates > kind.axes { TypedKind::Texture2DArray } else { TypedKind::Texture2D };
    let others = [
        Resource::sampler("plain", Binding::AUTO),
        Resource::comparison_sampler("comparing", Binding::AUTO),
        Resource::typed("sampled", Binding::AUTO, shape, FLOAT),
    ]
    .map(|resource| shader.add_resource(cx, resource));
    let main = shader.add_entry(cx, "main", Pixel::new());

    let mut b = shader.define(cx, main);
    let element = kind.info.element().unwrap_or(UINT);
    let component = match element.component() {
        ComponentType::F32 => b.value(1f32),
        ComponentType::U64 => b.value(1u64),
        _ => b.value(1u32),
    };
    let [plain, comparing, sampled] = others.map(|resource| resource.handle(&mut b));
    let site = Site {
        it: it.handle(&mut b),
        address: vec![0; kind.coordinates],
        at: vec![0.5; kind.coordinates],
        slope: vec![0.25; kind.axes],
        element: vec![component; element.count().into()],
        plain,
        comparing,
        sampled,
    };
    access(&mut b, &site);
    b.ret_void();
    b.finish().ok().map(|()| shader)
}
