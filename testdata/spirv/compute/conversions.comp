// Between floats, integers and booleans, by value and by bits.

#version 460

// in A: -1000.0..1000.0*64
layout(binding = 0) readonly buffer A { vec4 a[]; };
// in B: i32 -16000000..16000000*64
layout(binding = 1) readonly buffer B { ivec4 b[]; };
layout(binding = 2) buffer R { uvec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 7 * i;
    r[o++] = ivec4(a[i]); r[o++] = uvec4(abs(a[i])); r[o++] = floatBitsToUint(vec4(b[i]));
    r[o++] = floatBitsToInt(vec4(uvec4(b[i]) & 0xffffff00u)); r[o++] = uvec4(bvec4(trunc(a[i] / 500.0)));
    r[o++] = floatBitsToUint(vec4(lessThan(b[i], ivec4(0)))); r[o++] = ivec4(intBitsToFloat(b[i] & 0x7fffff | 0x45000000));
}
