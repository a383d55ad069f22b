// Push constants at an offset, with arrays and a matrix that are indexed.

#version 460

// in push: 1..999*32
layout(push_constant) uniform Push { layout(offset = 8) float scale; vec3 tint; float list[5]; mat2 m; layout(row_major) mat3x2 n; } push;
layout(binding = 0) buffer R { vec4 r[]; };

layout(local_size_x = 6) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    r[o++] = vec4(push.tint * push.scale, push.list[i % 5]);
    r[o++] = vec4(push.m[i % 2], push.n[i % 3]);
}
