// Push constants of 8, 16 and 64 bits.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in push: u32 0..1000000000*12
layout(push_constant) uniform Push { uint8_t a; int8_t b[3]; int16_t c; uint16_t d[3]; uint64_t e; i64vec2 f; } push;
layout(binding = 0) buffer R { int64_t r[]; };

layout(local_size_x = 3) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 5 * i;
    r[o++] = push.a + push.b[i]; r[o++] = push.c; r[o++] = push.d[i]; r[o++] = int64_t(push.e); r[o++] = push.f[i % 2];
}
