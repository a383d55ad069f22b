// An insertion sort, a table of constants, and arrays of arrays.

#version 460

// in A: i32 0..99*128
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };
const ivec2 table[5] = { { 1, 2 }, { 3, 5 }, { 8, 13 }, { 21, 34 }, { 55, 89 } };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 10 * i;
    int list[8], grid[3][4];
    for (int k = 0; k < 8; k++) {
        int at = k;
        for (; at > 0 && list[at - 1] > a[8 * i + k]; at--) list[at] = list[at - 1];
        list[at] = a[8 * i + k];
    }
    for (int k = 0; k < 8; k++) r[o++] = list[k];
    for (int k = 0; k < 12; k++) grid[k % 3][k / 3] = list[k % 8] + k;
    int row[4] = grid[i % 3];
    r[o++] = row[i % 4]; r[o++] = table[i % 5][i % 2];
}
