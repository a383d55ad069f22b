// Sums, differences and products with their high halves.

#version 460

// in A: u32 0 4294967295 0..4294967295*62
layout(binding = 0) readonly buffer A { uvec2 a[]; };
layout(binding = 1) buffer R { uvec2 r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 8 * i;
    uvec2 x = a[i], y = a[31 - i], high, low;
    r[o++] = uaddCarry(x, y, high); r[o++] = high;
    r[o++] = usubBorrow(x, y, high); r[o++] = high;
    umulExtended(x, y, high, low); r[o++] = high; r[o++] = low;
    ivec2 upper, lower;
    imulExtended(ivec2(x), ivec2(y), upper, lower); r[o++] = upper; r[o++] = lower;
}
