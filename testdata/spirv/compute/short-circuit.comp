// Side effects that a logical operator or a conditional skips.

#version 460

// in A: i32 0..4*48
layout(binding = 0) readonly buffer A { int a[]; };
layout(binding = 1) buffer R { int r[]; };
int trace = 0;
bool note(int key) { trace = trace * 5 + key + 1; return key > 1; }

layout(local_size_x = 16) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    bool first = note(a[i]) && note(a[i + 16]) || note(a[i + 32]);
    r[i] = (first ? int(note(1)) : note(2) ? 7 : 8) + 10 * trace;
}
