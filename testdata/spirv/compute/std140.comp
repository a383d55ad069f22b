// A uniform block with padded arrays, structs, booleans and matrices.

#version 460

struct Inner { float a; vec2 b[2]; };
// in u: 1..999*80
layout(binding = 5, std140) uniform U { float a; vec3 b; float c; float list[3]; Inner inner[2]; mat2 m; mat3x2 n; bool flag; vec2 last; } u;
layout(binding = 0) buffer R { vec4 r[]; };

layout(local_size_x = 6) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    r[o++] = vec4(u.b, u.a + u.c);
    r[o++] = vec4(u.list[i % 3], u.inner[i % 2].a, u.inner[i / 3].b[i % 2]);
    r[o++] = vec4(u.m[i % 2], u.n[i % 3]);
    r[o++] = vec4(u.last, u.flag, u.b[i % 3]);
}
