// Each kind of loop, with breaks and continues.

#version 460

// in A: u32 1..40*16
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) buffer R { uint r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    uint n = a[i], steps = 0;
    while (n != 1) { n = n % 2 == 0 ? n / 2 : 3 * n + 1; steps++; }
    r[o++] = steps;
    do { n += 7; if (n % 3 == 0) continue; steps ^= n; } while (n < a[i]);
    r[o++] = steps;
    for (uint x = 0; x < a[i]; x++) {
        if (x == 20) break;
        for (uint y = x; ; y += 3) { if (y % 5 == 4) break; if (y % 2 == 1) continue; steps = steps * 3 + y; }
    }
    r[o++] = steps;
}
