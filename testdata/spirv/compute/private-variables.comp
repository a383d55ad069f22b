// Globals with initializers, changed in functions.

#version 460

// in A: i32 0..6*32
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { vec4 r[]; };
struct State { mat2 turn; float weights[6]; bool is_odd; };
State state = State(mat2(0.0, 1.0, -1.0, 0.0), float[](1.0, 2.0, 3.0, 4.0, 5.0, 6.0), false);
vec2 point = vec2(1.0, 2.0);
void advance(int k) { point = state.turn * point + state.weights[k]; state.weights[5 - k] += 10.0; state.is_odd = !state.is_odd; }

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    for (int k = 0; k <= a[i]; k++) advance(a[16 + k]);
    r[i] = vec4(point, state.weights[a[i]], state.is_odd);
}
