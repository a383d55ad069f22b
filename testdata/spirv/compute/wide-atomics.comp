// Atomics of 64 bits.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require

// in A: i64 -4000000000000..4000000000000*16
layout(binding = 0) readonly buffer A { int64_t a[]; };
// in s: i64 0*20
layout(binding = 2) buffer S { int64_t sum, low; uint64_t most, odd; int64_t own[]; } s;
layout(binding = 1) buffer R { int64_t r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    atomicAdd(s.sum, a[i]); atomicMin(s.low, a[i]); atomicMax(s.most, uint64_t(a[i])); atomicXor(s.odd, uint64_t(a[i]));
    atomicCompSwap(s.own[i], int64_t(i % 2), a[i]);
    r[i] = atomicExchange(s.own[i], 7l);
}
