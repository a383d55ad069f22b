// Structs, matrices and booleans in shared memory, and some that starts as zero.

#version 460
#extension GL_EXT_null_initializer : require

// in A: 0..99*32
layout(binding = 0) readonly buffer A { vec4 a[]; };
layout(binding = 1) buffer R { vec4 r[]; };
struct Cell { mat2 m; bool is_odd; vec3 list[2]; };
shared Cell cells[8];
shared uvec2 zeros[5] = {};

layout(local_size_x = 8) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 2 * i;
    cells[i] = Cell(mat2(a[i]), i % 2 == 1, vec3[](a[i].xyz, a[i].wzy));
    barrier();
    Cell other = cells[7 - i];
    r[o++] = vec4(other.m[i % 2], other.is_odd, cells[(i + 3) % 8].list[i % 2][i % 3]);
    r[o++] = zeros[i % 5].xyxy;
}
