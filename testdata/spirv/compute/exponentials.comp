// Powers, logarithms, roots and the hyperbolic functions.
// set tolerance: 1e-4

#version 460

// in A: 0.125..4.125*64
layout(binding = 0) readonly buffer A { vec2 a[]; };
layout(binding = 1) buffer R { vec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 13 * i;
    vec2 x = a[i], y = a[i + 16] - 2.0;
    r[o++] = exp(y); r[o++] = exp2(y); r[o++] = log(x); r[o++] = log2(x); r[o++] = pow(x, y); r[o++] = sqrt(x);
    r[o++] = inversesqrt(x); r[o++] = sinh(y); r[o++] = cosh(y); r[o++] = tanh(y); r[o++] = asinh(y);
    r[o++] = acosh(x + 1.0); r[o++] = atanh(y * 0.25);
}
