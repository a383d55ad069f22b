// args: -T cs_6_0
RWBuffer<float> größe : register(u0);
struct Maß { float länge; };
StructuredBuffer<Maß> maße : register(t0);
[numthreads(1, 1, 1)] void main() { größe[0] = maße[0].länge; }
