// `frexp` and `ldexp`.

#version 460

// in A: 0 1 1e30 -1e-30 -64.0..64.0*28
layout(binding = 0) readonly buffer A { vec2 a[]; };
// in Powers: i32 -20..20*32
layout(binding = 1) readonly buffer Powers { ivec2 powers[]; };
layout(binding = 2) buffer R { vec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    ivec2 power;
    r[o++] = frexp(a[i], power); r[o++] = vec2(power); r[o++] = ldexp(a[i] * 0.5, powers[i] / 2);
}
