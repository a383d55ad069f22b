// A workgroup size from specialization constants, as SPIR-V 1.6's `LocalSizeId`.

#version 460

// in constant3: u32 5
layout(binding = 0) buffer R { uvec4 r[]; };

layout(local_size_x = 2, local_size_z_id = 3) in;
void main() {
    r[gl_LocalInvocationIndex] = uvec4(gl_LocalInvocationID, gl_WorkGroupSize.z);
}
