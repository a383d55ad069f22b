// args[sm62n]: -T ps_6_2 -E main -Qstrip_reflect -enable-16bit-types
// args[sm66n]: -T ps_6_6 -E main -Qstrip_reflect -enable-16bit-types
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

struct Item { half2 a; uint16_t b; };
ByteAddressBuffer raw : register(t0);
Texture2D<half4> image : register(t1);
RWStructuredBuffer<Item> items : register(u0);
RWBuffer<int16_t2> pairs : register(u1);
cbuffer c : register(b0) { float2 pad; half3 a; uint16_t b; };
tbuffer t : register(t2) { float2 tpad; half3 ta; uint16_t tb; };
SamplerState s : register(s0);

void main() {
    uint i = ANY(uint, 1);
    half h = ANY(half, 2);
    KEEP(raw.Load<half3>(i));
    KEEP(items[i].b);
    KEEP(a); KEEP(b); KEEP(ta); KEEP(tb);
    KEEP(image.Sample(s, 0.5));
    KEEP(pairs[i]);
    items[i].a = h;
    pairs[i] = int16_t2(1, 2);
}
