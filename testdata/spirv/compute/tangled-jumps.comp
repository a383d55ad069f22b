// Breaks, continues and returns within switches within loops, some of which run once.

#version 460

// in A: u32 0..6*96
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uint r[]; };
uint walk(uint at, inout uint trace) {
    do {
        for (uint k = 0; k < 4; k++, trace += a[at + k] > 2 && a[at] < 4 ? 1 : 2) {
            switch (a[at + k]) {
                case 0: if (k == 1) return trace; trace *= 3;
                case 1: while (true) { trace += 5; if (trace % 4 == 0) break; if (trace % 7 == 0) return 9; } break;
                default: if (a[at + k + 1] == 2) continue;
                case 5: do { if (trace % 2 == 0) continue; trace ^= 0x55; } while (false);
            }
            if (trace % 11 == 0) break;
        }
        if (trace % 3 == 0) break;
        trace += 100;
    } while (a[at++] > 3 && at < 60);
    return trace + 1;
}

layout(local_size_x = 32) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint trace = i;
    r[i] = walk(i, trace) * 31 + walk(i + 20, trace) + (trace << 16);
}
