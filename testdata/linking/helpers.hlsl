// args: -T lib_6_3
// args[sm66]: -T lib_6_6 -Zi -Qembed_debug
// args[offline]: -T lib_6_x

struct Particle { float height; int links[3]; };

cbuffer Frame : register(b1) { uint scale; uint count; };
cbuffer Tickets { uint first_ticket; min16uint step; uint2x2 bias; };
RWStructuredBuffer<uint> tally;
RWByteAddressBuffer pages[2][2] : register(u4, space1);
ByteAddressBuffer weights;
Texture2D<float4> never_read;

// It has the name of a variable in main.hlsl, and a constructor.
static uint calls = first_ticket + 3;
groupshared uint shelf[4];

export uint next_ticket() { return calls += step + 1; }

export float4 advance(float4 velocity, inout Particle particle, float3 turn) {
    particle.height = dot(velocity.xyw, turn) + particle.links[1];
    return velocity * (scale + 2) + turn.z + bias._12;
}

export uint exchange(uint lane, uint value) {
    shelf[lane] = value;
    if (lane == 0)
        tally[tally.IncrementCounter()] = pages[1][0].Load(8);
    GroupMemoryBarrierWithGroupSync();
    return shelf[3 - lane];
}

export uint weigh(uint value) { return value * weights.Load(4) + 1000; }
export float weigh(float value) { return value * 0.5 + 2000; }
export float4 texel(uint2 at) { return never_read[at]; }
