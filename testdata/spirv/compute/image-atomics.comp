// Atomics on texels.
// set counts: R32Uint 2 2

#version 460

// in counts: u32 0*4
layout(binding = 2, r32ui) uniform uimage2D counts;
// set lows: R32Sint 2 1 9
// in lows: i32 0..2*18
layout(binding = 3, r32i) uniform iimage2DArray lows;
// in A: i32 -99..99*16
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    imageAtomicAdd(counts, ivec2(a[i] & 1, 0), 3u); imageAtomicMax(counts, ivec2(0, 1), uint(a[i])); imageAtomicXor(counts, ivec2(1), i * i);
    imageAtomicMin(lows, ivec3(i % 2, 0, 8), a[i]);
    r[i] = imageAtomicCompSwap(lows, ivec3(i % 2, 0, i / 2), 1, a[i]);
}
