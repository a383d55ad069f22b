// args: -T lib_6_3
// args[sm66]: -T lib_6_6 -Zi -Qembed_debug
// args[offline]: -T lib_6_x
// An entry point that needs helpers.hlsl. The two share `Frame`, `tally` and `pages`.

struct Particle { float height; int links[3]; };

cbuffer Frame : register(b1) { uint scale; uint count; };
RWStructuredBuffer<uint4> results;
RWStructuredBuffer<uint> tally;
RWByteAddressBuffer pages[2][2] : register(u4, space1);
RWStructuredBuffer<uint64_t> wide : register(u1);

static uint calls = scale + 10;

uint next_ticket();
float4 advance(float4 velocity, inout Particle particle, float3 turn);
uint exchange(uint lane, uint value);
uint weigh(uint value);
float weigh(float value);
void not_defined();

[shader("compute")]
[numthreads(4, 1, 1)]
[RootSignature("CBV(b0), CBV(b1), DescriptorTable(SRV(t0), UAV(u0, numDescriptors = 3), UAV(u4, space = 1, numDescriptors = 4))")]
void main(uint id : SV_DispatchThreadID) {
    Particle particle = (Particle)0;
    particle.links[id % 3] = count + 1;
    float4 moved = advance(float4(1, 2, 3, id), particle, float3(6, 5, scale));
    calls += next_ticket() * 100;
    calls += next_ticket();

    results[id * 3] = uint4(moved);
    results[id * 3 + 1] = uint4(particle.height, particle.links[0], particle.links[2], calls);
    results[id * 3 + 2] = uint4(exchange(id, id * 5), weigh(id), weigh(float(id)), tally[7]);
    pages[NonUniformResourceIndex(id >> 1)][NonUniformResourceIndex(id & 1)].Store(0, id + 40);
    wide[id] = wide[id + 4] * 0x100000001 + id;
}

export void unused() { not_defined(); }
