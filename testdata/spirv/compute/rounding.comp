// Rounding, fractions and the modulus, with ties and negative operands.
// set tolerance: 1e-6

#version 460

// in A: 0.5 1.5 2.5 -0.5 -1.5 -2.5 3 -3 -8.0..8.0*56
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 10 * i;
    vec4 x = a[i], whole;
    r[o++] = floor(x); r[o++] = ceil(x); r[o++] = trunc(x); r[o++] = roundEven(x); r[o++] = round(x + 1.0 / 64.0);
    r[o++] = fract(x); r[o++] = mod(x, 2.0); r[o++] = mod(x, vec4(-2.0, 4.0, -0.5, 0.25));
    r[o++] = modf(x, whole); r[o++] = whole;
}
