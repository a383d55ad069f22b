// Arithmetic that is exact.

#version 460

// in A: -8.0..8.0*128
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 12 * i;
    vec4 x = a[i], y = a[i + 16];
    r[o++] = x + y; r[o++] = x - y; r[o++] = x * y + 0.5; r[o++] = x / 4.0; r[o++] = -x + 1.0; r[o++] = x * y.z + 3.0;
    r[o++] = min(x, y); r[o++] = max(x, 1.0); r[o++] = clamp(x, -1.0, 2.0); r[o++] = abs(x);
    r[o++] = sign(x) + step(x, y); r[o++] = fma(x, y, x.wzyx);
}
