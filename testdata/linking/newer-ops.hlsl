// args: -T cs_6_8
// Ops that shader model 6.0 lacks, and has the means for.

struct Record { uint tag; uint64_t3 wide; };

RWStructuredBuffer<Record> records : register(u2);
RWByteAddressBuffer flags[3] : register(u5, space2);
groupshared uint shelf[4];

[numthreads(4, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    records[id].wide = records[id + 4].wide.zxy * 3 + id;
    shelf[id] = QuadAny(id == 2) + 2 * QuadAll(id < 3) + 4 * QuadAll(id < 4) + 8 * id;
    Barrier(GROUP_SHARED_MEMORY, GROUP_SCOPE | GROUP_SYNC);
    flags[NonUniformResourceIndex(id % 3)].Store2(8 * id, uint2(shelf[3 - id], records[5].tag));
}
