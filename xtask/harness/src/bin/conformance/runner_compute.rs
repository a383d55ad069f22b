//! The runner gives the known results for compute shaders that DXC compiled, with each kind of binding.

use anyhow::Result;

use harness::job::{Buffer, Comparison, Format, Job, Sampler, Texture, b, s, t, u};
use harness::suite::{Suite, expect, expect_error};

pub(super) fn run(suite: &Suite) -> Result<()> {
    suite.case("buffers", || buffers(suite));
    suite.case("counters", || counters(suite));
    suite.case("wide-and-narrow-types", || wide_and_narrow_types(suite));
    suite.case("groups-and-waves", || groups_and_waves(suite));
    suite.case("long-loop", || long_loop(suite));
    suite.case("textures", || textures(suite));
    suite.case("arrays-and-sampler-heaps", || arrays_and_sampler_heaps(suite));
    suite.case("wrong-jobs", || wrong_jobs(suite));
    Ok(())
}

fn job(suite: &Suite, groups: u32, source: &str) -> Result<Job> {
    let shader = suite.dxc.compile(source, &["-T", "cs_6_6", "-enable-16bit-types"])?;
    Ok(Job::dispatch(&shader, [groups, 1, 1]))
}

fn buffers(suite: &Suite) -> Result<()> {
    let source = "
        cbuffer Scale : register(b1, space2) { uint scale; };
        ByteAddressBuffer raw : register(t0);
        StructuredBuffer<uint3> structured : register(t1);
        Buffer<float4> typed : register(t2);
        RWByteAddressBuffer sums : register(u0);
        RWBuffer<float> halves : register(u1);
        [numthreads(1, 1, 1)] void main(uint i : SV_DispatchThreadID) {
            sums.Store(4 * i, raw.Load(4 * i) * scale + structured[i].z);
            halves[i] += typed[i].g / 2;
        }";
    // The third thread reads past the end of `raw`, which gives zero.
    let job = job(suite, 3, source)?
        .bind(b(1).in_space(2), Buffer::of(&[10u32]))
        .bind(t(0), Buffer::of(&[1u32, 2]))
        .bind(t(1), Buffer::of(&[[0u32, 0, 5], [0, 0, 6], [0, 0, 7]]))
        .bind(t(2), Buffer::of(&[[0u8, 255, 0, 0], [0; 4], [255; 4]]).typed(Format::Rgba8Unorm))
        .bind(u(0), Buffer::zeroed(12))
        .bind(u(1), Buffer::of(&[1f32, 2., 3.]).typed(Format::R32Float))
        .bind(u(2), Buffer::of(&[99u32]));
    let output = suite.execute(&job)?;
    expect(output.values::<u32>(u(0)), [15, 26, 7])?;
    expect(output.values::<f32>(u(1)), [1.5, 2., 3.5])?;
    expect(output.values::<u32>(u(2)), [99])
}

fn counters(suite: &Suite) -> Result<()> {
    let source = "
        AppendStructuredBuffer<uint> list : register(u0);
        [numthreads(3, 1, 1)] void main() { list.Append(7); }";
    let job = job(suite, 1, source)?.bind(u(0), Buffer { counter: 1, ..Buffer::zeroed(20) });
    let output = suite.execute(&job)?;
    expect(output.values::<u32>(u(0)), [0, 7, 7, 7, 0])?;
    expect(output.counter(u(0)), 4)
}

fn wide_and_narrow_types(suite: &Suite) -> Result<()> {
    let source = "
        RWByteAddressBuffer data : register(u0);
        [numthreads(1, 1, 1)] void main() {
            uint64_t before;
            data.InterlockedAdd64(0, 1ull << 40, before);
            data.Store<double>(8, data.Load<double>(8) * 3);
            data.Store<half>(18, data.Load<half>(16) * 2);
        }";
    let job = job(suite, 1, source)?.bind(u(0), Buffer::of(&[5, 0.5f64.to_bits(), 0x3c00]));
    let expected = [(1 << 40) + 5, 1.5f64.to_bits(), 0x4000_3c00];
    expect(suite.execute(&job)?.values::<u64>(u(0)), expected)
}

fn groups_and_waves(suite: &Suite) -> Result<()> {
    let source = "
        RWStructuredBuffer<uint> totals : register(u0);
        groupshared uint total;
        [numthreads(32, 1, 1)] void main(uint i : SV_GroupIndex, uint group : SV_GroupID) {
            if (i == 0) total = group;
            GroupMemoryBarrierWithGroupSync();
            uint sum = WaveActiveSum(i);
            if (WaveIsFirstLane()) InterlockedAdd(total, sum);
            GroupMemoryBarrierWithGroupSync();
            totals[group] = total;
        }";
    let job = job(suite, 2, source)?.bind(u(0), Buffer::zeroed(8));
    expect(suite.execute(&job)?.values::<u32>(u(0)), [496, 497])
}

/// Older versions of lavapipe silently end a loop after 65,536 iterations.
fn long_loop(suite: &Suite) -> Result<()> {
    let source = "
        RWStructuredBuffer<uint> data : register(u0);
        [numthreads(1, 1, 1)] void main() {
            uint x = 0;
            for (uint i = data[0]; i > 0; i--) x = x * 3 + i;
            data[0] = x;
        }";
    let job = job(suite, 1, source)?.bind(u(0), Buffer::of(&[100_000u32]));
    let expected = (1..=100_000).rev().fold(0u32, |x, i| x.wrapping_mul(3).wrapping_add(i));
    expect(suite.execute(&job)?.values::<u32>(u(0)), [expected])
}

fn textures(suite: &Suite) -> Result<()> {
    let source = "
        Texture2D<float> mipped : register(t0);
        Texture1D<float> row : register(t1);
        Texture2DArray<float> layers : register(t2);
        Texture3D<float> volume : register(t3);
        TextureCube<float> cube : register(t4);
        Texture2DMS<float> multi : register(t5);
        SamplerState smooth : register(s0);
        RWTexture2D<float4> image : register(u0);
        [numthreads(1, 1, 1)] void main() {
            uint width, height, samples;
            multi.GetDimensions(width, height, samples);
            image[uint2(0, 0)] += float4(mipped.SampleLevel(smooth, 0.5, 0),
                mipped.Load(int3(0, 0, 1)), row[1], layers[uint3(0, 0, 1)]);
            image[uint2(0, 1)] = float4(volume[uint3(0, 0, 1)],
                cube.SampleLevel(smooth, float3(0, 1, 0), 0), samples, multi.Load(0, 3));
        }";
    let floats = |size, texels: &[f32]| Texture::of(Format::R32Float, size, texels);
    let job = job(suite, 1, source)?
        .bind(t(0), Texture { mip_levels: 2, ..floats([2, 2, 1], &[1., 2., 3., 4., 9.]) })
        .bind(t(1), floats([2, 1, 1], &[10., 11.]))
        .bind(t(2), floats([1, 1, 2], &[20., 21.]))
        .bind(t(3), floats([1, 1, 2], &[30., 31.]))
        .bind(t(4), floats([1, 1, 6], &[40., 41., 42., 43., 44., 45.]))
        .bind(t(5), Texture { samples: 4, ..Texture::zeroed(Format::R32Float, [1, 1, 1]) })
        .bind(s(0), Sampler { linear: true, ..Sampler::default() })
        .bind(u(0), Texture::of(Format::Rgba32Float, [1, 2, 1], &[100f32; 8]));
    let expected = [102.5, 109., 111., 121., 31., 42., 4., 0.];
    expect(suite.execute(&job)?.values::<f32>(u(0)), expected)
}

/// Samplers as naga declares them: in heaps, found through a buffer of indices.
fn arrays_and_sampler_heaps(suite: &Suite) -> Result<()> {
    let source = "
        SamplerState heap[2048] : register(s0, space0);
        SamplerComparisonState comparisons[] : register(s0, space1);
        StructuredBuffer<uint> indices : register(t0, space255);
        Texture2D<float> pictures[2] : register(t3);
        Texture2D<float> depths[] : register(t5);
        RWStructuredBuffer<float2> results[2] : register(u1);
        [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
            results[NonUniformResourceIndex(i)][0] = float2(
                pictures[NonUniformResourceIndex(i)].SampleLevel(heap[indices[0]], 1.25, 0),
                depths[1].SampleCmpLevelZero(comparisons[indices[1]], 0.5, 0.25 + 0.5 * i));
        }";
    let job = job(suite, 1, source)?
        .bind(s(2000), Sampler { wrap: true, ..Sampler::default() })
        .bind(
            s(7).in_space(1),
            Sampler { comparison: Some(Comparison::Less), ..Sampler::default() },
        )
        .bind(t(0).in_space(255), Buffer::of(&[2000u32, 7]))
        .bind(t(3), Texture::of(Format::R32Float, [2, 1, 1], &[1f32, 2.]))
        .bind(t(4), Texture::of(Format::R32Float, [2, 1, 1], &[3f32, 4.]))
        .bind(t(6), Texture::of(Format::D32Float, [1, 1, 1], &[0.5f32]))
        .bind(u(1), Buffer::zeroed(8))
        .bind(u(2), Buffer::zeroed(8));
    let output = suite.execute(&job)?;
    expect([output.values::<f32>(u(1)), output.values(u(2))], [[1., 1.], [3., 0.]])
}

fn wrong_jobs(suite: &Suite) -> Result<()> {
    let source = "RWTexture1D<uint> a; [numthreads(1, 1, 1)] void main() { a[0] = 1; }";
    let job = job(suite, 1, source)?;
    expect_error(suite.execute(&job), "nothing is bound to register(u0, space0)")?;
    expect_error(suite.execute(&job.bind(u(0), Buffer::zeroed(4))), "wants a Texture(D1)")
}
