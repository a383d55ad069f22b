// Atomics of 64 bits on texels.
// set depths: R64Uint 2 2

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_image_int64 : require

// in depths: u64 0 0 5 0
layout(binding = 2, r64ui) uniform u64image2D depths;
// in A: u64 0..9000000000000*16
layout(binding = 0) readonly buffer A { uint64_t a[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    imageAtomicMax(depths, ivec2(i % 2, 0), a[i]); imageAtomicAdd(depths, ivec2(i % 2, 1), a[i]);
}
