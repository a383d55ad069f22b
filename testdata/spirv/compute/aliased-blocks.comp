// Two blocks of different types at one binding.

#version 460

// in Words: u32 1..999*16
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 0) buffer Vectors { uvec4 vectors[]; };

layout(local_size_x = 4) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uvec4 old = vectors[i];
    barrier();
    words[4 * i + i] = old.x + old.w;
    memoryBarrierBuffer();
    vectors[i].wx += vectors[i][i];
}
