// Values that swap in each iteration, and that are used after the loop.

#version 460

// in A: u32 0..12*16
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uvec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint x = 1, y = 2, z = 3, last = 0;
    for (uint k = 0; k < a[i]; k++) { last = x; uint t = x; x = y; y = z; z = t + k; }
    r[i] = uvec4(x, y, z, last);
}
