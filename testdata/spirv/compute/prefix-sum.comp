// A scan in shared memory, with barriers in a loop.
// set groups: 2

#version 460

// in A: u32 0..99*128
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uint r[]; };
shared uint sums[2][64];

layout(local_size_x = 64) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint id = gl_LocalInvocationIndex, side = 0;
    sums[0][id] = a[i];
    for (uint reach = 1; reach < 64; reach *= 2, side ^= 1) {
        memoryBarrierShared();
        barrier();
        sums[side ^ 1][id] = sums[side][id] + (id >= reach ? sums[side][id - reach] : 0);
    }
    r[i] = sums[side][id];
}
