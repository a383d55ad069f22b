// The built-ins and masks of subgroups.

#version 460
#extension GL_KHR_shader_subgroup_ballot : require

layout(binding = 0) buffer R { uvec4 r[]; };

layout(local_size_x = 24) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 6 * i;
    r[o++] = uvec4(gl_SubgroupSize, gl_SubgroupInvocationID, gl_SubgroupID, gl_NumSubgroups);
    r[o++] = gl_SubgroupEqMask; r[o++] = gl_SubgroupGeMask; r[o++] = gl_SubgroupGtMask;
    r[o++] = gl_SubgroupLeMask; r[o++] = gl_SubgroupLtMask;
}
