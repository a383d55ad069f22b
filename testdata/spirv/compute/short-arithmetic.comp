// Integers of 16 bits.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: i16 -32767..32768*64
layout(binding = 0) readonly buffer A { i16vec4 a[]; };
// in B: i16 1..16*64
layout(binding = 1) readonly buffer B { i16vec4 b[]; };
layout(binding = 2) buffer R { i16vec4 r[]; };
layout(binding = 3) buffer Wide { ivec4 wide[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 12 * i;
    i16vec4 x = a[i], y = b[i], z = a[15 - i];
    u16vec4 u = u16vec4(x), v = u16vec4(y);
    r[o++] = x + z; r[o++] = x * z; r[o++] = x / y; r[o++] = i16vec4(u / v); r[o++] = i16vec4(u % v); r[o++] = x >> y;
    r[o++] = i16vec4(u >> v); r[o++] = x << y; r[o++] = min(x, z); r[o++] = i16vec4(max(u, u16vec4(z)));
    r[o++] = abs(x) * sign(z); r[o++] = i16vec4(unpack16(pack32(x.zy) + 0x18000), lessThan(u.xy, u16vec2(z)));
    wide[i] = ivec4(x.x, u.y, int(float(x.z) + float(u.w)), x.w >> 3);
}
