// Uniform and storage texel buffers.
// set colors: Rgba8Snorm

#version 460

// in colors: i8 127 -127 0 127  0 0 -127 0  127 127 127 0
layout(binding = 2) uniform samplerBuffer colors;
// set pairs: Rg32Uint
// in pairs: u32 0..99*16
layout(binding = 3, rg32ui) uniform uimageBuffer pairs;
// set counts: R32Sint
// in counts: i32 0*2
layout(binding = 4, r32i) uniform iimageBuffer counts;
layout(binding = 0) buffer R { vec4 r[]; };

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    uvec4 pair = imageLoad(pairs, int(i));
    imageStore(pairs, int(i), pair.yxzw + 1);
    imageAtomicAdd(counts, int(i % 2), int(pair.x));
    r[o++] = texelFetch(colors, int(i % 3)); r[o++] = vec4(textureSize(colors), imageSize(pairs), pair.zw);
}
