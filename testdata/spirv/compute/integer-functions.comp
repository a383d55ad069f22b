// Minima, maxima, clamps and signs of integers.

#version 460

// in A: i32 -9..9*192
layout(binding = 0) readonly buffer A { ivec4 a[]; };
layout(binding = 1) buffer R { ivec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 9 * i;
    ivec4 x = a[i], y = a[i + 16], z = abs(a[i + 32]);
    r[o++] = min(x, y); r[o++] = max(x, y); r[o++] = clamp(x, -z, z); r[o++] = sign(x); r[o++] = abs(x);
    r[o++] = ivec4(min(uvec4(x), uvec4(y))); r[o++] = ivec4(max(uvec4(x), uvec4(y)));
    r[o++] = ivec4(clamp(uvec4(x), uvec4(z), uvec4(z + 3))); r[o++] = mix(x, y, lessThan(z, ivec4(4)));
}
