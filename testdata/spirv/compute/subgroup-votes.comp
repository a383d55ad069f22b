// Votes and ballots, with some lanes not active.

#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require

// in A: u32 0..3*24 1*8
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uvec4 r[]; };

layout(local_size_x = 32) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    if (i % 8 == 0) return;
    uvec4 ballot = subgroupBallot(a[i] == 1);
    r[o++] = ballot;
    r[o++] = uvec4(subgroupElect(), subgroupAll(a[i] == 1), subgroupAny(a[i] == 2), subgroupAllEqual(vec2(a[i], 1.0)));
    r[o++] = uvec4(subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot), subgroupBallotExclusiveBitCount(ballot), subgroupInverseBallot(ballot));
    ballot.x |= 16;
    r[o++] = uvec4(subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(ballot), subgroupBallotBitExtract(ballot, 3), subgroupBroadcastFirst(i));
}
