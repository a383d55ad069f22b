// Conversions between the widths of floats and integers.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: -120.0..120.0*16
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) buffer R { int64_t r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 10 * i;
    float x = a[i];
    r[o++] = int8_t(x); r[o++] = uint8_t(abs(x) * 2.0); r[o++] = int16_t(float16_t(x)); r[o++] = uint16_t(double(abs(x)) * 500.0);
    r[o++] = int64_t(x * 1e10); r[o++] = int64_t(uint64_t(abs(double(x)) * 1e16lf)); r[o++] = float16BitsToUint16(float16_t(int8_t(x)));
    r[o++] = doubleBitsToInt64(double(uint8_t(int(x)))); r[o++] = floatBitsToInt(float(uint64_t(int64_t(x)) >> 44 << 44));
    r[o++] = packFloat2x16(f16vec2(int16_t(x), bool(int8_t(x) & int8_t(1))));
}
