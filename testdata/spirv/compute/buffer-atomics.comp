// Each atomic on a storage buffer.

#version 460

// in A: i32 -1000..1000*32
layout(binding = 0) readonly buffer A { int a[]; };
// in s: i32 0 0 0 -1 0 0 0 -1  0..2*64
layout(binding = 2) buffer S { int sum, low, high, both, either, odd; uint most, least; int own[]; } s;
layout(binding = 1) buffer R { int r[]; };

layout(local_size_x = 32) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    int x = a[i];
    atomicAdd(s.sum, x); atomicMin(s.low, x); atomicMax(s.high, x); atomicAnd(s.both, x | 0x55);
    atomicOr(s.either, x & 0x1f0); atomicXor(s.odd, x); atomicMax(s.most, uint(x)); atomicMin(s.least, uint(x));
    r[o++] = atomicExchange(s.own[i], x); r[o++] = atomicCompSwap(s.own[32 + i], 1, x); r[o++] = atomicAdd(s.own[i], 1);
}
