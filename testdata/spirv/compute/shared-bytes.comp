// Narrow and wide numbers in shared memory and in local arrays.

#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require

// in A: i32 -120..120*16
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int64_t r[]; };
shared int8_t bytes[16];
shared u16vec3 shorts[16];
shared double wide[16];

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    bytes[i] = int8_t(a[i]); shorts[i] = u16vec3(a[i], i, 7); wide[i] = a[i] * 1e12lf;
    barrier();
    uint8_t list[6];
    for (uint k = 0; k < 6; k++) list[k] = uint8_t(bytes[(i + k) % 16]) + uint8_t(200);
    r[o++] = bytes[15 - i]; r[o++] = shorts[15 - i][i % 3]; r[o++] = int64_t(wide[15 - i]); r[o++] = list[abs(a[i]) % 6];
}
