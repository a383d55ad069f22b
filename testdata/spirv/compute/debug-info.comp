// Source text, lines and the non-semantic debug instructions change no result.
// set glslang: --target-env vulkan1.2 -gVS

#version 460

// in A: i32 0..9*16
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };
struct Sum { int total; int terms[2]; };
int triangle(int n) {
    Sum sum = Sum(0, int[](0, 0));
    for (int k = 1; k <= n; k++) { sum.total += k; sum.terms[k % 2]++; }
    return sum.total * 10 + sum.terms[1];
}

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    r[i] = triangle(a[i]);
}
