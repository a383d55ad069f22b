// args[sm68]: -T ps_6_8 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

Texture2D<float4> t2 : register(t0);
Texture2DArray<uint> words : register(t1);
RWTexture2DMS<float2, 4> ms : register(u0);
RWTexture2DMSArray<uint> msa : register(u1);
FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> seen : register(u2);
FeedbackTexture2DArray<SAMPLER_FEEDBACK_MIP_REGION_USED> regions : register(u3);
RWByteAddressBuffer raw : register(u4);
RWStructuredBuffer<uint64_t> longs : register(u5);
RWTexture2D<int64_t> depths : register(u6);
SamplerState s : register(s0);
SamplerComparisonState cmp : register(s1);

void main() {
    uint i = ANY(uint, 1);
    float f = ANY(float, 2);
    uint64_t l = ANY(uint64_t, 4);
    uint64_t old;
    uint w, h, d;
    float2 at = float2(f, 2);
    KEEP(t2.SampleCmpLevel(cmp, at, 0.5, f, int2(i, 1)));
    KEEP(t2.SampleCmpBias(cmp, at, 0.5, f));
    KEEP(t2.SampleCmpGrad(cmp, at, 0.5, 1, 2));
    KEEP(words.GatherRaw(s, float3(at, 3)));
    KEEP(words.SampleLevel(s, float3(at, 3), 0));
    KEEP(ms.sample[3][uint2(i, 2)]);
    ms.sample[i][uint2(i, 2)] = at;
    msa[uint3(i, 2, 3)] = 4;
    seen.WriteSamplerFeedback(t2, s, at);
    seen.WriteSamplerFeedbackBias(t2, s, at, f, 0.5);
    seen.WriteSamplerFeedbackLevel(t2, s, at, f);
    regions.WriteSamplerFeedbackGrad(words, s, float3(at, 3), 1, 2);
    raw.InterlockedAdd64(i, l, old);
    KEEP(old);
    InterlockedCompareExchange(longs[i], l, 1, old);
    InterlockedMax(depths[uint2(i, 2)], (int64_t)l);
    RWBuffer<float> heaped = ResourceDescriptorHeap[NonUniformResourceIndex(i)];
    heaped[0] = f;
    SamplerState heapSampler = SamplerDescriptorHeap[3];
    KEEP(t2.SampleLevel(heapSampler, at, 0));
}
