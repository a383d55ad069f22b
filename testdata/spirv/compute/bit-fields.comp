// Counting, finding, reversing, extracting and inserting bits, with fields of no bits and of all.

#version 460

// in A: i32 0 -1 1 -2147483648 2147483647 -2000000000..2000000000*27
layout(binding = 0) readonly buffer A { int a[]; };
// in Offsets: i32 0 0 31 32 0..16*12
layout(binding = 1) readonly buffer Offsets { int offsets[]; };
// in Widths: i32 0 32 1 0 0..17*12
layout(binding = 2) readonly buffer Widths { int widths[]; };
layout(binding = 3) buffer R { int r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 9 * i;
    int x = a[i], y = a[i + 16], offset = offsets[i], width = widths[i];
    r[o++] = bitCount(x); r[o++] = findLSB(x); r[o++] = findMSB(x); r[o++] = findMSB(uint(x));
    r[o++] = bitfieldReverse(x); r[o++] = bitfieldExtract(y, offset, width);
    r[o++] = int(bitfieldExtract(uint(y), offset, width)); r[o++] = bitfieldInsert(x, y, offset, width);
    r[o++] = bitfieldExtract(ivec2(x, y), 3, 9).y;
}
