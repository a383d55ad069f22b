// Floats of 64 bits keep their precision.
// set tolerance: 1e-13 f64

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: f64 0.1..9.7*64
layout(binding = 0) readonly buffer A { dvec2 a[]; };
layout(binding = 1) buffer R { dvec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 14 * i;
    dvec2 x = a[i], y = a[i + 16] - 5.0;
    r[o++] = x + y; r[o++] = x * y; r[o++] = y / x; r[o++] = fma(x, y, x); r[o++] = sqrt(x); r[o++] = inversesqrt(x);
    r[o++] = floor(y * 1e11lf); r[o++] = fract(y); r[o++] = min(abs(y), x) * sign(y); r[o++] = normalize(x);
    r[o++] = inverse(dmat2(x + 20.0, y))[1]; r[o++] = dvec2(vec2(floor(x * 16.0)) * 0.5) + dvec2(ivec2(y * 100.0));
    r[o++] = dvec2(packDouble2x32(unpackDouble2x32(x.x) + uvec2(0, 1)), double(int64_t(y.y * 1e12lf)));
    r[o++] = dvec2(lessThan(x, x + 1e-12lf)) + roundEven(y);
}
