// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

cbuffer c : register(b2) { float3 a; uint b; float2 pad; double d; uint64_t4 l; bool p; float4 rows[4]; min16float2 h; };
tbuffer t : register(t1) { float3 ta; uint tb; float2 tpad; double td; uint64_t2 tl; bool tp; float4 trows[4]; min16float2 th; min16uint tu; };

void main() {
    uint i = ANY(uint, 1);
    KEEP(a); KEEP(b); KEEP(d); KEEP(l); KEEP(p); KEEP(rows[i].yz); KEEP(h);
    KEEP(ta); KEEP(tb); KEEP(td); KEEP(tl); KEEP(tp); KEEP(trows[i].yz); KEEP(th); KEEP(tu);
}
