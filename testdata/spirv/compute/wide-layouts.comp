// Doubles and their matrices in uniform and storage blocks.

#version 460

// in u: f64 1..999*48
layout(binding = 3) uniform U { double a; dvec3 b; double list[3]; dmat2x3 m; layout(row_major) dmat3x2 n; } u;
layout(binding = 0) buffer R { dvec3 r[]; };

layout(local_size_x = 3) in;
void main() {
    uint i = gl_GlobalInvocationID.x;
    uint o = 3 * i;
    r[o++] = u.b * u.a + u.list[i]; r[o++] = u.m[i % 2]; r[o++] = dvec3(u.n[i], u.b[i]);
}
