// Integers of 64 bits.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: i64 -9000000000000000000..9000000000000000000*32
layout(binding = 0) readonly buffer A { i64vec2 a[]; };
// in B: i64 1..64*32
layout(binding = 1) readonly buffer B { i64vec2 b[]; };
layout(binding = 2) buffer R { i64vec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 16 * i;
    i64vec2 x = a[i], y = b[i], z = a[15 - i] >> 30;
    u64vec2 u = u64vec2(x), v = u64vec2(y);
    r[o++] = x + z; r[o++] = x * z; r[o++] = x / z; r[o++] = i64vec2(u / v); r[o++] = i64vec2(u % u64vec2(z));
    r[o++] = x >> y; r[o++] = i64vec2(u >> v); r[o++] = x << ivec2(y); r[o++] = min(x, z); r[o++] = i64vec2(max(u, v));
    r[o++] = abs(x) * sign(z); r[o++] = i64vec2(ivec2(x)) + i64vec2(uvec2(x)); r[o++] = i64vec2(vec2(z >> 12) * 4096.0);
    r[o++] = i64vec2(pack64(unpack32(x.x).yx), pack64(unpack16(x.y).wzyx)); r[o++] = i64vec2(lessThan(u, v << 58));
    switch (int(y.x) & 3) { case 1: r[o] = x; break; default: r[o] = ~x; }
}
