// Operators on signed and unsigned vectors.

#version 460

// in A: i32 -2000000000..2000000000*64
layout(binding = 0) readonly buffer A { ivec4 a[]; };
// in B: i32 1..31*64
layout(binding = 1) readonly buffer B { ivec4 b[]; };
layout(binding = 2) buffer R { ivec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 20 * i;
    ivec4 x = a[i], y = b[i];
    uvec4 u = uvec4(x), v = uvec4(y);
    r[o++] = x + y; r[o++] = x - y; r[o++] = x * y; r[o++] = x / y; r[o++] = x / -y; r[o++] = abs(x) % y;
    r[o++] = x << y; r[o++] = x >> y; r[o++] = ivec4(u >> v); r[o++] = ivec4(u / v); r[o++] = ivec4(u % v);
    r[o++] = x & y; r[o++] = x | y; r[o++] = x ^ y; r[o++] = ~x; r[o++] = -x;
    r[o++] = x % y; r[o++] = x % -y;
}
