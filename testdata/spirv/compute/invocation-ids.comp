// Each built-in of a dispatch in three dimensions.
// set groups: 2 3 2

#version 460

layout(binding = 0) buffer R { uvec4 r[]; };

layout(local_size_x = 2, local_size_y = 2, local_size_z = 3) in;
void main() {
    uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
    uint o = 3 * ((id.z * size.y + id.y) * size.x + id.x);
    r[o++] = uvec4(gl_LocalInvocationID, gl_LocalInvocationIndex); r[o++] = gl_WorkGroupID.xyzx; r[o++] = gl_NumWorkGroups.xyzx;
}
