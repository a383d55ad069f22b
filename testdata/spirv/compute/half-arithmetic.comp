// Floats of 16 bits.
// set tolerance: 1e-2 f16

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: f16 0.25..2.25*128
layout(binding = 0) readonly buffer A { f16vec4 a[]; };
layout(binding = 1) buffer R { f16vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 12 * i;
    f16vec4 x = a[i], y = a[i + 16];
    r[o++] = x + y; r[o++] = x * y - x; r[o++] = x / y; r[o++] = sqrt(x); r[o++] = exp2(x); r[o++] = sin(x);
    r[o++] = floor(x * 4.0hf); r[o++] = mix(x, y, 0.25hf); r[o++] = normalize(x); r[o++] = min(x, y) * dot(x, y);
    r[o++] = (f16mat2(x) * f16mat2(y))[i % 2].xyxy; r[o++] = f16vec4(vec4(x) * 3.0) + f16vec4(i16vec4(y * 8.0hf));
}
