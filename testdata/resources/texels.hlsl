// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

Texture1D<float> t1 : register(t0);
Texture1DArray<int2> t1a : register(t1);
Texture2D<float4> t2 : register(t2);
Texture2DArray<uint3> t2a : register(t3);
Texture3D<double> t3 : register(t4);
Texture2DMS<float2, 4> ms : register(t5);
Texture2DMSArray<float> msa : register(t6);
TextureCube<float> cube : register(t7);
TextureCubeArray<float> cubes : register(t8);
RWTexture1D<float> u1 : register(u0);
RWTexture1DArray<int2> u1a : register(u1);
RWTexture2D<uint> u2 : register(u2);
RWTexture2DArray<float3> u2a : register(u3);
RWTexture3D<int> u3 : register(u4);

void main() {
    uint i = ANY(uint, 1);
    float f = ANY(float, 2);
    uint w, h, d, n;
    int old;
    KEEP(t1[i]);
    KEEP(t1a.Load(int3(i, 2, 3), 1));
    KEEP(t2.Load(int3(i, 2, i), int2(1, -1)));
    KEEP(t2a.Load(int4(i, 2, 3, 4)));
    KEEP(t3.Load(int4(i, 2, 3, 4), int3(1, 2, 3)));
    KEEP(ms.Load(int2(i, 2), 3, int2(1, 2)));
    KEEP(msa.Load(int3(i, 2, 3), i));
    KEEP(ms.GetSamplePosition(i));
    KEEP(u1[i]); KEEP(u1a[uint2(i, 2)]); KEEP(u2[uint2(i, 2)]); KEEP(u2a[uint3(i, 2, 3)]); KEEP(u3[uint3(i, 2, 3)]);
    t1.GetDimensions(i, w, n); KEEP(w);
    t1a.GetDimensions(w, d); KEEP(uint2(w, d));
    t2.GetDimensions(0, w, h, n); KEEP(uint3(w, h, n));
    t2a.GetDimensions(i, w, h, d, n); KEEP(uint3(w, h, d));
    t3.GetDimensions(w, h, d); KEEP(uint3(w, h, d));
    ms.GetDimensions(w, h, n); KEEP(uint3(w, h, n));
    msa.GetDimensions(w, h, d, n); KEEP(uint4(w, h, d, n));
    cube.GetDimensions(w, h); KEEP(uint2(w, h));
    cubes.GetDimensions(w, h, d); KEEP(uint3(w, h, d));
    u2a.GetDimensions(w, h, d); KEEP(uint3(w, h, d));
    u1[i] = f;
    u1a[uint2(i, 2)] = int2(i, 5);
    u2[uint2(i, 2)] = 6;
    u2a[uint3(i, 2, 3)] = float3(f, 1, 2);
    u3[uint3(i, 2, 3)] = i;
    InterlockedXor(u2[uint2(i, 2)], 7, n); KEEP(n);
    InterlockedMin(u3[uint3(i, 2, 3)], -1, old);
    InterlockedCompareExchange(u2[uint2(i, 2)], 3, 4, n);
}
