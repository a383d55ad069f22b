// Hints to unroll and to flatten change no result.

#version 460
#extension GL_EXT_control_flow_attributes : require

// in A: i32 0..9*32
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    int sum = 0;
    [[unroll]] for (int k = 0; k < 4; k++) { [[flatten]] if (a[i + k] > 4) sum += k; else sum *= 2; }
    [[dont_unroll]] for (int k = 0; k < 4; k++) { [[branch]] if (a[i + k] < 3) sum -= 9; }
    [[unroll]] for (int k = 0; k < a[i]; k++) { [[branch]] switch (k) { case 2: sum++; break; default: sum += 3; } }
    r[i] = sum;
}
