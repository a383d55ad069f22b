// A read-only buffer as a UAV, beside each other memory qualifier.
// set storage-as-uavs:

#version 460

// in A: u32 0..99*8
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) writeonly restrict buffer R { uint r[]; };
// in Shaky: u32 0..99*8
layout(binding = 2) volatile coherent buffer Shaky { uint shaky[]; };

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    shaky[i] += a[i];
    r[i] = shaky[i] + shaky[i];
}
