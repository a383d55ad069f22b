use dxil::ShaderModel;
use dxil::resources::Binding;
use dxil_run::{
    AddressMode, Bindings, Buffer, Filter, Format, Program, Register, Sampler, Texture, Varyings,
};
use dxil_spv::{DrawOffsets, Options, Source, compile};

use crate::{check_link, container, module, shader};

fn run_vertex(options: &Options<'_>) -> Varyings {
    let mut bindings =
        Bindings::new().with(Register::b(1).in_space(255), Buffer::new(&[30u32, 4, 0, 0]));
    let input = Varyings::new()
        .with("TEXCOORD2", &[1f32, 2.0])
        .with("SV_VertexID", &[5u32])
        .with("SV_InstanceID", &[2u32]);
    Program::from_container(&container("scene.vert", options))
        .unwrap()
        .run_vertices(&mut bindings, &[input])
        .unwrap()
        .remove(0)
}

#[test]
fn a_vertex_shader_writes_each_location() {
    let outputs = run_vertex(&Options::new());
    let floats = |semantic| outputs.get::<f32>(semantic).unwrap();
    assert_eq!(floats("SV_Position"), [3.0, 2.0, 0.0, 1.0]);
    assert_eq!(floats("SV_ClipDistance0"), [1.0]);
    assert_eq!(floats("TEXCOORD1"), [0.5, 1.0, 0.0, 0.25]);
    assert_eq!([floats("TEXCOORD5"), floats("TEXCOORD6")], [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(outputs.get::<u32>("TEXCOORD4").unwrap(), [205]);
    assert_eq!(outputs.get::<f32>("SV_CullDistance0"), None);
}

#[test]
fn options_flip_y_and_offset_the_indices() {
    let outputs =
        run_vertex(&Options::new().with_flipped_y(true).with_draw_offsets(DrawOffsets::Constants));
    assert_eq!(outputs.get::<f32>("SV_Position").unwrap(), [3.0, -2.0, 0.0, 1.0]);
    assert_eq!(outputs.get::<u32>("TEXCOORD4").unwrap(), [635]);

    let geometry = module("streams.geom");
    let before_geometry =
        run_vertex(&Options::new().with_flipped_y(true).with_next_stage(&geometry, None));
    assert_eq!(before_geometry.get::<f32>("SV_Position").unwrap()[1], 2.0);
    let by_system_values =
        shader("scene.vert", &Options::new().with_draw_offsets(DrawOffsets::SystemValues));
    assert_eq!(by_system_values.shader_model(), ShaderModel::V6_8);
}

#[test]
fn a_fragment_shader_samples_and_discards() {
    let image = |texels: [f32; 2]| Texture::new(Format::R32_FLOAT, 2, 1).with_texels(&texels);
    let mut bindings = Bindings::new()
        .with(Register::t(1).in_space(2002), image([10.0, 20.0]))
        .with(
            Register::s(1).in_space(2002),
            Sampler::new(Filter::MIN_MAG_MIP_POINT, AddressMode::CLAMP),
        )
        .with(Register::t(3).in_space(1), image([0.75, 0.25]))
        .with(
            Register::s(3).in_space(1),
            Sampler::new(Filter::COMPARISON_MIN_MAG_MIP_POINT, AddressMode::CLAMP)
                .with_comparison(dxil_run::ComparisonFunc::LESS),
        );
    let quad = [(0.25f32, 0u32), (0.75, 1), (0.25, 3), (0.75, 4)].map(|(u, index)| {
        Varyings::new()
            .with("SV_Position", &[0f32, 0.0, 0.0, 4.0])
            .with("TEXCOORD1", &[u, 0.5, 0.0, 0.125])
            .with("TEXCOORD4", &[index])
            .with("TEXCOORD5", &[1f32, 2.0])
            .with("TEXCOORD6", &[3f32, 4.0])
    });
    let program = Program::from_container(&container("scene.frag", &Options::new())).unwrap();
    let colors = program
        .run_quad(&mut bindings, &quad, [true; 4])
        .unwrap()
        .map(|pixel| pixel?.get::<f32>("SV_Target1"));
    let expected = [
        Some([10.0, 1.125, 0.25, 2.0]),
        Some([20.0, 0.125, 0.25, 4.0]),
        Some([10.0, 1.125, 0.25, 4.0]),
        None,
    ];
    assert_eq!(colors, expected.map(|color| color.map(Vec::from)));
}

#[test]
fn stages_that_are_compiled_apart_link() {
    check_link(&shader("scene.vert", &Options::new()), &shader("scene.frag", &Options::new()))
        .unwrap();
}

#[test]
fn the_next_stage_gets_what_the_shader_does_not_write() {
    let (next, pixel) = (module("layered.frag"), shader("layered.frag", &Options::new()));
    assert!(check_link(&shader("scene.vert", &Options::new()), &pixel).is_err());
    let fitted = Options::new().with_next_stage(&next, "main");
    check_link(&shader("scene.vert", &fitted), &pixel).unwrap();
    let outputs = run_vertex(&fitted);
    assert_eq!(outputs.get::<f32>("TEXCOORD1").unwrap(), [0.5, 1.0]);
    assert_eq!(outputs.get::<f32>("TEXCOORD7").unwrap(), [0.0; 3]);
    assert_eq!(outputs.get::<f32>("TEXCOORD0"), None);
}

fn bindings(name: &str, options: &Options<'_>) -> Vec<String> {
    compile(&module(name), options).unwrap().bindings.iter().map(ToString::to_string).collect()
}

#[test]
fn the_bindings_are_reported() {
    let moved = ["set 1, binding 2: t0 to t1, space2002", "set 1, binding 2: s0 to s1, space2002"];
    let shadow = ["set 1, binding 3: t3, space1", "set 1, binding 3: s3, space1"];
    assert_eq!(bindings("scene.frag", &Options::new()), [moved, shadow].concat());
    let unused = ["set 1, binding 9: t9, space1", "set 1, binding 9: s9, space1"];
    assert_eq!(
        bindings("scene.frag", &Options::new().with_unused_bindings_kept(true)),
        [moved, shadow, unused].concat()
    );

    let images = Source::Descriptor { set: 1, binding: 2 };
    let options = Options::new()
        .with_binding(images, Binding::new(0, 8))
        .with_sampler_binding(images, Binding::new(5, 0));
    assert_eq!(
        bindings("scene.frag", &options)[..2],
        ["set 1, binding 2: t8 to t9, space0", "set 1, binding 2: s0 to s1, space5"]
    );
    let options = Options::new()
        .with_storage_as_uavs(true)
        .with_binding(Source::PushConstants, Binding::new(0, 1));
    let listed = bindings("layouts.comp", &options);
    assert_eq!(listed[1], "set 0, binding 1: u1, space0");
    assert_eq!(listed[4..], ["push constants: b1, space0", "runtime constants: b1, space255"]);
}
