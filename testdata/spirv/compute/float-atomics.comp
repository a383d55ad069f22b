// Atomic sums and exchanges of floats.

#version 460
#extension GL_EXT_shader_atomic_float : require

// in A: -8.0..8.0*16
layout(binding = 0) readonly buffer A { float a[]; };
// in S: 0*17
layout(binding = 2) buffer S { float sum; float own[]; };
layout(binding = 1) buffer R { float r[]; };
shared float total;

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i == 0) total = 1.0;
    barrier();
    atomicAdd(sum, a[i]); atomicAdd(total, a[i]);
    float old = atomicExchange(own[i], a[i]);
    barrier();
    r[i] = total + old;
}
