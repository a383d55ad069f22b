// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm63]: -T ps_6_3 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

struct Item { float3 a; uint b; double4 c; uint64_t d; bool e; float f[6]; };
StructuredBuffer<Item> src : register(t0);
RWStructuredBuffer<Item> dst : register(u1);
AppendStructuredBuffer<float2> queue : register(u2);

void main() {
    uint i = ANY(uint, 1);
    float f = ANY(float, 2);
    double d = ANY(double, 3);
    uint64_t l = ANY(uint64_t, 4);
    uint n, stride;
    KEEP(src[i].a);
    KEEP(src[2].b);
    KEEP(src[i].c);
    KEEP(src[i].d);
    KEEP(dst[i].e);
    KEEP(src[0].f[i]);
    dst.GetDimensions(n, stride);
    KEEP(n);
    dst[i].a = f;
    dst[i].c = d;
    dst[1].d = l;
    InterlockedOr(dst[i].b, 8, n);
    KEEP(n);
    InterlockedCompareExchange(dst[i].b, 3, 4, n);
    KEEP(dst.DecrementCounter());
    queue.Append(f);
}
