// A histogram in shared memory, and a maximum by compare and swap.

#version 460

// in A: u32 0..1000*32
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uint r[]; };
shared uint bins[4], most;
shared int least;

layout(local_size_x = 32) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < 4) bins[i] = 0;
    if (i == 4) { most = 0; least = 0; }
    barrier();
    atomicAdd(bins[a[i] % 4], 1); atomicMin(least, int(a[i]) - 500);
    for (uint seen = 0, old; seen < a[i]; seen = old) { old = atomicCompSwap(most, seen, a[i]); if (old == seen) break; }
    barrier();
    r[i] = i < 4 ? bins[i] : most * 1000 - least;
}
