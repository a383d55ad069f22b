#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Results { int results[8][8]; };
shared int total;

void main() {
    uint lane = gl_SubgroupInvocationID;
    int x = int(lane * 5 % 8) - 3;
    if (lane == 0) total = 0;
    barrier();
    atomicAdd(total, x);
    barrier();
    results[0][lane] = total;
    results[1][lane] = subgroupShuffleXor(x, 3);
    results[2][lane] = int(gl_SubgroupGtMask.x);
    if (lane != 2) {
        results[3][lane] = subgroupInclusiveMin(x);
        results[4][lane] = subgroupExclusiveXor(x);
        results[5][lane] = subgroupClusteredAdd(x, 4);
        uvec4 ballot = subgroupBallot(x > 0);
        results[6][lane] = int(subgroupBallotInclusiveBitCount(ballot));
        results[7][lane] = int(subgroupBallotFindMSB(ballot) * 10 + subgroupBallotFindLSB(ballot));
    }
}
