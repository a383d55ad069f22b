// Neighbouring threads write neighbouring bytes.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require

// in A: i8 -128..128*64
layout(binding = 0) readonly buffer A { int8_t a[]; };
// in u: u8 0..256*32
layout(binding = 3, scalar) uniform U { uint8_t first; u8vec3 list[7]; } u;
layout(binding = 1) buffer R { int8_t r[]; };
layout(binding = 4, scalar) buffer Triples { uint8_t head; u8vec3 triples[]; };
layout(binding = 2) buffer Words { int words[]; };

layout(local_size_x = 21) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r[i] = a[63 - i];
    triples[i] = u.list[i % 7].zyx + u.first;
    words[i] = int(a[i]) * 1000 + int(u.list[i / 3][i % 3]);
}
