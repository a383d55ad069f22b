// Lanes with one key leave a loop together.

#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require

// in A: u32 0..3*16
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uvec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    for (uint round = 0; ; round++) {
        if (subgroupBroadcastFirst(a[i]) == a[i]) { r[i] = uvec2(round, subgroupAdd(i)); break; }
    }
}
