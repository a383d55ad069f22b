// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

Texture1D<float> t1 : register(t0);
Texture1DArray<float2> t1a : register(t1);
Texture2D<float4> t2 : register(t2);
Texture2DArray<float3> t2a : register(t3);
Texture3D<float> t3 : register(t4);
TextureCube<float> cube : register(t5);
TextureCubeArray<float> cubes : register(t6);
Texture2D<uint2> ints : register(t7);
SamplerState s : register(s0);
SamplerComparisonState cmp : register(s1);

#define FILTER(t, at, step) \
    KEEP(t.Sample(s, at)); \
    KEEP(t.SampleBias(s, at, f)); \
    KEEP(t.SampleLevel(s, at, f)); \
    KEEP(t.SampleGrad(s, at, step, 2 * step)); \
    KEEP(t.CalculateLevelOfDetail(s, step));
#define COMPARE(t, at) \
    KEEP(t.SampleCmp(cmp, at, f)); \
    KEEP(t.SampleCmpLevelZero(cmp, at, f));
#define GATHER(t, at) \
    KEEP(t.Gather(s, at)); \
    KEEP(t.GatherCmp(cmp, at, f));

void main() {
    int i = ANY(int, 1);
    float f = ANY(float, 2);
    uint status;
    FILTER(t1, f, 1.0)
    FILTER(t1a, float2(f, 2), 1.0)
    FILTER(t2, float2(f, 2), float2(1, 1))
    FILTER(t2a, float3(f, 2, 3), float2(1, 1))
    FILTER(t3, float3(f, 2, 3), float3(1, 1, 1))
    FILTER(cube, float3(f, 2, 3), float3(1, 1, 1))
    FILTER(cubes, float4(f, 2, 3, 4), float3(1, 1, 1))
    COMPARE(t1, f)
    COMPARE(t1a, float2(f, 2))
    COMPARE(t2, float2(f, 2))
    COMPARE(t2a, float3(f, 2, 3))
    COMPARE(cube, float3(f, 2, 3))
    COMPARE(cubes, float4(f, 2, 3, 4))
    GATHER(t2, float2(f, 2))
    GATHER(t2a, float3(f, 2, 3))
    GATHER(cube, float3(f, 2, 3))
    GATHER(cubes, float4(f, 2, 3, 4))
    KEEP(t2.Sample(s, float2(f, 2), int2(-8, 7), f, status));
    KEEP(CheckAccessFullyMapped(status));
    KEEP(t3.SampleGrad(s, float3(f, 2, 3), 1, 2, int3(1, 2, 3), 0.5));
    KEEP(t1a.SampleCmp(cmp, float2(f, 2), f, 3, 0.5));
    KEEP(ints.GatherGreen(s, float2(f, 2), int2(i, 1)));
    KEEP(t2.GatherCmpAlpha(cmp, float2(f, 2), f, int2(1, 2)));
    KEEP(t2.CalculateLevelOfDetailUnclamped(s, float2(f, 2)));
}
