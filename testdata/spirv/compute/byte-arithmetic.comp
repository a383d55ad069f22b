// Integers of 8 bits wrap, compare and widen.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: i8 -127..128*64
layout(binding = 0) readonly buffer A { i8vec4 a[]; };
// in B: i8 1..8*64
layout(binding = 1) readonly buffer B { i8vec4 b[]; };
layout(binding = 2) buffer R { ivec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 16 * i;
    i8vec4 x = a[i], y = b[i], z = a[15 - i];
    u8vec4 u = u8vec4(x), v = u8vec4(y);
    r[o++] = x + z; r[o++] = x * z; r[o++] = x / y; r[o++] = u / v; r[o++] = u % v; r[o++] = x >> y; r[o++] = u >> v;
    r[o++] = u << v; r[o++] = min(x, z); r[o++] = max(u, u8vec4(z)); r[o++] = abs(x); r[o++] = ~u;
    r[o++] = ivec4(lessThan(x + z, y)) + 2 * ivec4(lessThan(u + u, v)); r[o++] = ivec4(vec4(x - z) + vec4(u));
    r[o++] = ivec4(pack32(x), unpack8(int(i) * 0x1234567).yzw); r[o++] = i8vec4(ivec4(x) * 77);
}
