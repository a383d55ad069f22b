//! The runner gives the known pixels for vertex and pixel shaders that DXC compiled.

use anyhow::Result;

use harness::job::{Buffer, Comparison, Draw, Format, Job, Sampler, Texture, VertexBuffer};
use harness::job::{b, s, t, values};
use harness::suite::{Suite, expect};

/// A clockwise triangle that covers the target, with `uv` from the top left corner.
const COVER: &str = "
    struct Varyings { float2 uv : UV; float4 position : SV_Position; };
    Varyings vs(uint i : SV_VertexID) {
        float2 uv = float2(i & 1, i >> 1) * 2;
        Varyings v = { uv, float4(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1) };
        return v;
    }";

pub(super) fn run(suite: &Suite) -> Result<()> {
    suite.case("orientation", || orientation(suite));
    suite.case("vertex-buffers-targets-and-depth", || vertex_buffers_targets_and_depth(suite));
    suite.case("dual-source", || dual_source(suite));
    Ok(())
}

fn draw(suite: &Suite, size: [u32; 2], source: &str) -> Result<Draw> {
    let vertex = suite.dxc.compile(source, &["-T", "vs_6_0", "-E", "vs"])?;
    let pixel = suite.dxc.compile(source, &["-T", "ps_6_0", "-E", "ps"])?;
    Ok(Draw::new(&vertex, &pixel, size))
}

fn orientation(suite: &Suite) -> Result<()> {
    let pixel = "
        Texture2D<float> picture; SamplerState nearest;
        float4 ps(Varyings v, bool front : SV_IsFrontFace) : SV_Target {
            float texel = picture.Sample(nearest, v.uv);
            if (texel == 4) discard;
            return float4(v.position.xy, texel, front);
        }";
    let job = Job::draw(draw(suite, [2, 2], &[COVER, pixel].concat())?)
        .bind(t(0), Texture::of(Format::R32Float, [2, 2, 1], &[1f32, 2., 3., 4.]))
        .bind(s(0), Sampler::default());
    let expected = [[0.5, 0.5, 1., 1.], [1.5, 0.5, 2., 1.], [0.5, 1.5, 3., 1.], [0.; 4]];
    expect(values::<[f32; 4]>(&suite.execute(&job)?.targets[0]), expected)
}

fn vertex_buffers_targets_and_depth(suite: &Suite) -> Result<()> {
    let source = "
        cbuffer Both : register(b0) { uint bias; };
        struct Varyings { uint id : ID; float4 position : SV_Position; };
        Varyings vs(uint id : LOC2, float2 xy : LOC0, float z : LOC1) {
            Varyings v = { id + bias, float4(xy, z, 1) };
            return v;
        }
        void ps(Varyings v, out float4 color : SV_Target0, out uint id : SV_Target1) {
            color = float4(1, 0, 0.2, 1);
            id = v.id * bias;
        }";
    let corners = [[-1f32, 1.], [3., 1.], [-1., -3.]];
    let instances = [(0.75f32, 1), (0.25, 2), (0.5, 3)].map(|(z, id)| [z.to_bits(), id]);
    let per_instance = [("LOC", 1, Format::R32Float), ("LOC", 2, Format::R32Uint)];
    let job = Job::draw(Draw {
        instances: 3,
        vertex_buffers: vec![
            VertexBuffer::of(&corners, &[("LOC", 0, Format::Rg32Float)]),
            VertexBuffer::of(&instances, &per_instance).per_instance(),
        ],
        targets: vec![Format::Rgba8Unorm, Format::R32Uint],
        depth: Some((Comparison::Less, 1.)),
        ..draw(suite, [1, 1], source)?
    });
    let output = suite.execute(&job.bind(b(0), Buffer::of(&[10u32])))?;
    expect(&output.targets[0], &[255, 0, 51, 255])?;
    expect(values::<u32>(&output.targets[1]), [120])?;
    expect(values::<f32>(&output.depth), [0.25])
}

fn dual_source(suite: &Suite) -> Result<()> {
    let pixel = "
        void ps(out float4 color : SV_Target0, out float4 factor : SV_Target1) {
            color = float4(1, 2, 3, 4);
            factor = float4(0.5, 0.25, 1, 0.5);
        }";
    let draw = Draw { dual_source: true, ..draw(suite, [1, 1], &[COVER, pixel].concat())? };
    expect(values::<f32>(&suite.execute(&Job::draw(draw))?.targets[0]), [0.5, 0.5, 3., 2.])
}
