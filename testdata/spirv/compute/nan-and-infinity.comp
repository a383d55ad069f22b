// Classifying values that are not finite, and comparing them.

#version 460

// in A: 0x7fc00000 0x7f800000 0xff800000 0 0x80000000 1 0x7f7fffff 0xffc00001
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) buffer R { uvec4 r[]; };

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    float x = a[i], y = a[(i + 1) % 8];
    r[o++] = uvec4(isnan(x), isinf(x), isnan(vec2(x, y)).y, isinf(vec2(x, y)).y);
    r[o++] = uvec4(x == x, x != x, !(x < y), x >= y);
}
