// Clustered reductions, and quads.

#version 460
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require

// in A: i32 -9..9*16
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { ivec4 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    int x = a[i];
    r[o++] = ivec4(subgroupClusteredAdd(x, 4), subgroupClusteredMin(x, 2), subgroupClusteredXor(x, 8), subgroupClusteredMul(x, 1));
    r[o++] = ivec4(subgroupQuadBroadcast(x, 2), subgroupQuadSwapHorizontal(x), subgroupQuadSwapVertical(x), subgroupQuadSwapDiagonal(x));
}
