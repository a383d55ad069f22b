// Reading other lanes.

#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_rotate : require

// in A: i32 0..999*32
layout(binding = 0) readonly buffer A { ivec2 a[]; };
layout(binding = 1) buffer R { ivec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 7 * i;
    ivec2 x = a[i], up = subgroupShuffleUp(x, 2), down = subgroupShuffleDown(x, 3);
    r[o++] = subgroupShuffle(x, x.y % 8); r[o++] = subgroupShuffleXor(x, 5); r[o++] = subgroupBroadcast(x, 6);
    r[o++] = i % 8 >= 2 ? up : x; r[o++] = i % 8 < 5 ? down : x; r[o++] = subgroupRotate(x, 3);
    r[o++] = ivec2(subgroupShuffleXor(x.x % 2 == 0, 1), subgroupShuffleXor(double(x.y), 2));
}
