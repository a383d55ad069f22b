// Comparing and selecting whole structs, arrays and matrices.

#version 460

// in A: i32 0..2*64
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { ivec4 r[]; };
struct Item { ivec2 key; float list[2]; mat2 m; };
Item item(uint at) { return Item(ivec2(a[at], 1), float[](2.0, a[at + 1]), mat2(a[at + 2])); }

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    Item x = item(i), y = item(i + 20), picked = a[i + 40] == 1 ? x : y;
    r[i] = ivec4(x == y, x.list != y.list, x.m == y.m, picked.key.x + 2.0 * picked.list[i % 2] + 8.0 * picked.m[1][1]);
}
