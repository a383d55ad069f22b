// A workgroup size from specialization constants, as the built-in `WorkgroupSize`.
// set glslang: --target-env vulkan1.1
// set groups: 2

#version 460

// in constant0: u32 3
// in constant1: u32 2
layout(binding = 0) buffer R { uvec4 r[]; };

layout(local_size_x_id = 0, local_size_y_id = 1) in;
void main() {
    uint threads = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
    r[gl_WorkGroupID.x * threads + gl_LocalInvocationIndex] = uvec4(gl_GlobalInvocationID, threads);
}
