// Unpacking normalized numbers and halves.
// set tolerance: 1e-6

#version 460

// in A: u32 0x80808000 0x7fff8000 0..4294967295*14
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    r[o++] = unpackUnorm4x8(a[i]); r[o++] = unpackSnorm4x8(a[i]);
    r[o++] = vec4(unpackUnorm2x16(a[i]), unpackSnorm2x16(a[i])); r[o++] = unpackHalf2x16(a[i] & 0xbfffbfffu).xyxy;
}
