// Under `precise`, a sum keeps its order and its rounding.

#version 460

// in A: 1e7..1e9*16 0.1..3.0*16
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) buffer R { float r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    precise float lost = (a[i] + a[i + 16]) - a[i];
    precise float unfused = a[i + 16] * 1.1 - a[31 - i] * 1.3;
    r[o++] = lost; r[o++] = unfused;
}
