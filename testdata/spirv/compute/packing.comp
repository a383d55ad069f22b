// Packing normalized numbers and halves.

#version 460

// in A: -1.27..1.29*64
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { uint r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 5 * i;
    r[o++] = packUnorm4x8(a[i] + 0.001); r[o++] = packSnorm4x8(a[i] + 0.001); r[o++] = packUnorm2x16(a[i].xy + 0.001);
    r[o++] = packSnorm2x16(a[i].zw + 0.001); r[o++] = packHalf2x16(floor(a[i].xy * 64.0) / 8.0);
}
