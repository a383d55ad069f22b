// Dot products of integers, packed and saturating.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require

// in A: i32 -2000000000..2000000000*48
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 6 * i;
    int x = a[i], y = a[i + 16];
    r[o++] = dotPacked4x8EXT(x, y); r[o++] = int(dotPacked4x8EXT(uint(x), uint(y))); r[o++] = dotPacked4x8EXT(x, uint(y));
    r[o++] = dotEXT(unpack8(x), unpack8(y)); r[o++] = dotEXT(ivec2(x, y) >> 18, ivec2(y, 77) >> 3);
    r[o++] = dotPacked4x8AccSatEXT(x, y, i < 8 ? 0x7ffffff0 : -0x7ffffff0);
}
