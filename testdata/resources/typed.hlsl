// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

Buffer<float3> floats : register(t0);
Buffer<double2> doubles : register(t1);
Buffer<min16int> shorts : register(t2);
RWBuffer<uint> words : register(u0);
RWBuffer<float2> pairs : register(u1);
RWBuffer<uint64_t> longs : register(u2);
RasterizerOrderedBuffer<double> ordered : register(u3);

void main() {
    uint i = ANY(uint, 1);
    float f = ANY(float, 2);
    double d = ANY(double, 3);
    uint64_t l = ANY(uint64_t, 4);
    uint n;
    KEEP(floats.Load(i, n));
    KEEP(CheckAccessFullyMapped(n));
    KEEP(doubles[i]);
    KEEP(shorts[3]);
    KEEP(longs[i]);
    floats.GetDimensions(n);
    KEEP(n);
    words[i] = 5;
    pairs[i] = float2(f, 1);
    longs[i] = l;
    ordered[i] = d;
    InterlockedMin(words[i], 6, n);
    KEEP(n);
    InterlockedCompareExchange(words[i], 3, 4, n);
}
