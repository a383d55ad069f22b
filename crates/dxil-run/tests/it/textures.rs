//! Sampling, gathering and loading, on textures whose texels say where they lie.

use dxil::ComponentType;
use dxil::ir::{Builder, Context, Value};
use dxil::ops::BuilderExt;
use dxil::resources::{
    Binding, Resource, ResourceHandle, ResourceInfo, TypedElement, TypedKind, UavFlags,
};
use dxil_run::{AddressMode, ComparisonFunc, Filter, Format, Register, Sampler, Texture};

use crate::Kernel;

const RED: TypedElement = TypedElement::new(ComponentType::F32, 1);

fn linear() -> Sampler {
    Sampler::new(Filter::MIN_MAG_MIP_LINEAR, AddressMode::CLAMP)
}

fn reds(width: u32, height: u32, texels: &[f32]) -> Texture {
    Texture::new(Format::R32_FLOAT, width, height).with_texels(texels)
}

/// What the first of four threads gets from a texture and a sampler.
#[track_caller]
fn look<const N: usize>(
    kind: TypedKind,
    texture: Texture,
    sampler: Sampler,
    build: impl FnOnce(&mut Builder<'_>, ResourceHandle, ResourceHandle) -> [Value; N],
) -> [f32; N] {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 4);
    let image = kernel.declare(Resource::typed("image", Binding::new(0, 0), kind, RED));
    let declare = match sampler.comparison {
        ComparisonFunc::NEVER => Resource::sampler,
        _ => Resource::comparison_sampler,
    };
    let filter = kernel.declare(declare("filter", Binding::new(0, 0)));
    kernel.bindings.bind(Register::t(0), texture);
    kernel.bindings.bind(Register::s(0), sampler);
    kernel.floats(|b, _| {
        let (image, filter) = (image.handle(b), filter.handle(b));
        build(b, image, filter)
    })
}

#[test]
fn each_address_mode_continues_a_row_in_its_way() {
    for (mode, expected) in [
        (AddressMode::WRAP, [3.0, 4.0, 1.0, 2.0, 1.0]),
        (AddressMode::MIRROR, [2.0, 1.0, 4.0, 3.0, 1.0]),
        (AddressMode::CLAMP, [1.0, 1.0, 4.0, 4.0, 4.0]),
        (AddressMode::BORDER, [9.0; 5]),
        (AddressMode::MIRROR_ONCE, [2.0, 1.0, 4.0, 4.0, 4.0]),
    ] {
        let mut sampler = Sampler::new(Filter::MIN_MAG_MIP_POINT, mode);
        sampler.border_color = [9.0; 4];
        let found = look(
            TypedKind::Texture1D,
            reds(4, 1, &[1.0, 2.0, 3.0, 4.0]),
            sampler,
            |b, image, filter| {
                [-1.5f32, -0.5, 4.5, 5.5, 8.5]
                    .map(|texel| image.sample(b, filter, texel / 4.0).level(0f32).emit()[0])
            },
        );
        assert_eq!(found, expected, "{mode}");
    }
}

#[test]
fn filters_blend_or_reduce_their_footprint() {
    let minimum = Filter::from_raw(Filter::MIN_MAG_MIP_LINEAR.raw() | 0x100);
    for (filter, expected) in
        [(Filter::MIN_MAG_MIP_LINEAR, 6.5), (Filter::MIN_MAG_MIP_POINT, 8.0), (minimum, 0.0)]
    {
        let sampler = Sampler::new(filter, AddressMode::CLAMP);
        let found = look(
            TypedKind::Texture2D,
            reds(2, 2, &[0.0, 2.0, 8.0, 10.0]),
            sampler,
            |b, image, filter| [image.sample(b, filter, (0.375f32, 0.625f32)).level(0f32).emit()[0]],
        );
        assert_eq!(found, [expected], "{filter}");
    }
    let volume = reds(1, 1, &[0.0, 4.0]).with_depth(2);
    let found = look(TypedKind::Texture3D, volume, linear(), |b, image, filter| {
        [image.sample(b, filter, (0.5f32, 0.5f32, 0.375f32)).level(0f32).emit()[0]]
    });
    assert_eq!(found, [1.0]);
}

#[test]
fn the_level_comes_from_the_op_its_gradients_or_the_quad() {
    let levels = [&[0f32; 16][..], &[1.0; 4], &[2.0]].concat();
    let found = look(
        TypedKind::Texture2D,
        reds(4, 4, &levels).with_mip_levels(3),
        linear(),
        |b, image, filter| {
            let (at, id) = ((0.5f32, 0.5f32), b.dx().thread_id(0u32));
            let column = b.and(id, 1u32);
            let column = b.uitofp(column, b.context().f32());
            // Two texels from one pixel to the next.
            let moving = (b.fmul(column, 0.5f32), 0.5f32);
            let far = (b.fmul(column, 8f32), 0.5f32);
            [
                image.sample(b, filter, at).level(1.25f32).emit()[0],
                image.sample(b, filter, at).level(7f32).emit()[0],
                image.sample(b, filter, at).gradient((0f32, 0.25f32), (1f32, 0f32)).emit()[0],
                image.sample(b, filter, moving).emit()[0],
                image.sample(b, filter, moving).bias(0.5f32).emit()[0],
                image.sample(b, filter, at).clamp(0.75f32).emit()[0],
                image.level_of_detail(b, filter, far),
                image.unclamped_level_of_detail(b, filter, far),
                image.fetch(b, (1u32, 1u32)).level(1u32).emit()[0],
                image.fetch(b, (2u32, 1u32)).level(1u32).emit()[0],
            ]
        },
    );
    assert_eq!(found, [1.25, 2.0, 2.0, 1.0, 1.5, 0.75, 2.0, 5.0, 1.0, 0.0]);
}

#[test]
fn an_anisotropic_filter_takes_its_level_from_the_short_axis() {
    let levels = [&[0f32; 16][..], &[1.0; 4], &[2.0]].concat();
    let sampler = Sampler::new(Filter::ANISOTROPIC, AddressMode::WRAP);
    let found = look(
        TypedKind::Texture2D,
        reds(4, 4, &levels).with_mip_levels(3),
        sampler,
        |b, image, filter| {
            [image
                .sample(b, filter, (0.5f32, 0.5f32))
                .gradient((2f32, 0f32), (0f32, 0.5f32))
                .emit()[0]]
        },
    );
    assert_eq!(found, [1.0]);
}

#[test]
fn a_layer_is_rounded_and_clamped() {
    let layers = reds(1, 1, &[10.0, 11.0, 12.0]).with_layers(3);
    let found = look(TypedKind::Texture2DArray, layers, linear(), |b, image, filter| {
        [-3f32, 0.5, 1.5, 0.6, 40.0]
            .map(|layer| image.sample(b, filter, (0.5f32, 0.5f32, layer)).level(0f32).emit()[0])
    });
    assert_eq!(found, [10.0, 10.0, 12.0, 11.0, 12.0]);
}

#[test]
fn a_cube_is_filtered_across_its_edges_and_corners() {
    // Ten times the face, plus the texel's position in it.
    let texels = Vec::from_iter((0..24).map(|index| (index / 4 * 10 + index % 4) as f32));
    let found = look(
        TypedKind::TextureCube,
        reds(2, 2, &texels).with_layers(6),
        linear(),
        |b, image, filter| {
            let directions = [
                [1f32, 0.5, 0.5],
                [-1.0, 0.5, 0.5],
                [0.5, 1.0, 0.5],
                [0.5, -1.0, 0.5],
                [0.5, 0.5, 1.0],
                [0.5, 0.5, -1.0],
                [1.0, 0.5, 1.0],
                [1.0, 1.0, 1.0],
            ];
            directions.map(|direction| image.sample(b, filter, direction).level(0f32).emit()[0])
        },
    );
    assert_eq!(
        found,
        [0.0, 11.0, 23.0, 31.0, 41.0, 50.0, (41.0 + 0.0) / 2.0, (41.0 + 0.0 + 23.0) / 3.0]
    );
}

#[test]
fn a_gather_goes_anticlockwise_from_the_lower_left() {
    let texture = || reds(3, 2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let four = |values: dxil::resources::Values| [0, 1, 2, 3].map(|at| values[at]);
    let found = look(TypedKind::Texture2D, texture(), linear(), |b, image, filter| {
        four(image.gather(b, filter, (0.3f32, 0.5f32)).offset((1, 0)).emit())
    });
    assert_eq!(found, [5.0, 6.0, 3.0, 2.0]);

    let less = linear().with_comparison(ComparisonFunc::LESS);
    let found = look(TypedKind::Texture2D, texture(), less, |b, image, filter| {
        let at = (1f32 / 3.0, 0.5f32);
        let [x, y, z, w] = four(image.gather(b, filter, at).compare(1.5f32).emit());
        [x, y, z, w, image.sample(b, filter, at).compare(1.5f32).level(0f32).emit()[0]]
    });
    assert_eq!(found, [1.0, 1.0, 1.0, 0.0, 0.75]);
}

#[test]
fn each_sample_of_a_texel_is_its_own() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 1);
    let info = ResourceInfo::rw_texture_2d_ms(RED, 2, UavFlags::empty());
    let image = kernel.declare(Resource::new("image", Binding::new(0, 0), info));
    let source = kernel.declare(Resource::new(
        "source",
        Binding::new(0, 0),
        ResourceInfo::texture_2d_ms(RED, 2),
    ));
    kernel.bindings.bind(Register::u(0), reds(2, 1, &[1.0, 2.0, 3.0, 4.0]).with_samples(2));
    kernel.bindings.alias(Register::t(0), Register::u(0));
    let found = kernel.floats(|b, _| {
        let (image, source) = (image.handle(b), source.handle(b));
        image.store_sample(b, (0u32, 0u32), 1u32, [9f32]);
        let count = source.sample_count(b);
        [
            source.fetch(b, (1u32, 0u32)).sample(0u32).emit()[0],
            b.uitofp(count, cx.f32()),
            source.sample_position(b, 1u32)[0],
        ]
    });
    assert_eq!(found, [3.0, 2.0, -0.25]);
    assert_eq!(kernel.bindings[Register::u(0)].to_vec::<f32>(), [1.0, 9.0, 3.0, 4.0]);
}

#[test]
fn a_static_sampler_is_bound_already() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 1);
    let image =
        kernel.declare(Resource::typed("image", Binding::new(0, 0), TypedKind::Texture1D, RED));
    let filter = kernel.declare(Resource::sampler("filter", Binding::new(0, 2)));
    kernel
        .shader
        .set_root_signature("StaticSampler(s2, addressU=TEXTURE_ADDRESS_BORDER)".parse().unwrap());
    kernel.bindings.bind(Register::t(0), reds(1, 1, &[5.0]));
    let found = kernel.floats(|b, _| {
        let filter = filter.handle(b);
        [image.handle(b).sample(b, filter, 1f32).level(0f32).emit()[0]]
    });
    assert_eq!(found, [(5.0 + 1.0) / 2.0]);
}
