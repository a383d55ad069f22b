// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm63]: -T ps_6_3 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

ByteAddressBuffer src : register(t1, space2);
RWByteAddressBuffer dst : register(u3);

void main() {
    uint i = ANY(uint, 1);
    float f = ANY(float, 2);
    double d = ANY(double, 3);
    uint64_t l = ANY(uint64_t, 4);
    min16float h = ANY(min16float, 5);
    bool p = ANY(bool, 1);
    uint n;
    KEEP(src.Load(i));
    KEEP(src.Load3(16));
    KEEP(src.Load<float2>(i));
    KEEP(src.Load<double>(i));
    KEEP(src.Load<double3>(i));
    KEEP(src.Load<uint64_t2>(8));
    KEEP(src.Load<min16float2>(i));
    KEEP(src.Load<min16uint>(i));
    KEEP(src.Load<bool2>(i));
    KEEP(dst.Load4(i, n));
    KEEP(CheckAccessFullyMapped(n));
    src.GetDimensions(n);
    KEEP(n);
    dst.Store(i, 7);
    dst.Store<float3>(i, float3(f, 1, f));
    dst.Store<double3>(i, d);
    dst.Store<uint64_t>(24, l);
    dst.Store<min16float>(i, h);
    dst.Store<bool>(i, p);
    dst.InterlockedAdd(i, 1, n);
    KEEP(n);
    dst.InterlockedMax(4, i, n);
    dst.InterlockedExchange(i, 2, n);
    dst.InterlockedCompareExchange(i, 3, 4, n);
    KEEP(n);
}
