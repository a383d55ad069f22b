// `out` and `inout` parameters of every shape.

#version 460

// in A: i32 0..50*32
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };
struct Pair { int key; ivec3 values; };
void swap(inout int x, inout int y) { int t = x; x = y; y = t; }
void fill(out int list[4], int seed) { for (int k = 0; k < 4; k++) list[k] = seed * k; }
Pair turn(inout Pair pair, const in int list[4]) { swap(pair.key, pair.values.y); pair.values.z = list[pair.key & 3]; return pair; }

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 4 * i;
    int list[4];
    fill(list, a[i]);
    swap(list[i % 2], list[2 + i / 8]);
    Pair pair = Pair(a[i + 16], ivec3(list[0], list[1], list[2])), copy = turn(pair, list);
    turn(pair, list);
    r[o++] = pair.key; r[o++] = pair.values.z; r[o++] = copy.key; r[o++] = list[3];
}
