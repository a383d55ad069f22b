// Shuffles, and components that a variable selects.

#version 460

// in A: 0..100*64
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    vec4 x = a[i];
    x.wy = a[15 - i].xz; r[o++] = x;
    x[i % 4] = -1.0; r[o++] = x.zzyx;
    r[o++] = vec4(x.xy, a[i][(i + 1) % 4], (x + 1.0)[i / 4]);
    r[o] = x; r[o].zx = vec2(5.0, 6.0); r[o][i % 4] += 0.5;
}
