// Each comparison of signed, unsigned and float vectors, and the logical operators.

#version 460

// in A: i32 -2..3*128
layout(binding = 0) readonly buffer A { ivec4 a[]; };
layout(binding = 1) buffer R { uvec4 r[]; };
#define ALL(x, y) uvec4(equal(x, y)) + 2 * uvec4(notEqual(x, y)) + 4 * uvec4(lessThan(x, y)) \
    + 8 * uvec4(lessThanEqual(x, y)) + 16 * uvec4(greaterThan(x, y)) + 32 * uvec4(greaterThanEqual(x, y))

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 5 * i;
    ivec4 x = a[i], y = a[i + 16];
    r[o++] = ALL(x, y); r[o++] = ALL(uvec4(x), uvec4(y)); r[o++] = ALL(vec4(x), vec4(y));
    bvec4 p = bvec4(x), q = bvec4(y);
    r[o++] = uvec4(any(p), all(p), p.x ^^ q.x, p == q);
    r[o++] = uvec4(not(p)) + 2 * uvec4(equal(p, q)) + 4 * uvec4(p.y && q.y, p.z || q.z, x.xy == y.xy, x.zw != y.zw);
}
