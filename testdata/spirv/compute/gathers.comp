// Gathering each channel, with constant, varying and separate offsets.
// set map: Rgba32Float 4 4 wrap

#version 460

// in map: 0..999*64
layout(binding = 3) uniform sampler2D map;
// in A: 0.011..0.987*32
layout(binding = 0) readonly buffer A { vec2 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 5 * i;
    r[o++] = textureGather(map, a[i]); r[o++] = textureGather(map, a[i], 3);
    r[o++] = textureGatherOffset(map, a[i], ivec2(-1, 2), 1); r[o++] = textureGatherOffset(map, a[i], ivec2(i % 3, -1), 2);
    r[o++] = textureGatherOffsets(map, a[i], ivec2[](ivec2(0, 0), ivec2(1, -1), ivec2(2, 1), ivec2(-2, 0)));
}
