// args[sm60]: -T ps_6_0 -E main -Qstrip_reflect
// args[sm62]: -T ps_6_2 -E main -Qstrip_reflect
// args[sm66]: -T ps_6_6 -E main -Qstrip_reflect
// args[lib63]: -T lib_6_3 -Qstrip_reflect
// args[lib66]: -T lib_6_6 -Qstrip_reflect
#define KEEP(x) WaveReadLaneFirst(x)
#define ANY(T, n) WaveReadLaneFirst((T)n)

Buffer<uint> first : register(t0);
Buffer<uint> some[4] : register(t3, space1);
Buffer<uint> rest[] : register(t0, space2);
Buffer<uint> free[2];
Buffer<uint> fixed : register(t2);
Buffer<uint> gap;
RWStructuredBuffer<uint> counted[2] : register(u1);
cbuffer c : register(b1) { uint word; };
struct Row { uint word; };
ConstantBuffer<Row> rows[3] : register(b2);

[shader("pixel")]
void main() {
    uint i = ANY(uint, 1);
    KEEP(first[0]);
    KEEP(some[2][0]);
    KEEP(some[i][0]);
    KEEP(rest[NonUniformResourceIndex(i)][0]);
    KEEP(free[1][0]);
    KEEP(free[i][0]);
    KEEP(fixed[0]);
    KEEP(gap[0]);
    KEEP(counted[i].IncrementCounter());
    KEEP(word);
    KEEP(rows[i].word);
}
